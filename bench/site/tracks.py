"""Splits the series of some runs into tracks: values that may be compared with each other."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

from msgspec import Struct

from bench.model import UNKNOWN_FINGERPRINT
from bench.site.points import Column, Key, Point, RunInfo
from bench.stats.changepoints import steps_in_each
from bench.stats.ratios import storable


class Sighting(Struct, frozen=True, gc=False):
    position: int
    """Of the run, among those that were split."""
    run: RunInfo
    point: Point


class Shift(NamedTuple):
    at: int
    """The index of the first value after it."""
    factor: float


@dataclass(frozen=True)
class Track:
    last: Sighting
    """The newest point, which may be a failure."""
    values: Sequence[float]
    """One for each commit: the median of that commit's runs."""
    commits: Sequence[Sighting]
    """The last run behind each value."""
    shifts: list[Shift] = field(default_factory=list)


def follow_renames(renames: Mapping[str, str], columns: Iterable[Column]) -> dict[str, str]:
    """`renames`, from old name to new, after these runs. A name that is measured again is its own again."""
    known = dict(renames)
    for column in columns:
        for (name, _), point in column.points.items():
            if point.traits.renamed_from:
                known[point.traits.renamed_from] = name
        if known:
            for name, _ in column.points:
                known.pop(name, None)
    return known


def current_name(name: str, renames: Mapping[str, str]) -> str:
    # `follow_renames` drops a name's own entry when it points another at it, so there is no cycle.
    while name in renames:
        name = renames[name]
    return name


def split(columns: Sequence[Column]) -> dict[Key, list[Track]]:
    """Each series under its present name, with its tracks in the order of their newest points."""
    renames = follow_renames({}, columns)
    series = defaultdict(list)
    for position, (run, points) in enumerate(columns):
        for key, point in points.items():
            present = (current_name(key[0], renames), key[1]) if key[0] in renames else key
            series[present].append(Sighting(position, run, point))
    found = {key: sorted(_tracks(own), key=lambda track: track.last.position) for key, own in series.items()}
    tracks = [track for own in found.values() for track in own]
    for track, steps in zip(tracks, steps_in_each([track.values for track in tracks]), strict=True):
        shifts = (Shift(step.index, step.after / step.before) for step in steps if step.before)
        track.shifts.extend(shift for shift in shifts if storable(shift.factor))
    return found


def _tracks(sightings: Sequence[Sighting]) -> Iterator[Track]:
    setups = [
        (seen.run.machine.fingerprint, seen.run.branch, seen.point.traits.workload, seen.point.traits.unit)
        for seen in sightings
    ]
    groups = [sightings]
    if len(set(setups)) > 1:
        facts = map(_completed, zip(*setups, strict=True), (UNKNOWN_FINGERPRINT, None, None, None))
        by_setup = defaultdict(list)
        for seen, *setup in zip(sightings, *facts, strict=True):
            by_setup[tuple(setup)].append(seen)
        groups = [*by_setup.values()]
    for group in groups:
        yield from _by_statistic(group)


def _completed(facts: Sequence[str | None], unknown: str | None) -> Sequence[str | None]:
    """Imported data names no machine, branch or workload. It joins the known one, if there is only one."""
    known = set(facts) - {unknown}
    return list(known) * len(facts) if len(known) == 1 else facts


def _by_statistic(group: Sequence[Sighting]) -> Iterator[Track]:
    """Where a history of means goes on as medians, stay with the means, or the seam would be a step."""
    measured = [(seen.point.value, seen) for seen in group if seen.point.value is not None]
    statistics = dict.fromkeys(seen.point.traits.statistic for _, seen in measured)
    if len(statistics) <= 1:
        yield _track(group[-1], measured)
        return
    means = [(mean, seen) for _, seen in measured if (mean := _mean(seen.point)) is not None]
    if len(means) == len(measured):
        yield _track(group[-1], means)
        return
    for statistic in statistics:
        alike = [(value, seen) for value, seen in measured if seen.point.traits.statistic == statistic]
        yield _track(group[-1] if alike[-1] == measured[-1] else alike[-1][1], alike)


def _mean(point: Point) -> float | None:
    return point.value if point.traits.statistic == "mean" else point.mean


def _track(last: Sighting, measured: Sequence[tuple[float, Sighting]]) -> Track:
    commits = {seen.run.commit: seen for _, seen in measured}
    values = [value for value, _ in measured]
    if len(commits) < len(measured):
        repeats = defaultdict(list)
        for value, seen in measured:
            repeats[seen.run.commit].append(value)
        values = [median(same) if same[1:] else same[0] for same in repeats.values()]
    return Track(last, values, list(commits.values()))
