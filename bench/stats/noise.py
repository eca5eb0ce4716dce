"""What a series' past says about its next value. Values are logarithms, and larger is worse.

Benchmark noise has a tight core and a long tail, so a standard deviation misleads. The tail is modelled
directly: past their upper quartile, the distances from the running median fall off exponentially.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bench.stats.smoothing import Floats, running_median

LEVEL_RUNS = 9
_SHORT_HISTORY = 5
_LONG_HISTORY = 20
_LASTING_JUMP = 4
_TAIL_SHARE = 0.25
_COMMON_SHARE = 0.1
_REACH_LIMIT = 3
_FIRST_MARGIN = math.log(2)
_BORROWED_SHARE = 0.25
_BORROWED_LIMIT = 5
_SUITE_RISK = 0.04
_PAST_ALARMS = 0.15
_INTERVAL_RISK = 0.05
_DRIFT_PARTS = 5


@dataclass(frozen=True)
class Forecast:
    level: float
    """Where the series stands now."""
    spread: float
    """Half the width of a 95% interval around the level."""
    margin: float
    """The distance from the level that is significant, corrected for the whole suite."""
    creep: float
    """The change over the window if it was gradual, else 0."""


def forecast(histories: Sequence[Sequence[float]], family: int) -> list[Forecast]:
    """A forecast for each history, oldest value first. `family` series share the suite's risk."""
    if not histories:
        return []
    runs = np.array([len(history) for history in histories])
    level, core, tail, creep = np.empty((4, len(runs)))
    distances = np.zeros((len(runs), runs.max()))
    by_length = {length: np.flatnonzero(runs == length) for length in set(runs.tolist())}
    for length, rows in by_length.items():
        values = np.array([histories[row] for row in rows.tolist()])
        distances[rows, -length:] = np.abs(values - running_median(values, LEVEL_RUNS))
        level[rows], creep[rows] = _level(values), _creep(values)
    # A jump that some of the suite makes in most runs is a second mode, also where it has been rare so far.
    commonplace = float(np.median(np.quantile(distances, 1 - _COMMON_SHARE, axis=0)))
    for length, rows in by_length.items():
        core[rows], tail[rows] = _core_and_tail(distances[rows, -length:], commonplace)
    tail = _borrow(tail)
    least = np.where(runs < _LONG_HISTORY, commonplace, 0)
    # A second mode looks like a long tail, but it ends.
    reach = np.where(runs >= _LONG_HISTORY, _REACH_LIMIT * distances.max(axis=1), np.inf)

    def exceeded_with(risk: float) -> Floats:
        modelled = np.clip(core + tail * math.log(_TAIL_SHARE / risk), least, reach)
        # A short history has not shown its noise yet: one run vouches for nothing under 2×.
        distance: Floats = modelled + _FIRST_MARGIN / runs
        return distance

    margin = exceeded_with(_SUITE_RISK / family)
    margin *= _stretch(distances / margin[:, None])
    table = np.column_stack([level, exceeded_with(_INTERVAL_RISK), margin, creep])
    return [Forecast(*row) for row in table.tolist()]


def _level(values: Floats) -> Floats:
    """The recent median; but two runs in a row that are far from it are a step, and the new level."""
    steady: Floats = np.median(values[:, -LEVEL_RUNS:], axis=1)
    if values.shape[1] < 3:
        return steady
    latest = np.median(values[:, -3:], axis=1)
    usual_jump = np.median(np.abs(np.diff(values)), axis=1)
    return np.where(np.abs(latest - steady) > _LASTING_JUMP * usual_jump, latest, steady)


def _core_and_tail(distances: Floats, commonplace: float) -> tuple[Floats, Floats]:
    """The distance that three runs in four stay within, and the mean excess of the others."""
    runs = distances.shape[1]
    if runs < 3:
        return np.zeros(len(distances)), np.zeros(len(distances))
    ranked = np.sort(distances)
    if runs >= _SHORT_HISTORY:
        # One freak run must not blind the series for as long as it stays in the window.
        ranked[:, -1] = np.clip(commonplace, ranked[:, -2], ranked[:, -1])
    in_tail = max(2, int(runs * _TAIL_SHARE))
    core = ranked[:, -in_tail - 1]
    return core, (ranked[:, -in_tail:] - core[:, None]).mean(axis=1)


def _stretch(past: Floats) -> float:
    """The factor on all margins that most past runs stayed within, given distances in margins.

    A large suite reaches further into its tails than any model of one series can see.
    """
    if past.shape[1] < _SHORT_HISTORY:
        return 1.0
    return max(1.0, float(np.quantile(past.max(axis=0), 1 - _PAST_ALARMS, method="lower")))


def _borrow(tails: Floats) -> Floats:
    """Move each tail towards the suite's: the runner's hiccups may not have hit a quiet series yet."""
    if not tails.any():
        return tails
    typical = np.minimum(np.median(tails[tails > 0]), _BORROWED_LIMIT * tails)
    blended: Floats = (1 - _BORROWED_SHARE) * tails + _BORROWED_SHARE * typical
    return blended


def _creep(values: Floats) -> Floats:
    """The change from the window's first part to its last, where all parts agree and none has half of it."""
    if values.shape[1] < _LONG_HISTORY:
        return np.zeros(len(values))
    parts = np.array_split(values, _DRIFT_PARTS, axis=1)
    rises = np.diff([np.median(part, axis=1) for part in parts], axis=0)
    total = rises.sum(axis=0)
    gradual = ((rises * total > 0) & (np.abs(rises) < np.abs(total) / 2)).all(axis=0)
    return np.where(gradual, total, 0.0)
