"""The stored values that a result may be held against."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from bench.model import WORKLOAD_CHANGED, Better, Result, Run
from bench.stats.noise import LEVEL_RUNS

Stored = Mapping[tuple[str, str], Sequence[Result]]

# A harness's single figure is the mean of one repetition.
_MEANS = ("mean", "reported")


@dataclass(frozen=True)
class Series:
    """A result's value beside the like values that came before it, oldest first."""

    result: Result
    value: float
    past: Sequence[float]
    statistic: str

    @cached_property
    def _unit(self) -> float | None:
        """None where logarithms exist; else the largest size, so that differences are still relative."""
        values = [*self.past, self.value]
        if min(values) > 0:
            return None
        return max(map(abs, values)) or 1.0

    @property
    def logarithmic(self) -> bool:
        return self._unit is None

    @property
    def _sign(self) -> int:
        return -1 if self.result.better is Better.HIGHER else 1

    def scores(self, values: Sequence[float]) -> list[float]:
        """Values on the scale of the statistics: differences are relative, and larger is worse."""
        sign, unit = self._sign, self._unit
        return [sign * (math.log(value) if unit is None else value / unit) for value in values]

    def value_at(self, score: float) -> float:
        value = math.exp(self._sign * score) if self._unit is None else self._sign * score * self._unit
        # Without the rounding, a ratio of exactly 2 could pass a threshold of 200%.
        return float(f"{value:.13g}")


def index_results(window: Iterable[Run]) -> Stored:
    """The results that have a value, by name and metric, oldest first."""
    stored = defaultdict(list)
    for run in window:
        for result in run.results:
            if result.value is not None:
                stored[result.name, result.metric].append(result)
    return stored


def earlier_results(result: Result, stored: Stored) -> list[Result]:
    """The result's own history, after that of the name which it had before."""
    own = list(stored.get(result.key, ()))
    if result.renamed_from in (None, result.name):
        return own
    return [*stored.get((str(result.renamed_from), result.metric), ()), *own]


def like_series(result: Result, earlier: Sequence[Result]) -> Series | str:
    """The part of `earlier` that measured the same thing in the same way, or why no part did."""
    earlier = _since_workload_changed(earlier, result.workload)
    if not earlier:
        return WORKLOAD_CHANGED
    alike = [old for old in earlier if old.unit == result.unit]
    if not alike:
        return f"unit changed from {earlier[-1].unit} to {result.unit}"

    statistic = shared_statistic([(one.statistic, one.mean is not None) for one in (*alike, result)])
    if not (past := _values(alike, statistic)):
        return f"statistic changed from {alike[-1].statistic} to {result.statistic}"
    return Series(result, _values([result], statistic)[0], past, statistic)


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


def mean_of(result: Result) -> float | None:
    return result.value if result.statistic in _MEANS else result.mean


def removed_from(run: Run, earlier: Iterable[Result]) -> list[Result]:
    """Those of `earlier` that the run no longer has. A part of a suite cannot tell."""
    if run.partial or run.shard:
        return []
    present = {(name, result.metric) for result in run.results for name in (result.name, result.renamed_from)}
    present.update(run.ignored)
    # A case that failed or was skipped has lost its other metrics for now, not for good.
    unmeasured = [result for result in run.results if result.value is None]
    excused = {name for result in unmeasured for name in (result.name, result.renamed_from)}
    judged = (old for old in earlier if old.better is not Better.UNKNOWN)
    return [old for old in judged if old.key not in present and old.name not in excused]


def _since_workload_changed(earlier: Sequence[Result], workload: str | None) -> Sequence[Result]:
    if workload is not None:
        for index in reversed(range(len(earlier))):
            if earlier[index].workload not in (workload, None):
                return earlier[index + 1 :]
    return earlier


def _values(results: Iterable[Result], statistic: str) -> list[float]:
    values = (value_as(statistic, result.statistic, result.value, result.mean) for result in results)
    return [value for value in values if value is not None]
