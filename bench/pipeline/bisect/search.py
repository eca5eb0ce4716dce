"""The search for the commits that made one result slower. It only asks for comparisons, and does no I/O."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise

from bench.model import Verdict

_SMALL_SHARE = 0.15
"""Up to six equal steps are always named one by one."""
_STANDS_OUT = 3
"""Times the change of the average commit."""


class Effort(IntEnum):
    QUICK = 0
    """A few rounds, which tell all of a change from none of it."""
    FULL = 1
    """As for any verdict."""
    THOROUGH = 2
    """With a larger budget."""


@dataclass(frozen=True)
class Step:
    """How one commit compares with an earlier one."""

    verdict: Verdict
    ratio: float = 1.0
    low: float = 1.0
    high: float = 1.0

    def may_be(self, ratio: float) -> bool:
        return self.low <= ratio <= self.high

    def is_near(self, ratio: float) -> bool:
        """Within half the interval. A wrong turn only costs time, since it fails its confirmation."""
        return self.low * self.ratio <= ratio**2 <= self.high * self.ratio


Compare = Callable[[str, str, Effort], Step | None]
"""Takes the earlier commit and the later. None where the later can't be measured; may raise OutOfTime."""


class OutOfTime(Exception):
    pass


@dataclass(frozen=True)
class Found:
    """The result got slower after `good`, and by `bad` at the latest."""

    good: str
    bad: str
    step: Step
    doubt: str | None = None
    """None where `bad` was confirmed against its parent, `good`."""
    gradual: bool = False

    @property
    def certain(self) -> bool:
        return not (self.doubt or self.gradual)


@dataclass
class Search:
    commits: Sequence[str]
    """Oldest first, each a parent of the next."""
    compare: Compare
    tolerance: float
    suspects: Sequence[str] = ()
    """Commits that made other results slower, and so are tried first."""
    broken: set[str] = field(default_factory=set)

    def run(self, whole: Step | None = None) -> list[Found]:
        """Oldest first. `whole` is given where the last commit is known to be slower than the first."""
        last = len(self.commits) - 1
        return list(self._between(0, last, whole) if whole else self._if_slower(0, last))

    def _between(self, good: int, bad: int, whole: Step) -> Iterator[Found]:
        found = self._try_suspects(good, bad) or self._narrow(good, bad, whole, Effort.QUICK)
        before, after = self.commits.index(found.good), self.commits.index(found.bad)
        # One step may not account for it all.
        more = not found.gradual and whole.ratio / found.step.ratio > 1 + self.tolerance
        yield from self._if_slower(good, before) if more else ()
        yield found
        yield from self._if_slower(after, bad) if more else ()

    def _if_slower(self, good: int, bad: int) -> Iterator[Found]:
        if good < bad and (step := self._slowdown(good, bad)):
            yield from self._between(good, bad, step)

    def _slowdown(self, good: int, bad: int) -> Step | None:
        try:
            step = self._verdict(good, bad)
        except OutOfTime:
            return None
        return step if step and step.verdict is Verdict.SLOWER else None

    def _try_suspects(self, good: int, bad: int) -> Found | None:
        for place in range(good + 1, bad + 1):
            if self.commits[place] in self.suspects and (step := self._slowdown(place - 1, place)):
                return self._found(place - 1, place, step)
        return None

    def _narrow(self, first: int, last: int, whole: Step, effort: Effort) -> Found:
        """Follow the half that holds more of the change, and confirm the commit at which that ends."""
        good, bad, left = first, last, whole.ratio
        try:
            while left > 1 + self.tolerance and (middle := self._middle(good, bad)):
                step = self._split(good, middle, left, effort)
                if step is None:
                    self.broken.add(self.commits[middle])
                elif step.ratio >= math.sqrt(left):
                    bad, left = middle, left if step.may_be(left) else step.ratio
                else:
                    good, left = middle, left if step.may_be(1) else left / step.ratio
            # The comparisons that led here were chosen for their outcome, so they can't confirm it.
            step = self._verdict(good, bad) if left > 1 + self.tolerance else None
        except OutOfTime:
            return self._found(good, bad, whole, f"time ran out with {self._range(good, bad)} left")
        gradual = Found(self.commits[first], self.commits[last], whole, gradual=True)
        if step and step.verdict is Verdict.SLOWER:
            if _is_one_of_many(step, whole, (bad - good) / (last - first)):
                return gradual
            skipped = f"it may be any of {self._range(good, bad)}, as the others could not be measured"
            return self._found(good, bad, step, skipped if bad - good > 1 else None)
        if effort is Effort.QUICK and last - first > 1:
            return self._narrow(first, last, whole, Effort.FULL)
        cleared = step and (step.verdict is Verdict.SAME or step.high < math.sqrt(whole.ratio))
        if last - first > 1 and (cleared or left < math.sqrt(whole.ratio)):
            return gradual
        return self._found(good, bad, whole, "a comparison with its parent did not confirm it")

    def _middle(self, good: int, bad: int) -> int | None:
        """Commits that don't build come in runs, so this is the one farthest from any of them."""
        known = [good, *(place for place in range(good + 1, bad) if self.commits[place] in self.broken), bad]
        start, end = max(pairwise(known), key=lambda gap: gap[1] - gap[0])
        return (start + end) // 2 if end - start > 1 else None

    def _split(self, good: int, middle: int, change: float, least: Effort) -> Step | None:
        """Sample until it is clear which half holds more of the change, or that both hold some."""
        for effort in map(Effort, range(least, len(Effort))):
            step = self.compare(self.commits[good], self.commits[middle], effort)
            if not step or not step.is_near(math.sqrt(change)) or 1 < step.low <= step.high < change:
                break
        return step

    def _verdict(self, good: int, bad: int) -> Step | None:
        step = self.compare(self.commits[good], self.commits[bad], Effort.FULL)
        if step and step.verdict is Verdict.UNCLEAR:
            return self.compare(self.commits[good], self.commits[bad], Effort.THOROUGH)
        return step

    def _found(self, good: int, bad: int, step: Step, doubt: str | None = None) -> Found:
        return Found(self.commits[good], self.commits[bad], step, doubt)

    def _range(self, good: int, bad: int) -> str:
        if bad - good == 1:
            return "this one commit"
        return f"the {bad - good} commits from {self.commits[good + 1]:.7} to {self.commits[bad]:.7}"


def _is_one_of_many(step: Step, whole: Step, share_of_commits: float) -> bool:
    """Where most commits add a little, naming each would take long and say less than `gradual`."""
    return math.log(step.ratio) < math.log(whole.ratio) * min(_SMALL_SHARE, _STANDS_OUT * share_of_commits)
