"""Telling people and later steps: the log, files, outputs, the job summary and the comment."""

import io
import logging
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from http import HTTPStatus
from typing import TYPE_CHECKING

from rich.console import Console

from bench.ci.github.event import Kind
from bench.ci.github.inputs import Mode
from bench.errors import InputError
from bench.pipeline.step import Step
from bench.redaction import redact
from bench.report.comment import COMMENT_LIMIT, SUMMARY_LIMIT, Context, render
from bench.report.csv import write_results
from bench.report.merge import Merged
from bench.report.outcome import Outcome
from bench.report.terminal import print_report
from bench.report.text import clip, prose

if TYPE_CHECKING:
    from bench.ci.github.api import Api

logger = logging.getLogger(__name__)

_ROWS_IN_LOG = 200
_LOG_WIDTH = 160
_NOTE_LENGTH = 1000
_ROOM_FOR_LATE_NOTES = 50_000
# A date, or a hash or an id, and any time of day that follows.
_CHANGING = re.compile(r"(\d{4}[-_./]\d\d[-_./]\d\d|[0-9a-f]{7,})([-_T ]\d\d([-_:.]?\d\d){1,2})?")
_MEASURED_ONLY = "This job only measured. The job that reports will compare with the history."
_HOW_TO_COMMENT = (
    "No comment was posted, because the token is read-only. Give the job '{permission}: write' under "
    "'permissions'. A pull request from a fork needs a second workflow that runs 'mode: report' under "
    "'workflow_run'; see docs/fleets.md in Kernelwatch's repository."
)


@dataclass
class Reporter:
    step: Step
    merged: Merged
    site_url: str
    accepted: bool
    _notes_in_summary: int | None = field(default=None, init=False)
    _template_failed: bool = field(default=False, init=False)

    @cached_property
    def outcome(self) -> Outcome:
        return Outcome.of(self.merged)

    def log_table(self) -> None:
        table = io.StringIO()
        console = Console(file=table, width=_LOG_WIDTH, color_system=None)
        print_report(self.merged, limit=_ROWS_IN_LOG, console=console)
        logger.info("%s", table.getvalue())

    def write_csv(self) -> None:
        if wanted := self.step.inputs.csv_path:
            with self.step.workspace.writing(wanted) as path:
                write_results(self.merged.runs, path)

    def write_markdown(self) -> None:
        if wanted := self.step.inputs.markdown_path:
            with self.step.workspace.writing(wanted) as path:
                path.write_text(self._comment(), encoding="utf-8")

    def write_html(self) -> None:
        if wanted := self.step.inputs.html_path:
            from bench.site.single import write_report

            with self.step.workspace.writing(wanted) as path:
                write_report(self.merged.runs, path)

    def summarise(self) -> None:
        """The report the first time, and from then on what went wrong since."""
        notes = self.step.troubles.notes
        if self._notes_in_summary is not None:
            for note in notes[self._notes_in_summary :]:
                sentence = prose(clip(redact(note, self.step.inputs.secrets), _NOTE_LENGTH))
                self.step.runner.add_to_summary(f"> [!WARNING]\n> {sentence}")
        elif self.step.inputs.summary_always or notes:
            report = self._render(self._context(), SUMMARY_LIMIT - _ROOM_FOR_LATE_NOTES)
            self.step.runner.add_to_summary(report)
        else:
            return
        self._notes_in_summary = len(notes)

    def comment(self) -> None:
        step, inputs, event = self.step, self.step.inputs, self.step.event
        on_pull = event.kind is Kind.PULL_REQUEST
        always = on_pull if inputs.comment_always is None else inputs.comment_always
        alarming = bool(self.outcome.alerts or self.outcome.failures or self.outcome.incomplete)
        create = always or (inputs.comment_on_alert and alarming)
        # An alert that no longer holds is corrected, though no comment would be started for that.
        if not (create or (inputs.comment_on_alert and on_pull)):
            return
        if not step.api:
            step.troubles.warn("No comment was posted, because 'github-token' is empty.")
        elif event.number or not on_pull:
            self._post(step.api, create=create)

    def _post(self, api: "Api", *, create: bool) -> None:
        from bench.ci.github.api import GitHubError, ReadOnlyTokenError
        from bench.ci.github.comments import Stamp, Thread, upsert

        step, event, sha = self.step, self.step.event, self.step.lineage.commit.sha
        number = event.number if event.kind is Kind.PULL_REQUEST else None
        thread = Thread.pull_request(number) if number else Thread.commit(sha)
        try:
            posted = upsert(api, thread, self._key(), self._comment(), Stamp(sha, event.order), create=create)
        except ReadOnlyTokenError:
            step.troubles.warn(_HOW_TO_COMMENT.format(permission="pull-requests" if number else "contents"))
        except GitHubError as error:
            if number or error.status not in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
                raise
            step.troubles.warn("No comment was posted, because this server takes none on commits.")
        else:
            if posted.url:
                logger.info("The comment was %s: %s", posted.action, posted.url)

    def _key(self) -> str:
        """Legs that each report for themselves must not find each other's comment."""
        inputs = self.step.inputs
        if inputs.mode is Mode.REPORT:
            return inputs.name
        # What changes in a path from push to push must not start a new comment.
        paths = [_CHANGING.sub("*", path) for path in inputs.output_file_path or [self.step.suite or ""]]
        return "\0".join([inputs.name, *inputs.leg, *paths])

    def _context(self) -> Context:
        step = self.step
        notes = [*step.troubles.notes, *([_MEASURED_ONLY] if step.inputs.mode is Mode.MEASURE else [])]
        return Context(
            suite=step.inputs.name,
            repository_url=step.runner.repository.url,
            site_url=self.site_url,
            run_url=step.runner.run_url or "",
            accepted_by=step.inputs.accept_label if self.accepted else "",
            notes=tuple(redact(note, step.inputs.secrets) for note in notes),
        )

    def _comment(self) -> str:
        context = replace(self._context(), cc=self.step.inputs.alert_comment_cc_users)
        return self._render(context, COMMENT_LIMIT)

    def _render(self, context: Context, limit: int) -> str:
        template = self.step.inputs.comment_template
        if template and not self._template_failed:
            try:
                path = self.step.workspace.inside(template, "comment-template")
                return render(self.merged, context, limit=limit, template=path)
            except InputError as error:
                self._template_failed = True
                self.step.troubles.fail(f"The usual layout is shown: {error}", error)
                context = replace(context, notes=self._context().notes)
        return render(self.merged, context, limit=limit)
