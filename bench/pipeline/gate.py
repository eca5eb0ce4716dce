"""The maintainer's rules and thresholds: which verdicts raise an alert, and what fails the job."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bench.errors import counted
from bench.model import TIME, Finding, Forecast, Result, Run, Verdict
from bench.pipeline.diagnostics import Diagnostics
from bench.pipeline.lineage import Kind, Lineage
from bench.pipeline.reporting import Report
from bench.rules import RuleFiles, Rules, loosened, unmatched
from bench.stats.alerts import Thresholds, raise_alerts

logger = logging.getLogger(__name__)

_BARE_THRESHOLD = 1.5
"""An unchanged time moves by up to 22% (one standard deviation) between processes on a shared runner."""


@dataclass(frozen=True)
class Gate:
    thresholds: Thresholds = field(default_factory=Thresholds)
    rules: Rules = field(default_factory=Rules)
    base_rules: Rules | None = None
    """What the rules were before the change, where that is known."""
    main_figures_only: bool = False
    """A harness's further figures, such as its allocations, may alert but do not fail the job."""
    fail_on_forecast: bool = False
    fail_on_finding: bool = False

    def apply_rules(self, runs: Sequence[Run], diagnostics: Diagnostics) -> list[Run]:
        runs = [self.rules.apply(run) for run in runs]
        for warning in unmatched(self.rules, runs):
            diagnostics.warn(warning)
        if self.base_rules is None:
            return runs
        # In the runs, the sentences also reach a job that only reports, and has neither set of rules.
        sentences = tuple(loosened(self.base_rules, self.rules, runs, self.thresholds))
        return [run.replace(loosened=sentences) for run in runs]

    def able_to_close(self, run: Run) -> Run:
        """Two bare values are never `slower`, so without a threshold no change in them would fail the job."""
        bare = {one.key for one in run.comparisons if one.verdict is Verdict.UNCLEAR and one.low is None}
        if not bare or self.thresholds != Thresholds(fail_on_alert=True):
            return run
        results = (
            one.replace(alert_threshold=one.alert_threshold or _BARE_THRESHOLD) if one.key in bare else one
            for one in run.results
        )
        note = f"A result without samples fails above {_BARE_THRESHOLD:.0%}, unless a threshold is given."
        return run.replace(results=tuple(results), notes=(*run.notes, note))

    def flag(self, runs: Sequence[Run], *, accepted: bool = False) -> list[Run]:
        flagged = [self._flag_analyses(raise_alerts(run, self.thresholds, accepted=accepted)) for run in runs]
        return [_failing_on_main_figures(run) for run in flagged] if self.main_figures_only else flagged

    def _flag_analyses(self, run: Run) -> Run:
        if not (run.forecasts or run.findings):
            return run
        rules, sha = self.rules.on(run.testbed), run.commit.sha if run.commit else ""
        times = {result.name: result for result in run.results if result.metric == TIME}

        def forecast_fails(forecast: Forecast) -> bool:
            if forecast.wrong_output:
                return self.fail_on_forecast
            if not self.fail_on_forecast or forecast.verdict is not Verdict.SLOWER or forecast.muted:
                return False
            # A result carries its rules to a job that only reports, but a case that was not timed has none.
            own = times.get(forecast.name) or rules.adjust(Result(name=forecast.name, value=1))
            if not own or run.accepted or (forecast.accepted_at and sha.startswith(forecast.accepted_at)):
                return False
            job = self.thresholds
            return (forecast.ratio or 0) > (
                own.fail_threshold or job.fail or own.alert_threshold or job.alert or 0
            )

        def finding_fails(finding: Finding) -> bool:
            return self.fail_on_finding and not (finding.in_base or finding.allowed)

        return run.replace(
            forecasts=tuple(one.replace(fails=forecast_fails(one)) for one in run.forecasts),
            findings=tuple(one.replace(fails=finding_fails(one)) for one in run.findings),
        )


def _failing_on_main_figures(run: Run) -> Run:
    """The figures that github-action-benchmark reads: each case's first, and all of Go's.

    A rule that sets a bound on a further figure asks for its gate.
    """
    if run.tool == "go":
        return run
    first = {result.name: result.key for result in reversed(run.results)}
    bounded = {
        result.key
        for result in run.results
        if result.exact or (result.limit, result.alert_threshold, result.fail_threshold) != (None, None, None)
    }
    gated = bounded.union(first.values())
    comparisons = (one if one.key in gated else one.replace(fails=False) for one in run.comparisons)
    return run.replace(comparisons=tuple(comparisons))


def with_base_rules(gate: Gate, lineage: Lineage, files: RuleFiles) -> Gate:
    """A pull request's report says how it loosens the rules."""
    if lineage.event.kind is not Kind.PULL_REQUEST or not lineage.checked_out or not lineage.target:
        return gate
    return replace(gate, base_rules=files.read_commit(lineage.checkout, lineage.target))


def exit_status(report: Report) -> int:
    outcome, failed = report.outcome, report.outcome.failures
    missing = "; ".join(map(str, report.merged.missing)) or "every leg"
    failing = [forecast for run in report.merged.runs for forecast in run.forecasts if forecast.fails]
    wrong = sum(forecast.wrong_output for forecast in failing)
    forecasts = len(failing) - wrong
    findings = sum(finding.fails for run in report.merged.runs for finding in run.findings)
    alerted = len({one.name for run in report.merged.runs for one in run.comparisons if one.fails})
    gates = {
        f"{counted(failed, 'benchmark')} gave wrong numbers, crashed or timed out.": failed,
        f"Results are missing from {missing}.": outcome.incomplete,
        f"{counted(alerted, 'benchmark')} raised an alert, and 'fail-on-alert' is set.": alerted,
        f"The forecast has {counted(forecasts, 'slowdown')}, and 'fail-on-forecast' is set.": forecasts,
        f"{counted(wrong, 'kernel')} gave wrong numbers when emulated, and 'fail-on-forecast' is set.": wrong,
        f"The sanitiser found {counted(findings, 'new fault')}.": findings,
    }
    closed = [message for message, applies in gates.items() if applies]
    for message in closed:
        logger.error("%s", message)
    return 1 if closed else 0
