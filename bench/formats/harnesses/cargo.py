"""Rust: `cargo bench`, and Criterion.rs with `--output-format bencher`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from bench.formats.kinds import TextFormat
from bench.formats.rows import Row, around
from bench.formats.source import Source
from bench.model import Status

_NUMBER = r"(\d[\d,]*+(?:\.\d++)?)"
_FIGURES = re.compile(rf"bench: *+{_NUMBER} (\S++) \(\+/- {_NUMBER}\)(?: = {_NUMBER} MB/s)?")
_TARGET = re.compile(r"[/\\](\w++)-[0-9a-f]{16}")
_COUNT = re.compile(r"running (\d{1,9}) tests?")


@dataclass
class _Binary:
    name: str = ""
    awaited: int = 0
    """Tests that were announced and have not been seen."""
    rows: list[Row] = field(default_factory=list)


def read(source: Source) -> Iterator[Row]:
    scopes: dict[tuple[str, ...], str] = {}
    for binary in filter(lambda binary: binary.rows, _binaries(source)):
        # Cargo names each binary on stderr. Without that, the same list of cases means the same binary.
        cases = tuple(dict.fromkeys(row.name for row in binary.rows))
        scope = binary.name or scopes.setdefault(cases, f"#{len(scopes) + 1}" if scopes else "")
        yield from (row._replace(scope=scope) for row in binary.rows)


def _binaries(source: Source) -> Iterator[_Binary]:
    binary, name, begun = _Binary(), "", 0
    for number, line in source.lines():
        outcome = line
        if line.lstrip().startswith("Running ") and (target := _TARGET.search(line)):
            yield binary
            binary = _Binary(target[1])
        elif count := _COUNT.fullmatch(line):
            yield binary
            binary = _Binary("" if binary.rows else binary.name, int(count[1]))
        elif line.startswith("test result:"):
            binary.awaited = 0
        elif line.startswith("test ") and " ..." in line:
            name, _, outcome = (part.strip() for part in line.removeprefix("test ").rpartition(" ..."))
            binary.awaited -= 1
            begun = number
        # What a benchmark prints comes between its name and its figures.
        if name and outcome.startswith("bench:"):
            binary.rows += _measured(name, outcome, source, number)
        elif name and outcome == "FAILED":
            binary.rows.append(Row(name, status=Status.ERROR, message="the benchmark panicked"))
        elif outcome != "ok" and not outcome.startswith("ignored"):
            continue
        name = ""
    if name:
        raise source.error(f"'{name}' has no result; is the file cut short?", begun)
    if binary.awaited > 0:
        raise source.error(f"the file is cut short: tests still to come: {binary.awaited}", source.last_line)
    yield binary


def _measured(name: str, outcome: str, source: Source, line: int) -> Iterator[Row]:
    if not (match := _FIGURES.fullmatch(outcome)):
        raise source.error(f"the figures of '{name}' are incomplete; is the file cut short?", line)
    value, margin = float(match[1].replace(",", "")), float(match[3].replace(",", ""))
    row = Row(name, value, match[2], "median", spread=around(value, margin))
    yield row
    if match[4]:
        yield row.beside("bandwidth", float(match[4].replace(",", "")), "MB/s")._replace(statistic="median")


FORMAT = TextFormat("the output of `cargo bench`", r"^(?:test .* \.\.\. bench:|bench: *+\d)", read)
