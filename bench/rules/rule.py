"""Which results a rule selects, and what it does to them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bench.model import TIME, Better, Comparison, Forecast, Result, Run, Testbed, Verdict
from bench.rules.pattern import fill, matches, wildcard_texts
from bench.stats.verdict import Evidence, Interval, decide, judge

IGNORE = "ignore"
Settings = dict[str, Any]
"""Values for the fields of a Result, and for `IGNORE`."""


@dataclass(frozen=True)
class Rule:
    origin: str
    """Its file and line."""
    match: str
    metric: str | None
    testbed: str | None
    settings: Mapping[str, Any]
    limit_unit: str | None = None
    """The base unit of the results that its limit is for; None for a bare number."""

    def applies_on(self, testbed: Testbed) -> bool:
        names = (testbed.label, testbed.hardware, testbed.id)
        return self.testbed is None or any(matches(self.testbed, name) for name in names)

    def select(self, name: str, metric: str, unit: str | None) -> Settings | None:
        """Its settings for this series; None where it selects another."""
        if self.metric is not None and not matches(self.metric, metric):
            return None
        texts, axes = wildcard_texts(self.match, name), ""
        if texts is None and name.endswith("]"):
            benchmark = name.partition("[")[0]
            texts, axes = wildcard_texts(self.match, benchmark), name.removeprefix(benchmark)
        if texts is None:
            return None
        settings = dict(self.settings)
        if "renamed_from" in settings:
            settings["renamed_from"] = fill(settings["renamed_from"], texts) + axes
        if self.limit_unit not in (None, unit):
            del settings["limit"]
        return settings


@dataclass(frozen=True)
class Rules:
    """In the file's order: for each setting, the last rule that gives it wins."""

    rules: tuple[Rule, ...] = ()
    benchmarks: Mapping[str, Settings] = field(default_factory=dict)
    """What a suite's benchmarks set for themselves. Measuring applies that; here it is kept for review."""

    def __bool__(self) -> bool:
        return bool(self.rules)

    def on(self, testbed: Testbed) -> "Rules":
        """Those that apply there. The look-ups below take it that all do."""
        return Rules(tuple(rule for rule in self.rules if rule.applies_on(testbed)), self.benchmarks)

    def settings(self, name: str, metric: str, unit: str | None = None) -> Settings:
        merged: Settings = {}
        for rule in self.rules:
            merged |= rule.select(name, metric, unit) or {}
        return merged

    def adjust(self, result: Result) -> Result | None:
        """The result with its settings, or None where it is ignored."""
        settings = self.settings(result.name, result.metric, result.unit)
        if settings.pop(IGNORE, False):
            return None
        if settings.get("exact"):
            # The job's thresholds are there to keep out noise.
            threshold = settings.setdefault("alert_threshold", 1 + settings.setdefault("tolerance", 0.0))
            settings.setdefault("fail_threshold", threshold)
        if result.better is Better.UNKNOWN and (settings.get("exact") or "limit" in settings):
            settings.setdefault("better", Better.LOWER)
        return result.replace(**settings) if settings else result

    def apply(self, run: Run) -> Run:
        """The run as the rules would have it. Applying them twice changes nothing more."""
        rules = self.on(run.testbed)
        if not rules:
            return run
        adjusted = {result.key: rules.adjust(result) for result in run.results}
        ignored = [key for key, result in adjusted.items() if result is None]
        measured = {result.key: result for result in run.results}
        comparisons = [
            _revised(one, measured.get(one.key), adjusted.get(one.key))
            for one in run.comparisons
            if not rules.settings(*one.key).get(IGNORE)
        ]
        return run.replace(
            results=tuple(filter(None, adjusted.values())),
            ignored=(*run.ignored, *ignored),
            comparisons=tuple(comparisons),
            forecasts=tuple(filter(None, map(rules._adjust_forecast, run.forecasts))),
        )

    def _adjust_forecast(self, forecast: Forecast) -> Forecast | None:
        """A forecast is one of the case's time."""
        settings = self.settings(forecast.name, TIME)
        if settings.get(IGNORE):
            return None
        if forecast.ratio and forecast.verdict in (Verdict.SLOWER, Verdict.FASTER):
            evidence, tolerance = _evidence(forecast.ratio, forecast), settings.get("tolerance", 0)
            if not _is_beyond(forecast.ratio, tolerance):
                forecast = forecast.replace(verdict=decide(evidence, tolerance))
        carried = {key: settings[key] for key in ("muted", "renamed_from", "accepted_at") if key in settings}
        forecast = forecast.replace(**carried)
        return forecast.replace(fails=forecast.fails and not forecast.muted)


def _revised(comparison: Comparison, before: Result | None, after: Result | None) -> Comparison:
    """A verdict that was reached under other rules, as a stored one or another job's may have been."""
    if before is None or after is None or before == after:
        return comparison
    if after.better is not before.better:
        comparison = _reversed(comparison)
    became_exact = after.exact and not before.exact
    if comparison.ratio is None or not (became_exact or after.tolerance > before.tolerance):
        return comparison
    # Its samples are gone, so a noisy change can be withdrawn, but none can be found.
    beyond = _is_beyond(comparison.ratio, after.tolerance)
    if comparison.verdict is Verdict.UNCHANGED or (beyond and not after.exact):
        return comparison
    anew = judge(after, comparison.method, _evidence(comparison.ratio, comparison))
    return comparison.replace(verdict=anew.verdict, likely=None, reason=None)


def _is_beyond(ratio: float, tolerance: float) -> bool:
    return Interval(ratio, ratio).direction(tolerance) is not None


def _evidence(ratio: float, judged: Comparison | Forecast) -> Evidence:
    return Evidence(ratio, Interval(judged.low, judged.high) if judged.low and judged.high else None)


def _reversed(comparison: Comparison) -> Comparison:
    opposite = {Verdict.SLOWER: Verdict.FASTER, Verdict.FASTER: Verdict.SLOWER}
    return comparison.replace(
        verdict=opposite.get(comparison.verdict, comparison.verdict),
        likely=comparison.likely and opposite[comparison.likely],
        ratio=comparison.ratio and 1 / comparison.ratio,
        low=comparison.high and 1 / comparison.high,
        high=comparison.low and 1 / comparison.low,
        ratios=tuple(1 / ratio for ratio in comparison.ratios),
        mean=None,
        reason=None,
    )
