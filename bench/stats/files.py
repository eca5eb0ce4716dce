"""Verdicts between two result files, from their samples where both have some. See docs/readers.md."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from bench.model import WORKLOAD_CHANGED, Better, Comparison, Method, Result, Run, Verdict
from bench.stats.history import may_compare
from bench.stats.paired import FALSE_ALARM_RATE
from bench.stats.ratios import is_same, storable, worse_ratio
from bench.stats.series import mean_of, removed_from
from bench.stats.trimmed import Estimate, trimmed_mean

_INTERVAL_TAIL = 0.025
_TRIMMED_SHARE = 0.2
_SMALLEST_TRIMMED = 8
"""Trimming fewer samples than this leaves too few to say how much they vary."""
_LARGEST_EXPONENT = 100.0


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
            comparisons = tuple(_verdict(result, Verdict.INCOMPARABLE, "other hardware") for result in judged)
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
            yield _verdict(result, Verdict.NEW)
    for base in removed_from(run, filter(_judged, before.values())):
        yield _verdict(base, Verdict.REMOVED, base_value=base.value)


def _compare(result: Result, base: Result, risk: float) -> Comparison:
    if obstacle := _obstacle(result, base):
        return _verdict(result, Verdict.INCOMPARABLE, obstacle)
    alike = result.statistic == base.statistic
    value, base_value = (result.value, base.value) if alike else (mean_of(result), mean_of(base))
    if value is None or base_value is None:
        reason = f"statistic changed from {base.statistic} to {result.statistic}"
        return _verdict(result, Verdict.INCOMPARABLE, reason)
    ratio = worse_ratio(value, base_value, result.better)
    if not alike or min(len(result.samples), len(base.samples)) < 2:
        reason = "no samples to tell a change from noise" + ("" if alike else "; means compared")
        return _verdict(result, Verdict.UNCLEAR, reason, ratio=storable(ratio), base_value=base_value)

    positive = min(*result.samples, *base.samples) > 0
    change = _change(result, base, logarithmic=positive)
    low = high = None
    if positive and storable(ratio):
        reach = change.reach(_INTERVAL_TAIL)
        # The test uses trimmed means, and the interval must hold the ratio of medians that we show.
        low = min(ratio, math.exp(max(change.centre - reach, -_LARGEST_EXPONENT)))
        high = max(ratio, math.exp(min(change.centre + reach, _LARGEST_EXPONENT)))
    elif ratio == 1 and change.error == 0:
        low = high = 1.0

    if ratio > 1 + result.tolerance and change.centre > change.reach(risk):
        verdict = Verdict.SLOWER
    elif ratio < 1 / (1 + result.tolerance) and -change.centre > change.reach(risk):
        verdict = Verdict.FASTER
    elif is_same(low, high, result.tolerance):
        verdict = Verdict.SAME
    else:
        verdict = Verdict.UNCLEAR
    remark = None if storable(ratio) else "no ratio: the change meets or crosses zero"
    return _verdict(result, verdict, remark, ratio=storable(ratio), low=low, high=high, base_value=base_value)


def _obstacle(result: Result, base: Result) -> str | None:
    if base.value is None:
        return "base broken" if base.status.failed else "base skipped"
    if result.workload and base.workload and result.workload != base.workload:
        return WORKLOAD_CHANGED
    return None if result.unit == base.unit else f"unit changed from {base.unit} to {result.unit}"


def _verdict(result: Result, verdict: Verdict, reason: str | None = None, **figures: Any) -> Comparison:
    return Comparison(
        name=result.name, metric=result.metric, method=Method.FILES, verdict=verdict, reason=reason, **figures
    )


def _change(result: Result, base: Result, *, logarithmic: bool) -> Estimate:
    """Yuen's test: Welch's on trimmed means, so that an interruption neither hides a change nor makes one."""
    size = max(map(abs, (*result.samples, *base.samples))) or 1.0
    head, old = (
        _trimmed([math.log(value) if logarithmic else value / size for value in side.samples])
        for side in (result, base)
    )
    error = math.hypot(head.error, old.error)
    share = (head.error / error) ** 2 if error else 0.5
    freedom = 1 / (share**2 / head.freedom + (1 - share) ** 2 / old.freedom)
    worse_by = head.centre - old.centre if result.better is Better.LOWER else old.centre - head.centre
    return Estimate(worse_by, error, freedom)


def _trimmed(samples: list[float]) -> Estimate:
    count = len(samples)
    return trimmed_mean(samples, int(count * _TRIMMED_SHARE) if count >= _SMALLEST_TRIMMED else 0)
