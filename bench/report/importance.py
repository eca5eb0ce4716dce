"""The order in which a reader needs things, for measurements and forecasts alike."""

import math
from enum import IntEnum

_LARGE_CHANGE = 1.25
_MOST_OF_THE_INTERVAL = 0.75


class Importance(IntEnum):
    """What comes first, and is cut last."""

    FAILED = 0
    WORSE = 1
    LIKELY_WORSE = 2
    BETTER = 3
    DRIFTING = 4
    LIKELY_BETTER = 5
    UNDECIDED = 6
    OTHER = 7
    QUIET = 8

    @property
    def is_change(self) -> bool:
        return Importance.WORSE <= self <= Importance.LIKELY_BETTER


Rank = tuple[Importance, bool, float]


def rank_of(importance: Importance, ratio: float | None, *, alert: bool) -> Rank:
    """Sorts the most important first: alerts before the rest, then large changes before small."""
    if not importance.is_change:
        return importance, False, 0.0
    return importance, not alert, -abs(math.log(ratio)) if ratio and ratio > 0 else -math.inf


def leaning(
    ratio: float | None, low: float | None, high: float | None, tolerance: float
) -> Importance | None:
    """Which way an `unclear` verdict points, where that is too plain to keep from the reader."""
    if ratio is None or ratio <= 0:
        return None
    likely = Importance.LIKELY_WORSE if ratio > 1 else Importance.LIKELY_BETTER
    large = max(ratio, 1 / ratio) >= _LARGE_CHANGE
    if not (low and high and 0 < low < high):
        return likely if large else None
    # As logarithms, and mirrored for a gain, so that the change is always above zero.
    near, far = sorted(math.log(bound) * (1 if ratio > 1 else -1) for bound in (low, high))
    beyond_tolerance = near > math.log1p(abs(tolerance))
    return likely if beyond_tolerance or (large and far >= _MOST_OF_THE_INTERVAL * (far - near)) else None
