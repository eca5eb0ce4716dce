"""CSV as harnesses and spreadsheets write it: any usual separator, a title above, the header repeated."""

import csv
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from bench.formats.source import Mentions, Source

_LINE = re.compile(r".*\n|.+")
MAX_HEADER = 10_000
_MISSING = ("", "-", "na", "n/a", "#n/a", "null", "none")
_PLAIN = re.compile(r"\d++(?:\.\d++)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+),\d+(?:[eE][-+]?\d+)?")
_POINT_OR_GROUP = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_DIGIT_GAP = re.compile(r"(?<=\d)[ \u00a0\u202f'’](?=\d{3})")


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    titles: list[str]
    columns: list[str]
    """The titles in lower case."""
    offsets: list[int]
    """Where it stands in the text, each time."""
    width: int
    """How many cells a row must have."""


class Record(NamedTuple):
    """A line of the table, by lower-case column name."""

    source: Source
    header: Header
    line: int
    cells: dict[str, str]
    decimal_commas: bool
    """Whether the file has any, which makes a point before three digits ambiguous."""

    def number(self, column: str) -> float:
        """NaN where the cell is empty or the column absent."""
        cell = self.cells.get(column, "")
        if _PLAIN.fullmatch(cell) and not self.decimal_commas:
            return float(cell)
        text = _DIGIT_GAP.sub("", cell).replace("\N{MINUS SIGN}", "-")
        if text.lower() in _MISSING:
            return math.nan
        grouped, decimal = _GROUPED.fullmatch(text), _DECIMAL_COMMA.fullmatch(text)
        if (grouped and decimal) or (self.decimal_commas and _POINT_OR_GROUP.fullmatch(text)):
            readings = f"{re.sub('[,.]', '', text)} or {text.replace(',', '.')}0"
            raise self.source.error(f"'{cell}' may mean {readings}; write one of those", self.line)
        if decimal:
            text = text.replace(".", "").replace(",", ".")
        try:
            return float(text.replace(",", "") if grouped else text)
        except ValueError:
            raise self.source.error(f"'{cell[:40]}' in column '{column}' is no number", self.line) from None


def find_header(source: Source, required: Sequence[str], width: int | None = None) -> Header | None:
    """The first line that has a column for each pattern. A row needs `width` cells, or else all."""
    text = source.text
    candidates = _lines_with(required[0], text)
    for offset, line in candidates:
        for delimiter in ",;\t":
            titles = _titles(line, delimiter)
            columns = _as_columns(titles)
            if len(columns) > 1 and all(any(re.fullmatch(one, each) for each in columns) for one in required):
                again = (at for at, later in candidates if _as_columns(_titles(later, delimiter)) == columns)
                width = width or max(index for index, title in enumerate(titles, start=1) if title)
                number = text.count("\n", 0, offset) + 1
                return Header(number, delimiter, titles, columns, [offset, *again], width)
    return None


def records(source: Source, header: Header) -> Iterator[Record]:
    """The rows of each block below a header. A block that is a copy of an earlier one adds nothing."""
    _check(header, source)
    text, line = source.text, header.line
    decimal_commas = header.delimiter != "," and bool(re.search(r"[;\t][\d.]++,\d", text))
    seen, copies, logs = set(), Mentions(), Mentions()
    for start, end in pairwise([*header.offsets, len(text)]):
        content = text[start:end].strip() if header.offsets[1:] else ""
        if content in seen:
            copies.add(str(line))
        else:
            seen.add(content)
            for number, cells in _block(source, header, range(start, end), line):
                if len(cells) == 1:
                    logs.add(str(number))
                else:
                    by_column = dict(zip(header.columns, map(str.strip, cells), strict=False))
                    yield Record(source, header, number, by_column, decimal_commas)
        line += text.count("\n", start, end)
    if copies:
        source.note(f"left out a copy of an earlier table, at line {copies}")
    if logs:
        source.note(f"left out what is no row of the table, at line {logs}")


def _lines_with(column: str, text: str) -> Iterator[tuple[int, str]]:
    pattern = re.compile(rf'(?:^|[,;\t])[ "]*+{column}[ "]*+(?=[,;\t]|$)', re.IGNORECASE | re.MULTILINE)
    end = 0
    while (match := pattern.search(text, end)) and (
        line := _LINE.match(text, text.rfind("\n", 0, match.start()) + 1)
    ):
        end = line.end()
        if end - line.start() < MAX_HEADER:
            yield line.start(), line[0]


def _titles(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


def _as_columns(titles: list[str]) -> list[str]:
    return [title.lower() for title in titles]


def _check(header: Header, source: Source) -> None:
    named = [column for column in header.columns if column]
    if len(set(named)) < len(named):
        raise source.error("two columns have the same name", header.line)
    line_above = source.text[: header.offsets[0]].rstrip("\n").rpartition("\n")[2]
    above = line_above.rsplit(header.delimiter, len(named) - 1)
    if len(above) == len(named) and all(above) and any(re.fullmatch(r"[\d.e-]+", cell) for cell in above[1:]):
        raise source.error("there are rows above this header; give them a header too", header.line)


def _block(source: Source, header: Header, span: range, first_line: int) -> Iterator[tuple[int, list[str]]]:
    """Each row below one header with its line's number. A line of a log comes as a row of one cell."""
    lines = (match[0] for match in _LINE.finditer(source.text, span.start, span.stop))
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    width = header.width
    try:
        next(reader)
        for cells in reader:
            line = first_line + reader.line_num - 1
            if not "".join(cells).strip():
                continue
            is_log = len(cells) == 1 and line < source.last_line
            if (len(cells) < width and not is_log) or "".join(cells[len(header.columns) :]).strip():
                hint = (
                    "is the file cut short?" if len(cells) < width else "quote a cell that holds a separator"
                )
                raise source.error(
                    f"the header has {width} cells, but this row has {len(cells)}; {hint}", line
                )
            yield line, cells
    except csv.Error as error:
        raise source.error(f"invalid CSV: {error}", first_line + reader.line_num - 1) from None
