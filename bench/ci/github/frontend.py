"""How a report reaches GitHub: the log, the outputs, the job summary and the comment."""

import io
import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from http import HTTPStatus
from typing import TYPE_CHECKING, Self

from rich.console import Console

from bench.ci.github.annotations import annotate
from bench.ci.github.inputs import Inputs, Mode
from bench.ci.github.runner import Runner
from bench.ci.github.workspace import Workspace
from bench.errors import InputError, KernelwatchError, UnavailableError
from bench.model import Run, Verdict
from bench.pipeline.acceptance import accepted_on_merging
from bench.pipeline.lineage import Kind, Lineage
from bench.pipeline.reporting import Report
from bench.report.comment import SUMMARY_LIMIT
from bench.report.explanations import faults
from bench.report.terminal import print_report
from bench.report.text import clip, prose

if TYPE_CHECKING:
    from bench.ci.github.api import Api
    from bench.ci.github.pages import Pages

logger = logging.getLogger(__name__)

_ROWS_IN_LOG = 200
_LOG_WIDTH = 160
_NOTE_LENGTH = 1000
_ROOM_FOR_LATE_NOTES = 50_000
_HOW_TO_COMMENT = (
    "No comment was posted, because the token is read-only. Give the job '{permission}: write' under "
    "'permissions'. A pull request from a fork needs a second workflow that runs 'mode: report' under "
    "'workflow_run'; see docs/how-to/many-jobs.md in Kernelwatch's repository."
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
    forecast_slower: int = 0
    findings: int = 0
    results_path: str = ""

    @classmethod
    def of(cls, report: Report, workspace: Workspace) -> Self:
        outcome, runs = report.outcome, report.merged.runs
        forecasts = (one for run in runs for one in run.forecasts if not one.muted)
        return cls(
            verdict=outcome.verdict,
            cases=outcome.cases,
            slower=outcome.counts[Verdict.SLOWER],
            faster=outcome.counts[Verdict.FASTER],
            unclear=outcome.counts[Verdict.UNCLEAR],
            failed=outcome.failures,
            alerts=outcome.alerts,
            missing=sum(leg.last - leg.first + 1 for leg in report.merged.missing),
            forecast_slower=len({one.name for one in forecasts if one.verdict is Verdict.SLOWER}),
            findings=sum(fault.new for fault in faults(runs)),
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
    pages: "Pages | None" = None
    _notes_in_summary: int | None = field(default=None, init=False)

    def accepted_by(self, runs: Sequence[Run]) -> str | None:
        def labelled(sha: str) -> bool:
            pull = api.merged_pull_request(sha) if api else None
            return pull is not None and label in pull.labels

        label, event = self.inputs.accept_label, self.lineage.event
        if label in event.labels:
            return label
        try:
            # A re-run replays the event from before the label was added.
            if event.number and (api := self.connect()):
                return label if label in api.pull_request(event.number).labels else None
            if event.branch and (api := self.connect()):
                return label if accepted_on_merging(runs, self.lineage, labelled) else None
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
        # The job that measured has made them. One under `workflow_run` could not reach the diff at all.
        if self.inputs.annotations and self.inputs.mode is not Mode.REPORT:
            with surviving("The lines were not annotated"):
                annotate(report.merged.runs, self.lineage)

    def notify(self, report: Report) -> None:
        if self.inputs.mode is not Mode.MEASURE:
            with report.diagnostics.surviving("No comment was posted"):
                self._comment(report)
            if self.lineage.event.on_default_branch:
                self._raise_alarm(report)
            if self.pages and report.stored and self.inputs.auto_push:
                self.pages.after_push(report.diagnostics)
        with report.diagnostics.surviving("The job summary was not completed"):
            self._summarise(report)

    def _raise_alarm(self, report: Report) -> None:
        """Nobody reads the checks of a commit that is merged already."""
        if self.inputs.issue_on_alert:
            with report.diagnostics.surviving("The issue was not updated"):
                self._update_issue(report)
        if url := self.inputs.webhook_url.get_secret_value():
            from bench.ci.webhook import call_webhook

            with report.diagnostics.surviving("The webhook was not called"):
                call_webhook(url, report, self.lineage)

    def _update_issue(self, report: Report) -> None:
        from bench.ci.faults import ReadOnlyTokenError
        from bench.ci.github.issue import RegressionIssue

        if not (api := self.connect()):
            raise InputError("'github-token' is empty")
        try:
            RegressionIssue(api, self.inputs.comment_key, report, self.lineage).update()
        except ReadOnlyTokenError:
            raise UnavailableError("give the job 'issues: write' under 'permissions'") from None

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
        # A threshold under 100% is how github-action-benchmark's users ask for a comment every time.
        every_time = inputs.alert_threshold is not None and inputs.alert_threshold < 1
        create = always or (inputs.comment_on_alert and (report.alarming or every_time))
        # An alert that no longer holds is corrected, though no comment would be started for that.
        if not (create or (inputs.comment_on_alert and on_pull)):
            return
        if not (api := self.connect()):
            report.diagnostics.warn("No comment was posted, because 'github-token' is empty.")
        elif event.number or not on_pull:
            self._post(api, report, create=create)

    def _post(self, api: "Api", report: Report, *, create: bool) -> None:
        from bench.ci.comments import Stamp, upsert
        from bench.ci.faults import ReadOnlyTokenError, ServerError
        from bench.ci.github.comments import GitHubThread

        event, sha = self.lineage.event, self.lineage.commit.sha
        number = event.number if event.kind is Kind.PULL_REQUEST else None
        thread = GitHubThread.pull_request(api, number) if number else GitHubThread.commit(api, sha)
        stamp = Stamp(sha, event.order)
        try:
            posted = upsert(thread, self.inputs.comment_key, report.markdown(), stamp, create=create)
        except ReadOnlyTokenError:
            permission = "pull-requests" if number else "contents"
            report.diagnostics.warn(_HOW_TO_COMMENT.format(permission=permission))
        except ServerError as error:
            if number or error.status not in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
                raise
            report.diagnostics.warn("No comment was posted, because this server takes none on commits.")
        else:
            if posted.url:
                logger.info("The comment was %s: %s", posted.action, posted.url)
