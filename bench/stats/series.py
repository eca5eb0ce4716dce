"""The stored values that a result may be held against."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from bench.model import Better, Result, Run
from bench.stats.expectation import WINDOW
from bench.stats.noise import LEVEL_RUNS, Floats
from bench.stats.verdict import obstacle
from bench.stats.window import Traits, Window
from bench.stats.workload import same_workload

# A harness's single figure is the mean of one repetition.
_MEANS = ("mean", "reported")
_Earlier = TypeVar("_Earlier", Result, Traits)


class Series(NamedTuple):
    """A result's value beside the like values that came before it, oldest first."""

    result: Result
    value: float
    past: Floats


def like_series(result: Result, window: Window) -> Series | str | None:
    """The stored values that measured the same thing in the same way, or why none did. None for a new one."""
    former = (result.renamed_from or result.name, result.metric)
    renamed = former != result.key and former in window
    if not renamed and (past := window.values_if_alike(result)) is not None:
        return Series(result, result.value or 0.0, past[-WINDOW:]) if len(past) else None

    earlier = window.results(*dict.fromkeys([former, result.key]))[-WINDOW:]
    if not earlier:
        return None
    alike = [old for old in _since_workload_changed(earlier, result) if not obstacle(result, old)]
    if not alike:
        return obstacle(result, earlier[-1])
    points = (*alike, result)
    statistic = shared_statistic([(one.statistic, one.mean is not None) for one in points])
    values = (value_as(statistic, one.statistic, one.value, one.mean) for one in points)
    *before, value = (value for value in values if value is not None)
    return Series(result, value, np.array(before, dtype=float))


def shared_statistic(points: Sequence[tuple[str, bool]]) -> str:
    """The statistic by which a series is judged and charted.

    `points` has each value's statistic and whether a mean is known beside it, the newest last. Where a
    history of means goes on as medians, it stays with the means until the medians have a level of their own.
    """
    *earlier, (newest, has_mean) = points
    if newest in _MEANS:
        return "mean"
    alike = sum(statistic == newest for statistic, _ in earlier)
    if alike >= LEVEL_RUNS or not has_mean:
        return newest
    means = sum(statistic in _MEANS or beside for statistic, beside in earlier)
    return "mean" if means > alike else newest


def value_as(wanted: str, statistic: str, value: float | None, mean: float | None) -> float | None:
    """A point's value as the statistic `wanted`; None where it has none."""
    if wanted in _MEANS:
        return value if statistic in _MEANS else mean
    return value if statistic == wanted else None


def removed_from(run: Run, earlier: Iterable[_Earlier]) -> list[_Earlier]:
    """Those of `earlier` that the run no longer has. A part of a suite cannot tell."""
    if run.partial or run.shard or run.untimed:
        return []
    present = {(name, result.metric) for result in run.results for name in (result.name, result.renamed_from)}
    present.update(run.ignored)
    # A case that failed or was skipped has lost its other metrics for now, not for good.
    unmeasured = [result for result in run.results if result.value is None]
    excused = {name for result in unmeasured for name in (result.name, result.renamed_from)}
    judged = (old for old in earlier if old.better is not Better.UNKNOWN)
    return [old for old in judged if old.key not in present and old.name not in excused]


def _since_workload_changed(earlier: Sequence[Result], result: Result) -> Sequence[Result]:
    changes = (at for at, old in enumerate(earlier, 1) if not same_workload(result.workload, old.workload))
    return earlier[max(changes, default=0) :]
