"""Triton: the tables of `triton.testing.perf_report`, as printed or saved."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, pairwise, takewhile
from pathlib import Path

from bench.formats.kinds import CsvFormat, TextFormat
from bench.formats.rows import REPORTED, Row, numbered
from bench.formats.source import Source
from bench.formats.table import Record
from bench.formats.units import parse_unit
from bench.model import Better

_TABLE = r"^(\S.*|): *+\n(  ++\S.*)\n(?=0 ++\S)"
_LABELLED = r"([^,;\t\n(]++(?:\([^()\n]*+\) )*?)\(((?:[^()\n]|\([^()\n]*+\))*+)\)"
_ROW = re.compile(r"(?:\d++|\.\.) ")
_BRACKETED = re.compile(r"[(\[]([^()\[\]]++)[)\]]")


def read_text(source: Source) -> Iterator[Row]:
    return numbered(
        row for table in re.finditer(_TABLE, source.text, re.MULTILINE) for row in _printed(table, source)
    )


def _printed(table: re.Match[str], source: Source) -> Iterator[Row]:
    below = (line[0].rstrip() for line in re.compile("^.*", re.MULTILINE).finditer(source.text, table.end()))
    plot, lines = table[1], [table[2].rstrip(), *takewhile(_ROW.match, below)]
    if lines[0].endswith("\\") or " ... " in lines[0] or any(line.startswith("..") for line in lines):
        raise source.error(f"pandas left out a part of the table '{plot}'; pass save_path, and read that CSV")
    if len(set(map(len, lines))) > 1:
        raise source.error(f"the rows of the table '{plot}' differ in length; is the file cut short?")
    # Names may hold spaces, but every column is aligned on its right.
    ends = set.intersection(*({word.end() for word in re.finditer(r"\S++", line)} for line in lines))
    edges = [len(lines[-1].split()[0]), *sorted(ends)]
    titles, *rows = ([line[start:end].strip() for start, end in pairwise(edges)] for line in lines)
    try:
        yield from _rows(plot, titles, rows, source)
    except ValueError as error:
        raise source.error(f"in the table '{plot}': {error}") from None


def read_csv(records: Iterable[Record]) -> Iterator[Row]:
    if table := list(records):
        source, header = table[0].source, table[0].header
        titles = list(filter(None, header.titles))
        if {"name", "benchmark"} & set(header.columns):
            raise source.error("a CSV of your own needs the columns name, value and unit", header.line)
        rows = [[_cell(record, title.lower()) for title in titles] for record in table]
        yield from numbered(_rows(Path(source.origin).stem, titles, rows, source))


def _cell(record: Record, column: str) -> str:
    is_text = re.search(r"[^\W\deE]", record.cells[column]) and not re.fullmatch(_LABELLED, column)
    return record.cells[column] if is_text else str(record.number(column))


def _rows(plot: str, titles: list[str], rows: Sequence[list[str]], source: Source) -> Iterator[Row]:
    is_line = _lines_among(titles, rows)
    is_input = [not flag for flag in is_line]
    lines = [_line(title) for title in compress(titles, is_line)]
    if any(parse_unit(unit).better is Better.UNKNOWN for _, unit in lines):
        source.note_unjudged(plot)
    for cells in rows:
        axes = {
            title: _axis_value(cell) for title, cell in compress(zip(titles, cells, strict=True), is_input)
        }
        place = ",".join(f"{title}={value}" for title, value in axes.items())
        for (line, unit), cell in zip(lines, compress(cells, is_line), strict=True):
            benchmark = f"{plot}/{line}" if plot else line
            value = float("nan" if cell == "None" else cell)
            yield Row(f"{benchmark}[{place}]", value, unit, REPORTED, benchmark=benchmark, axes=axes)


def _lines_among(titles: list[str], rows: Sequence[list[str]]) -> list[bool]:
    """Recent releases put the axis's label after each line's name. In older ones only the values tell."""
    labelled = [re.fullmatch(_LABELLED, title) is not None for title in titles]
    if any(parse_unit(_line(title)[1]).better is not Better.UNKNOWN for title in titles):
        return labelled
    columns = list(zip(*rows, strict=True))[1:-1]
    inputs = 1 + len(list(takewhile(lambda cells: all(map(_is_input, cells)), columns)))
    return [index >= inputs or labelled[index] for index in range(len(titles))]


def _is_input(cell: str) -> bool:
    return cell.lower() not in ("nan", "none", "inf") and not isinstance(_axis_value(cell), float)


def _line(title: str) -> tuple[str, str]:
    """Its name and unit. A label such as `Time (ms)` or `Runtime in ms` has more words than the unit."""
    if not (match := re.fullmatch(_LABELLED, title)):
        return title, ""
    label = match[2]
    candidates = [label, *_BRACKETED.findall(label), *reversed(label.split())]
    unit = next((one for one in candidates if parse_unit(one).better is not Better.UNKNOWN), None)
    return (match[1].strip(), unit) if unit else (title, "")


def _axis_value(cell: str) -> int | float | str:
    """pandas turns whole numbers into floats, which it may print with an exponent."""
    if not re.fullmatch(r"-?\d{1,18}(?:\.\d++)?(?:e[-+]\d\d)?", cell):
        return cell
    return int(number) if (number := float(cell)).is_integer() else number


TEXT = TextFormat("the tables that Triton's perf_report prints", _TABLE, read_text)
CSV = CsvFormat(
    "the CSV that it saves", (r"(?!name\b)[^,;\t\n(]++\((?:[^()\n]|\([^()\n]*+\))*+\)",), read_csv
)
UNLABELLED_CSV = CsvFormat("an older release's CSV", (r"[a-z_]\w*+",), read_csv)
