"""What goes where in the comment and the job summary, and in which order. The wording is in templates/."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from bench.model import DEFAULT_SUITE_NAME, Status, Verdict
from bench.report import explanations
from bench.report.context import Context, short_enough
from bench.report.efficiency import best_configurations
from bench.report.explanations import Failure
from bench.report.grid import Case, Device, Entry, Grid
from bench.report.headline import Advice, Headline
from bench.report.importance import Importance
from bench.report.links import page_url, series_url
from bench.report.merge import Merged
from bench.report.outcome import Outcome
from bench.report.rows import Row
from bench.report.templating import own_template
from bench.report.text import gist

_UNFOLDED = 20
_LOGS = 5
_MOST_COLUMNS = 4
_FIRST_RESULTS = 10
_LONGEST_LIST = 10
_LONGEST_LIST_IN_FULL = 100
_ROOM_FOR_NOISE = 1.1


@dataclass(frozen=True)
class _Table:
    """One device's results."""

    device: Device
    columns: set[str]
    lines: list[str]


class Layout:
    """Renders the most important table rows, as many as it is asked for. Each is rendered only once."""

    def __init__(self, merged: Merged, context: Context, *, full: bool) -> None:
        self._merged, self._context, self._full = merged, context, full
        self._parts: Any = own_template("tables.md.jinja").module
        self._grid = grid = Grid(merged)
        self._faults = explanations.faults(merged.runs)
        accepted = bool(context.accepted_by) or any(run.accepted for run in merged.runs)
        self._headline = Headline(
            grid,
            self._faults,
            incomplete=merged.incomplete,
            accepted=accepted,
            loosened=bool(context.loosened),
        )
        self._failures = explanations.failures(grid.cases)
        self._devices = [
            device for device in grid.devices_of(grid.changes) if _has_figures(device, grid.changes)
        ]
        self._results = self._listed_results()
        self._columns = {device: _columns(entries) for device, entries in _by_device(self._results).items()}
        self._values = self._unchanging_values()
        self.size = len(self._failures) + len(grid.changes) + len(self._results)
        self.line = cache(self._render_line)

    def render(self, count: int, *, tight: bool = True) -> str:
        lines = [self.line(index) for index in range(count)]
        failed = len(self._failures)
        changed = failed + len(self._grid.changes)
        longest = _LONGEST_LIST_IN_FULL if self._full else _LONGEST_LIST
        return own_template("comment.md.jinja").render(
            self._values,
            # Where rows are cut, the other lists give way too.
            length=min(1 + count // 8, longest) if tight else longest,
            failures=lines[:failed],
            logs=_with_logs(self._failures[:count]),
            changes=lines[failed:changed][:_UNFOLDED],
            more_changes=lines[failed:changed][_UNFOLDED:],
            tables=list(self._tables(lines[changed:])),
            cut=self.size - count,
            cut_serious=max(failed + self._serious_changes - count, 0),
        )

    @property
    def _serious_changes(self) -> int:
        return sum(case.rank[0] is Importance.WORSE for case in self._grid.changes)

    def _listed_results(self) -> list[tuple[Device, Entry]]:
        """All of them for the summary. A comment has a few, where there is nothing else to tell."""
        if self._full:
            cases = sorted(self._grid.cases, key=lambda case: case.rank[0])
            return [pair for case in cases for pair in case.entries()]
        if self._headline.advice is Advice.UNCOMPARED and self._headline.timed:
            return [pair for case in self._grid.cases for pair in case.main_entries()][:_FIRST_RESULTS]
        return []

    def _unchanging_values(self) -> dict[str, object]:
        merged, context, grid, headline = self._merged, self._context, self._grid, self._headline
        outcome = Outcome.of(merged)
        alerted = (outcome.alerts or outcome.fails) and not headline.accepted
        has_news = self._full or grid.changes or self._results
        has_past = any(run.baseline for run in merged.runs) or headline.standings["removed"]
        return {
            "context": context,
            "full": self._full,
            "suite": None if context.suite == DEFAULT_SUITE_NAME else context.suite,
            "headline": headline,
            "missing": merged.missing,
            "failed_legs": merged.failed if len(merged.parts) > 1 else (),
            "faults": self._faults,
            "columns": self._devices if len(self._devices) <= _MOST_COLUMNS else None,
            "disagreements": explanations.disagreements(grid.changes),
            "explanations": explanations.explanations(grid.changes),
            "culprits": list(dict.fromkeys(each for run in merged.runs for each in run.culprits)),
            "benchmarks": len(grid.cases),
            "all_shown": all(case.changed or case.standing == "failed" for case in grid.cases),
            "new": [case.name for case in grid.cases if case.standing == Verdict.NEW],
            "removed": [case.name for case in grid.cases if case.standing == Verdict.REMOVED],
            "first_run": not (has_past or context.fixed_baseline),
            "paired": any(run.base for run in merged.runs),
            "short_history": explanations.short_history(
                entry for case in grid.cases for _, entry in case.entries()
            ),
            "testbeds": grid.measured,
            "gpus": [device for device in grid.devices_of(grid.cases) if device.forecast],
            "tunings": [
                (device, tuning)
                for device in (grid.measured if has_news else ())
                for tuning in best_configurations(device.run.results if device.run else ())
            ],
            "remarks": explanations.remarks(self._remarkable()),
            "notes": [*dict.fromkeys([*context.notes, *(note for run in merged.runs for note in run.notes)])],
            "charts_url": context.site_url and page_url(context.site_url),
            "ignored": sum(len(run.ignored) for run in merged.runs),
            "alerted": alerted,
            "accepting_rule": _accepting_rule(headline, context),
            "cc": context.cc if alerted else (),
        }

    def _remarkable(self) -> Iterator[Entry]:
        """A comment explains only its changes and its gaps."""
        for case in self._grid.cases:
            shown = self._full or case.changed
            for device, entry in case.entries():
                gap = entry.status is Status.SKIPPED or entry.verdict is Verdict.INCOMPARABLE
                if shown or gap or device.forecast:
                    yield entry

    def _render_line(self, index: int) -> str:
        if index < len(self._failures):
            return str(self._parts.failure(self._failures[index], len(self._grid.measured) > 1))
        index -= len(self._failures)
        if index < len(self._grid.changes):
            return self._render_change(self._grid.changes[index])
        index -= len(self._grid.changes)
        device, entry = self._results[index]
        previous_device, previous = self._results[index - 1]
        beneath = index > 0 and previous_device is device and previous.name == entry.name
        return str(self._parts.result(entry, self._chart_url(entry), self._columns[device], beneath))

    def _render_change(self, case: Case) -> str:
        ranked = sorted(case.entries(), key=lambda pair: pair[1].rank)
        link = next(filter(None, (self._chart_url(entry) for _, entry in ranked)), "")
        unchecked = any(isinstance(entry, Row) and entry.unchecked for _, entry in ranked)
        if len(self._devices) <= _MOST_COLUMNS:
            cells = [(device, _worth_showing(case.cells.get(device, []))) for device in self._devices]
            return str(self._parts.change_by_column(case.name, link, unchecked, cells))
        changed = [pair for pair in ranked if pair[1].importance.is_change] or ranked
        return str(self._parts.change_in_a_fleet(case.name, link, unchecked, changed))

    def _chart_url(self, entry: Entry) -> str:
        if not (self._context.site_url and isinstance(entry, Row) and entry.result and entry.value):
            return ""
        return short_enough(series_url(self._context.site_url, entry.run, entry.result))

    def _tables(self, lines: Sequence[str]) -> Iterator[_Table]:
        pairs = [(device, line) for (device, _), line in zip(self._results, lines, strict=False)]
        for device, own in _by_device(pairs).items():
            yield _Table(device, self._columns[device], own)


def _accepting_rule(headline: Headline, context: Context) -> str:
    """For the worst regression. The hash is quoted, since YAML may take it for a number."""
    if not headline.concerns:
        return ""
    worst = headline.concerns[0].example
    match = f"match: {json.dumps(worst.name, ensure_ascii=False)}"
    if context.fixed_baseline:
        # Every later commit is held against the same baseline, and so shows the same regression.
        ratio = isinstance(worst, Row) and worst.comparison and worst.comparison.ratio
        threshold = f"{ratio * _ROOM_FOR_NOISE:.0%}" if ratio else ""
        return threshold and f"- {{{match}, alert-threshold: {threshold}, fail-threshold: {threshold}}}"
    blamed = [each.commit for each in worst.run.culprits if each.name == worst.name]
    commit = next(iter(blamed), worst.run.commit.sha if worst.run.commit else "COMMIT")
    return f'- {{{match}, accept: "{commit[:7]}"}}'


def _by_device(pairs: Sequence[tuple[Device, Any]]) -> dict[Device, list[Any]]:
    grouped: dict[Device, list[Any]] = {}
    for device, item in pairs:
        grouped.setdefault(device, []).append(item)
    return grouped


def _has_figures(device: Device, cases: Sequence[Case]) -> bool:
    """A runner that only compiled the kernels gets no column."""
    return any(entry.status is not Status.SKIPPED for case in cases for entry in case.cells.get(device, ()))


def _worth_showing(cell: Sequence[Entry]) -> list[Entry]:
    """The main metric, and beneath it the others that changed."""
    others = [entry for entry in cell[1:] if entry.importance.is_change]
    return [*cell[:1], *sorted(others, key=lambda entry: entry.rank)]


def _columns(entries: Sequence[Entry]) -> set[str]:
    """Those that have something to show."""
    rows = [entry for entry in entries if isinstance(entry, Row)]
    wanted = {
        "change": any(entry.verdict not in (None, Verdict.NEW) or entry.reason for entry in entries),
        "base": any(row.base_value and not row.against_history for row in rows),
        "now": rows,
        "history": any(row.history_value for row in rows),
        "rate": any(row.rate or row.speedup for row in rows),
        "limit": len(rows) < len(entries),
    }
    return {column for column, shown in wanted.items() if shown}


def _with_logs(failures: Sequence[Failure]) -> list[Failure]:
    """The first with each message that its cell shows only in part."""
    distinct: dict[str, Failure] = {}
    for failure in failures:
        if len(distinct) < _LOGS and gist(failure.entry.reason) != failure.entry.reason.strip():
            distinct.setdefault(failure.entry.reason, failure)
    return list(distinct.values())
