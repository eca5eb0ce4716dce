"""A series: its lines, and what their changes come to when they are seen together."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from msgspec import field
from msgspec.structs import replace

from bench.site.changes import Change, Excuse, excused_under, holds_under, mend
from bench.site.lines import Entry, Line
from bench.site.points import RunInfo, Traits
from bench.site.storage import Compact

_FINAL_AFTER = 48
"""Commits after which a change is not looked at again: as many follow it as can tell much about it."""
_MOST_STANDING = 20

Frontier = dict[str | None, int]
"""For each branch, the first run whose changes are still open to review."""


class Review(NamedTuple):
    """A regression appears again, in a later list, once it is mended."""

    final: list[Change]
    open: list[Change]
    """Those that later commits may still revise, after the regressions that stood before them."""


class Series(Compact):
    name: str
    metric: str
    lines: list[Line] = field(default_factory=list)
    standing: list[Change] = field(default_factory=list)
    """The unmended regressions among its final changes."""
    frontier: list[tuple[str | None, int]] = field(default_factory=list)

    def line_for(self, entry: Entry) -> Line:
        """`lines` stay in the order of their newest runs."""
        if not (self.lines and self.lines[-1].continues_with(entry)):
            older = (line for line in reversed(self.lines[:-1]) if line.continues_with(entry))
            line = next(older, None) or Line.starting_at(entry)
            self.lines = [*(other for other in self.lines if other is not line), line]
        line = self.lines[-1]
        line.claim(entry)
        return line

    def review(self, found: Sequence[Change], runs: Mapping[int, RunInfo], since: int) -> Review:
        """`found` are its lines' changes. If it was run `since`, the old ones among them become final."""
        before = dict(self.frontier)
        after = before | _frontier(self.lines) if self.lines[-1].last_run >= since else before
        self.frontier = list(after.items())
        if not (found or self.standing):
            return Review([], [])

        judge = _Judge(self.lines, runs)
        standing = judge.holding(self.standing)
        fresh = [one for one in judge.distinct(judge.holding(found)) if not judge.is_behind(one, before)]
        final = judge.settle([*standing, *(one for one in fresh if judge.is_behind(one, after))], after)
        self.standing = _largest([one for one in final if one.unmended and not one.unconfirmed])
        recent = judge.settle([*self.standing, *(one for one in fresh if not judge.is_behind(one, after))])
        return Review(
            [one for one in final if one not in standing],
            [excused_under(judge.rules_for(one), one) for one in recent],
        )


def _frontier(lines: Sequence[Line]) -> Frontier:
    recent: dict[str | None, list[int]] = defaultdict(list)
    for line in lines:
        recent[line.branch] += line.runs[-_FINAL_AFTER:]
    return {
        branch: sorted(runs)[-_FINAL_AFTER] for branch, runs in recent.items() if len(runs) >= _FINAL_AFTER
    }


def _largest(regressions: Iterable[Change]) -> list[Change]:
    largest = sorted(regressions, key=lambda change: (change.stands, change.excess))[-_MOST_STANDING:]
    return sorted(largest, key=lambda change: change.run)


class _Judge:
    """Runners that take turns, or replace one another, tell of the same code. Devices side by side don't."""

    def __init__(self, lines: Sequence[Line], runs: Mapping[int, RunInfo]) -> None:
        self._lines, self._runs = {line.id: line for line in lines}, runs
        self._newest = lines[-1]

    def holding(self, changes: Iterable[Change]) -> list[Change]:
        return [change for change in changes if holds_under(self.rules_for(change), change)]

    def rules_for(self, change: Change) -> Traits:
        """The newest that apply to it. Devices side by side may each have their own."""
        run, lines = self._runs[change.run], reversed(self._lines.values())
        own = (line for line in lines if self._same_place(run, self._runs[line.last_run]))
        return next(own, self._newest).traits

    def distinct(self, changes: Iterable[Change]) -> list[Change]:
        """Each event once, by its strongest evidence, oldest first. Runners that take turns each show it."""
        kept: list[Change] = []
        for change in sorted(changes, key=lambda change: (change.basis.rank, change.run)):
            if not any(self._repeats(change, other) for other in kept):
                kept.append(change)
        return sorted(kept, key=lambda change: change.run)

    def is_behind(self, change: Change, frontier: Frontier) -> bool:
        return change.run < self._edge(change, frontier)

    def settle(self, changes: Iterable[Change], frontier: Frontier | None = None) -> list[Change]:
        """Each regression marked as mended or accepted, by the runs before the `frontier` if there is one."""
        mended = mend(map(self._confirmed, changes), self._related)
        return self._accepted([self._faded(one, frontier) for one in mended])

    def _edge(self, change: Change, frontier: Frontier) -> int:
        return frontier.get(self._lines[change.line].branch, frontier.get(None, 0))

    def _successor(self, line: Line) -> Line | None:
        """The line that does the same job on the same hardware after it, as after a driver update."""

        def job(one: Line) -> tuple[object, ...]:
            hardware = self._runs[one.last_run].machine.hardware
            return hardware, one.branch, one.statistic, one.traits.unit, one.traits.workload

        later = (other for other in self._lines.values() if other.id > line.last_run and other.values)
        return min((other for other in later if job(other) == job(line)), key=attrgetter("id"), default=None)

    def _confirmed(self, change: Change) -> Change:
        if not change.unconfirmed or change.mended_by is not None:
            return change
        line = self._lines[change.line]
        successor = self._successor(line)
        return (
            replace(change, unconfirmed=None)
            if successor and line.is_confirmed(change, successor)
            else change
        )

    def _faded(self, change: Change, frontier: Frontier | None) -> Change:
        """A regression may be taken back by gains that are each too small to be found."""
        line = self._lines.get(change.line)
        back = line.recovery(change, self._successor(line)) if line and change.unmended else None
        if back is None or (frontier is not None and back >= self._edge(change, frontier)):
            return change
        return replace(change, mended_by=back, remaining=None)

    def _accepted(self, changes: list[Change]) -> list[Change]:
        """The rule `accept` takes the level that a commit brought, and so every regression up to it."""
        named = []
        if start := self._newest.traits.accepted_at:
            named += [number for number, run in self._runs.items() if run.commit.startswith(start)]
            named += [c.run for c in changes if any(one.commit.startswith(start) for one in c.culprits or ())]
        last = max(named, default=-1)

        def is_accepted(change: Change) -> bool:
            return change.rose and (change.run <= last or bool(self._runs[change.run].accepted))

        return [replace(one, excuse=Excuse.ACCEPTED) if is_accepted(one) else one for one in changes]

    def _repeats(self, change: Change, other: Change) -> bool:
        if change.line == other.line or change.rose != other.rose or other.mended_by is not None:
            return False
        start = max(self._lines[one.line].last_run_before(one) for one in (change, other))
        return start < min(change.run, other.run) and self._related(change, other)

    def _related(self, one: Change, other: Change) -> bool:
        first, second = self._runs[one.run], self._runs[other.run]
        if one.gpu != other.gpu or len({first.branch, second.branch, None}) > 2:
            return False
        return bool(one.gpu) or self._same_place(first, second)

    def _same_place(self, first: RunInfo, second: RunInfo) -> bool:
        if first.machine.hardware == second.machine.hardware:
            return True
        here, there = (self._commits_on(run.machine.hardware) for run in (first, second))
        return 2 * len(here & there) <= min(len(here), len(there))

    def _commits_on(self, hardware: str) -> set[str]:
        runs = (self._runs[number] for line in self._lines.values() for number in line.runs)
        return {run.commit for run in runs if run.machine.hardware == hardware}
