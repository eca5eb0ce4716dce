"""C++: Catch2's console reporter, versions 2 and 3."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from bench.formats.kinds import TextFormat
from bench.formats.rows import Row, around, numbered
from bench.formats.source import Source
from bench.formats.units import parse_unit
from bench.model import Status

_HEADER = r"^benchmark name ++samples ++iterations ++est"
_DURATION = re.compile(r"\d++(?:\.\d++)?(?:e[-+]?\d++)? (?:ns|us|ms|s|m)")
_FAILED = "Benchmark failed ("
_RULES = ("-" * 20, "=" * 20, "." * 20)

_Lines = Iterator[tuple[int, str]]


def read(source: Source) -> Iterator[Row]:
    rows = list(numbered(_rows(source)))
    fragments = Counter(row.former_name or row.name for row in rows)
    for row in rows:
        yield row if fragments[row.former_name or row.name] == 1 else row._replace(former_name=None)


def _rows(source: Source) -> Iterator[Row]:
    lines = source.lines()
    scope, in_table = "", False
    text: list[str] = []  # Since the last rule, blank line or benchmark.
    title: list[str] = []
    for number, line in lines:
        if re.match(_HEADER, line):
            text, in_table = [], any(later.startswith(_RULES) for _, later in lines)
            if not in_table:
                raise source.error("the file is cut short in a table's header", number)
        elif line.startswith(_RULES):
            # A test case opens with: a rule, its name and sections, a rule, its source line, dots.
            if line.startswith("."):
                scope = " / ".join(title)
            title, text, in_table = text, [], False
        elif in_table and _FAILED in line:
            yield _failure(" ".join([*text, line.partition(_FAILED)[0].strip()]), line, scope)
            text = []
        elif in_table and (first := _split(line, 2, 1)):
            yield _benchmark(text, first[0], lines, scope, source, number)
            text = []
        elif in_table and line and number == source.last_line:
            raise source.error("the file is cut short in a table", number)
        else:
            text = [*text[-19:], line.strip()] if line else []
    if in_table:
        source.note("it ends without Catch2's totals, so some benchmarks may be missing")


def _split(line: str, counts: int, durations: int) -> tuple[str, list[str]] | None:
    """The text before a line's figures, and its durations. From the right, because names hold anything."""
    width = counts + 2 * durations
    words = line.rsplit(maxsplit=width)
    figures = words[-width:]
    times = [" ".join(figures[at : at + 2]) for at in range(counts, width, 2)]
    if len(figures) < width or not all(map(str.isdecimal, figures[:counts])):
        return None
    return ("".join(words[:-width]).strip(), times) if all(map(_DURATION.fullmatch, times)) else None


def _failure(name: str, line: str, scope: str) -> Row:
    cause = line.partition(_FAILED)[2].removesuffix(")")
    return Row(name, status=Status.ERROR, message=cause, scope=scope)


def _benchmark(above: list[str], beside: str, lines: _Lines, scope: str, source: Source, number: int) -> Row:
    """A long name wraps: above the figures, or in older releases into the lines below."""
    parts, durations = [*above, beside], []
    for _, line in takewhile(lambda numbered_line: numbered_line[1], lines):
        if _FAILED in line:
            return _failure(" ".join(parts), line, scope)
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
    return Row(" ".join(parts), mean, unit, spread=around(mean, margin), scope=scope, former_name=former_name)


def _parse_duration(text: str) -> tuple[float, str]:
    value, unit = text.split()
    return float(value), "min" if unit == "m" else unit


FORMAT = TextFormat("Catch2's console output", _HEADER, read)
