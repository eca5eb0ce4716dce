"""Which comparisons raise an alert, and which fail the job."""

import logging
import re
from dataclasses import dataclass

from bench.errors import InputError
from bench.model import WORKLOAD_CHANGED, Comparison, Method, Result, Run, Verdict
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
    results = {result.key: result for result in run.results}

    def flagged(comparison: Comparison) -> Comparison:
        alert = fails = False
        result = results.get(comparison.key)
        if not (result and result.muted):
            alert = _exceeds(comparison, result, thresholds.alert)
            if thresholds.fail is None:
                fails = alert and thresholds.fail_on_alert
            else:
                fails = _exceeds(comparison, result, thresholds.fail)
        alert, fails = alert or fails, fails and not accepted
        if (alert, fails) == (comparison.alert, comparison.fails):
            return comparison
        return comparison.replace(alert=alert, fails=fails)

    return run.replace(comparisons=tuple(map(flagged, run.comparisons)))


def history_ratios(comparison: Comparison, result: Result | None) -> list[float]:
    """The ratios to the history's level and to its newest value; none where the history has no say."""
    if result is None or comparison.history_value is None:
        return []
    if comparison.method is Method.PAIRED and not _lacks_base(comparison):
        return []
    value = result.mean if comparison.history_of_means else result.value
    stored = (comparison.history_value, *comparison.trend[-1:])
    return [] if value is None else [worse_ratio(value, old, result.better) for old in stored]


def _lacks_base(paired: Comparison) -> bool:
    other_workload = (paired.reason or "").startswith(WORKLOAD_CHANGED)
    return paired.verdict in (Verdict.NEW, Verdict.INCOMPARABLE) and not other_workload


def _exceeds(comparison: Comparison, result: Result | None, threshold: float | None) -> bool:
    slower = comparison.verdict is Verdict.SLOWER
    if threshold is None:
        return slower
    # The level lags behind an accepted step, and the newest value may be a lucky one.
    if ratios := history_ratios(comparison, result):
        return min(ratios) > threshold
    if comparison.method is Method.PAIRED and not slower:
        return False
    # A rise from zero has no ratio to store, and is over every threshold.
    return slower if comparison.ratio is None else comparison.ratio > threshold
