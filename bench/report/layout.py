"""What goes where in the comment, and in which order. The wording is in templates/."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from typing import Any, Literal

from bench.model import DEFAULT_SUITE_NAME, Method, Run
from bench.report.efficiency import best_configurations
from bench.report.links import page_url, series_url
from bench.report.merge import Merged
from bench.report.outcome import Outcome
from bench.report.quantities import format_age
from bench.report.rows import Importance, Row, remarks_on
from bench.report.templating import own_template
from bench.report.text import clip

_UNFOLDED = 20
_LOGS = 5
_SHORT_MESSAGE = 200
_LONGEST_LINK = 1000
_LONGEST_LIST = 100


@dataclass(frozen=True)
class Context:
    """What a report needs to know besides the runs."""

    suite: str = DEFAULT_SUITE_NAME
    repository_url: str | None = None
    site_url: str | None = None
    """The address of the history's folder on Pages."""
    run_url: str | None = None
    cc: Sequence[str] = ()
    """Mentions from the workflow's own inputs, for an alert that nobody has accepted."""
    accepted_by: str | None = None
    """The label with which a maintainer accepted the regressions."""
    accept_label: str | None = None
    """The label with which one could."""
    loosened: Sequence[str] = ()
    """A sentence for each rule that the change loosens."""
    stored: bool = False
    """This job adds the runs to the history."""
    head: str | None = None
    """The commit that links to source lines lead to, where it is not the run's own."""
    forge: Literal["github", "gitlab"] = "github"
    notes: Sequence[str] = ()
    now: datetime = field(default_factory=lambda: datetime.now(UTC))


@dataclass(frozen=True)
class Few:
    """The start of a list that may be long."""

    shown: Sequence[object]
    total: int

    @classmethod
    def of(cls, items: Sequence[object], count: int) -> "Few":
        return cls(items[:count], len(items))

    @property
    def more(self) -> int:
        return self.total - len(self.shown)


@dataclass(frozen=True)
class _Testbed:
    run: Run
    outcome: Outcome
    baseline_age: str


class Layout:
    """Renders the most important rows, as many as it is asked for. Each row is rendered only once."""

    def __init__(self, merged: Merged, context: Context) -> None:
        self.merged, self.context = merged, context
        self.rows = sorted((row for rows in merged.tables for row in rows), key=lambda row: row.rank)
        self.outcome = Outcome.of_rows(self.rows, incomplete=merged.incomplete)
        testbeds = [
            _Testbed(run, Outcome.of_rows(rows), self._baseline_age(run))
            for run, rows in zip(merged.runs, merged.tables, strict=True)
        ]
        self.testbeds = sorted(
            testbeds, key=lambda each: (not each.outcome.failures, not each.outcome.alerts)
        )
        self.several = len(testbeds) > 1
        self.tunings = [(run, tuning) for run in merged.runs for tuning in best_configurations(run.results)]
        self.notes = [*dict.fromkeys([*context.notes, *(note for run in merged.runs for note in run.notes)])]
        self.remarks = remarks_on(self.rows)

        self.first = {row.importance: row for row in reversed(self.rows)}
        self.failed = self.outcome.failures
        self.serious = sum(row.importance <= Importance.WORSE for row in self.rows)
        notable = sum(row.importance <= Importance.DRIFTING for row in self.rows)
        self.unfolded = min(notable, self.failed + _UNFOLDED)
        self.columns = _columns(self.rows[self.failed : self.unfolded])
        self.folded_columns = _columns(self.rows[self.unfolded :])
        self.folded_outcome = Outcome.of_rows(self.rows[self.unfolded :])
        self.logs = _logs(self.rows[: self.failed])
        self.line = cache(self._render_line)

    def render(self, count: int, *, tight: bool = True) -> str:
        lines = [self.line(index) for index in range(count)]
        # Where rows are cut, the other lists give way too.
        length = min(2 + count // 8, _LONGEST_LIST) if tight else _LONGEST_LIST
        alerted = self.outcome.alerts and not self.context.accepted_by
        return own_template("comment.md.jinja").render(
            context=self.context,
            suite=None if self.context.suite == DEFAULT_SUITE_NAME else self.context.suite,
            outcome=self.outcome,
            worst=self.first.get(Importance.WORSE),
            best=self.first.get(Importance.BETTER),
            several=self.several,
            has_baseline=any(run.base or run.baseline for run in self.merged.runs),
            failures=lines[: self.failed],
            logs=[row for index, row in self.logs if index < count],
            unfolded=lines[self.failed : self.unfolded],
            columns=self.columns,
            folded=lines[self.unfolded :],
            folded_columns=self.folded_columns,
            folded_outcome=self.folded_outcome,
            nothing_above=not self.unfolded,
            cut=len(self.rows) - count,
            cut_serious=max(self.serious - count, 0),
            missing=Few.of(self.merged.missing, length),
            failed_legs=Few.of(self.merged.failed if len(self.merged.parts) > 1 else (), length),
            testbeds=Few.of(self.testbeds, length),
            tunings=Few.of(self.tunings, length),
            notes=Few.of(self.notes, length),
            remarks=Few.of(self.remarks, length),
            charts_url=self.context.site_url and page_url(self.context.site_url),
            cc=self.context.cc if alerted else (),
        )

    def _render_line(self, index: int) -> str:
        row, site = self.rows[index], self.context.site_url
        link = series_url(site, row.run, row.result) if site and row.result else ""
        link = link if len(link) <= _LONGEST_LINK else ""
        parts: Any = own_template("parts.md.jinja").module
        if index < self.failed:
            return str(parts.failure(row, link, self.several, _gist(row.reason)))
        columns = self.columns if index < self.unfolded else self.folded_columns
        return str(parts.line(row, link, self.several, columns))

    def _baseline_age(self, run: Run) -> str:
        return format_age(self.context.now - run.baseline.measured_at) if run.baseline else ""


def _columns(rows: Sequence[Row]) -> set[str]:
    """Those that have something to show."""
    compared = [row.comparison for row in rows if row.comparison]
    wanted = {
        "change": compared or any(row.reason for row in rows),
        "ratio": any(each.low is not None for each in compared),
        "base": any(each.base_value is not None and each.method is not Method.HISTORY for each in compared),
        "history": any(row.history_value for row in rows),
        "rate": any(row.rate or row.speedup for row in rows),
    }
    return {column for column, shown in wanted.items() if shown}


def _logs(failures: Sequence[Row]) -> list[tuple[int, Row]]:
    """A row for each message that its cell shows only in part. One build error can fail many cases."""
    distinct: dict[str, tuple[int, Row]] = {}
    for index, row in enumerate(failures):
        if len(distinct) < _LOGS and _gist(row.reason) != row.reason.strip():
            distinct.setdefault(row.reason, (index, row))
    return list(distinct.values())


def _gist(message: str) -> str:
    return clip(message.strip().partition("\n")[0], _SHORT_MESSAGE)
