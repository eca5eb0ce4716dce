"""Results as CSV: numbers in base units with every digit, and text that a spreadsheet will not run."""

import csv
from collections.abc import Callable, Iterable, Mapping
from operator import attrgetter
from pathlib import Path

from bench.destination import open_for_writing
from bench.model import Run
from bench.report.efficiency import roofline, speedup
from bench.report.rows import Row, rows_of
from bench.report.text import spreadsheet_text

Column = Callable[[Row], object]


def _fields(part: str, *names: str) -> dict[str, Column]:
    """Columns for the fields of a part that a row may lack."""
    owner = attrgetter(part)

    def column(name: str) -> Column:
        return lambda row: getattr(owner(row), name, None)

    return {name: column(name) for name in names}


def _roofline(field: str) -> Column:
    return lambda row: row.result and getattr(roofline(row.result, row.run.peak), field, None)


_MEASUREMENT: dict[str, Column] = {
    "name": attrgetter("name"),
    "metric": attrgetter("metric"),
    **_fields("result", "value", "unit", "better", "status", "checked", "statistic", "low", "high"),
    "testbed": attrgetter("run.testbed.id"),
    "hardware": attrgetter("run.testbed.hardware"),
}
_RESULTS: dict[str, Column] = {
    **_MEASUREMENT,
    **_fields("result", "bandwidth", "flop_rate"),
    "bound": _roofline("bound"),
    "share_of_peak": _roofline("share"),
    "speedup": lambda row: row.result and speedup(row.result),
    **_fields("comparison", "method", "verdict", "ratio"),
    "ratio_low": lambda row: row.comparison and row.comparison.low,
    "ratio_high": lambda row: row.comparison and row.comparison.high,
    **_fields("comparison", "base_value"),
    "message": attrgetter("reason"),
    **_fields("result", "benchmark"),
}
_POINTS: dict[str, Column] = {
    "commit": lambda row: row.run.commit and row.run.commit.sha,
    **_MEASUREMENT,
    **_fields("run", "suite", "branch"),
    "measured_at": lambda row: row.run.measured_at.isoformat(),
    "run": attrgetter("run.id"),
    **_fields("result", "message"),
}


def write_results(runs: Iterable[Run], path: Path) -> None:
    """A row for each result and each removed case, with a column for each matrix axis to plot against."""
    rows = [row for run in runs for row in rows_of(run)]
    axes = dict.fromkeys(axis for row in rows if row.result for axis in row.result.axes)
    _write(rows, _RESULTS | {f"axis:{axis}": _axis(axis) for axis in axes}, path)


def write_points(runs: Iterable[Run], path: Path) -> None:
    """A row for each point of a history. Only one run is in memory at a time."""
    _write((row for run in runs for row in rows_of(run) if row.result), _POINTS, path)


def _axis(axis: str) -> Column:
    return lambda row: row.result and row.result.axes.get(axis)


def _write(rows: Iterable[Row], columns: Mapping[str, Column], path: Path) -> None:
    with open_for_writing(path) as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows([_cell(column(row)) for column in columns.values()] for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return spreadsheet_text(value) if isinstance(value, str) else value
