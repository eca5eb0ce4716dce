"""A finished report, and the files that it is written to."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from bench.destination import open_for_writing
from bench.document import write_document
from bench.errors import InputError
from bench.model import Run
from bench.pipeline.diagnostics import Diagnostics
from bench.report.comment import COMMENT_LIMIT, Context, render
from bench.report.csv import write_results
from bench.report.merge import Merged
from bench.report.outcome import Outcome

Writing = Callable[[Path], AbstractContextManager[Path]]
"""What a front end has to do around the writing of a file."""


@dataclass
class Report:
    merged: Merged
    context: Context
    diagnostics: Diagnostics
    template: Path | None = None
    document: Path | None = field(default=None, init=False)
    """The result file, once it is written."""
    stored: int = field(default=0, init=False)
    """How many runs were added to the history."""

    @cached_property
    def outcome(self) -> Outcome:
        return Outcome.of(self.merged)

    @property
    def alarming(self) -> bool:
        return bool(self.outcome.alerts or self.outcome.failures or self.outcome.incomplete)

    def markdown(self, limit: int = COMMENT_LIMIT, *, full: bool = False, mentions: bool = True) -> str:
        """With all that has gone wrong so far. `full` adds the table of every result."""
        notes = (*self.diagnostics.notes, *self.context.notes)
        context = replace(self.context, notes=notes, cc=self.context.cc if mentions else ())
        try:
            return render(self.merged, context, limit=limit, template=self.template, full=full)
        except InputError as error:
            if not self.template:
                raise
            self.template = None
            self.diagnostics.fail(f"The usual layout is shown: {error}", error)
            return self.markdown(limit, full=full, mentions=mentions)


@dataclass(frozen=True)
class ReportFiles:
    json: Path | None = None
    csv: Path | None = None
    markdown: Path | None = None
    html: Path | None = None
    writing: Writing = nullcontext

    def save(self, runs: Sequence[Run], diagnostics: Diagnostics) -> Path | None:
        """The result file, if it was asked for and could be written."""
        if self.json:
            with diagnostics.surviving("The result file was not written"), self.writing(self.json) as path:
                write_document(runs, path)
                return path
        return None

    def write(self, report: Report) -> None:
        """A file that cannot be written costs none of the others."""
        report.document = self.save(report.merged.runs, report.diagnostics)
        for wanted, write in ((self.csv, _csv), (self.markdown, _markdown), (self.html, _html)):
            if wanted:
                with report.diagnostics.surviving("A report was not written"), self.writing(wanted) as path:
                    write(report, path)


def _csv(report: Report, path: Path) -> None:
    write_results(report.merged.runs, path)


def _markdown(report: Report, path: Path) -> None:
    text = report.markdown()
    with open_for_writing(path) as file:
        file.write(text)


def _html(report: Report, path: Path) -> None:
    from bench.site.report import write_report

    write_report(report.merged.runs, path)
