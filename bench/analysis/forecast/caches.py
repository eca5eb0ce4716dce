"""Which of a sample's sectors miss the first-level cache, and which must come from DRAM.

Within a work-group, a sector is still cached if little enough was touched since its last use, by this group
and by all that run beside it. Between groups, the sample's run shows how much each finds already fetched.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bench.analysis.emulator.memory import Region
from bench.analysis.forecast.requests import Floats, Integers, starts
from bench.analysis.forecast.sampling import Sample
from bench.analysis.forecast.trace import Counts, Touch
from bench.analysis.profile import Profile
from bench.analysis.ptx.syntax import Instruction

_DRAM_BURST = 64


@dataclass(frozen=True)
class Sharing:
    """What a work-group shares the caches with."""

    groups: int
    on_multiprocessor: int
    on_card: int
    l1_bytes: int


@dataclass(frozen=True)
class Traffic:
    counts: dict[Instruction, Counts]
    footprint: dict[str, float]
    """The bytes touched in each buffer."""


class _Touches:
    """Every sector that the sample touched, in order, as columns."""

    def __init__(self, sample: Sample, touches: list[Touch]) -> None:
        trace, lengths = sample.trace, [len(touch.units) for touch in touches]
        self.instructions = list(dict.fromkeys(touch.instruction for touch in touches))
        self.regions = list(dict.fromkeys(touch.region for touch in touches))
        sites = {instruction: index for index, instruction in enumerate(self.instructions)}
        self.site = np.repeat([sites[touch.instruction] for touch in touches], lengths)
        self.region = np.repeat([self.regions.index(touch.region) for touch in touches], lengths)
        self.is_load = np.repeat([touch.kind == "load" for touch in touches], lengths)
        self.clock = np.repeat([trace.clock[touch.event] for touch in touches], lengths)
        self.repeats = np.repeat([trace.repeats[touch.event] for touch in touches], lengths)
        self.duration = sum(trace.repeats[touch.event] for touch in touches)
        self.group = np.concatenate([touch.groups for touch in touches]).astype(np.int64)
        self.sector = np.concatenate([touch.units for touch in touches])
        self.line_share = np.concatenate([touch.shares for touch in touches])
        self.weight = self.repeats * trace.weights[self.group]

    def reuse(self, units: Integers) -> tuple[Floats, NDArray[np.bool_]]:
        """The time since the same group last touched each unit, and whether an earlier group did."""
        order = np.argsort((self.region << 36 | units & 2**36 - 1) << 18 | self.group, kind="stable")
        unit, group = (self.region << 36 | units & 2**36 - 1)[order], self.group[order]
        since, inherited = np.full(len(order), np.inf), np.zeros(len(order), bool)
        same_unit = unit[1:] == unit[:-1]
        again = same_unit & (group[1:] == group[:-1])
        since[order[1:][again]] = np.diff(self.clock[order])[again]
        inherited[order[1:]] = same_unit
        return since, inherited

    def by_site(self, values: Floats) -> Floats:
        return np.bincount(self.site, self.weight * values, len(self.instructions))


def _evicted(since: Floats, sizes: Floats, duration: float, room: float) -> Floats:
    """The chance that each reuse misses. `sizes` is what each touch takes of the cache, for a mean group.

    A window of w accesses holds sum(size × min(since, w)) / duration: Denning's working set.
    """
    windows = np.unique(np.geomspace(1, max(duration, 2), 48).round())
    bins = np.searchsorted(windows, since)
    within = np.bincount(bins, sizes * np.minimum(since, duration), len(windows) + 1).cumsum()[:-1]
    beyond = sizes.sum() - np.bincount(bins, sizes, len(windows) + 1).cumsum()[:-1]
    held = np.append((within + beyond * windows) / duration, 0)
    # Groups and warps drift apart, so that the misses set in gradually.
    return np.where(since > 0, np.clip(held / room - 0.5, 0, 1)[bins], 0)


def cache_traffic(sample: Sample, sharing: Sharing, profile: Profile) -> Traffic:
    counts: dict[Instruction, Counts] = defaultdict(dict)
    if not sample.trace.touches:
        return Traffic(counts, {})
    touches = _Touches(sample, sample.trace.touches)
    sector, weight = profile.sector_bytes, touches.weight / sharing.groups
    extents = np.array(
        [
            _extent(touches.sector[touches.region == n], region, sector)
            for n, region in enumerate(touches.regions)
        ]
    )

    since, _ = touches.reuse(touches.sector)
    lines = weight * touches.line_share * profile.line_bytes
    # Groups on one multiprocessor share a buffer that is small enough to stay there.
    visits = (
        np.bincount(touches.region, weight * np.isinf(since) * sector)
        * sharing.groups
        / profile.multiprocessors
    )
    stays = np.minimum(1, sharing.l1_bytes / 2 / extents) * np.maximum(0, 1 - extents / np.maximum(visits, 1))
    private = 1 - stays[touches.region]
    evicted = _evicted(since, lines * private, touches.duration, sharing.l1_bytes / sharing.on_multiprocessor)
    missed = np.where(touches.is_load, np.where(np.isinf(since), 1, evicted) * private, 1)

    per_burst = max(1, _DRAM_BURST // sector)
    since, inherited = touches.reuse(touches.sector // per_burst)
    first, burst = np.isinf(since), per_burst * sector
    fresh = np.array(
        [
            _fresh_share(touches, n, first, inherited, sample, sharing, profile, extents[n], burst)
            for n in range(len(extents))
        ]
    )
    evicted = _evicted(
        since, weight * fresh[touches.region] * burst, touches.duration, profile.l2.holds / sharing.on_card
    )
    fetched = np.where(first, 1, evicted) * fresh[touches.region] * burst

    # A buffer that is read and then written goes both ways.
    written = np.zeros(len(since))
    if stores := [touch for touch in sample.trace.touches if touch.kind != "load"]:
        stored = _Touches(sample, stores)
        written[~touches.is_load] = np.isinf(stored.reuse(stored.sector // per_burst)[0]) * burst
    columns = {
        "l2_sectors": missed,
        "l2_lines": missed * touches.line_share,
        "dram_read_bytes": fetched * touches.is_load,
        "dram_write_bytes": np.maximum(written * fresh[touches.region], fetched * ~touches.is_load),
    }
    for name, values in columns.items():
        for instruction, total in zip(touches.instructions, touches.by_site(values), strict=True):
            counts[instruction][name] = float(total)
    touched = np.minimum(extents, np.bincount(touches.region, touches.weight * first * burst) * fresh)
    return Traffic(
        counts, {region.name: float(size) for region, size in zip(touches.regions, touched, strict=True)}
    )


def _extent(sectors: Integers, region: Region, sector_bytes: int) -> float:
    return float(min(region.size, (np.ptp(sectors) + 1) * sector_bytes))


def _fresh_share(
    touches: _Touches,
    region: int,
    first: NDArray[np.bool_],
    inherited: NDArray[np.bool_],
    sample: Sample,
    sharing: Sharing,
    profile: Profile,
    extent: float,
    burst: int,
) -> float:
    """The part of what a group touches in a buffer that no group fetched shortly before it."""
    own = first & (touches.region == region)
    each = touches.weight[own].sum() * burst / sharing.groups
    in_run = np.flatnonzero(own & sample.run[touches.group])
    if not each or not in_run.size:
        return 1.0
    rate = each * np.average(~inherited[in_run], weights=touches.repeats[in_run])
    # Neighbours beyond the sample share too, if each group keeps to a stretch that the cache can hold.
    in_run = in_run[np.argsort(touches.group[in_run], kind="stable")]
    begins, places = starts(touches.group[in_run]), touches.sector[in_run] * profile.sector_bytes
    lowest, highest = np.minimum.reduceat(places, begins), np.maximum.reduceat(places, begins)
    advance = max(float(np.median(abs(np.diff(lowest)))) if lowest[1:].size else 0, extent / sharing.groups)
    beyond = max(0, 1 - profile.l2.holds / (float(np.median(highest - lowest)) + burst))
    if len(sample.groups) == 1:
        advance = max(advance, touches.regions[region].size / sharing.groups)
    return float(min(rate, advance + max(0, rate - advance) * beyond) / each)


def contention(sample: Sample) -> dict[Instruction, float]:
    """For each atomic instruction, the chance that two of its updates from different groups hit one word."""
    by_site = defaultdict(list)
    for update in sample.trace.updates:
        by_site[update.instruction].append(update)
    found = {}
    for instruction, updates in by_site.items():
        groups, words, lanes = (
            np.concatenate([getattr(one, name) for one in updates]) for name in ("groups", "units", "shares")
        )
        # Neighbouring groups may share more than any two do.
        counted = sample.trace.weights[groups] > 0
        groups, words, lanes = groups[counted], words[counted], lanes[counted]

        def pairs(keys: Integers, lanes: NDArray[np.float32] = lanes) -> float:
            return float((np.bincount(np.unique(keys, return_inverse=True)[1], lanes) ** 2).sum())

        meeting, apart = pairs(words) - pairs(words << 18 | groups), float(lanes.sum()) ** 2 - pairs(groups)
        found[instruction] = meeting / apart if apart > 0 else pairs(words) / max(float(lanes.sum()) ** 2, 1)
    return found
