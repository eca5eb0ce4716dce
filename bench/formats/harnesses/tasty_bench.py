"""Haskell: tasty-bench's `--csv`."""

from collections.abc import Iterable, Iterator

from bench.formats.kinds import CsvFormat
from bench.formats.rows import Row, around
from bench.formats.table import Record
from bench.model import Better

# What the collector copies, and the whole process's peak, depend on the benchmarks that ran before.
_MEMORY = (
    ("allocated", "memory", Better.LOWER),
    ("copied", "copied", Better.UNKNOWN),
    ("peak memory", "peak_memory", Better.UNKNOWN),
)


def read(records: Iterable[Record]) -> Iterator[Row]:
    for record in records:
        mean = record.number("mean (ps)")
        row = Row(record.cells["name"], mean, "ps", spread=around(mean, record.number("2*stdev (ps)")))
        yield row
        for column, metric, better in _MEMORY:
            if column in record.cells:
                yield row.beside(metric, record.number(column), "B", better)


FORMAT = CsvFormat("the CSV of tasty-bench's --csv", ("name", r"mean \(ps\)"), read)
