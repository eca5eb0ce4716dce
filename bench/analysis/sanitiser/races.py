"""Two work-items use one place, at least one changes it, and nothing says which comes first.

Each cell remembers who wrote it last, and two of those who read or updated it, with the time. A lane has a
clock for each way to synchronise, which tells whether such an access came before its own.
"""

from collections import defaultdict, deque
from dataclasses import dataclass, field

import numpy as np

from bench.analysis.emulator.batch import Access, Batch, Mask
from bench.analysis.emulator.memory import Lanes, Region
from bench.analysis.ptx.syntax import Instruction
from bench.analysis.sanitiser.defects import VERBS, Defects, line_of
from bench.analysis.sanitiser.shadow import Numbers, Shadow
from bench.model import FindingKind

# A record is a time above a lane, so a later one is the larger.
_LANE_BITS = 24
_LANE = 2**_LANE_BITS - 1
_PLANES = {"store": ("store",), "load": ("load", "other load"), "atomic": ("atomic", "other atomic")}
_CONFLICTS = {"store": ("store", "load", "atomic"), "load": ("store", "atomic"), "atomic": ("store", "load")}
_COUNTING = {"add", "inc", "dec"}
_ORDERED = {"relaxed", "acquire", "release", "acq_rel"}
_SHARED_STORES_KEPT = 8


class Clocks:
    """For each lane, the record from which on accesses come after its last synchronisation of each kind."""

    def __init__(self, batch: Batch, *, is_cuda: bool) -> None:
        self.events: list[tuple[Instruction, str] | None] = [None]
        self._batch = batch
        self._is_cuda = is_cuda
        self.group, self._warp, self._lock, self._fence, self._signal = np.full((5, batch.size), _LANE)

    def record(self, instruction: Instruction, kind: str, lanes: Lanes) -> Numbers:
        self.events.append((instruction, kind))
        if kind == "atomic":
            self._atomic(instruction, lanes)
        return (len(self.events) - 1) << _LANE_BITS | lanes

    def event(self, record: int) -> tuple[Instruction, str]:
        found = self.events[record >> _LANE_BITS]
        assert found
        return found

    def warp_barrier(self, active: Mask) -> None:
        self._warp[active] = self._now

    def group_barrier(self, active: Mask) -> None:
        """A divergent one counts for the whole group, so that it is one finding and not a flood."""
        self._set_groups(self.group, np.flatnonzero(active))
        if not self._is_cuda:  # OpenCL 1.2 has no stronger fence.
            self.fence(active)

    def fence(self, active: Mask) -> None:
        self._set_groups(self._fence, np.flatnonzero(active))

    def unordered(self, earlier: Numbers, lanes: Lanes) -> Mask:
        """Of accesses by other lanes."""
        launch, others = self._batch.launch, earlier & _LANE

        def before(theirs: Numbers, ours: Numbers) -> Mask:
            return earlier <= np.minimum(theirs[others], ours[lanes])

        together = others // launch.width == lanes // launch.width
        in_warp = others // launch.warp_size == lanes // launch.warp_size
        ordered = in_warp & before(self._warp, self._warp) | before(self._lock, self._lock)
        signalled = before(self._fence, self._signal)
        return ~(ordered | np.where(together, before(self.group, self.group), signalled))

    @property
    def _now(self) -> int:
        return (len(self.events) - 1) << _LANE_BITS | _LANE

    def _atomic(self, instruction: Instruction, lanes: Lanes) -> None:
        if instruction.space != "shared":
            self._set_groups(self._signal, lanes)
        if {"release", "acq_rel"} & set(instruction.modifiers):
            self._set_groups(self._fence, lanes)
        if {"cas", "exch"} & set(instruction.modifiers):
            self._lock[lanes] = self._now

    def _set_groups(self, clock: Numbers, lanes: Lanes) -> None:
        width = self._batch.launch.width
        clock.reshape(-1, width)[np.bincount(lanes // width, minlength=len(clock) // width) > 0] = self._now


@dataclass
class _History:
    shadow: Shadow
    latest: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    """The last record of each kind."""
    last_load: tuple[Instruction, Numbers] | None = None
    shared_stores: deque[Numbers] = field(default_factory=lambda: deque(maxlen=_SHARED_STORES_KEPT))
    """Who wrote where, in the last stores in which several lanes wrote one value to one place."""


class Races:
    def __init__(self, batch: Batch, defects: Defects) -> None:
        self.clocks = Clocks(batch, is_cuda=defects.is_cuda)
        self._batch = batch
        self._defects = defects
        self._histories: dict[Region, _History] = {}
        self._peeks: set[Instruction] = set()
        """Loads that look before an atomic operation on the same place, as in a compare-and-swap loop."""

    def access(self, access: Access, places: Numbers) -> None:
        """`places` are in bytes from the start of the region's data, and all inside it."""
        region, kind = access.region.whole, self._kind(access)
        history = self._histories.get(region) or self._histories.setdefault(region, _History(Shadow(region)))
        self._notice_peeks(access, history, places << _LANE_BITS | access.lanes)
        rows = history.shadow.cells(places, access.size, storing=access.kind != "load")
        records = self.clocks.record(access.instruction, kind, access.lanes)
        cells, records = rows.reshape(-1), records.repeat(rows.shape[1]) if rows.shape[1] > 1 else records
        settled = self.clocks.group.min() if region.space == "shared" else 0
        for other in _CONFLICTS[kind]:
            if history.latest[other] > settled:
                for plane in _PLANES[other]:
                    self._compare(access, places, records, history.shadow[plane][cells], history)
        history.latest[kind] = int(records[-1])
        if kind == "store":
            self._store(access, places, cells, records, history)
        else:
            _witness(cells, records, *(history.shadow[plane] for plane in _PLANES[kind]))

    def _kind(self, access: Access) -> str:
        """In CUDA's memory model a volatile access is a relaxed atomic one. Flags between blocks use that."""
        modifiers = access.instruction.modifiers
        is_flag = self._defects.is_cuda and access.region.space == "global" and "volatile" in modifiers
        return "atomic" if is_flag or not _ORDERED.isdisjoint(modifiers) else access.kind

    def _notice_peeks(self, access: Access, history: _History, visits: Numbers) -> None:
        if access.kind == "load":
            history.last_load = access.instruction, visits
        elif access.kind == "atomic" and history.last_load:
            (load, earlier), history.last_load = history.last_load, None
            if load not in self._peeks and np.isin(visits, earlier).all():
                self._peeks.add(load)

    def _compare(
        self, access: Access, places: Numbers, records: Numbers, earlier: Numbers, history: _History
    ) -> None:
        lanes = records & _LANE
        since = self.clocks.group[lanes] if access.region.space == "shared" else _LANE
        suspects = np.flatnonzero((earlier > since) & (earlier & _LANE != lanes))
        if not suspects.size or self._defects.has(FindingKind.RACE, access.instruction):
            return
        suspects = suspects[self.clocks.unordered(earlier[suspects], lanes[suspects])]
        for time in np.unique(earlier[suspects] >> _LANE_BITS):
            those = suspects[earlier[suspects] >> _LANE_BITS == time]
            index = those // (len(records) // len(places))
            those = those[~self._harmless(access, index, places[index], earlier[those], history)]
            if those.size:
                self._report(access, int(lanes[those[0]]), int(earlier[those[0]]))
                return

    def _harmless(
        self, access: Access, index: Numbers, places: Numbers, earlier: Numbers, history: _History
    ) -> Mask:
        """Which of these conflicts with one earlier instruction give the same outcome in any order."""
        other, kind = self.clocks.event(int(earlier[0]))
        ours, lanes, harmless = self._kind(access), access.lanes[index], np.zeros(len(index), bool)
        if {ours, kind} == {"load", "atomic"}:
            load, atomic = (other, access.instruction) if kind == "load" else (access.instruction, other)
            is_hint = access.region.space == "global" and _COUNTING.isdisjoint(atomic.modifiers)
            harmless |= is_hint or load in self._peeks
        if self._defects.is_cuda and all("volatile" in one.modifiers for one in (other, access.instruction)):
            warp = self._batch.launch.warp_size
            harmless |= (earlier & _LANE) // warp == lanes // warp
        if ours == kind == "store" and access.values is not None:
            there = access.region.whole.data.reshape(-1)[places[:, None] + np.arange(access.size)]
            harmless |= (_bytes(access)[index] == there).all(axis=1)
        if (ours, kind) == ("load", "store"):
            for visits in history.shared_stores:
                harmless |= np.isin(places << _LANE_BITS | lanes, visits)
        return harmless

    def _store(
        self, access: Access, places: Numbers, cells: Numbers, records: Numbers, history: _History
    ) -> None:
        """Also finds the lanes that collide within one instruction."""
        plane = history.shadow["store"]
        plane[cells] = records
        winners = plane[cells[:: len(cells) // len(places)]]
        losers = np.flatnonzero(winners & _LANE != access.lanes)
        if not losers.size or access.values is None:
            return
        values = _bytes(access)
        theirs = values[np.searchsorted(access.lanes, winners[losers] & _LANE)]
        losers = losers[(values[losers] != theirs).any(axis=1)]
        if losers.size:
            self._report(access, int(access.lanes[losers[0]]), int(winners[losers[0]]))
        else:
            history.shared_stores.append(places << _LANE_BITS | access.lanes)

    def _report(self, access: Access, lane: int, earlier: int) -> None:
        defects, batch, theirs = self._defects, self._batch, earlier & _LANE
        other, kind = self.clocks.event(earlier)
        if defects.has(FindingKind.RACE, other):  # One missing barrier in a loop is seen from both ends.
            return
        together = lane // batch.launch.width == theirs // batch.launch.width
        defects.add(
            FindingKind.RACE,
            access.instruction,
            access.region,
            f"{defects.who(batch, lane)} {VERBS[access.kind]} an element of {defects.name(access.region)} "
            f"that {defects.who(batch, theirs)} {VERBS[kind]} {line_of(other, access.instruction)}, "
            + ("with no barrier between them" if together else f"and {defects.group}s run in any order"),
        )


def _witness(cells: Numbers, records: Numbers, first: Numbers, second: Numbers) -> None:
    """Keep two different lanes if there are two, since one's own access is no conflict."""
    before = first[cells]
    first[cells] = records
    after = first[cells]
    lost = after != records
    kept = np.where(lost, records, before)
    differs = (kept & _LANE != after & _LANE) & (kept != 0)
    # Of several lanes at one cell the last is assigned last, so backwards it is the farthest that stays.
    second[cells[differs][::-1]] = kept[differs][::-1]


def _bytes(access: Access) -> Numbers:
    assert access.values is not None
    return np.ascontiguousarray(access.values).view(np.uint8)
