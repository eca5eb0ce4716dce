"""The maintainer's rules and thresholds: which verdicts raise an alert, and what fails the job."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from bench.errors import InputError
from bench.model import Run
from bench.pipeline.diagnostics import Diagnostics
from bench.pipeline.reporting import Report
from bench.rules import DEFAULT_FILE, Rules, load_rules, loosened, unmatched
from bench.stats.alerts import Thresholds, raise_alerts
from bench.suite.load import holds_rules_alone

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Gate:
    thresholds: Thresholds = field(default_factory=Thresholds)
    rules: Rules = field(default_factory=Rules)
    base_rules: Rules | None = None
    """What the rules were before the change, where that is known."""

    def apply_rules(self, runs: Sequence[Run], diagnostics: Diagnostics) -> list[Run]:
        runs = [self.rules.apply(run) for run in runs]
        for warning in unmatched(self.rules, runs):
            diagnostics.warn(warning)
        if self.base_rules is None:
            return runs
        # In the runs, the sentences also reach a job that only reports, and has neither set of rules.
        sentences = tuple(loosened(self.base_rules, self.rules, runs, self.thresholds))
        return [run.replace(loosened=sentences) for run in runs]

    def flag(self, runs: Sequence[Run], *, accepted: bool = False) -> list[Run]:
        return [raise_alerts(run, self.thresholds, accepted=accepted) for run in runs]


def read_rules(given: Path | None, suite: str | None, bench_on: str | None) -> tuple[Rules, Path]:
    """The working tree's rules, and the file in which they were sought."""
    path = given or Path(suite if suite and Path(suite).is_file() else DEFAULT_FILE)
    try:
        rules = load_rules(path) if given or path.is_file() else Rules()
    except InputError as error:
        if given or bench_on in (None, "head"):
            raise
        logger.warning("No rules apply, and the suite is taken from '%s': %s", bench_on, error)
        return Rules(), path
    shared = Path(DEFAULT_FILE)
    if not (rules or given) and shared.is_file():
        # Another suite's file may be broken, which is no concern of this job.
        with suppress(InputError):
            path = shared if holds_rules_alone(shared, DEFAULT_FILE) else path
        rules = load_rules(shared) if path == shared else rules
    return rules, path


def exit_status(report: Report) -> int:
    outcome = report.outcome
    missing = "; ".join(map(str, report.merged.missing)) or "every leg"
    gates = {
        f"{outcome.failures} benchmark(s) gave wrong numbers, crashed or timed out.": outcome.failures,
        f"Results are missing from {missing}.": outcome.incomplete,
        f"{outcome.fails} benchmark(s) got slower, and 'fail-on-alert' is set.": outcome.fails,
    }
    closed = [message for message, applies in gates.items() if applies]
    for message in closed:
        logger.error("%s", message)
    return 1 if closed else 0
