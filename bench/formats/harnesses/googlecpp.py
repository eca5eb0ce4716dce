"""C++: Google Benchmark's JSON."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PureWindowsPath
from typing import Any, Literal

from pydantic import ConfigDict

from bench.formats.kinds import JsonFormat, Number, Shape, first, has
from bench.formats.programs import told_apart
from bench.formats.rows import Row, around, machine
from bench.formats.source import Source
from bench.formats.units import parse_unit
from bench.model import Better, Status

_BOOKKEEPING = {"repetitions", "repetition_index", "threads", "complexity_n"}
_KNOWN_COUNTERS = {
    "bytes_per_second": "B/s",
    "items_per_second": "1/s",
    "allocs_per_iter": "allocs",
    "max_bytes_used": "B",
    "total_allocated_bytes": "B",
    "net_heap_growth": "B",
}
_AGGREGATES = ("mean", "median", "stddev", "cv", "BigO", "RMS")
_FLOP_RATE = re.compile(r"FLOPS|(?!.FLOPs)(?i:[kmgtp]flops)")


class _Cache(Shape):
    type: str
    level: int
    size: int


class _Context(Shape):
    executable: str = ""
    num_cpus: int | None = None
    caches: list[_Cache] = []  # noqa: RUF012


class _Entry(Shape):
    model_config = ConfigDict(extra="allow")

    name: str
    run_name: str | None = None
    run_type: str | None = None
    aggregate_name: str | None = None
    family_index: int | None = None
    per_family_instance_index: int | None = None
    real_time: Number | None = None
    cpu_time: Number | None = None
    time_unit: Literal["ns", "us", "ms", "s"] = "ns"
    error_occurred: bool = False
    error_message: str = ""
    skipped: bool = False
    skip_message: str = ""
    iterations: Number | None = None
    counter_units: dict[str, str] = {}  # noqa: RUF012
    """Only the console output gives them."""


class _File(Shape):
    context: _Context | None = None
    benchmarks: list[_Entry]


def read(documents: Any, source: Source) -> Iterator[Row]:
    files = [_File.model_validate(document) for document in documents]
    names = _program_names({file.context.executable for file in files if file.context})
    return told_apart(
        (
            (names[file.context.executable] if file.context else "", list(_rows(file, source)))
            for file in files
        ),
        source,
    )


def _program_names(paths: set[str]) -> dict[str, str]:
    """Each one's stem, or its whole path where two share a stem."""
    stems = {path: PureWindowsPath(path).stem for path in paths}
    counts = Counter(stems.values())
    return {path: stem if counts[stem] == 1 else path for path, stem in stems.items()}


def _rows(file: _File, source: Source) -> Iterator[Row]:
    template = Row("", facts=_facts(file.context or _Context()))
    for name, entries in _cases(file.benchmarks):
        case = template._replace(name=name)
        if repetitions := entries.get(None):
            for entry in repetitions:
                yield from _figures(case, entry, source)
        else:
            yield from _aggregates(case, entries, source)


def _facts(context: _Context) -> dict[str, str]:
    """The file names no CPU model, but the caches tell apart the models behind one runner label."""
    caches = [
        f"L{cache.level} {cache.size >> 10} KiB" for cache in context.caches if cache.type != "Instruction"
    ]
    if not caches and not context.num_cpus:
        return {}
    return machine(f"CPU with {', '.join(caches)}" if caches else "CPU", context.num_cpus)


def _cases(entries: list[_Entry]) -> Iterator[tuple[str, dict[str | None, list[_Entry]]]]:
    """Each case's entries by aggregate, None being the repetitions. One name may be registered twice."""
    by_name = {entry.name: entry for entry in entries}
    cases: defaultdict[str, dict[object, dict[str | None, list[_Entry]]]] = defaultdict(dict)
    for entry in entries:
        name, aggregate = _identity(entry, by_name)
        if aggregate not in ("BigO", "RMS"):
            case = cases[name].setdefault((entry.family_index, entry.per_family_instance_index), {})
            case.setdefault(aggregate, []).append(entry)
    for name, namesakes in cases.items():
        for number, case in enumerate(namesakes.values(), start=1):
            yield name if number == 1 else f"{name} #{number}", case


def _identity(entry: _Entry, by_name: Mapping[str, _Entry]) -> tuple[str, str | None]:
    """Its case and its aggregate. Tables, and JSON before release 1.5, mark an aggregate only by its name."""
    stem, _, suffix = entry.name.rpartition("_")
    if entry.aggregate_name or entry.run_type == "iteration":
        return entry.run_name or entry.name, entry.aggregate_name
    sibling = by_name.get(f"{stem}_stddev") or by_name.get(f"{stem}_RMS")
    if suffix in _AGGREGATES:
        is_aggregate = bool(entry.run_type or sibling)
    else:  # A statistic of the user's own counts the repetitions as its iterations, as the others do.
        is_aggregate = bool(sibling and sibling.iterations and sibling.iterations == entry.iterations)
    return (stem, suffix) if is_aggregate else (entry.run_name or entry.name, None)


def _aggregates(case: Row, entries: Mapping[str | None, list[_Entry]], source: Source) -> Iterator[Row]:
    """What `--benchmark_report_aggregates_only` leaves."""
    rows = {
        aggregate: {row.metric: row for row in _figures(case, entries[aggregate][0], source)}
        for aggregate in ("median", "mean", "stddev")
        if aggregate in entries
    }
    statistic = "median" if "median" in rows else "mean"
    for metric, row in rows.get(statistic, {}).items():
        mean, deviation = (rows.get(aggregate, {}).get(metric) for aggregate in ("mean", "stddev"))
        yield row._replace(
            statistic=statistic,
            mean=mean.value if mean else None,
            spread=around(row.value, deviation.value) if deviation else None,
        )


def _figures(case: Row, entry: _Entry, source: Source) -> Iterator[Row]:
    if entry.error_occurred or entry.skipped:
        status = Status.ERROR if entry.error_occurred else Status.SKIPPED
        yield case._replace(status=status, message=entry.error_message or entry.skip_message)
        return
    if "real_time" not in entry.model_fields_set:
        raise source.error(f"at benchmark '{entry.name}': real_time is missing")
    yield case._replace(
        value=float("nan") if entry.real_time is None else entry.real_time, unit=f"{entry.time_unit}/iter"
    )
    if entry.cpu_time is not None:
        yield case.beside("cpu_time", entry.cpu_time, entry.time_unit, _cpu_time_direction(case.name))
    for counter, value in (entry.model_extra or {}).items():
        if counter not in _BOOKKEEPING and type(value) in (int, float):
            # The main figure's name is taken, and a counter must not pass for one of its repetitions.
            metric = f"{counter} (counter)" if counter in ("time", "") else counter
            yield case.beside(
                metric, float(str(value)), _counter_unit(counter) or entry.counter_units.get(counter, "")
            )


def _cpu_time_direction(name: str) -> Better | None:
    """A benchmark that asks for another clock does its work elsewhere: on a device, or in other threads."""
    modes = set(name.split("/")[1:])
    elsewhere = "manual_time" in modes or ("real_time" in modes and "process_time" not in modes)
    return Better.UNKNOWN if elsewhere else None


def _counter_unit(counter: str) -> str:
    """The file doesn't say what a counter counts. Only a name that spells a rate is trusted."""
    if counter in _KNOWN_COUNTERS:
        return _KNOWN_COUNTERS[counter]
    unit = parse_unit(last_word := counter.rpartition(" ")[2].strip("()[]"))
    if ("/" in last_word or _FLOP_RATE.fullmatch(last_word)) and unit.better is Better.HIGHER:
        return last_word
    return "1/s" if counter.endswith(("_per_second", "_per_sec")) else ""


def _matches(document: Any) -> bool:
    if not has(document, "benchmarks"):
        return False
    entry = first(document["benchmarks"])
    return "context" in document or has(entry, "real_time") or has(entry, "run_type")


FORMAT = JsonFormat(
    "the JSON of Google Benchmark's --benchmark_out or --benchmark_format=json", _matches, read, as_lines=True
)
