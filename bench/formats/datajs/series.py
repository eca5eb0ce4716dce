"""The seam: a stored point gets the name, metric and unit that our reader gives for the same harness."""

import math
import re
from collections.abc import Iterator
from typing import Any

from pydantic import ConfigDict

from bench.formats.harnesses import go, julia
from bench.formats.kinds import Number, Shape
from bench.formats.rows import REPORTED, Row, numbered, parse_range
from bench.formats.units import parse_unit
from bench.model import Better, Status

STATISTICS = {
    "benchmarkdotnet": "mean",
    "benchmarkjs": "mean",
    "benchmarkluau": "mean",
    "cargo": "median",
    "catch2": "mean",
    "customBiggerIsBetter": REPORTED,
    "customSmallerIsBetter": REPORTED,
    "go": "mean",
    "googlecpp": "mean",
    "jmh": "mean",
    "julia": julia.ESTIMATE,
    "pytest": "mean",
}
"""Each of github-action-benchmark's tools, and the statistic that it stored."""

_DIRECTIONS = {"customBiggerIsBetter": Better.HIGHER, "customSmallerIsBetter": Better.LOWER}
_AGGREGATES = ("mean", "median", "stddev", "cv", "min", "max", "BigO", "RMS")


class Verbatim(Shape):
    """An entry's id follows from its text as it stands, and trimming would refuse half a character."""

    model_config = ConfigDict(str_strip_whitespace=False)


class Point(Verbatim):
    name: str
    value: Number = math.nan
    unit: str = ""
    range: Any = None
    extra: Any = None


def to_rows(tool: str, points: list[Point]) -> list[Row]:
    """A row for every point. One that only restates another keeps its stored name and is never judged."""
    points = [_trimmed(point) for point in points]
    if tool == "go":
        return _go(points)
    if tool == "googlecpp":
        return list(_googlecpp(points))
    rows = [_row(tool, point) for point in points]
    if tool in _DIRECTIONS:
        return rows
    # JMH stores a case's throughput and its time under one name; they are two metrics, not namesakes.
    rates = [row for row in rows if parse_unit(row.unit).better is Better.HIGHER]
    return [
        *numbered(row for row in rows if parse_unit(row.unit).better is not Better.HIGHER),
        *numbered(rates),
    ]


def _trimmed(point: Point) -> Point:
    """Our readers drop the spaces around a name, and its series must go on."""
    return (
        point if point.name == point.name.strip() else point.model_copy(update={"name": point.name.strip()})
    )


def _row(tool: str, point: Point) -> Row:
    value, unit = point.value, point.unit
    if tool == "pytest" and parse_unit(unit).base == "1/s":
        value, unit = 1 / parse_unit(unit).to_base(value) if value else math.nan, "s"
    elif tool == "benchmarkluau":
        unit = unit.lstrip("0123456789")  # It left a digit of some values in the unit.
    # Catch2's deviation was stored without its unit, which is often not the mean's.
    spread = None if tool == "catch2" or point.range is None else parse_range(value, point.range)
    statistic = STATISTICS.get(tool, REPORTED)
    return Row(point.name, value, unit, statistic, better=_DIRECTIONS.get(tool), spread=spread)


def _go(points: list[Point]) -> list[Row]:
    """A line with several metrics was stored as `name - unit` for each, as a whole under `name`, or both."""
    whole_lines = {point.name for point in points if len(point.unit.split()) > 1}
    rows: list[tuple[Row, str]] = []
    for point in points:
        unit, *rest = point.unit.split() or [""]
        name = point.name.removesuffix(f" - {unit}")
        row = go.figure(name, point.value, unit)
        previous = rows[-1][0] if rows else None
        if not rest and name in whole_lines and previous == row:
            row = row._replace(name=point.name, better=Better.UNKNOWN)
        procs = re.search(r"\b(\d++) procs", str(point.extra))
        rows.append((row, procs[1] if procs else ""))
    if len({procs for _, procs in rows}) == 1:
        return [row for row, _ in rows]
    # The package follows the name, and the count belongs between them.
    split = [(row._replace(name=row.name.partition(" ")[0], scope=row.name), procs) for row, procs in rows]
    return [
        row._replace(name=row.name + "".join(row.scope.partition(" ")[1:]), scope="")
        for row in go.keep_procs_where_needed(split)
    ]


def _googlecpp(points: list[Point]) -> Iterator[Row]:
    """Aggregates were stored as benchmarks. Where they are all there is, the median stands for the case."""
    values = {point.name: point.value for point in points}
    for point in points:
        row = _row("googlecpp", point)
        stem, _, suffix = point.name.rpartition("_")
        if suffix in _AGGREGATES and (f"{stem}_stddev" in values or f"{stem}_RMS" in values):
            if stem not in values and suffix == ("median" if f"{stem}_median" in values else "mean"):
                row = row._replace(name=stem, statistic=suffix, mean=values.get(f"{stem}_mean"))
            else:
                row = row._replace(statistic=suffix, better=Better.UNKNOWN)
        elif point.value == 0 and str(point.extra).startswith("iterations: 0\n"):
            row = row._replace(status=Status.ERROR, message="the benchmark ran no iterations")
        yield row
