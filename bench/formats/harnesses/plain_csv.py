"""Any program: a CSV with the columns name, value and unit, and optionally metric and better."""

from collections.abc import Iterable, Iterator

from bench.formats.kinds import CsvFormat
from bench.formats.rows import REPORTED, Row
from bench.formats.table import Record
from bench.formats.units import parse_unit
from bench.model import Better, Status

_MAY_VARY = {"value", "unit", "status", "message", "low", "high", "range", "stddev", "extra", ""}
_COUNT_REPETITIONS = ("run", "rep", "repeat", "repetition", "iteration", "sample", "trial", "timestamp")


def read(records: Iterable[Record]) -> Iterator[Row]:
    firsts: dict[tuple[str, str, str], Record] = {}
    for record in records:
        row = _row(record)
        earlier = firsts.setdefault((row.name, row.scope, row.metric or parse_unit(row.unit).metric), record)
        for column, cell in record.cells.items():
            if (
                cell != earlier.cells.get(column)
                and column not in _MAY_VARY
                and column not in _COUNT_REPETITIONS
            ):
                raise record.source.error(
                    f"'{row.name}' is also on line {earlier.line}, with another '{column}'. If these are two "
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
    status = cells.get("status", "").lower()
    metric = cells.get("metric")
    return Row(
        cells["name"],
        record.number("value"),
        cells["unit"],
        cells.get("statistic") or REPORTED,
        metric=metric if metric and metric != parse_unit(cells["unit"]).metric else None,
        better=Better(better) if better else None,
        status=Status(status) if status in tuple(Status) else Status.OK,
        message=cells.get("message"),
        scope=cells.get("testbed", ""),
    )


FORMAT = CsvFormat("a CSV with the columns name, value and unit", ("name", "value", "unit"), read)
