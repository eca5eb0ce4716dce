"""A mean that interrupted measurements can't move, with its standard error (Tukey and McLaughlin)."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

from bench.stats.verdict import Interval

_LARGEST_EXPONENT = 100.0
TRIMMED_SHARE = 0.2
"""Wilcox's choice. `evaluation.paired_rules` holds it against others."""
_FEWEST_TO_TRIM = 8
"""Trimming fewer values than this leaves too few to say how much they vary."""


class Estimate(NamedTuple):
    centre: float
    error: float
    freedom: float

    def reach(self, tail: float) -> float:
        """The distance from the truth that `centre` passes, on one side, with this probability."""
        return _student(self.freedom, tail) * self.error

    def ratio_interval(self, tail: float) -> Interval:
        """For an estimate of a ratio's logarithm."""
        reach = self.reach(tail)
        low, high = (
            max(-_LARGEST_EXPONENT, min(end, _LARGEST_EXPONENT))
            for end in (self.centre - reach, self.centre + reach)
        )
        return Interval(math.exp(low), math.exp(high))


def trimmed_mean(values: Sequence[float], share: float = TRIMMED_SHARE) -> Estimate:
    """Without this share of the values at each end, whatever they are."""
    if len(values) == 1:
        return Estimate(values[0], math.inf, 1)
    cut = int(len(values) * share) if len(values) >= _FEWEST_TO_TRIM else 0
    kept = sorted(values)[cut : len(values) - cut]
    winsorised = kept + [kept[0], kept[-1]] * cut
    middle = fmean(winsorised)
    squares = math.fsum((value - middle) ** 2 for value in winsorised) if kept[0] < kept[-1] else 0.0
    return Estimate(fmean(kept), math.sqrt(squares / len(kept) / (len(kept) - 1)), len(kept) - 1)


@cache
def _student(freedom: float, tail: float) -> float:
    from scipy.special import stdtrit  # Slow to import, and not needed by a run that compares nothing.

    return -float(stdtrit(freedom, tail))
