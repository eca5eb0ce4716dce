"""The first screen's rows, worked out from a stream's newest runs."""

import string
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from bench.model import Status
from bench.site.changes import Change, recent_changes, still_slower, worsening
from bench.site.chunks import RunTable
from bench.site.points import Column, Key, rounded
from bench.site.tracks import Sighting, Track

RECENT_COMMITS = 30
_USUAL_COMMITS = 10
_SPARK_HEIGHTS = string.ascii_lowercase
_SPARK_LEAST_RANGE = 0.2
"""Of the value, so that a steady series looks steady."""


class Row(NamedTuple):
    name: str
    metric: str
    unit: str
    better: str
    run: int
    """The run that measured it last, as an index into the page's `runs`."""
    value: float | None = None
    spark: str | None = None
    """A letter for each recent commit, from `a` for the lowest value to `z`."""
    factor: float | None = None
    """The value over its paired base, or else over the median of the commits before it."""
    verdict: str | None = None
    changes: list[tuple[float, str, str, int]] | None = None
    """A `Change` each, with `after` as an index like `run`."""
    slower: bool | None = None
    muted: bool | None = None
    unchecked: bool | None = None
    status: str | None = None
    message: str | None = None


@dataclass(frozen=True)
class Current:
    """A series that is still measured, on one of the machines that measured it last."""

    key: Key
    track: Track
    changes: Sequence[Change]

    @property
    def failing(self) -> bool:
        status = self.track.last.point.status
        return status is not None and Status(status).failed

    @property
    def slower(self) -> bool:
        return still_slower(self.changes) and not self.track.last.point.traits.muted


def current_series(columns: Sequence[Column], tracks: Mapping[Key, Sequence[Track]]) -> list[Current]:
    recent = set(list(dict.fromkeys(column.run.commit for column in columns))[-RECENT_COMMITS:])
    complete = _last_complete_commits(columns)
    failures = _failures(tracks)
    found = []
    for key in sorted(tracks):
        for track in _newest(tracks[key]):
            since = complete.get(track.last.run.branch, 0)
            # A case that fails reports no metrics, but they have not been removed.
            if max(track.last.position, failures.get(key[0], -1)) >= since:
                found.append(Current(key, track, _changes_of(track, tracks[key], recent)))
    return found


def _failures(tracks: Mapping[Key, Sequence[Track]]) -> dict[str, int]:
    return {name: own[-1].last.position for (name, _), own in tracks.items() if own[-1].last.point.status}


def _last_complete_commits(columns: Sequence[Column]) -> dict[str | None, int]:
    """For each branch, where the newest commit starts that ran the whole suite: unfiltered, every shard."""
    starts: dict[tuple[str | None, str], int] = {}
    shards = defaultdict(set)
    complete: dict[str | None, int] = {}
    for position, (run, _) in enumerate(columns):
        start = starts.setdefault((run.branch, run.commit), position)
        index, total = run.shard or (1, 1)
        if not run.partial:
            shards[start, total].add(index)
        if len(shards[start, total]) == total:
            complete[run.branch] = max(start, complete.get(run.branch, 0))
    # Imported runs name no branch, and are continued by whichever branch comes after them.
    complete[None] = max(complete.values(), default=0)
    return complete


def _newest(tracks: Sequence[Track]) -> list[Track]:
    """On each branch, a track for each machine that measured the series' newest commit."""
    named = [track for track in tracks if track.last.run.branch or track is tracks[-1]]
    candidates = named if tracks[-1].last.run.branch else tracks
    tips = {track.last.run.branch: track.last.run.commit for track in candidates}
    chosen = {
        (track.last.run.branch, track.last.run.machine): track
        for track in candidates
        if track.last.run.commit == tips[track.last.run.branch]
    }
    return list(chosen.values())


def _changes_of(track: Track, siblings: Sequence[Track], recent: set[str]) -> list[Change]:
    """The track's own changes, and the paired ones of commits that happened to get another runner."""
    if len(siblings) == 1:
        return recent_changes(track, recent)
    own = {seen.run.commit for seen in track.commits}
    borrowed = {
        change.after.commit: change
        for other in siblings
        if other is not track and other.last.run.branch == track.last.run.branch
        for change in recent_changes(other, recent - own)
        if change.evidence == "paired"
    }
    return sorted([*recent_changes(track, recent), *borrowed.values()], key=lambda c: c.after.order)


def row(series: Current, runs: RunTable) -> Row:
    run, point = series.track.last.run, series.track.last.point
    values = series.track.values[-RECENT_COMMITS:]
    changes = [(rounded(c.ratio, 5), c.evidence, c.before, runs.number(c.after)) for c in series.changes]
    return Row(
        *series.key,
        unit=point.traits.unit,
        better=point.traits.better,
        run=runs.number(run),
        value=point.value,
        spark=_spark(values),
        factor=rounded(_factor(series.track.last, values), 5),
        verdict=point.verdict,
        changes=changes or None,
        slower=series.slower or None,
        muted=point.traits.muted,
        unchecked=point.traits.unchecked,
        status=point.status,
        message=point.message,
    )


def _factor(last: Sighting, values: Sequence[float]) -> float | None:
    if last.point.ratio:
        return worsening(last.point.ratio, last.point)
    if last.point.value is None or len(values) < 2:
        return None
    usual = median(values[-_USUAL_COMMITS - 1 : -1])
    return values[-1] / usual if usual > 0 else None


def _spark(values: Sequence[float]) -> str | None:
    if not values:
        return None
    # The scale is set without lone spikes, which would flatten a lasting step.
    calm = [values[0], *map(median, zip(values, values[1:], values[2:], strict=False)), values[-1]]
    middle = min(calm) / 2 + max(calm) / 2
    reach = max(1.25 * (max(calm) - middle), abs(middle) * _SPARK_LEAST_RANGE / 2) or 1
    half = (len(_SPARK_HEIGHTS) - 1) / 2
    heights = (max(-1, min(1, (value - middle) / reach)) for value in values)
    return "".join(_SPARK_HEIGHTS[round(half + height * half)] for height in heights)
