"""The one test of comparability and the one verdict rule, for paired runs, files, history and charts."""

from typing import NamedTuple

from bench.model import (
    UNKNOWN_FINGERPRINT,
    WORKLOAD_CHANGED,
    Comparison,
    MeanChange,
    Method,
    Result,
    Testbed,
    Verdict,
)
from bench.stats.ratios import is_same, same_band, storable
from bench.stats.workload import same_workload

FALSE_ALARM_RATE = 0.01
"""The most that a whole suite of unchanged cases risks of any `slower`."""
NO_RATIO = "no ratio: the change meets or crosses zero"


class Interval(NamedTuple):
    low: float
    high: float

    def direction(self, margin: float = 0.0) -> Verdict | None:
        """`slower` or `faster`, where the whole interval lies more than `margin` to that side of 1."""
        if self.low > 1 + margin:
            return Verdict.SLOWER
        return Verdict.FASTER if self.high < 1 / (1 + margin) else None


class Evidence(NamedTuple):
    """What one body of data says about a ratio. An interval is None where the data gives none."""

    ratio: float
    interval: Interval | None = None
    """Covers the true ratio 95% of the time."""
    alarm_interval: Interval | None = None
    """Wider: it misses on one side with no more than this result's share of FALSE_ALARM_RATE."""
    confirmed: bool = True
    """False where a method repeats its findings, and this one was not repeated."""


def decide(evidence: Evidence, tolerance: float) -> Verdict:
    """A change is beyond the tolerance, and significant after allowing for the whole suite."""
    ratio, interval, alarm_interval, confirmed = evidence
    change = Interval(ratio, ratio).direction(tolerance)
    if change and alarm_interval and alarm_interval.direction(0 if confirmed else tolerance) is change:
        return change
    if interval and is_same(*interval, tolerance) and not interval.direction(tolerance):
        return Verdict.SAME
    return Verdict.UNCLEAR


def judge(result: Result, method: Method, evidence: Evidence) -> Comparison:
    """The verdict on a result, with the ratio and the interval that it rests on."""
    if result.exact:
        point = Interval(evidence.ratio, evidence.ratio)
        evidence = Evidence(evidence.ratio, point, point)
    verdict, interval = decide(evidence, result.tolerance), evidence.interval
    reason = None if storable(evidence.ratio) else NO_RATIO
    likely = interval.direction(result.tolerance) if interval and verdict is Verdict.UNCLEAR else None
    if likely:
        # The 95% interval would contradict the verdict, so the one that decided it is shown.
        interval = evidence.alarm_interval
        reason = f"likely {likely}, but not certain among this many results"
    return Comparison(
        name=result.name,
        metric=result.metric,
        method=method,
        verdict=verdict,
        ratio=storable(evidence.ratio),
        low=storable(interval.low) if interval else None,
        high=storable(interval.high) if interval else None,
        reason=reason,
        likely=likely,
    )


def mean_change(evidence: Evidence, tolerance: float) -> MeanChange | None:
    """A mean is noisier than a typical value, so it counts only beyond all that `same` allows."""
    verdict = decide(evidence._replace(interval=None), same_band(tolerance))
    if verdict is Verdict.UNCLEAR or not evidence.interval:
        return None
    low, high = evidence.interval
    return MeanChange(verdict=verdict, ratio=evidence.ratio, low=low, high=high)


def with_mean(comparison: Comparison, mean: MeanChange | None) -> Comparison:
    """A mean that moved otherwise than the typical value is a finding of its own, and rules out `same`."""
    if not mean or mean.verdict is comparison.verdict:
        return comparison
    if comparison.verdict is Verdict.SAME:
        reason = f"the typical run is the same, but the mean is {mean.verdict} (ratio {mean.ratio:.2f})"
        comparison = comparison.replace(verdict=Verdict.UNCLEAR, reason=reason)
    return comparison.replace(mean=mean)


def unjudged(result: Result, method: Method, verdict: Verdict, reason: str | None = None) -> Comparison:
    """A verdict that needs no statistics, such as `new` or `incomparable`."""
    return Comparison(name=result.name, metric=result.metric, method=method, verdict=verdict, reason=reason)


def may_compare(one: Testbed, other: Testbed) -> bool:
    return same_machine(one.fingerprint, other.fingerprint)


def same_machine(one: str, other: str) -> bool:
    """No verdict crosses two known fingerprints."""
    return one == other or UNKNOWN_FINGERPRINT in (one, other)


def serves_as_baseline(fingerprint: str, testbed: Testbed) -> bool:
    """A baseline pools many runs. An unknown machine's takes in no known ones, for they might differ."""
    return fingerprint in (testbed.fingerprint, UNKNOWN_FINGERPRINT)


def obstacle(result: Result, base: Result) -> str | None:
    """Why a result can't be held against this earlier one; None where it can."""
    if base.value is None:
        return f"base {'broken' if base.status.failed else 'skipped'}: {base.message}"
    if not same_workload(result.workload, base.workload):
        return WORKLOAD_CHANGED
    if result.unit != base.unit:
        return f"unit changed from {base.unit} to {result.unit}"
    if like_values(result, base) is None:
        return f"statistic changed from {base.statistic} to {result.statistic}"
    return None


def like_values(result: Result, base: Result) -> tuple[float, float] | None:
    """The two values or, where they are different statistics, the two means."""
    alike = result.statistic == base.statistic
    ours, theirs = (result.value, base.value) if alike else (mean_of(result), mean_of(base))
    return None if ours is None or theirs is None else (ours, theirs)


def mean_of(result: Result) -> float | None:
    # A harness's single figure is the mean of one repetition.
    return result.value if result.statistic in ("mean", "reported") else result.mean
