"""The sequential test behind paired verdicts. One observation is one round's ratio of head to base.

`python -m evaluation.paired_rules` measures the error rates that the constants here stand for.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, median

from bench.model import Better, Comparison, MeanChange, Method, Result, Verdict
from bench.stats.ratios import same_band, storable, worse_ratio
from bench.stats.trimmed import Estimate, trimmed_mean
from bench.stats.verdict import FALSE_ALARM_RATE, Evidence, Interval, decide, judge, mean_change, with_mean

LOOKS = (4, 6, 8, 11, 15, 20, 27, 36)
"""When the evidence is weighed: each time a third more rounds. The budget's end is one more look."""
INTERVAL_TAIL = 0.006
"""Pocock's level for this many looks: the interval covers 95% whenever the sampling stops."""
CONFIRMING_ROUNDS = 3
"""With the first look's they make seven: symmetric noise of any shape puts all above 1 once in 128 times."""
TRIMMED_SHARE = 0.4
"""For rounds that a burst of load can spoil. Less misses +10% under load, and more misses +2% in quiet."""

# A change that doubles one run in four leaves the typical time alone. It may pass for `same` 5% of the time:
# a third of that because no slow run was drawn, and the rest because the mean's interval fell short.
_RARE_SHARE, _RARE_FACTOR, _RARE_MISS = 0.25, 2.0, 0.05 / 3
_PAIRS_FOR_SAME = math.ceil(math.log(_RARE_MISS) / math.log(1 - _RARE_SHARE))
_RARE_SHIFT = math.log(_RARE_FACTOR) * _RARE_SHARE
_RARE_SPREAD = math.log(_RARE_FACTOR) * math.sqrt(_RARE_SHARE * (1 - _RARE_SHARE))


def round_ratio(head: Sequence[float], base: Sequence[float], better: Better = Better.LOWER) -> float:
    """One round's ratio, from samples taken back to back. A median, since many may be interrupted."""
    if len(head) == len(base):
        ratios = [worse_ratio(ours, theirs, better) for ours, theirs in zip(head, base, strict=True)]
        if all(map(storable, ratios)):
            return math.exp(median(map(math.log, ratios)))
    return worse_ratio(median(head), median(base), better)


class PairedTest:
    """Decides one result. The verdict, the ratio and the interval always come from all of its rounds."""

    def __init__(self, tolerance: float, family: int = 1, *, trim: float = 0.0) -> None:
        """`trim` is the share of the rounds after the first look's that is cut from each end."""
        self._trim = trim
        self.family = family
        """How many results share the suite's false-alarm rate. It must be final by the first look."""
        self._tolerance = tolerance
        self._ratios: list[float] = []
        self._logs: list[float] = []
        self._mean_logs: list[float] = []
        self._pairs = 0
        self._typical = Estimate(0, math.inf, 1)
        self._suspected: tuple[Verdict, int] | None = None
        self._surely_same = False
        self._budget_ended_at: int | None = None

    @property
    def rounds(self) -> int:
        return len(self._ratios)

    def add(self, ratio: float, mean_ratio: float | None = None, pairs: int = _PAIRS_FOR_SAME) -> None:
        """One round: the ratio of its typical samples, that of its means, and its number of pairs."""
        self._ratios.append(ratio)
        self._pairs += pairs
        if storable(ratio):
            self._logs.append(math.log(ratio))
            self._mean_logs.append(math.log(storable(mean_ratio or ratio) or ratio))
            self._typical = trimmed_mean(self._logs, int(self._trim * max(0, len(self._logs) - LOOKS[0])))
        if not self.confirming and not self._confirmed:
            self._suspected = None
        if self.rounds in LOOKS:
            self._look()

    def end_budget(self) -> None:
        """One last look. After it only a change that is nearly established gets more rounds."""
        if self._budget_ended_at is None:
            self._budget_ended_at = self.rounds
            self._look()

    @property
    def confirming(self) -> bool:
        """A change is significant, and awaits its fresh rounds."""
        if self._meets_zero:
            return self.rounds < LOOKS[0] + CONFIRMING_ROUNDS
        return self._suspected is not None and self.rounds < self._suspected[1] + CONFIRMING_ROUNDS

    @property
    def needs_round(self) -> bool:
        if self.confirming or self._meets_zero:
            return self.confirming
        if self._confirmed or self.rounds >= LOOKS[-1]:
            return False
        if self._budget_ended_at is None:
            return not (self._surely_same and self.verdict is Verdict.SAME)
        likely = self._typical.ratio_interval(INTERVAL_TAIL).direction(self._tolerance)
        return bool(likely) and self.rounds < 2 * self._budget_ended_at

    @property
    def short_of_pairs(self) -> bool:
        """It looks the same, but a change to only some of the runs may not have been drawn yet."""
        return self._pairs < _PAIRS_FOR_SAME and self.verdict is Verdict.SAME

    @property
    def verdict(self) -> Verdict:
        verdict = decide(self._evidence, self._tolerance)
        return Verdict.UNCLEAR if verdict is Verdict.SAME and self._mean_in_doubt else verdict

    def conclude(self, result: Result) -> Comparison:
        comparison = judge(result, Method.PAIRED, self._evidence)
        if self._meets_zero or result.exact:
            return comparison
        comparison = with_mean(comparison, self._mean_change)
        if comparison.verdict is not self.verdict:
            ratio = self._mean.ratio
            reason = f"the typical run is the same, but the mean may have changed (ratio {ratio:.2f})"
            comparison = comparison.replace(verdict=self.verdict, reason=reason)
        elif self.short_of_pairs:
            reason = f"from {self._pairs} pairs of runs, which could miss a slowdown of one run in four"
            comparison = comparison.replace(reason=reason)
        return comparison.replace(ratios=tuple(self._ratios))

    def _look(self) -> None:
        if self._suspected is None:
            verdict = decide(self._evidence._replace(confirmed=True), self._tolerance)
            if verdict in (Verdict.SLOWER, Verdict.FASTER):
                self._suspected = verdict, self.rounds
        # Stopping at the full width of `same` would pass over changes of twice the tolerance.
        low, high = self._typical.ratio_interval(INTERVAL_TAIL)
        narrow = 1 - 2 * self._tolerance <= low and high <= 1 + 2 * self._tolerance
        near = abs(self._typical.centre) <= math.log1p(self._tolerance)
        self._surely_same = narrow and near and self._pairs >= _PAIRS_FOR_SAME

    @property
    def _meets_zero(self) -> bool:
        """A count that is zero on one side gives no ratio to average."""
        return len(self._logs) < self.rounds

    @property
    def _evidence(self) -> Evidence:
        if self._meets_zero:
            ratio = next(ratio for ratio in self._ratios if not storable(ratio))
            always = set(self._ratios) == {ratio} and not self.confirming
            return Evidence(ratio, None, Interval(ratio, ratio) if always else None)
        ratio = self._typical.ratio
        if self.rounds < 2:
            return Evidence(ratio)
        alarm_tail = FALSE_ALARM_RATE / self.family / (len(LOOKS) + 1)
        interval, alarm_interval = map(self._typical.ratio_interval, (INTERVAL_TAIL, alarm_tail))
        return Evidence(ratio, interval, interval if self._confirmed else alarm_interval, self._confirmed)

    @property
    def _confirmed(self) -> bool:
        """The rounds since the alarm show half the change on their own, and all rounds still agree."""
        if self._suspected is None or self.confirming or self._meets_zero:
            return False
        verdict, since = self._suspected
        sign = 1 if verdict is Verdict.SLOWER else -1
        fresh = median(self._logs[since:]) if self._trim else fmean(self._logs[since:])
        change = sign * self._typical.centre
        repeated = change > math.log1p(self._tolerance) and sign * fresh > change / 2
        return repeated and self._typical.ratio_interval(INTERVAL_TAIL).direction() is verdict

    @property
    def _mean(self) -> Estimate:
        return trimmed_mean(self._mean_logs)

    @property
    def _mean_change(self) -> MeanChange | None:
        """Weighed once, at the end, with a false-alarm rate of its own."""
        tails = INTERVAL_TAIL, FALSE_ALARM_RATE / self.family
        interval, alarm_interval = map(self._mean.ratio_interval, tails)
        return mean_change(Evidence(self._mean.ratio, interval, alarm_interval), self._tolerance)

    @property
    def _mean_in_doubt(self) -> bool:
        """Whether the mean has changed, or the rounds can't rule out that one run in four has doubled."""
        mean, band = self._mean, math.log1p(same_band(self._tolerance))
        reach = mean.reach(INTERVAL_TAIL)
        if mean.centre > band / 2:
            # A sample with too few of the slow runs understates their spread too.
            reach = max(reach, -NormalDist().inv_cdf(INTERVAL_TAIL) * _RARE_SPREAD / math.sqrt(self._pairs))
        return mean.centre + reach > max(_RARE_SHIFT, band) or self._mean_change is not None
