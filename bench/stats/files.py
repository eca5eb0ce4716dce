"""Verdicts between two result files, from their samples where both have some."""

import math
from collections.abc import Iterator, Sequence

from bench.model import Better, Comparison, MeanChange, Method, Result, Run, Verdict
from bench.stats.ratios import storable, worse_ratio
from bench.stats.series import removed_from
from bench.stats.trimmed import Estimate, trimmed_mean
from bench.stats.verdict import (
    FALSE_ALARM_RATE,
    Evidence,
    Interval,
    judge,
    like_values,
    may_compare,
    mean_change,
    obstacle,
    unjudged,
    with_mean,
)

_INTERVAL_TAIL = 0.025
_TRIMMED_SHARE = 0.2
"""Wilcox's choice for Yuen's test."""
_FEWEST_TO_TRIM = 8
"""Trimming fewer samples than this leaves too few to say how much they vary."""


def compare_files(old: Sequence[Run], new: Sequence[Run]) -> list[Run]:
    """The new runs, each with its comparisons against the old ones from the same machine."""
    bases = [_counterparts(run, old, new) for run in new]
    family = sum(bool(result.samples) and _judged(result) for run in new for result in run.results)
    compared = []
    for run, base in zip(new, bases, strict=True):
        if base or not old:
            comparisons = tuple(_compare_run(run, base, FALSE_ALARM_RATE / max(family, 1)))
        else:
            judged = filter(_judged, run.results)
            comparisons = tuple(
                unjudged(result, Method.FILES, Verdict.INCOMPARABLE, "other hardware") for result in judged
            )
        compared.append(run.replace(comparisons=comparisons, base=None, baseline=None))
    return compared


def _counterparts(run: Run, old: Sequence[Run], new: Sequence[Run]) -> list[Run]:
    """The old runs that match most closely. Labels and suite names matter only where there is a choice."""
    possible = [one for one in old if may_compare(run.testbed, one.testbed)]
    same_testbed = [one for one in possible if one.testbed.id == run.testbed.id]
    same_label = [one for one in possible if one.testbed.label == run.testbed.label]
    taken = {one.testbed.id for one in new}
    closest = same_testbed or [one for one in same_label or possible if one.testbed.id not in taken]
    return [one for one in closest if one.suite == run.suite] or closest


def _judged(result: Result) -> bool:
    return result.value is not None and result.better is not Better.UNKNOWN


def _compare_run(run: Run, bases: Sequence[Run], risk: float) -> Iterator[Comparison]:
    before = {result.key: result for base in bases for result in base.results}
    broken = {result.name: result for result in before.values() if result.value is None}
    for result in filter(_judged, run.results):
        base = before.get(result.key) or before.get((result.renamed_from or result.name, result.metric))
        if base := base or broken.get(result.name):
            yield _compare(result, base, risk)
        else:
            yield unjudged(result, Method.FILES, Verdict.NEW)
    for base in removed_from(run, filter(_judged, before.values())):
        yield unjudged(base, Method.FILES, Verdict.REMOVED).replace(base_value=base.value)


def _compare(result: Result, base: Result, risk: float) -> Comparison:
    if reason := obstacle(result, base):
        return unjudged(result, Method.FILES, Verdict.INCOMPARABLE, reason)
    values = like_values(result, base)
    assert values
    ratio, alike = worse_ratio(*values, result.better), result.statistic == base.statistic
    if result.exact:
        comparison = judge(result, Method.FILES, Evidence(ratio))
    elif alike and min(len(result.samples), len(base.samples)) > 1:
        comparison = judge(result, Method.FILES, _evidence(result, base, ratio, risk))
        comparison = with_mean(comparison, _mean_change(result, base, risk))
    else:
        reason = "no samples to tell a change from noise" + ("" if alike else "; means compared")
        comparison = judge(result, Method.FILES, Evidence(ratio)).replace(reason=reason)
    return comparison.replace(base_value=values[1])


def _evidence(result: Result, base: Result, ratio: float, risk: float) -> Evidence:
    positive = min(*result.samples, *base.samples) > 0
    change = _change(result, base, logarithmic=positive)
    if positive and storable(ratio):
        # The test uses trimmed means, and its intervals must hold the ratio of the files' own values.
        intervals = (change.ratio_interval(tail) for tail in (_INTERVAL_TAIL, risk))
        interval, alarm_interval = (Interval(min(ratio, low), max(ratio, high)) for low, high in intervals)
        return Evidence(ratio, interval, alarm_interval)
    # Without logarithms there is no interval, but the difference can still be significant.
    point = Interval(ratio, ratio)
    significant = math.copysign(1, ratio - 1) * change.centre > change.reach(risk)
    return Evidence(ratio, point if ratio == 1 and not change.error else None, point if significant else None)


def _change(result: Result, base: Result, *, logarithmic: bool) -> Estimate:
    """Yuen's test: Welch's on trimmed means, so that an interruption neither hides a change nor makes one."""
    size = max(map(abs, (*result.samples, *base.samples))) or 1.0
    head, old = (
        _trimmed([math.log(value) if logarithmic else value / size for value in side.samples])
        for side in (result, base)
    )
    return _worsening(head, old, result.better)


def _mean_change(result: Result, base: Result, risk: float) -> MeanChange | None:
    if min(*result.samples, *base.samples) <= 0:
        return None
    change = _worsening(_log_of_mean(result.samples), _log_of_mean(base.samples), result.better)
    interval, alarm_interval = map(change.ratio_interval, (_INTERVAL_TAIL, risk))
    return mean_change(Evidence(change.ratio, interval, alarm_interval), result.tolerance)


def _log_of_mean(samples: Sequence[float]) -> Estimate:
    size = max(samples)
    mean = trimmed_mean([value / size for value in samples])
    return Estimate(math.log(mean.centre) + math.log(size), mean.error / mean.centre, mean.freedom)


def _worsening(head: Estimate, old: Estimate, better: Better) -> Estimate:
    """Welch's estimate of the difference."""
    error = math.hypot(head.error, old.error)
    share = (head.error / error) ** 2 if error else 0.5
    freedom = 1 / (share**2 / head.freedom + (1 - share) ** 2 / old.freedom)
    worse_by = head.centre - old.centre if better is Better.LOWER else old.centre - head.centre
    return Estimate(worse_by, error, freedom)


def _trimmed(samples: list[float]) -> Estimate:
    count = len(samples)
    return trimmed_mean(samples, int(count * _TRIMMED_SHARE) if count >= _FEWEST_TO_TRIM else 0)
