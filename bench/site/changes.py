"""A series' regressions and improvements, and which improvement mended which regression."""

import math
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum

from msgspec.structs import replace

from bench.model import Better, Cause, Culprit, Verdict
from bench.site.points import Traits
from bench.site.storage import Frozen

_LEFT_WHEN_MENDED = 1 / 3
"""Of a regression's size. Two estimates of one edit, such as it and its revert, seldom agree more closely."""


class Basis(StrEnum):
    """The strongest first."""

    PAIRED = "paired"
    EXACT = "exact"
    BISECTION = "bisection"
    HISTORY = "history"
    STEP = "step"
    DRIFT = "drift"
    FORECAST = "forecast"

    @property
    def rank(self) -> int:
        return list(Basis).index(self)


class Excuse(StrEnum):
    """Why a regression that was not mended is not counted."""

    ACCEPTED = "accepted"
    MUTED = "muted"
    UNDER_THRESHOLD = "under its alert threshold"


class Change(Frozen, frozen=True):
    """Runs are given by their numbers in the stream."""

    run: int
    line: int
    basis: Basis
    better: Better
    """The series' direction when it was judged."""
    rose: bool
    """Whether it is for the worse or, in a series without a direction, upwards."""
    verdict: Verdict | None = None
    """None where the series has no direction, or a paired comparison saw nothing: it was the runner."""
    ratio: float | None = None
    """Above 1 where it `rose`; None where it meets or crosses zero."""
    previous: int | None = None
    """The run before it on its line."""
    old: float | None = None
    new: float | None = None
    unconfirmed: bool | None = None
    mended_by: int | None = None
    low: float | None = None
    high: float | None = None
    excuse: Excuse | None = None
    remaining: float | None = None
    """The ratio that is left of a regression that was partly taken back."""
    goal: float | None = None
    """For a regression that came on top of another, the value before both."""
    gpu: str | None = None
    """For a forecast."""
    causes: tuple[Cause, ...] | None = None
    culprits: tuple[Culprit, ...] | None = None
    unvalidated: bool | None = None
    """The forecast's model was not held against that GPU."""

    @property
    def unmended(self) -> bool:
        return self.verdict is Verdict.SLOWER and self.mended_by is None

    @property
    def stands(self) -> bool:
        return self.unmended and not self.excuse

    @property
    def size(self) -> float:
        return abs(math.log(self.ratio)) if self.ratio else math.inf

    @property
    def excess(self) -> float:
        return self.size if self.remaining is None else math.log(self.remaining)


def holds_under(traits: Traits, change: Change) -> bool:
    """Whether it is still a change: a rule may since have turned the series, or widened its tolerance."""
    return (bool(change.gpu) or change.better is traits.better) and change.size > math.log1p(traits.tolerance)


def excused_under(traits: Traits, change: Change) -> Change:
    if not change.stands:
        return change
    if traits.muted:
        return replace(change, excuse=Excuse.MUTED)
    if traits.threshold and not change.gpu and change.excess <= math.log(traits.threshold):
        return replace(change, excuse=Excuse.UNDER_THRESHOLD)
    return change


Related = Callable[[Change, Change], bool]
"""Whether two changes are about the same thing: one branch, and no two devices that run side by side."""


def mend(changes: Iterable[Change], related: Related) -> list[Change]:
    """The changes, oldest first, with each regression marked by what later improvements did to it."""
    found: list[Change] = []
    for change in changes:
        if change.verdict is Verdict.FASTER:
            places = [at for at, old in enumerate(found) if old.unmended and related(old, change)]
            for at, regression in zip(places, _repaid([found[at] for at in places], change), strict=True):
                found[at] = regression
        found.append(_on_top_of(found, change))
    return found


def _on_top_of(earlier: Iterable[Change], change: Change) -> Change:
    if not change.unmended or change.goal is not None:
        return change
    standing = (one for one in earlier if one.unmended and one.line == change.line and one.old is not None)
    first = next(standing, None)
    return replace(change, goal=first.old if first.goal is None else first.goal) if first else change


def _repaid(regressions: Sequence[Change], improvement: Change) -> list[Change]:
    """An improvement the size of one regression is its revert. Any other pays off the newest first."""
    left = list(regressions)
    newest_first = range(len(left) - 1, -1, -1)
    gain = improvement.size
    reverted = [at for at in newest_first if abs(left[at].excess - gain) <= _allowance(left[at])]
    for at in reverted[:1] or newest_first:
        regression = left[at]
        if regression.ratio is None:
            mended = _back_to_old_value(regression, improvement)
        else:
            excess = regression.excess - gain
            if gain > 0 and excess > 0:
                regression = replace(regression, remaining=math.exp(excess))
            mended, gain = gain > 0 and excess <= _allowance(regression), max(0, -excess)
        left[at] = replace(regression, mended_by=improvement.run, remaining=None) if mended else regression
    return left


def _allowance(regression: Change) -> float:
    return _LEFT_WHEN_MENDED * regression.size if regression.ratio else 0


def _back_to_old_value(regression: Change, improvement: Change) -> bool:
    old, worse, now = regression.old, regression.new, improvement.new
    return old is not None and worse is not None and now is not None and (now - old) * (worse - old) <= 0
