"""The latest times with their axes and work, for the scaling plots and the roofline."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bench.model import TIME, Result
from bench.report.efficiency import roofline
from bench.site.chunks import RunTable
from bench.site.overview import Current
from bench.site.points import rounded


class Case(NamedTuple):
    name: str
    run: int
    value: float | None
    low: float | None
    high: float | None
    benchmark: str | None
    axes: tuple[tuple[str, int | float | str], ...] | None
    bandwidth: float | None
    flop_rate: float | None
    bound: str | None
    share: float | None


def plottable(current: Iterable[Current]) -> Iterator[Current]:
    for series in current:
        point = series.track.last.point
        if series.key[1] == TIME and point.value and (point.traits.axes or point.traits.work):
            yield series


def case(series: Current, runs: RunTable) -> Case:
    run, point = series.track.last.run, series.track.last.point
    result = Result(name=series.key[0], value=point.value, work=point.traits.work)
    place = roofline(result, run.peak)
    return Case(
        result.name,
        runs.number(run),
        point.value,
        point.low,
        point.high,
        point.traits.benchmark,
        point.traits.axes,
        rounded(result.bandwidth),
        rounded(result.flop_rate),
        place.bound if place else None,
        rounded(place.share, 3) if place else None,
    )
