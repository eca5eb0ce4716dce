"""C++: Google Benchmark's console output and its CSV, read as the entries of its JSON."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

from bench.formats.harnesses import googlecpp
from bench.formats.kinds import CsvFormat, TextFormat
from bench.formats.rows import Row
from bench.formats.source import Source
from bench.formats.table import Record

_HEADING = r"^Benchmark ++Time ++CPU ++Iterations\b(.*)"
_NUMBER = r"-?(?:\d[\d.]*+(?:e[-+]\d++)?|nan|inf)"
_TIMES = re.compile(rf"(?<= )({_NUMBER}) ([num]?s) ++({_NUMBER}) [num]?s ++(\d++)(?= |$)")
_OUTCOME = re.compile(r" (ERROR OCCURRED|SKIPPED): '")
_VALUE = rf"({_NUMBER})([kKMGTPEmunpfa]?)(i?)(/s|s|)(?= |$)"
_COUNTER = re.compile(rf" ([^=]++)={_VALUE}")
_POWERS = {prefix: power for power, prefix in enumerate("afpnum kMGTPE", start=-6)} | {"": 0, "K": 1}
_CACHE = re.compile(r"  L(\d) (\w++) (\d++) ?K")
_CSV_HEADING = r"\W?name\W++iterations\W"
_CSV_COLUMNS = ("name", "iterations", "real_time", "cpu_time", "time_unit")
_CSV_TEXTS = (*_CSV_COLUMNS, "label", "error_occurred", "error_message", "")


def read_console(source: Source) -> Iterator[Row]:
    documents = [
        {"context": context, "benchmarks": list(_entries(lines, source))}
        for context, lines in _tables(source, _HEADING)
    ]
    return (row if row.metric else row.unjudged_if_zero() for row in googlecpp.read(documents, source))


def _tables(source: Source, heading: str) -> Iterator[tuple[dict[str, Any], list[tuple[int, str]]]]:
    """The lines from each heading on, with what their program said of itself on stderr."""
    context: dict[str, Any] = {"caches": []}
    lines: list[tuple[int, str]] = []
    for number, line in source.lines():
        if cpus := re.match(r"Run on \((\d++) X ", line):
            yield context, lines
            running = lines[-1][1] if lines and lines[-1][1].startswith("Running ") else ""
            program = running.removeprefix("Running ")
            context, lines = {"executable": program, "num_cpus": cpus[1], "caches": []}, []
        elif cache := _CACHE.match(line):
            context["caches"].append({"level": cache[1], "type": cache[2], "size": int(cache[3]) << 10})
        elif re.match(heading, line):
            yield context, lines
            lines = [(number, line)]
        else:
            lines.append((number, line))
    yield context, lines


def _entries(lines: Iterable[tuple[int, str]], source: Source) -> Iterator[dict[str, Any]]:
    heading = None
    for number, line in lines:
        if match := re.match(_HEADING, line):
            heading = match
        elif heading and (outcome := _OUTCOME.search(line)):
            name, message = line[: outcome.start()], line[outcome.end() :].removesuffix("'")
            state = "skipped" if outcome[1] == "SKIPPED" else "error_occurred"
            yield {"name": name, state: True, "error_message": message}
        elif heading and (times := _TIMES.search(line)):
            entry = {"name": line[: times.start()], "time_unit": times[2], "iterations": int(times[4])}
            entry |= {"real_time": float(times[1]), "cpu_time": float(times[3])}
            yield _counters(line[times.end() :], heading[1]) | entry
        elif heading and number == source.last_line and re.search(r"  \d[\d.]*+(?: [num]?s?|$)", line):
            raise source.error("this line's figures are incomplete; is the file cut short?", number)


def _counters(text: str, titles: str) -> dict[str, Any]:
    """As `name=value`, or under `--benchmark_counters_tabular` in columns. A label may follow them."""
    found: dict[str, tuple[str, ...]] = {}
    if titles and titles != " UserCounters...":
        values = [match.groups() for match in re.finditer(rf"(?<= ){_VALUE}", text)]
        found = dict(zip(_titles(titles), values, strict=False))
    position = 0
    while match := _COUNTER.match(text, position):
        found[match[1]], position = match.groups()[1:], match.end()
    counters: dict[str, Any] = {"counter_units": {}}
    for name, (number, prefix, binary, unit) in found.items():
        # Older releases print powers of 1024 without the `i`.
        counters[name] = (
            float(number) * (1024 if binary or name == "bytes_per_second" else 1000) ** _POWERS[prefix]
        )
        counters["counter_units"][name] = {"/s": "1/s"}.get(unit, unit)
    return counters


def _titles(heading: str) -> Iterator[str]:
    """Each is padded to ten characters, after a space. A longer one ends at the next space."""
    return (match[1].strip() for match in re.finditer(r" (.{10}\S*+)", heading))


def read_csv(records: Iterable[Record]) -> Iterator[Row]:
    by_line = {one.line: one for one in records if not one.cells["name"].endswith(("_BigO", "_RMS"))}
    if by_line:
        source = next(iter(by_line.values())).source
        documents = [
            {"context": context, "benchmarks": [_csv_entry(by_line[at]) for at, _ in lines if at in by_line]}
            for context, lines in _tables(source, _CSV_HEADING)
        ]
        yield from googlecpp.read(documents, source)


def _csv_entry(record: Record) -> dict[str, Any]:
    cells = record.cells
    if outcome := cells.get("error_occurred", "").lower():
        state = "error_occurred" if outcome == "true" else "skipped"
        return {"name": cells["name"], state: True, "error_message": cells.get("error_message", "")}
    counters = {
        title: record.number(title.lower())
        for title in record.header.titles
        if title.lower() not in _CSV_TEXTS
    }
    return {title: value for title, value in counters.items() if not math.isnan(value)} | {
        "name": cells["name"],
        "time_unit": cells["time_unit"] or "ns",
        **{column: record.number(column) for column in ("iterations", "real_time", "cpu_time")},
    }


CONSOLE = TextFormat("its console output", _HEADING, read_console)
CSV = CsvFormat("its CSV", _CSV_COLUMNS, read_csv, width=10)
