"""All that is known of a stream's series after some commit. It is enough to go on from there."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from bench.site.changes import Change
from bench.site.lines import Entry, Line
from bench.site.points import Column, Key, RunInfo, rounded
from bench.site.series import Review, Series
from bench.stats.changepoints import steps_in_each
from bench.stats.expectation import WINDOW, expected_ranges

_MOST_LINES = 16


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
        reviews = {}
        for key, series in self.series.items():
            changes = [change for line in series.lines for change in line.changes(steps.get(id(line), ()))]
            reviews[key] = series.review(changes, self.runs, since)
        return {key: review for key, review in reviews.items() if review.final or review.open}

    def forget_the_distant_past(self) -> None:
        used: set[int] = set()
        for series in self.series.values():
            del series.lines[:-_MOST_LINES]
            for line in series.lines:
                line.keep_last(WINDOW)
                used.update(line.runs, [line.last_run], runs_named_by(line.signals))
            used.update(runs_named_by(series.standing))
        self.runs = {number: run for number, run in self.runs.items() if number in used}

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
