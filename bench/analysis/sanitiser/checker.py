"""The observer that holds a batch's every access and barrier against the rules."""

from collections.abc import Collection

import numpy as np

from bench.analysis.emulator.batch import Access, Batch, Launch, Mask, Observer, Step
from bench.analysis.emulator.execution import Budget
from bench.analysis.emulator.memory import Region
from bench.analysis.ptx.flow import Block
from bench.analysis.ptx.syntax import TENSOR_CORES, Instruction
from bench.analysis.sanitiser.defects import VERBS, Defects
from bench.analysis.sanitiser.definedness import Definedness
from bench.analysis.sanitiser.races import Races
from bench.analysis.sanitiser.shadow import Numbers
from bench.model import FindingKind

_ACCESS_STEPS = {"shared": 16, "global": 20, "local": 8}
"""What following an access costs, in instructions."""
_WARP_BARRIERS = ("shfl", "vote", "match", "redux", *TENSOR_CORES)


class Checker(Observer):
    def __init__(
        self, launch: Launch, groups: Numbers, defects: Defects, budget: Budget, unwritten: Collection[Region]
    ) -> None:
        """`unwritten` are the buffers that nothing has written to yet."""
        self.batch = batch = Batch(launch, groups, self)
        self._defects = defects
        self._budget = budget
        self._written = {region.whole for region in batch.written}
        self._races = Races(batch, defects)
        self._values = Definedness(batch, defects, unwritten)
        self._absent: tuple[Instruction, Mask, Mask] | None = None
        """A barrier of CUDA's, the lanes that reached it and those that did not."""

    def perform(self, instruction: Instruction, step: Step, batch: Batch) -> None:
        if instruction.opcode in ("membar", "fence"):
            self._races.clocks.fence(batch.active)
        elif instruction.opcode in _WARP_BARRIERS:
            self._races.clocks.warp_barrier(batch.active)
        self._values.perform(instruction, step)

    def end_block(self, block: Block) -> None:
        self._values.end_block(block)

    def repeat(self, since: int, times: int) -> None:
        self._values.passes_skipped()

    def access(self, access: Access) -> None:
        region = access.region
        if region.space in ("param", "call") and len(access.offsets) == 1:
            return
        if region.space in ("global", "shared"):
            self._went_on(access.lanes)
        if not (inside := self._inside(access)):
            return
        may_race = region.space == "shared" or (region.space == "global" and region.whole in self._written)
        if not (may_race or self._values.follows(access)):
            return
        self._budget.spend(_ACCESS_STEPS.get(region.space, 0), len(inside.lanes))
        places = region.places(inside.lanes, inside.offsets)
        if may_race:
            self._races.access(inside, places)
        if self._values.follows(access):
            self._values.access(inside, places)

    def barrier(self, instruction: Instruction, active: Mask) -> None:
        if "warp" in instruction.modifiers:
            self._races.clocks.warp_barrier(active)
            return
        self._races.clocks.group_barrier(active)
        if len(instruction.operands) > (3 if instruction.has_result else 1):
            return  # It names how many threads it waits for.
        self._went_on(np.flatnonzero(active))
        width = self.batch.launch.width
        absent = active.reshape(-1, width).any(axis=1).repeat(width) & self.batch.live & ~active
        if not absent.any():
            return
        if self._defects.is_cuda:
            self._absent = instruction, active, absent
        else:
            self._diverged(instruction, active, int(absent.argmax()))

    def _went_on(self, lanes: Numbers) -> None:
        """CUDA's barriers don't wait for threads that have ended, so only one that goes on was missed."""
        if self._absent:
            instruction, arrived, absent = self._absent
            if (found := lanes[absent[lanes]]).size:
                self._absent = None
                self._diverged(instruction, arrived, int(found[0]))

    def _diverged(self, barrier: Instruction, arrived: Mask, absent: int) -> None:
        defects, launch = self._defects, self.batch.launch
        count = arrived.reshape(-1, launch.width)[absent // launch.width].sum()
        defects.add(
            FindingKind.DIVERGENT_BARRIER,
            barrier,
            None,
            f"only {count} of {launch.items} {defects.item}s reach this barrier together; "
            f"{defects.who(self.batch, absent)} does not",
        )

    def _inside(self, access: Access) -> Access | None:
        """The part of an access that is in bounds. The rest is reported."""
        last = access.region.size - access.size
        # As unsigned numbers, negative offsets are the largest.
        if int(access.offsets.view(np.uint64).max()) <= last:
            return access
        offsets = np.broadcast_to(access.offsets, access.lanes.shape)
        inside = (offsets >= 0) & (offsets <= last)
        first = int(inside.argmin())
        self._overran(access, int(access.lanes[first]), int(offsets[first]))
        if not inside.any():
            return None
        values = None if access.values is None else access.values[inside]
        return access._replace(lanes=access.lanes[inside], offsets=offsets[inside], values=values)

    def _overran(self, access: Access, lane: int, offset: int) -> None:
        defects, region, size = self._defects, access.region, access.size
        name = defects.name(region)
        if region in self.batch.images:
            where = f"outside the image {name}"
        elif abs(offset) > region.spacing // 2:
            where = "at an address far outside every array"
        elif region is self.batch.memory.null:
            where = "through a null pointer"
        elif region.size % size or offset % size or not name.isidentifier():
            where = f"{size} bytes at byte {offset} of {name}, which has {region.size} bytes"
        else:
            where = f"{name}[{offset // size}], outside its {region.size // size} elements of {size} bytes"
        message = f"{defects.who(self.batch, lane)} {VERBS[access.kind]} {where}"
        defects.add(FindingKind.OUT_OF_BOUNDS, access.instruction, region, message)
