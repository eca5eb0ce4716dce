"""Verdicts from the history for what was not paired, and the alerts that follow from all verdicts."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence

from bench.ci.github.event import Kind
from bench.errors import KernelwatchError
from bench.git.command import GitError, GitTransientError
from bench.history.store import History
from bench.model import Run
from bench.pipeline.archive import Archive
from bench.pipeline.step import Step
from bench.stats.alerts import Thresholds, raise_alerts
from bench.stats.history import WINDOW, shards_against_history

logger = logging.getLogger(__name__)

_NO_ANCESTORS = "Git could not list this commit's ancestors, so the newest runs are the baseline."


def with_history(step: Step, archive: Archive, runs: list[Run]) -> list[Run]:
    """The runs as they came, where the history cannot be read."""
    with step.troubles.surviving("The history could not be read"):
        try:
            runs = list(_against(step, archive.history, runs))
        except GitError as error:
            needed = step.inputs.fail_on_alert or not step.why_not_stored
            if needed or isinstance(error, GitTransientError):
                raise
            # A fork's job has no secret, and so no way into a private `gh-repository`.
            step.troubles.warn(f"The history could not be read: {error}")
    return runs


def with_alerts(step: Step, runs: Sequence[Run]) -> tuple[list[Run], bool]:
    """Also whether a maintainer has accepted what got slower."""
    inputs = step.inputs
    fail = inputs.fail_threshold if inputs.fail_on_alert else None
    thresholds = Thresholds(inputs.alert_threshold, fail, inputs.fail_on_alert)
    flagged = [raise_alerts(run, thresholds) for run in runs]
    if any(comparison.alert for run in flagged for comparison in run.comparisons) and _accepted(step):
        return [raise_alerts(run, thresholds, accepted=True) for run in runs], True
    return flagged, False


def _against(step: Step, history: History, runs: Sequence[Run]) -> Iterator[Run]:
    event = step.event
    ancestors = step.lineage.ancestors if history.count() else ()
    branch = event.base_branch or event.branch or event.default_branch
    history.prefetch(runs, ancestors, WINDOW, branch)
    by_testbed = defaultdict(list)
    for run in runs:
        by_testbed[run.suite, run.testbed.id].append(run)
    for shards in by_testbed.values():
        suite, testbed = shards[0].suite, shards[0].testbed
        window = history.window(suite, testbed, ancestors, WINDOW, branch)
        if window and ancestors is None:
            step.troubles.warn(_NO_ANCESTORS)
        other_hardware, repeated = history.only_other_hardware(suite, testbed), event.kind is Kind.TIP
        yield from shards_against_history(shards, window, other_hardware=other_hardware, repeated=repeated)
        del window  # Or else two would be in memory while the next is read.


def _accepted(step: Step) -> bool:
    label, event = step.inputs.accept_label, step.event
    if label in event.labels:
        return True
    try:
        # A re-run replays the event from before the label was added.
        return bool(event.number and step.api and label in step.api.pull_request(event.number).labels)
    except KernelwatchError as error:
        logger.warning("The pull request's labels could not be read: %s", error)
        return False
