"""Any program: a CSV with the columns name, value and unit, and optionally metric and better."""

import sys
from collections.abc import Iterable, Iterator

from bench.formats.kinds import CsvFormat
from bench.formats.rows import REPORTED, Row
from bench.formats.statuses import with_status
from bench.formats.table import Record
from bench.formats.units import parse_unit
from bench.model import Better

_IDENTITY = ("name", "metric", "testbed")
_FIGURES = ("value", "unit", "status", "message", "low", "high", "range", "stddev", "extra")
_COUNT_REPETITIONS = ("run", "rep", "repeat", "repetition", "iteration", "sample", "trial", "timestamp")
_MAY_VARY = {*_IDENTITY, *_FIGURES, *_COUNT_REPETITIONS, ""}


def read(records: Iterable[Record]) -> Iterator[Row]:
    firsts: dict[tuple[str, str, str], tuple[int, list[str]]] = {}
    telling: list[str] | None = None
    for record in records:
        row = _row(record)
        if telling is None:
            telling = [column for column in record.header.columns if column not in _MAY_VARY]
        if telling:
            key = row.name, row.scope, row.metric or parse_unit(row.unit).metric
            cells = [sys.intern(record.cells.get(column, "")) for column in telling]
            line, earlier = firsts.setdefault(key, (record.line, cells))
            if cells != earlier:
                column = next(
                    name for name, one, other in zip(telling, cells, earlier, strict=True) if one != other
                )
                raise record.source.error(
                    f"'{row.name}' is also on line {line}, with another '{column}'. If these are two "
                    "cases, put the difference in their names; if they are repetitions, drop that column",
                    record.line,
                )
        yield row


def _row(record: Record) -> Row:
    cells = record.cells
    if not cells["name"]:
        raise record.source.error("this row has no name", record.line)
    better = cells.get("better", "").lower()
    if better and better not in tuple(Better):
        raise record.source.error(f"'better' is lower, higher or unknown, not '{better}'", record.line)
    metric = cells.get("metric")
    row = Row(
        cells["name"],
        record.number("value"),
        cells["unit"],
        cells.get("statistic") or REPORTED,
        metric=metric if metric and metric != parse_unit(cells["unit"]).metric else None,
        better=Better(better) if better else None,
        extra=cells.get("extra"),
        scope=cells.get("testbed", ""),
    )
    return with_status(row, cells.get("status", ""), cells.get("message"))


FORMAT = CsvFormat("a CSV with the columns name, value and unit", ("name", "value", "unit"), read)
