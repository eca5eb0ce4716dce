"""Which of a sample's sectors miss the first-level cache, and which must come from DRAM.

Within a work-group, a sector is still cached if little enough was touched since its last use, by this group
and by all that run beside it. Between groups, the sample's run shows how much each finds already fetched.
"""

from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bench.analysis.forecast.requests import Floats, Integers, starts
from bench.analysis.forecast.sampling import Sample
from bench.analysis.forecast.trace import Counts, Touch
from bench.analysis.profile import Profile
from bench.analysis.ptx.syntax import Instruction

DRAM_BURST = 64
_DRAM_NEIGHBOURHOOD = 256
_UNCACHED = frozenset({"volatile", "cg", "cv", "relaxed", "acquire"})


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
    written: dict[str, float]
    """The bytes stored in each, however often in the same place."""


class _Touches:
    """Every sector that the sample touched, in order, as columns."""

    def __init__(self, sample: Sample, touches: list[Touch], profile: Profile) -> None:
        trace, lengths = sample.trace, [len(touch.units) for touch in touches]
        self.instructions = list(dict.fromkeys(touch.instruction for touch in touches))
        self.regions = list(dict.fromkeys(touch.region for touch in touches))
        sites = {instruction: index for index, instruction in enumerate(self.instructions)}
        self.site = np.repeat([sites[touch.instruction] for touch in touches], lengths)
        self.region = np.repeat([self.regions.index(touch.region) for touch in touches], lengths)
        self.is_load = np.repeat([touch.kind == "load" for touch in touches], lengths)
        # The assembler issues a block's loads together, before any of them can be evicted.
        entered = [event for event, _, _ in trace.blocks]
        begun = [entered[bisect(entered, touch.event) - 1] for touch in touches]
        self.clock = np.repeat([trace.clock[event] for event in begun], lengths)
        self.repeats = np.repeat([trace.repeats[touch.event] for touch in touches], lengths)
        self.duration = sum(trace.repeats[touch.event] for touch in touches)
        self.group = np.concatenate([touch.groups for touch in touches]).astype(np.int64)
        self.sector = np.concatenate([touch.units for touch in touches])
        self.line_share = np.concatenate([touch.shares for touch in touches])
        self.weight = self.repeats * trace.weights[self.group]
        spans = [np.ptp(self.sector[self.region == n]) + 1 for n in range(len(self.regions))]
        self.extents = np.minimum(np.array(spans) * profile.sector_bytes, [one.size for one in self.regions])
        """The bytes between the lowest and the highest touch in each buffer."""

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

    def by_region(self, values: Floats) -> Floats:
        return np.bincount(self.region, self.weight * values, len(self.regions))

    def named(self, by_region: Floats) -> dict[str, float]:
        return {region.name: float(value) for region, value in zip(self.regions, by_region, strict=True)}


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
        return Traffic(counts, {}, {})
    touches = _Touches(sample, sample.trace.touches, profile)
    missed = _first_level_misses(touches, sharing, profile)
    memory = _SecondLevel(touches, sample, sharing, profile)
    written, stored = memory.written(), _stored(touches, sample)
    columns = {
        "l2_sectors": missed,
        "l2_lone_sectors": missed * (touches.line_share == 1),
        "dram_read_bytes": memory.fetched * touches.is_load,
        "dram_lone_bytes": memory.fetched * memory.isolation()[touches.region],
        "dram_write_bytes": written,
        "dram_fill_bytes": written * _unfilled(touches, written, stored)[touches.region],
    }
    for name, values in columns.items():
        for instruction, total in zip(touches.instructions, touches.by_site(values), strict=True):
            counts[instruction][name] = float(total)
    return Traffic(counts, touches.named(memory.footprint()), touches.named(stored))


def _stored(touches: _Touches, sample: Sample) -> Floats:
    totals = sample.trace.totals()
    sites = [totals[instruction] for instruction in touches.instructions]
    each = [
        (counts["store_bytes"] + counts["atomic_bytes"])
        / (counts["store_sectors"] + counts["atomic_sectors"] or 1)
        for counts in sites
    ]
    return touches.by_region(np.array(each)[touches.site])


def _unfilled(touches: _Touches, written: Floats, stored: Floats) -> Floats:
    """For each buffer, the part of the bytes written back that no store gave and no load fetched."""
    unread = touches.by_region(touches.is_load) == 0
    return unread * np.maximum(0, 1 - stored / np.maximum(touches.by_region(written), 1))


def _first_level_misses(touches: _Touches, sharing: Sharing, profile: Profile) -> Floats:
    """The chance that each touch goes on to the second level, as every write does."""
    since, _ = touches.reuse(touches.sector)
    # Groups on one multiprocessor share a buffer that is small enough to stay there.
    visits = touches.by_region(np.isinf(since) * profile.sector_bytes) / profile.multiprocessors
    fits = np.minimum(1, sharing.l1_bytes / 2 / touches.extents)
    private = 1 - (fits * np.maximum(0, 1 - touches.extents / np.maximum(visits, 1)))[touches.region]
    held = touches.weight / sharing.groups * touches.line_share * profile.line_bytes * private
    room = sharing.l1_bytes / sharing.on_multiprocessor
    evicted = _evicted(since, held, touches.duration, room)
    cached = np.array([_UNCACHED.isdisjoint(one.modifiers) for one in touches.instructions])[touches.site]
    return np.where(touches.is_load & cached, np.where(np.isinf(since), 1, evicted) * private, 1)


class _SecondLevel:
    """DRAM moves bursts of several sectors."""

    def __init__(self, touches: _Touches, sample: Sample, sharing: Sharing, profile: Profile) -> None:
        self._touches = touches
        self._sample = sample
        self._sharing = sharing
        self._profile = profile
        self._per_burst = max(1, DRAM_BURST // profile.sector_bytes)
        self._burst = self._per_burst * profile.sector_bytes
        since, self._inherited = touches.reuse(touches.sector // self._per_burst)
        self._first = np.isinf(since)
        shares = np.array([self._fresh_share(region) for region in range(len(touches.regions))])
        self._fresh_bytes = shares[touches.region] * self._burst
        held = touches.weight / sharing.groups * self._fresh_bytes
        evicted = _evicted(since, held, touches.duration, profile.l2.bytes / sharing.on_card)
        self.fetched = np.where(self._first, 1, evicted) * self._fresh_bytes
        """The bytes that each touch brings in."""

    def written(self) -> Floats:
        """A buffer that is read and then written goes both ways."""
        touches, first = self._touches, np.zeros(len(self._first))
        if stores := [touch for touch in self._sample.trace.touches if touch.kind != "load"]:
            stored = _Touches(self._sample, stores, self._profile)
            first[~touches.is_load] = np.isinf(stored.reuse(stored.sector // self._per_burst)[0])
        return np.maximum(first * self._fresh_bytes, self.fetched * ~touches.is_load)

    def isolation(self) -> Floats:
        """For each buffer, from 0 to 1, how seldom a burst has another beside it to share its row of DRAM."""
        touches, per_row = self._touches, _DRAM_NEIGHBOURHOOD // self._profile.sector_bytes
        regions = range(len(touches.regions))
        bursts = (np.unique(touches.sector[touches.region == n] // self._per_burst) for n in regions)
        alone = [len(starts(own * self._per_burst // per_row)) / len(own) for own in bursts]
        return np.maximum(0, 2 * np.array(alone) - 1)

    def footprint(self) -> Floats:
        return np.minimum(self._touches.extents, self._touches.by_region(self._first * self._fresh_bytes))

    def _fresh_share(self, region: int) -> float:
        """The part of what a group touches in a buffer that no group fetched shortly before it."""
        touches, groups = self._touches, self._sharing.groups
        own = self._first & (touches.region == region)
        each = touches.weight[own].sum() * self._burst / groups
        in_run = np.flatnonzero(own & self._sample.run[touches.group])
        if not each or not in_run.size:
            return 1.0
        rate = each * np.average(~self._inherited[in_run], weights=touches.repeats[in_run])
        # Neighbours beyond the sample share too, if each group keeps to a stretch that the cache can hold.
        in_run = in_run[np.argsort(touches.group[in_run], kind="stable")]
        begins, places = starts(touches.group[in_run]), touches.sector[in_run] * self._profile.sector_bytes
        lowest, highest = np.minimum.reduceat(places, begins), np.maximum.reduceat(places, begins)
        extent = touches.extents[region] if len(self._sample.groups) > 1 else touches.regions[region].size
        advance = max(float(np.median(abs(np.diff(lowest)))) if lowest[1:].size else 0, extent / groups)
        beyond = max(0, 1 - self._profile.l2.holds / (float(np.median(highest - lowest)) + self._burst))
        return min(float(rate), advance + max(0, rate - advance) * beyond) / each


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
