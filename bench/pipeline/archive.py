"""The history as one commit sees it: what to compare with, and what to add."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from bench.errors import KernelwatchError, counted
from bench.git.command import GitError, GitTransientError
from bench.history.baseline import compare_with_history
from bench.model import Run
from bench.pipeline.diagnostics import Diagnostics, measured_nothing
from bench.pipeline.lineage import Kind, Lineage
from bench.pipeline.stores import Store

logger = logging.getLogger(__name__)

_NO_ANCESTORS = "Git could not list this commit's ancestors, so the newest runs are the baseline."


@dataclass(frozen=True)
class Archive:
    store: Store
    lineage: Lineage
    diagnostics: Diagnostics
    why_not_stored: str | None
    """None where this job's runs belong in the history."""

    def compare(self, runs: list[Run], *, gated: bool) -> list[Run]:
        """Verdicts for what was not paired. The runs as they came, where the history cannot be read."""
        if all(map(measured_nothing, runs)):
            return runs
        with self.diagnostics.surviving("The history could not be read"):
            try:
                runs = self._compared(runs)
            except GitError as error:
                if gated or not self.why_not_stored or isinstance(error, GitTransientError):
                    raise
                # A fork's job has no secret, and so no way into a private history.
                self.diagnostics.warn(f"The history could not be read: {error}")
        return runs

    def add(self, runs: Sequence[Run]) -> int:
        """The number of runs that were new to the history."""
        if self.why_not_stored:
            logger.info("Nothing is stored: %s.", self.why_not_stored)
            return 0
        sha = self.lineage.commit.sha
        measured = [run for run in runs if not measured_nothing(run)]
        own = [run for run in measured if run.commit and run.commit.sha == sha]
        if len(own) < len(measured):
            self.diagnostics.warn(
                f"Runs of another commit than {sha:.7} were not stored. "
                "In a scheduled or manual run, 'ref' says which commit is meant."
            )
        if not own:
            return 0
        added = len(self.store.publish(own))
        logger.info("Stored %s in %s.", counted(added, "new run"), self.store)
        return added

    def newest_stored(self, suite: str, label: str) -> str | None:
        """The nearest ancestor that has a run."""
        try:
            history = self.store.history
        except KernelwatchError as error:
            logger.info("The history cannot say which commit was measured last: %s", error)
            return None
        ancestors = (self.lineage.ancestors or ()) if history.count() else ()
        # A push that is run again has the same base again. A nightly run must not repeat an old verdict.
        candidates = ancestors[1:] if self.lineage.event.kind is Kind.PUSH else ancestors
        return history.newest_stored(suite, label, candidates)

    def _compared(self, runs: Sequence[Run]) -> list[Run]:
        history, event = self.store.history, self.lineage.event
        ancestors = self.lineage.ancestors if history.count() else ()
        branch = event.base_branch or event.branch or event.default_branch
        judged = compare_with_history(history, runs, ancestors, branch, repeated=event.kind is Kind.TIP)
        if ancestors is None and any(run.baseline for run in judged):
            self.diagnostics.warn(_NO_ANCESTORS)
        if (fixed := self.lineage.baseline) and not any(run.baseline or run.base for run in judged):
            self.diagnostics.warn(
                f"Nothing was compared: no run from this testbed is stored up to {fixed:.7}."
            )
        return judged
