"""The sequential test behind paired verdicts. One observation is one round in a fresh process."""

import math
from collections.abc import Sequence
from statistics import fmean, median

from bench.model import Better, Comparison, Method, Verdict
from bench.stats.trimmed import Estimate, trimmed_mean

LOOKS = (4, 6, 8, 11, 15, 20, 27, 36)
"""The numbers of rounds at which the evidence is weighed; the end of the budget is one more look."""
FALSE_ALARM_RATE = 0.01
"""The most that a whole suite of unchanged kernels risks of any `slower`, over all looks."""
CONFIRMING_ROUNDS = 3
INTERVAL_TAIL = 0.006
"""Pocock's level for this many looks: the interval covers 95% whenever the sampling stops."""


def round_ratio(head: Sequence[float], base: Sequence[float]) -> float:
    """One round's ratio, from launches made back to back. A median, since many may be interrupted."""
    return math.exp(median(math.log(ours / theirs) for ours, theirs in zip(head, base, strict=True)))


class PairedTest:
    """Decides one case. `family` is the number of cases that share the suite's false-alarm rate."""

    def __init__(self, tolerance: float, family: int) -> None:
        self._tolerance = tolerance
        self._alarm_tail = FALSE_ALARM_RATE / max(family, 1) / (len(LOOKS) + 1)
        self._logs: list[float] = []
        self._estimate = Estimate(0, math.inf, 0)
        self._suspected: tuple[Verdict, int] | None = None
        self._verdict: Verdict | None = None

    @property
    def rounds(self) -> int:
        return len(self._logs)

    @property
    def confirming(self) -> bool:
        """A change is significant and awaits its fresh rounds, which are worth going over budget for."""
        return self._suspected is not None

    @property
    def settled(self) -> bool:
        return self._verdict is not None or (self.rounds >= LOOKS[-1] and not self.confirming)

    def add(self, ratio: float) -> None:
        """One round's positive ratio, where above 1 is worse."""
        self._logs.append(math.log(ratio))
        self._estimate = self._weigh() if self.rounds > 1 else Estimate(self._logs[0], math.inf, 0)
        if self._verdict:
            return
        if self._suspected:
            self._confirm(*self._suspected)
        elif self.rounds in LOOKS:
            self.look()

    def look(self) -> None:
        """Weigh the evidence. Beside the planned looks, call it once when the budget ends."""
        if self._verdict or self._suspected or self.rounds < 2:
            return
        low, high = self._interval(self._alarm_tail)
        if low > 1 and self._ratio > 1 + self._tolerance:
            self._suspected = Verdict.SLOWER, self.rounds
        elif high < 1 and 1 / self._ratio > 1 + self._tolerance:
            self._suspected = Verdict.FASTER, self.rounds
        elif self._surely_same():
            self._verdict = Verdict.SAME

    @property
    def verdict(self) -> Verdict:
        if self._verdict is Verdict.SLOWER or self._verdict is Verdict.FASTER:
            return self._verdict
        return Verdict.SAME if self.rounds > 1 and self._within(3) else Verdict.UNCLEAR

    def conclude(self, name: str, metric: str, value: float, better: Better = Better.LOWER) -> Comparison:
        """The base's value follows from head's and the ratio: its own median could contradict them."""
        low, high = self._interval(INTERVAL_TAIL) if self.rounds > 1 else (None, None)
        smaller_is_better = (better is Better.LOWER) == (value > 0)
        return Comparison(
            name=name,
            metric=metric,
            method=Method.PAIRED,
            verdict=self.verdict,
            ratio=self._ratio if self._logs else None,
            low=low,
            high=high,
            ratios=tuple(map(math.exp, self._logs)),
            base_value=value / self._ratio if smaller_is_better else value * self._ratio,
        )

    def _weigh(self) -> Estimate:
        return trimmed_mean(self._logs, 0)

    def _surely_same(self) -> bool:
        # Stopping early at the full width of `same` would pass over changes of twice the tolerance.
        return abs(self._ratio - 1) <= self._tolerance and self._within(2 if self.rounds < LOOKS[2] else 3)

    def _confirm(self, verdict: Verdict, since: int) -> None:
        fresh = self._logs[since:]
        if len(fresh) < CONFIRMING_ROUNDS:
            return
        sign, least = (1 if verdict is Verdict.SLOWER else -1), math.log1p(self._tolerance)
        low, high = self._interval(INTERVAL_TAIL)
        if sign * fmean(fresh) > least / 2 and sign * self._estimate.centre > least and not low <= 1 <= high:
            self._verdict = verdict
        self._suspected = None

    @property
    def _ratio(self) -> float:
        return math.exp(self._estimate.centre)

    def _interval(self, tail: float) -> tuple[float, float]:
        reach = min(self._estimate.reach(tail), 100.0)  # Two wild rounds must not overflow.
        return math.exp(self._estimate.centre - reach), math.exp(self._estimate.centre + reach)

    def _within(self, tolerances: int) -> bool:
        low, high = self._interval(INTERVAL_TAIL)
        return 1 - tolerances * self._tolerance <= low and high <= 1 + tolerances * self._tolerance
