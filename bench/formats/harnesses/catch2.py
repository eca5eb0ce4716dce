"""C++: Catch2's console reporter, versions 2 and 3."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from bench.formats.kinds import TextFormat
from bench.formats.rows import Row, around, numbered
from bench.formats.source import Source
from bench.formats.units import duration, parse_unit

_HEADER = r"^benchmark name ++samples ++iterations ++(est|mean)"
_DURATION = re.compile(r"\d++(?:\.\d++)?(?:e[-+]?\d++)? (?:ns|us|ms|s|m)")
_FAILED = "Benchmark failed ("
_ASSERTION = re.compile(r"(\S.*[\d)]): FAILED:")
_TOTALS = re.compile(r"assertions: +\d|All tests passed ")
_UNEXPECTED = re.compile(r"\d failed(?! as expected)")
_RULES = ("-" * 20, "=" * 20, "." * 20)

_Lines = Iterator[tuple[int, str]]


@dataclass
class _Section:
    """A test case, or one of its sections."""

    scope: str = ""
    rows: list[Row] = field(default_factory=list)
    fault: str | None = None
    totals: str = ""
    """The count of assertions, if the program's output ends with this section."""


def with_failure(rows: list[Row], scope: str, fault: str | None, *, expected: bool) -> list[Row]:
    """A failed assertion fails the benchmarks beside it. One that stopped them all fails their test case."""
    if fault and expected:
        return [
            row.skipped(f"it failed as expected: {row.message}") if row.status.failed else row for row in rows
        ]
    if not fault or any(row.status.failed for row in rows):
        return rows
    return [row.failed(f"an assertion failed at {fault}") for row in rows or [Row(scope or "test case")]]


def read(source: Source) -> Iterator[Row]:
    return numbered(row for sections in _programs(source) for row in _checked(sections, source))


def _programs(source: Source) -> Iterator[list[_Section]]:
    sections: list[_Section] = []
    for section in _sections(source):
        sections.append(section)
        if section.totals:
            yield sections
            sections = []
    if sections:
        yield sections


def _checked(sections: list[_Section], source: Source) -> Iterator[Row]:
    """A test that may fail prints its failures like any other. Only its program's totals tell."""
    totals = sections[-1].totals
    expected = "failed as expected" in totals
    if expected and _UNEXPECTED.search(totals):
        expected = False
        source.note(
            "some failures were expected and others not, and the console doesn't say which, so all count; "
            "--reporter xml tells them apart"
        )
    for section in sections:
        yield from with_failure(section.rows, section.scope, section.fault, expected=expected)


def _sections(source: Source) -> Iterator[_Section]:
    lines, section = source.lines(), _Section()
    table = ""  # The first word of the open table's last column.
    text: list[str] = []  # Since the last rule, blank line or benchmark.
    title: list[str] = []
    for number, line in lines:
        if header := re.match(_HEADER, line):
            text, table = [], header[1]
            if not any(later.startswith(_RULES) for _, later in lines):
                raise source.error("the file is cut short in a table's header", number)
        elif line.startswith(_RULES):
            # A test case opens with: a rule, its name and sections, a rule, its source line, dots.
            if line.startswith("."):
                yield section
                section = _Section(" / ".join(title))
            title, text, table = text, [], ""
        elif _TOTALS.match(line):
            section.totals = line
            yield section
            section = _Section()
        elif assertion := _ASSERTION.fullmatch(line):
            section.fault = section.fault or f"{assertion[1]}: {next(lines, (0, ''))[1].strip()}"
        elif table and (row := _row(text, line, lines if table == "est" else None, source, number)):
            section.rows.append(row._replace(scope=section.scope))
            text = []
        else:
            text = [*text[-19:], line.strip()] if line else []
    if table:
        source.note("it ends without Catch2's totals, so some benchmarks may be missing")
    yield section


def _row(above: list[str], line: str, analysis: _Lines | None, source: Source, number: int) -> Row | None:
    """Under `--benchmark-no-analysis` the mean is on the name's own line, and nothing follows."""
    if _FAILED in line:
        return _failure([*above, line.partition(_FAILED)[0].strip()], line)
    if not (first := _split(line, 2, 1)):
        if line and number == source.last_line:
            raise source.error("the file is cut short in a table", number)
        return None
    beside, [last_column] = first
    if analysis:
        return _analysed(above, beside, analysis, source, number)
    return Row(" ".join([*above, beside]), *_parse_duration(last_column)).unjudged_if_zero()


def _split(line: str, counts: int, durations: int) -> tuple[str, list[str]] | None:
    """The text before a line's figures, and its durations. From the right, because names hold anything."""
    width = counts + 2 * durations
    words = line.rsplit(maxsplit=width)
    figures = words[-width:]
    times = [" ".join(figures[at : at + 2]) for at in range(counts, width, 2)]
    if len(figures) < width or not all(map(str.isdecimal, figures[:counts])):
        return None
    return ("".join(words[:-width]).strip(), times) if all(map(_DURATION.fullmatch, times)) else None


def _failure(parts: list[str], line: str) -> Row:
    return Row(" ".join(parts)).failed(line.partition(_FAILED)[2].removesuffix(")"))


def _analysed(above: list[str], beside: str, lines: _Lines, source: Source, number: int) -> Row:
    """A long name wraps: above the figures, or in older releases into the lines below."""
    parts, durations = [*above, beside], []
    for _, line in takewhile(lambda numbered_line: numbered_line[1], lines):
        if _FAILED in line:
            return _failure(parts, line)
        text, times = _split(line, 0, 3) or ("", [])
        parts += filter(None, [text])
        durations += times[:1]
        if len(durations) == 2:
            break
    if len(durations) != 2:
        raise source.error(f"'{beside}' lacks its mean or deviation; is the file cut short?", number)
    (mean, unit), (deviation, deviation_unit) = map(_parse_duration, durations)
    margin = parse_unit(unit).from_base(parse_unit(deviation_unit).to_base(deviation))
    # github-action-benchmark stored a wrapped name as the piece beside the figures.
    former_name = beside if len(parts) > 1 else None
    return Row(
        " ".join(parts), mean, unit, spread=around(mean, margin), former_name=former_name
    ).unjudged_if_zero()


def _parse_duration(text: str) -> tuple[float, str]:
    value, unit = text.split()
    return float(value), duration(unit)


FORMAT = TextFormat("Catch2's console output", _HEADER, read)
