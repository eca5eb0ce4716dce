"""A track's recent regressions and improvements."""

import math
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from bench.model import Better, Verdict
from bench.site.points import Point, RunInfo
from bench.site.tracks import Track

_FINDINGS = (Verdict.SLOWER, Verdict.FASTER)
_ECHO = 10
"""For how many commits a verdict against history may still be reporting an earlier step."""


class Change(NamedTuple):
    ratio: float
    """Above 1 is worse."""
    evidence: str
    """`paired`, `step` or `history`."""
    before: str
    after: RunInfo


def recent_changes(track: Track, recent: Set[str]) -> list[Change]:
    """Those at the `recent` commits, oldest first."""
    found = [*_paired(track), *_steps(track), *_latest_verdict(track)]
    return sorted((c for c in found if c.after.commit in recent), key=lambda change: change.after.order)


def still_slower(changes: Sequence[Change]) -> bool:
    """Whether a regression stands: later improvements have not taken back half of it."""
    return any(
        change.ratio > 1 and math.prod(later.ratio for later in changes[at:]) > math.sqrt(change.ratio)
        for at, change in enumerate(changes)
    )


def worsening(factor: float, point: Point) -> float:
    """Turns new over old into a ratio that is above 1 when worse, and back."""
    return 1 / factor if point.traits.better == Better.HIGHER else factor


def _paired(track: Track) -> Iterator[Change]:
    for seen in track.commits:
        point = seen.point
        if point.verdict in _FINDINGS and point.paired and point.ratio and seen.run.base:
            yield Change(point.ratio, "paired", seen.run.base, seen.run)


def _steps(track: Track) -> Iterator[Change]:
    for at, factor in track.shifts:
        before, run, point = track.commits[at - 1].run, track.commits[at].run, track.commits[at].point
        # A paired verdict on the same two commits knows better: the step may be the runner's.
        overruled = point.paired and run.base == before.sha and point.verdict != Verdict.UNCLEAR
        if not overruled and point.traits.better != Better.UNKNOWN:
            yield Change(worsening(factor, point), "step", before.commit, run)


def _latest_verdict(track: Track) -> Iterator[Change]:
    """A step takes some commits to show, and until then the stored verdict is all there is."""
    commits, point = track.commits, track.last.point
    if point.verdict not in _FINDINGS or point.paired or not point.ratio or len(commits) < 2:
        return
    if any(shift.at >= len(commits) - _ECHO for shift in track.shifts):
        return
    first = len(commits) - 1
    while first > 1 and commits[first - 1].point.verdict == point.verdict:
        first -= 1
    yield Change(point.ratio, "history", commits[first - 1].run.commit, commits[first].run)
