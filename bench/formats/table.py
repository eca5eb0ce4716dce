"""CSV as harnesses and spreadsheets write it: any usual separator, a title above, the header repeated."""

import csv
import io
import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from bench.formats.source import Source

_NAME_COLUMN = re.compile(r'(?:^|[,;\t])[ "]*+name[ "]*+(?=[,;\t]|$)', re.IGNORECASE | re.MULTILINE)
_MAX_HEADER = 10_000
_MISSING = ("", "-", "na", "n/a", "#n/a", "null", "none")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+),\d+(?:[eE][-+]?\d+)?")
_POINT_OR_GROUP = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_DIGIT_GAP = re.compile(r"(?<=\d)[ \u00a0\u202f'’](?=\d{3})")


@dataclass(frozen=True)
class Header:
    line: int
    offset: int
    delimiter: str
    columns: list[str]


@dataclass(frozen=True)
class Record:
    """A line of the table, by lower-case column name."""

    source: Source
    line: int
    cells: dict[str, str]
    decimal_commas: bool
    """Whether the file has any, which makes a point before three digits ambiguous."""

    def number(self, column: str) -> float:
        """NaN where the cell is empty or the column absent."""
        cell = self.cells.get(column, "")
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


def find_header(source: Source, required: Collection[str]) -> Header | None:
    if not _NAME_COLUMN.search(source.text):
        return None
    for number, match in enumerate(re.finditer(r"^.*", source.text, re.MULTILINE), start=1):
        if len(match[0]) < _MAX_HEADER and _NAME_COLUMN.search(match[0]):
            for delimiter in ",;\t":
                columns = _as_columns(
                    next(csv.reader([match[0]], delimiter=delimiter, skipinitialspace=True))
                )
                if set(required) <= set(columns):
                    return Header(number, match.start(), delimiter, columns)
    return None


def records(source: Source, header: Header) -> Iterator[Record]:
    """The rows of each block below a header. A block that is a copy of an earlier one adds nothing."""
    named = [column for column in header.columns if column]
    if len(set(named)) < len(named):
        raise source.error("two columns have the same name", header.line)
    above = (
        source.text[: header.offset].rstrip("\n").rpartition("\n")[2].rsplit(header.delimiter, len(named) - 1)
    )
    if len(above) == len(named) and all(above) and any(re.fullmatch(r"[\d.e-]+", cell) for cell in above[1:]):
        raise source.error("there are rows above this header; give them a header too", header.line)
    seen = set()
    for block in _blocks(source, header):
        content = tuple(tuple(record.cells.values()) for record in block)
        if content not in seen:
            seen.add(content)
            yield from block


def _as_columns(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _blocks(source: Source, header: Header) -> Iterator[list[Record]]:
    text = io.StringIO(source.text[header.offset :])
    reader = csv.reader(text, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    width = max(index for index, column in enumerate(header.columns, start=1) if column)
    decimal_commas = header.delimiter != "," and bool(re.search(r"[;\t][\d.]++,\d", source.text))
    block: list[Record] = []
    try:
        for cells in reader:
            line = header.line + reader.line_num - 1
            is_log = len(cells) == 1 and line < source.last_line
            if _as_columns(cells) == header.columns:
                yield block
                block = []
            elif is_log or not "".join(cells).strip():
                continue
            elif len(cells) < width or "".join(cells[len(header.columns) :]).strip():
                hint = (
                    "is the file cut short?" if len(cells) < width else "quote a cell that holds a separator"
                )
                raise source.error(
                    f"the header has {width} cells, but this row has {len(cells)}; {hint}", line
                )
            else:
                block.append(
                    Record(
                        source,
                        line,
                        dict(zip(header.columns, map(str.strip, cells), strict=False)),
                        decimal_commas,
                    )
                )
    except csv.Error as error:
        raise source.error(f"invalid CSV: {error}", header.line + reader.line_num - 1) from None
    yield block
