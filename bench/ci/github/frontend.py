"""How a report reaches GitHub: the log, the outputs, the job summary and the comment."""

import io
import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from http import HTTPStatus
from typing import TYPE_CHECKING, Self

from rich.console import Console

from bench.ci.github.inputs import Inputs, Mode
from bench.ci.github.runner import Runner
from bench.ci.github.workspace import Workspace
from bench.errors import KernelwatchError
from bench.model import Verdict
from bench.pipeline.lineage import Kind, Lineage
from bench.pipeline.reporting import Report
from bench.report.comment import SUMMARY_LIMIT
from bench.report.terminal import print_report
from bench.report.text import clip, prose

if TYPE_CHECKING:
    from bench.ci.github.api import Api

logger = logging.getLogger(__name__)

_ROWS_IN_LOG = 200
_LOG_WIDTH = 160
_NOTE_LENGTH = 1000
_ROOM_FOR_LATE_NOTES = 50_000
_HOW_TO_COMMENT = (
    "No comment was posted, because the token is read-only. Give the job '{permission}: write' under "
    "'permissions'. A pull request from a fork needs a second workflow that runs 'mode: report' under "
    "'workflow_run'; see docs/fleets.md in Kernelwatch's repository."
)


@dataclass(frozen=True)
class Outputs:
    """The action's outputs, declared once. The defaults are those of a step that could not start."""

    verdict: str = "failed"
    cases: int = 0
    slower: int = 0
    faster: int = 0
    unclear: int = 0
    failed: int = 0
    alerts: int = 0
    missing: int = 0
    results_path: str = ""

    @classmethod
    def of(cls, report: Report, workspace: Workspace) -> Self:
        outcome = report.outcome
        return cls(
            verdict=outcome.verdict,
            cases=outcome.cases,
            slower=outcome.counts[Verdict.SLOWER],
            faster=outcome.counts[Verdict.FASTER],
            unclear=outcome.counts[Verdict.UNCLEAR],
            failed=outcome.failures,
            alerts=outcome.alerts,
            missing=sum(leg.last - leg.first + 1 for leg in report.merged.missing),
            results_path=workspace.relative(report.document) if report.document else "",
        )

    def by_name(self) -> dict[str, object]:
        return {name.replace("_", "-"): value for name, value in asdict(self).items()}


@dataclass
class GitHubFrontend:
    inputs: Inputs
    runner: Runner
    lineage: Lineage
    connect: Callable[[], "Api | None"]
    """Gives None without a token. Many steps never need the API, and so never import its client."""
    _notes_in_summary: int | None = field(default=None, init=False)

    def accepted_by(self) -> str | None:
        label, event = self.inputs.accept_label, self.lineage.event
        if label in event.labels:
            return label
        try:
            # A re-run replays the event from before the label was added.
            if event.number and (api := self.connect()) and label in api.pull_request(event.number).labels:
                return label
        except KernelwatchError as error:
            logger.warning("The pull request's labels could not be read: %s", error)
        return None

    def show(self, report: Report) -> None:
        surviving = report.diagnostics.surviving
        with surviving("The outputs were not set"):
            self.runner.set_outputs(Outputs.of(report, Workspace(self.runner.workspace)).by_name())
        with surviving("The job summary was not written"):
            self._summarise(report)
        with surviving("The table was not shown"):
            table = io.StringIO()
            console = Console(file=table, width=_LOG_WIDTH, color_system=None)
            print_report(report.merged, limit=_ROWS_IN_LOG, console=console)
            logger.info("%s", table.getvalue())

    def notify(self, report: Report) -> None:
        if self.inputs.mode is not Mode.MEASURE:
            with report.diagnostics.surviving("No comment was posted"):
                self._comment(report)
        with report.diagnostics.surviving("The job summary was not completed"):
            self._summarise(report)

    def _summarise(self, report: Report) -> None:
        """The report the first time, and from then on what went wrong since."""
        notes = report.diagnostics.notes
        if self._notes_in_summary is not None:
            for note in notes[self._notes_in_summary :]:
                self.runner.add_to_summary(f"> [!WARNING]\n> {prose(clip(note, _NOTE_LENGTH))}")
        elif self.inputs.summary_always or notes:
            limit = SUMMARY_LIMIT - _ROOM_FOR_LATE_NOTES
            self.runner.add_to_summary(report.markdown(limit, full=True, mentions=False))
        else:
            return
        self._notes_in_summary = len(notes)

    def _comment(self, report: Report) -> None:
        inputs, event = self.inputs, self.lineage.event
        on_pull = event.kind is Kind.PULL_REQUEST
        always = on_pull if inputs.comment_always is None else inputs.comment_always
        create = always or (inputs.comment_on_alert and report.alarming)
        # An alert that no longer holds is corrected, though no comment would be started for that.
        if not (create or (inputs.comment_on_alert and on_pull)):
            return
        if not (api := self.connect()):
            report.diagnostics.warn("No comment was posted, because 'github-token' is empty.")
        elif event.number or not on_pull:
            self._post(api, report, create=create)

    def _post(self, api: "Api", report: Report, *, create: bool) -> None:
        from bench.ci.github.api import GitHubError, ReadOnlyTokenError
        from bench.ci.github.comments import Stamp, Thread, upsert

        event, sha = self.lineage.event, self.lineage.commit.sha
        number = event.number if event.kind is Kind.PULL_REQUEST else None
        thread = Thread.pull_request(number) if number else Thread.commit(sha)
        stamp = Stamp(sha, event.order)
        try:
            posted = upsert(api, thread, self.inputs.comment_key, report.markdown(), stamp, create=create)
        except ReadOnlyTokenError:
            permission = "pull-requests" if number else "contents"
            report.diagnostics.warn(_HOW_TO_COMMENT.format(permission=permission))
        except GitHubError as error:
            if number or error.status not in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
                raise
            report.diagnostics.warn("No comment was posted, because this server takes none on commits.")
        else:
            if posted.url:
                logger.info("The comment was %s: %s", posted.action, posted.url)
