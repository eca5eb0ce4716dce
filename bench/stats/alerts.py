"""Which comparisons raise an alert, and which fail the job."""

import logging
import re
from dataclasses import dataclass

from bench.errors import InputError
from bench.model import DEFAULT_TOLERANCE, WORKLOAD_CHANGED, Comparison, Method, Result, Run, Verdict
from bench.stats.ratios import worse_ratio

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Thresholds:
    """Limits on the ratio: 1.5 means half as slow again."""

    alert: float | None = None
    """Without one, a `slower` verdict is the alert."""
    fail: float | None = None
    """Fail above this ratio."""
    fail_on_alert: bool = False
    """Where there is no `fail` ratio, fail on every alert."""


def parse_threshold(text: str) -> float:
    """The ratio that a text such as '150%' stands for."""
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)\s*%", text.strip())
    if not match:
        raise InputError(f"'{text}' is not a threshold: write a percentage of the baseline, such as 150%")
    ratio = float(match[1]) / 100
    if ratio < 1:
        _log.warning(
            "A threshold of %s is below the baseline itself. For %s slower, write %g%%.",
            *(match[0], match[0], 100 + float(match[1])),
        )
    return ratio


def raise_alerts(run: Run, thresholds: Thresholds, *, accepted: bool = False) -> Run:
    """Set `alert` and `fails` on every comparison. A regression that a maintainer accepted never fails."""
    accepted = accepted or run.accepted
    sha = run.commit.sha if run.commit else ""
    results = {result.key: result for result in run.results}

    def flagged(comparison: Comparison) -> Comparison:
        result = results.get(comparison.key)
        alert, fails = _flags(comparison, result, thresholds)
        if accepted or (result and result.accepted_at and sha.startswith(result.accepted_at)):
            fails = False
        if (alert, fails) == (comparison.alert, comparison.fails):
            return comparison
        return comparison.replace(alert=alert, fails=fails)

    comparisons = (*run.comparisons, *_for_limits_alone(run))
    return run.replace(comparisons=tuple(map(flagged, comparisons)), accepted=accepted)


def history_ratios(comparison: Comparison, result: Result | None) -> list[float]:
    """The ratios to the history's level and to its newest value; none where the history has no say."""
    if result is None or comparison.history_value is None:
        return []
    if comparison.method is Method.PAIRED and not _lacks_base(comparison):
        return []
    value = result.mean if comparison.history_of_means else result.value
    stored = (comparison.history_value, *comparison.trend[-1:])
    return [] if value is None else [worse_ratio(value, old, result.better) for old in stored]


def _for_limits_alone(run: Run) -> list[Comparison]:
    """A limit needs no baseline, but its alert needs a comparison to be raised on."""
    compared = {comparison.key for comparison in run.comparisons}
    return [
        Comparison(name=result.name, metric=result.metric, method=Method.HISTORY, verdict=Verdict.NEW)
        for result in run.results
        if result.breaks_limit and result.key not in compared
    ]


def _flags(comparison: Comparison, result: Result | None, job: Thresholds) -> tuple[bool, bool]:
    """Whether it alerts, and whether it fails the job."""
    if result is None or result.muted:
        return False, False
    gated = job.fail_on_alert or job.fail is not None
    if result.breaks_limit:
        return True, gated
    alert_at = job.alert if result.alert_threshold is None else result.alert_threshold
    fail_at = job.fail if result.fail_threshold is None else result.fail_threshold
    alert = _exceeds(comparison, result, alert_at)
    fails = alert if fail_at is None else _exceeds(comparison, result, fail_at)
    return alert or fails, fails and gated


def _lacks_base(paired: Comparison) -> bool:
    other_workload = (paired.reason or "").startswith(WORKLOAD_CHANGED)
    return paired.verdict in (Verdict.NEW, Verdict.INCOMPARABLE) and not other_workload


def _exceeds(comparison: Comparison, result: Result, threshold: float | None) -> bool:
    if _passes(comparison, result, threshold, Verdict.SLOWER):
        return True
    return result.alert_on_improvement and _passes(comparison, result, threshold, Verdict.FASTER)


def _passes(comparison: Comparison, result: Result, threshold: float | None, way: Verdict) -> bool:
    """Whether the result has moved this way, and further than the threshold."""
    moved = comparison.verdict is way
    # A threshold under 100% is how people ask for a comment every time. It says nothing of any result.
    if threshold is None or threshold < 1:
        return moved
    if result.tolerance > DEFAULT_TOLERANCE:
        threshold = max(threshold, 1 + result.tolerance)
    # The level lags behind an accepted step, and the newest value may be a lucky one.
    ratios = history_ratios(comparison, result)
    if not ratios:
        if comparison.ratio is None:
            return moved  # A change from zero has no ratio to store, and is over every threshold.
        if comparison.method is Method.PAIRED and not moved:
            return False
        ratios = [comparison.ratio]
    return max(ratios) < 1 / threshold if way is Verdict.FASTER else min(ratios) > threshold
