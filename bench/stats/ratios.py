"""The one meaning of a ratio: above 1 is worse."""

import math

from bench.model import Better

_SAME_TOLERANCES = 3
"""Part of what `same` means, not an estimate: a change of more than this many tolerances is ruled out."""


def worse_ratio(value: float, base: float, better: Better) -> float:
    """How many times worse `value` is than `base`: 0 or infinite where the change meets or crosses zero."""
    if value == base:
        return 1.0
    worse = (value > base) == (better is Better.LOWER)
    if min(value, base) <= 0 <= max(value, base):
        return math.inf if worse else 0.0
    small, large = sorted((abs(value), abs(base)))
    return large / small if worse else small / large


def storable(ratio: float) -> float | None:
    """The ratio, or None where it is 0 or infinite, which JSON and a log scale cannot hold."""
    return ratio if 0 < ratio < math.inf else None


def same_band(tolerance: float) -> float:
    """How far from 1 the interval of a `same` verdict may reach."""
    return _SAME_TOLERANCES * tolerance


def is_same(low: float | None, high: float | None, tolerance: float) -> bool:
    band = same_band(tolerance)
    return low is not None and high is not None and 1 - band <= low and high <= 1 + band
