"""Haskell: criterion's `--csv` and `--json`."""

from collections.abc import Iterable, Iterator
from statistics import median
from typing import Any

from pydantic import AliasPath, Field, TypeAdapter

from bench.formats.kinds import CsvFormat, JsonFormat, Number, Shape, first
from bench.formats.rows import Row, numbered
from bench.formats.source import Source
from bench.formats.table import Record

# criterion leaves shorter measurements out of its mean, because the clock's error dominates them.
_SHORTEST_MEASUREMENT = 0.03


class _Report(Shape):
    name: str = Field(alias="reportName")
    mean: Number = Field(validation_alias=AliasPath("reportAnalysis", "anMean", "estPoint"))
    keys: list[str] = Field([], alias="reportKeys")
    measured: list[list[float | None]] = Field([], alias="reportMeasured")

    def per_iteration(self, key: str) -> list[float]:
        measurements = (dict(zip(self.keys, values, strict=False)) for values in self.measured)
        return [
            total / iterations
            for measurement in measurements
            if (measurement.get("time") or 0) >= _SHORTEST_MEASUREMENT
            and (total := measurement.get(key)) is not None
            and (iterations := measurement.get("iters"))
        ]


def read_csv(records: Iterable[Record]) -> Iterator[Row]:
    for record in records:
        spread = record.number("meanlb"), record.number("meanub")
        yield Row(record.cells["name"], record.number("mean"), spread=spread)


def read_json(document: Any, _: Source) -> Iterator[Row]:
    reports = TypeAdapter(tuple[str, str, list[_Report]]).validate_python(document)[2]
    return numbered(row for report in reports for row in _rows(report))


def _rows(report: _Report) -> Iterator[Row]:
    row = Row(report.name, report.mean)
    if times := report.per_iteration("time"):
        row = row._replace(value=median(times), statistic="median", mean=report.mean, samples=times)
    yield row
    if allocated := report.per_iteration("allocated"):
        yield row.beside("memory", median(allocated), "B")._replace(statistic="median", samples=allocated)


CSV = CsvFormat(
    "the CSV of criterion's --csv",
    ("name", "mean", "meanlb", "meanub"),
    read_csv,
    suffixes=(".csv", ".tsv", ".json"),
)
JSON = JsonFormat("the JSON of its --json", lambda document: first(document) == "criterion", read_json)
