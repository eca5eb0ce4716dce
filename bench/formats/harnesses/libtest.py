"""Rust: the standard library's `#[bench]`, and Criterion.rs with `--output-format bencher`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter

from bench.formats.harnesses.rust import note_failure, target_of, zero_time_failure
from bench.formats.kinds import JsonFormat, Shape, TextFormat, has
from bench.formats.programs import told_apart
from bench.formats.rows import Row, around, grouped_number, numbered
from bench.formats.source import Source

_NUMBER = r"(\d[\d,]*+(?:\.\d++)?)"
_FIGURES = re.compile(rf"bench: *+{_NUMBER} (\S++) \(\+/- {_NUMBER}\)(?: = {_NUMBER} MB/s)?$")
_FAILED = re.compile(r"FAILED(?: [(<].*)?")
_COUNT = re.compile(r"running (\d{1,9}) tests?")


@dataclass
class _Binary:
    name: str = ""
    """Cargo gives it on stderr."""
    awaited: int = 0
    """Tests that were announced and have not been seen. Below zero for Criterion.rs, which announces none."""
    rows: list[Row] = field(default_factory=list)


def read_text(source: Source) -> Iterator[Row]:
    note_failure(source)
    return told_apart(((binary.name, binary.rows) for binary in _binaries(source)), source)


def _binaries(source: Source) -> Iterator[_Binary]:
    binary, name, begun = _Binary(), "", 0
    for number, line in source.lines():
        outcome, target, count = line, target_of(line), _COUNT.fullmatch(line)
        is_test = line.startswith("test ") and " ..." in line
        if name and (target or count or (is_test and binary.awaited < 0)):
            binary.rows.append(Row(name).failed("the benchmark began, but gave no figures"))
            name = ""
        if target:
            yield binary
            binary = _Binary(target)
        elif count:
            yield binary
            binary = _Binary("" if binary.rows else binary.name, awaited=int(count[1]))
        elif line.startswith("test result:"):
            # libtest got to its end, so a test that is still open only printed into its own `ok`.
            binary.awaited, name = 0, ""
        elif is_test:
            name, _, outcome = (part.strip() for part in line.removeprefix("test ").rpartition(" ..."))
            binary.awaited -= 1
            begun = number
        # What a benchmark prints comes between its name and its figures.
        if name and (outcome.startswith("bench:") or _FIGURES.search(outcome)):
            binary.rows += _measured(name, outcome, source, number)
        elif name and (failure := zero_time_failure(outcome)):
            binary.rows.append(failure._replace(name=name))
        elif name and (_FAILED.fullmatch(outcome) or (binary.awaited < 0 and " panicked at " in outcome)):
            binary.rows.append(Row(name).failed("the benchmark panicked"))
        elif outcome != "ok" and not outcome.startswith("ignored"):
            continue
        name = ""
    if name:
        raise source.error(f"'{name}' has no result; is the file cut short?", begun)
    if binary.awaited > 0:
        raise source.error(f"the file is cut short: tests still to come: {binary.awaited}", source.last_line)
    yield binary


def _measured(name: str, outcome: str, source: Source, line: int) -> Iterator[Row]:
    if not (match := _FIGURES.search(outcome)):
        raise source.error(f"the figures of '{name}' are incomplete; is the file cut short?", line)
    rate = grouped_number(match[4]) if match[4] else None
    yield from _rows(name, grouped_number(match[1]), grouped_number(match[3]), match[2], rate)


def _rows(name: str, median: float, margin: float, unit: str, rate: float | None) -> Iterator[Row]:
    row = Row(name, median, unit, "median", spread=around(median, margin))
    yield row.unjudged_if_zero()
    if rate:
        yield row.beside("bandwidth", rate, "MB/s")._replace(statistic="median")


class _Event(Shape):
    name: str = ""
    event: str = ""
    median: float | None = None
    deviation: float = 0
    mib_per_second: float | None = None
    """In millions of bytes, despite its name."""


def read_json(documents: Any, _: Source) -> Iterator[Row]:
    def rows(event: _Event) -> Iterator[Row]:
        if event.median is not None:
            yield from _rows(event.name, event.median, event.deviation, "ns/iter", event.mib_per_second)
        elif event.event == "failed":
            yield Row(event.name).failed("the benchmark panicked")

    return numbered(
        row for event in TypeAdapter(list[_Event]).validate_python(documents) for row in rows(event)
    )


TEXT = TextFormat(
    "the output of `cargo bench`", r"^test .* \.\.\. bench:|bench: *+\d[\d,.]*+ \w++/iter", read_text
)
JSON = JsonFormat(
    "that of its --format json",
    lambda document: has(document, "type", "name") and document["type"] in ("bench", "test"),
    read_json,
    as_lines=True,
)
