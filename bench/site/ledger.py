"""All that is known of a stream's series after some commit. It is enough to go on from there."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from bench.site.changes import Change, Excuse, distinct, excused_under, holds_under, mend
from bench.site.lines import Entry, Line
from bench.site.points import Column, Key, RunInfo, Traits, rounded
from bench.site.storage import Compact
from bench.stats.changepoints import Step, steps_in_each
from bench.stats.expectation import WINDOW, expected_ranges

_FINAL_AFTER = 48
"""Commits after which a change is not looked at again: as many follow it as can tell much about it."""
_MOST_LINES = 16
_MOST_STANDING = 20


class Series(Compact):
    name: str
    metric: str
    lines: list[Line] = field(default_factory=list)
    standing: list[Change] = field(default_factory=list)
    """The unmended regressions among its final changes."""
    final_until: list[tuple[str | None, int]] = field(default_factory=list)
    """For each branch, the first run whose changes are still open to review."""

    def line_for(self, entry: Entry) -> Line:
        """`lines` stay in the order of their newest runs."""
        if not (self.lines and self.lines[-1].continues_with(entry)):
            older = (line for line in reversed(self.lines[:-1]) if line.continues_with(entry))
            line = next(older, None) or Line.starting_at(entry)
            self.lines = [*(other for other in self.lines if other is not line), line]
        line = self.lines[-1]
        line.claim(entry)
        return line


class Review(NamedTuple):
    """A regression appears again, in a later list, once it is mended."""

    final: list[Change]
    open: list[Change]
    """Those that later commits may still revise, after the regressions that stood before them."""


class Ledger(Struct):
    series: dict[Key, Series] = field(default_factory=dict)
    runs: dict[int, RunInfo] = field(default_factory=dict)
    """By their numbers in the stream."""
    renames: dict[str, str] = field(default_factory=dict)
    """From old name to new."""
    complete: dict[str | None, int] = field(default_factory=dict)
    """For each branch, the first run of the newest commit that ran the whole suite."""

    def add(self, columns: Sequence[Column], first: int, *, judge: bool) -> None:
        """Take in the runs of one commit. Without `judge`, their points have their expected ranges."""
        self._follow_renames(columns)
        touched: dict[int, tuple[Line, list[Entry]]] = {}
        foreseen: dict[tuple[Key, str], tuple[Line, Entry]] = {}
        for number, (run, points) in enumerate(columns, first):
            self.runs[number] = run
            for key, (traits, point) in points.items():
                series = self.series.get(key) or self.series.setdefault(key, Series(*key))
                entry = Entry(number, run, traits, point)
                line = series.line_for(entry)
                if point.value is not None:
                    touched.setdefault(id(line), (line, []))[1].append(entry)
                if point.forecasts:
                    foreseen[key, point.forecasts[0].gpu] = line, entry
        for line, entry in foreseen.values():
            line.add_forecasts(entry)
        commits = [
            (line, entries, value)
            for line, entries in touched.values()
            if (value := line.commit_value(entries)) is not None
        ]
        if judge:
            _expect(commits)
        for line, entries, value in commits:
            line.append(entries, value, self.runs[line.runs[-1]] if line.runs else None)
        self._note_completeness(columns, first)

    def review(self, since: int) -> dict[Key, Review]:
        """The changes of each series that has any. Those that were run `since` make their old ones final."""
        noisy = [line for series in self.series.values() for line in series.lines if not line.traits.exact]
        found = steps_in_each([line.values for line in noisy])
        steps = {id(line): own for line, own in zip(noisy, found, strict=True) if own}
        reviews = {key: self._review(series, steps, since) for key, series in self.series.items()}
        return {key: review for key, review in reviews.items() if review.final or review.open}

    def forget_the_distant_past(self) -> None:
        used = set()
        for series in self.series.values():
            del series.lines[:-_MOST_LINES]
            for line in series.lines:
                line.keep_last(WINDOW)
                used.update(line.runs, [line.last_run], runs_named_by(line.signals))
            used.update(runs_named_by(series.standing))
        self.runs = {number: run for number, run in self.runs.items() if number in used}

    def _review(self, series: Series, steps: dict[int, list[Step]], since: int) -> Review:
        before = dict(series.final_until)
        if series.lines[-1].last_run >= since:
            series.final_until = _first_open_runs(series.lines, before)
        found = [change for line in series.lines for change in line.changes(steps.get(id(line), ()))]
        if not (found or series.standing):
            return Review([], [])

        def is_final(change: Change, until: dict[str | None, int]) -> bool:
            return change.run < until.get(branches[change.line], until.get(None, 0))

        branches = {line.id: line.branch for line in series.lines}
        related, after = _Relations(series.lines, self.runs), dict(series.final_until)
        found, standing = (
            [change for change in changes if holds_under(related.rules_for(change), change)]
            for changes in (found, series.standing)
        )
        fresh = [change for change in distinct(found, related) if not is_final(change, before)]
        final = self._accept(series, mend([*standing, *(c for c in fresh if is_final(c, after))], related))
        lasting = [change for change in final if change.unmended and not change.unconfirmed]
        largest = sorted(lasting, key=lambda change: (change.stands, change.excess))[-_MOST_STANDING:]
        series.standing = sorted(largest, key=lambda change: change.run)
        recent = mend([*series.standing, *(c for c in fresh if not is_final(c, after))], related)
        recent = [excused_under(related.rules_for(change), change) for change in self._accept(series, recent)]
        return Review([change for change in final if change not in standing], recent)

    def _accept(self, series: Series, changes: list[Change]) -> list[Change]:
        """The rule `accept` takes the level that a commit brought, and so every regression up to it."""
        if not (start := series.lines[-1].traits.accepted_at):
            return changes
        named = [number for number, run in self.runs.items() if run.commit.startswith(start)]
        named += [c.run for c in changes if any(one.commit.startswith(start) for one in c.culprits or ())]
        last = max(named, default=-1)
        return [replace(c, excuse=Excuse.ACCEPTED) if c.rose and c.run <= last else c for c in changes]

    def _follow_renames(self, columns: Sequence[Column]) -> None:
        """A name that is measured again is its own again, so there is never a cycle."""
        moves = [
            (traits.renamed_from, key)
            for column in columns
            for key, (traits, _) in column.points.items()
            if traits.renamed_from
        ]
        if not (moves or self.renames):
            return
        measured = {name for column in columns for name, _ in column.points}
        self.renames = {old: new for old, new in self.renames.items() if old not in measured}
        for former, (name, metric) in moves:
            if former not in measured and (old := self.series.pop((former, metric), None)):
                self.renames[former] = name
                own = self.series.get((name, metric)) or Series(name, metric)
                lines = sorted(old.lines + own.lines, key=lambda line: line.last_run)
                standing = old.standing + own.standing
                self.series[name, metric] = replace(old, name=name, lines=lines, standing=standing)

    def _note_completeness(self, columns: Sequence[Column], first: int) -> None:
        shards = defaultdict(set)
        for run, _ in columns:
            index, total = run.shard or (1, 1)
            if not run.partial:
                shards[run.branch, total].add(index)
        for (branch, total), seen in shards.items():
            if len(seen) == total:
                # Imported runs name no branch, and are continued by whichever branch comes after them.
                self.complete[branch] = self.complete[None] = first


def runs_named_by(changes: Iterable[Change]) -> set[int]:
    numbers = (number for change in changes for number in (change.run, change.previous, change.mended_by))
    return {number for number in numbers if number is not None}


def _expect(commits: Sequence[tuple[Line, list[Entry], float]]) -> None:
    """The series of one machine are judged together, as for the comment: each learns from the others."""
    machines = defaultdict(list)
    for line, entries, value in commits:
        for entry in entries:
            entry.point.expected = None
        if line.values and not line.traits.exact:
            machines[line.fingerprint, line.branch].append((line, entries[-1].point, value))
    for judged in machines.values():
        results = [line.traits.result(value) for line, _, value in judged]
        ranges = expected_ranges([line.values for line, _, _ in judged], results)
        for (_, point, _), (level, low, high) in zip(judged, ranges, strict=True):
            if math.isfinite(high - low):
                point.expected = rounded(level), rounded(low), rounded(high)


def _first_open_runs(lines: Sequence[Line], before: dict[str | None, int]) -> list[tuple[str | None, int]]:
    recent = defaultdict(list)
    for line in lines:
        recent[line.branch] += line.runs[-_FINAL_AFTER:]
    firsts = {
        branch: sorted(runs)[-_FINAL_AFTER] for branch, runs in recent.items() if runs[_FINAL_AFTER - 1 :]
    }
    return list((before | firsts).items())


class _Relations:
    """Runners that take turns, or replace one another, tell of the same code. Devices side by side don't."""

    def __init__(self, lines: Sequence[Line], runs: dict[int, RunInfo]) -> None:
        self._lines, self._runs = lines, runs

    def __call__(self, one: Change, other: Change) -> bool:
        first, second = self._runs[one.run], self._runs[other.run]
        if one.gpu != other.gpu or len({first.branch, second.branch, None}) > 2:
            return False
        return bool(one.gpu) or self._same_place(first, second)

    def rules_for(self, change: Change) -> Traits:
        """The newest that apply to it. Devices side by side may each have their own."""
        run = self._runs[change.run]
        own = (line for line in reversed(self._lines) if self._same_place(run, self._runs[line.last_run]))
        return next(own, self._lines[-1]).traits

    def _same_place(self, first: RunInfo, second: RunInfo) -> bool:
        if first.machine.hardware == second.machine.hardware:
            return True
        here, there = (self._commits_on(run.machine.hardware) for run in (first, second))
        return 2 * len(here & there) <= min(len(here), len(there))

    def _commits_on(self, hardware: str) -> set[str]:
        runs = (self._runs[number] for line in self._lines for number in line.runs)
        return {run.commit for run in runs if run.machine.hardware == hardware}
