"""A mean that interrupted measurements can't move, with its standard error (Tukey and McLaughlin)."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

from bench.stats.verdict import Interval

_LARGEST_EXPONENT = 100.0


class Estimate(NamedTuple):
    centre: float
    error: float
    freedom: float

    def reach(self, tail: float) -> float:
        """The distance from the truth that `centre` passes, on one side, with this probability."""
        return _student(self.freedom, tail) * self.error

    @property
    def ratio(self) -> float:
        """For an estimate of a ratio's logarithm."""
        return _exp(self.centre)

    def ratio_interval(self, tail: float) -> Interval:
        reach = self.reach(tail)
        return Interval(_exp(self.centre - reach), _exp(self.centre + reach))


def trimmed_mean(values: Sequence[float], cut: int = 0) -> Estimate:
    """Without the `cut` lowest and the `cut` highest values. At least two must remain."""
    if len(values) == 1:
        return Estimate(values[0], math.inf, 1)
    kept = sorted(values)[cut : len(values) - cut]
    winsorised = kept + [kept[0], kept[-1]] * cut
    middle = fmean(winsorised)
    squares = math.fsum((value - middle) ** 2 for value in winsorised) if kept[0] < kept[-1] else 0.0
    return Estimate(fmean(kept), math.sqrt(squares / len(kept) / (len(kept) - 1)), len(kept) - 1)


def _exp(exponent: float) -> float:
    return math.exp(max(-_LARGEST_EXPONENT, min(exponent, _LARGEST_EXPONENT)))


@cache
def _student(freedom: float, tail: float) -> float:
    from scipy.special import stdtrit  # Slow to import, and not needed by a run that compares nothing.

    return -float(stdtrit(freedom, tail))
