"""Python: airspeed velocity's result files, and what `asv run` prints."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from bench.formats.files import read_limited
from bench.formats.kinds import JsonFormat, Shape, TextFormat, has
from bench.formats.rows import Row, around, machine, numbered
from bench.formats.source import Source, invalid
from bench.formats.units import duration

_UNITS = {"time": "s", "timeraw": "s", "mem": "B", "peakmem": "B", "track": ""}
_KIND = re.compile(r"(timeraw|time|mem|peakmem|track)", re.IGNORECASE)
_PROGRESS = r"^\[ *+[\d.]++%\] ··· "
_RESULT = re.compile(rf"{_PROGRESS}([\w.]++) ++(\S.*)")
_ENVIRONMENT = re.compile(r"\[ *+[\d.]++%\] ·· Benchmarking (.+)")
_COMMIT = re.compile(r"\[ *+[\d.]++%\] · For .* commit ([0-9a-f]{8})")
_VALUE = re.compile(r"(-?\d[\d.]*+(?:e[-+]?\d++)?)(?:±(\d[\d.]*+(?:e[-+]?\d++)?))?([a-zA-Zμ]{0,2})")


class _Host(Shape):
    cpu: str | None = None
    num_cpu: str = ""


class _File(Shape):
    commit_hash: str
    env_name: str = ""
    params: _Host = _Host()
    result_columns: list[str]
    results: dict[str, list[Any]]


class _Benchmark(Shape):
    """Each list has an item for each combination of parameters: null for a failure, NaN for a skip."""

    result: list[float | None] | None = None
    params: list[list[str]] = []  # noqa: RUF012
    version: str | None = None
    stats_q_25: list[float | None] | None = None
    stats_q_75: list[float | None] | None = None
    samples: list[list[float] | None] | None = None


class _Description(Shape):
    unit: str = ""


def is_description(source: Source) -> bool:
    """Whether it is one of the two files that asv keeps beside its results."""
    name = Path(source.origin).name
    return name in ("machine.json", "benchmarks.json") and any(
        has(document, "machine", "version") or (has(document, "version") and _describes(document))
        for document in source.documents
    )


def _describes(document: dict[str, Any]) -> bool:
    return any(has(benchmark, "code", "param_names") for benchmark in document.values())


def read_json(document: Any, source: Source) -> Iterator[Row]:
    file = _File.model_validate(document)
    source.commits.add(file.commit_hash[:8])
    host, units = file.params, _stated_units(source)
    facts = machine(host.cpu, int(host.num_cpu) if host.num_cpu.isdecimal() else None)
    for name, columns in file.results.items():
        try:
            benchmark = _Benchmark.model_validate(dict(zip(file.result_columns, columns, strict=False)))
        except ValidationError as error:
            raise invalid(source.origin, error, f"results.{name}") from None
        unit = units.get(name, _unit_by_name(name))
        case = Row(name, unit=unit, scope=file.env_name, facts=facts, workload=benchmark.version)
        yield from numbered(_combinations(case, benchmark, source))


def _stated_units(source: Source) -> dict[str, str]:
    """Only benchmarks.json, in the folder above, has the unit of a `track_` benchmark."""
    path = Path(source.origin).absolute().parent.parent / "benchmarks.json"
    documents = Source(read_limited(path), str(path)).documents if path.is_file() else []
    described = {
        name: entry for each in documents if has(each) for name, entry in each.items() if has(entry, "unit")
    }
    units = TypeAdapter(dict[str, _Description]).validate_python(described)
    return {name: "" if one.unit == "unit" else one.unit for name, one in units.items()}


def _unit_by_name(name: str) -> str:
    kind = _KIND.match(name.rpartition(".")[2])
    return _UNITS[kind[1].lower()] if kind else ""


def _combinations(case: Row, benchmark: _Benchmark, source: Source) -> Iterator[Row]:
    if benchmark.result is None:
        yield case.failed("the benchmark failed")
        return
    if len(benchmark.result) != math.prod(map(len, benchmark.params)):
        raise source.error(f"'{case.name}' has not one result for each combination of its parameters")
    for index, (params, value) in enumerate(zip(product(*benchmark.params), benchmark.result, strict=True)):
        row = _with_params(case, [re.sub(r"^u?'(.*)'$", r"\1", param) for param in params])
        low, high, samples = (
            column[index] if column and index < len(column) else None
            for column in (benchmark.stats_q_25, benchmark.stats_q_75, benchmark.samples)
        )
        if value is None:
            yield row.failed("the benchmark failed")
        elif math.isnan(value):
            yield row.skipped("the benchmark was skipped")
        else:
            spread = (low, high) if isinstance(low, float) and isinstance(high, float) else None
            timings = samples if isinstance(samples, list) else ()
            yield row._replace(value=value, statistic="median", spread=spread, samples=timings)


def _with_params(case: Row, params: Sequence[str]) -> Row:
    return case._replace(name=f"{case.name}({', '.join(params)})") if params else case


def read_text(source: Source) -> Iterator[Row]:
    lines, environment, case = source.lines(), "", Row("")
    for number, line in lines:
        if match := _ENVIRONMENT.fullmatch(line):
            environment = match[1]
        elif match := _COMMIT.match(line):
            source.commits.add(match[1])
        elif (match := _RESULT.fullmatch(line)) and match[1] not in ("Running", "Setting"):
            if match[1].startswith("..."):
                raise source.error(
                    "asv cut this name to fit the terminal; read its result file instead", number
                )
            case = Row(match[1], unit=_unit_by_name(match[1]), statistic="median", scope=environment)
            if match[2] != "ok" and not re.fullmatch(r"\d++/\d++ failed", match[2]):
                yield _printed(case, match[2], source, number)
        elif case.name and re.match(f"{_PROGRESS}=", line):
            yield from _table(case, lines, source)


def _table(case: Row, lines: Iterator[tuple[int, str]], source: Source) -> Iterator[Row]:
    """A row for each value of the first parameters. The others may have columns, below their own heading."""
    table = _until_rule(lines, source)
    has_columns = table[0][1].lstrip().startswith("--")
    spans = [match.span() for match in re.finditer("=++", table[-1][1])]
    if has_columns and len(table) == 4:
        titles = [table[2][1][start:end].strip() for start, end in spans]
        last_heading = table[1][1].rfind(" ")
        by_row, rows = sum(end <= last_heading for _, end in spans), _until_rule(lines, source)[:-1]
    else:
        titles, by_row, rows = [""] * len(spans), len(spans) - 1, table[2:-1]
    for number, line in rows:
        cells = [line[start:end].strip() for start, end in spans]
        for title, cell in zip(titles[by_row:], cells[by_row:], strict=True):
            params = [*cells[:by_row], *filter(None, title.split(" / "))]
            yield _printed(_with_params(case, params), cell, source, number)


def _until_rule(lines: Iterator[tuple[int, str]], source: Source) -> list[tuple[int, str]]:
    """Up to and with the next line of `=`."""
    taken = []
    for number, line in lines:
        taken.append((number, line))
        if set(line) == {"=", " "}:
            return taken
    raise source.error("the file is cut short in a table", source.last_line)


def _printed(case: Row, text: str, source: Source, line: int) -> Row:
    if text == "failed":
        return case.failed("the benchmark failed")
    if text in ("n/a", "skipped"):
        return case.skipped("the benchmark was skipped")
    if not (match := _VALUE.fullmatch(text)):
        raise source.error(f"'{text[:40]}' is no result of {case.name}", line)
    unit = f"{match[3]}B" if case.unit == "B" else duration(match[3])
    value = float(match[1])
    return case._replace(value=value, unit=unit, spread=around(value, float(match[2])) if match[2] else None)


JSON = JsonFormat(
    "a result file in .asv/results", lambda document: has(document, "commit_hash", "results"), read_json
)
TEXT = TextFormat("the output of `asv run`", rf"{_PROGRESS}[\w.]++ ++\S", read_text)
