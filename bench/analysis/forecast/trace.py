"""What a sample of work-groups did, each event weighted by the groups and loop passes that it stands for."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.analysis.emulator.batch import Access, Launch, Mask, Observer
from bench.analysis.emulator.execution import Budget, OverBudget
from bench.analysis.emulator.images import Image
from bench.analysis.emulator.memory import Region
from bench.analysis.forecast.instructions import neighbours
from bench.analysis.forecast.requests import WORD, Integers, distinct, run_lengths, starts, tiled, wavefronts
from bench.analysis.profile import Profile
from bench.analysis.ptx.flow import Block
from bench.analysis.ptx.syntax import CannotEmulate, Instruction

_MOST_TOUCHES = 8_000_000
_STEPS_AN_ACCESS = 30
_VECTOR_BYTES = (16, 8)

Counts = dict[str, float]


class Touch(NamedTuple):
    """The sectors of global memory that one instruction reached, or for an atomic one the words."""

    event: int
    instruction: Instruction
    kind: str
    region: Region
    groups: NDArray[np.int32]
    units: Integers
    shares: NDArray[np.float32]
    """A sector's part of the line that its request holds in the cache, or the lanes that updated a word."""


@dataclass
class Trace:
    weights: NDArray[np.float64]
    """For each sampled work-group, those of the launch that it stands for."""
    repeats: list[float] = field(default_factory=list)
    """For each event, how often it would have happened had no pass of a loop been skipped."""
    clock: list[float] = field(default_factory=list)
    """For each event, the accesses to global memory that came before it, skipped ones included."""
    blocks: list[tuple[int, Block, NDArray[np.uint8]]] = field(default_factory=list)
    """Each execution of a block, with the active lanes of every warp."""
    counts: list[tuple[int, Instruction, Counts]] = field(default_factory=list)
    touches: list[Touch] = field(default_factory=list)
    updates: list[Touch] = field(default_factory=list)
    touched: int = 0

    def totals(self) -> dict[Instruction, Counts]:
        found: dict[Instruction, Counts] = defaultdict(lambda: defaultdict(float))
        for event, instruction, counts in self.counts:
            for name, count in counts.items():
                found[instruction][name] += count * self.repeats[event]
        return found


class Setting(NamedTuple):
    """What all of a case's samples share."""

    profile: Profile
    budget: Budget
    is_cuda: bool
    """OpenCL's driver never joins accesses to local memory into vectors."""


class Recorder(Observer):
    def __init__(self, launch: Launch, weights: NDArray[np.float64], setting: Setting) -> None:
        self.trace = Trace(weights)
        self._profile, self._budget, self._is_cuda = setting
        self._launch = launch
        self._warp = launch.warp_size
        self._weights: Any = weights.repeat(launch.warps)
        self._now = 0.0
        self._has_skipped = False
        self._active: Mask | None = None
        self._lanes = np.zeros(0, np.uint8)
        self._neighbours: dict[Instruction, set[int]] = {}
        self._images = {one.region: one for one in launch.arguments if isinstance(one, Image)}
        self._patterns: dict[Instruction, tuple[Access, Counts]] = {}

    def mark(self) -> int:
        return len(self.trace.repeats)

    def repeat(self, since: int, times: int) -> None:
        repeats, self._has_skipped = self.trace.repeats, True
        repeats[since:] = [count * (1 + times) for count in repeats[since:]]
        self._now += (self._now - self.trace.clock[since]) * times

    def block(self, block: Block, active: Mask) -> None:
        if active is not self._active:
            self._active, self._lanes = active, active.reshape(-1, self._warp).sum(axis=1, dtype=np.uint8)
        self._neighbours = neighbours(block) if self._is_cuda else {}
        self.trace.blocks.append((self._event(), block, self._lanes))

    def split(self, block: Block, taken: Mask, others: Mask) -> None:
        both = taken.reshape(-1, self._warp).any(axis=1) & others.reshape(-1, self._warp).any(axis=1)
        assert block.branch
        self.trace.counts.append((self._event(), block.branch, {"divergent_branches": self._weights @ both}))

    def access(self, access: Access) -> None:
        space = access.region.space
        if space in ("param", "call") or not len(access.lanes):
            return
        self._budget.spend(_STEPS_AN_ACCESS, len(access.lanes) // 4)
        event = self._event()
        if space == "shared":
            counts = self._shared_atomic(access) if access.kind == "atomic" else self._shared(access)
        elif space == "const":  # A `__constant` argument is a buffer like any other.
            counts = self._constant(access)
        elif space == "local":
            counts = self._private(access)
        else:
            counts = self._global(access, event)
        self.trace.counts.append((event, access.instruction, counts))

    def _event(self) -> int:
        self.trace.repeats.append(1.0)
        self.trace.clock.append(self._now)
        return len(self.trace.repeats) - 1

    def _sum(self, warps: Integers) -> float:
        return float(self._weights[warps].sum())

    def _global(self, access: Access, event: int) -> Counts:
        sector, per_line = self._profile.sector_bytes, self._profile.line_bytes // self._profile.sector_bytes
        owners, trace = access.lanes // self._warp, self.trace
        self._refuse_overrun(access)
        if image := self._images.get(access.region):
            access = access._replace(offsets=tiled(access.offsets, image.size[0] * access.size))
        warps, sectors, lanes = distinct(owners, access.offsets // sector)
        requests, lines = starts(warps), starts(warps << 40 | sectors // per_line)
        in_line = run_lengths(lines, len(warps))
        groups = (warps // self._launch.warps).astype(np.int32)
        shares = (1 / in_line).astype(np.float32).repeat(in_line)
        trace.touches.append(
            Touch(event, access.instruction, access.kind, access.region, groups, sectors, shares)
        )
        trace.touched += len(sectors)
        self._now += 1
        if trace.touched > _MOST_TOUCHES:
            raise OverBudget("the kernel makes too many scattered accesses to follow")
        used = np.minimum(lanes * access.size, sector)
        counts = {
            "requests": self._sum(warps[requests]),
            "sectors": self._sum(warps),
            "lines": self._sum(warps[lines]),
            "bytes": float(self._weights[warps] @ used),
        }
        if image:
            depth = max(1, access.size / WORD)
            counts["texel_words"] = float(self._weights[warps] @ lanes) / self._warp * depth
        else:
            counts["passes"] = self._banked(access)["shared_wavefronts"]
        if access.kind == "atomic":
            warps, words, lanes = distinct(owners, access.offsets // access.size)
            groups = (warps // self._launch.warps).astype(np.int32)
            trace.updates.append(
                Touch(
                    event,
                    access.instruction,
                    "atomic",
                    access.region,
                    groups,
                    words,
                    lanes.astype(np.float32),
                )
            )
            counts["operations"] = float(self._weights[warps] @ lanes)
            counts["words"] = self._sum(warps)
        return {f"{access.kind}_{name}": count for name, count in counts.items()}

    def _refuse_overrun(self, access: Access) -> None:
        """Once passes of a loop were skipped, an index may be wrong through no fault of the kernel's."""
        region, offsets = access.region, access.offsets
        if access.kind == "load" or self._has_skipped or region in self._images:
            return
        if offsets.min() < 0 or offsets.max() + access.size > region.size:
            place = access.instruction.place or "the kernel"
            raise CannotEmulate(f"{place} writes outside {region.name}; `kernelwatch check` says more")

    def _shared(self, access: Access) -> Counts:
        size = self._vector_size(access)
        if not size:
            return {"merged": self._weights @ (self._lanes > 0)}
        return self._banked(access._replace(size=size))

    def _banked(self, access: Access) -> Counts:
        """The first-level cache has the banks of shared memory."""
        size = access.size
        # Moving all lanes by the same number of words leaves their conflicts as they are.
        last, counts = self._patterns.get(access.instruction, (None, {}))
        access = access._replace(offsets=access.offsets - access.offsets[0] // size * size)
        if (
            last
            and last.lanes is access.lanes
            and last.size == size >= WORD
            and np.array_equal(last.offsets, access.offsets)
        ):
            return counts
        profile, warps = self._profile, len(self._weights)
        offsets = np.broadcast_to(access.offsets - access.offsets.min() // 128 * 128, access.lanes.shape)
        passes = wavefronts(access.lanes, offsets, size, profile.banks, self._warp, warps)
        needed = np.bincount(distinct(access.lanes // self._warp, offsets // size)[0], minlength=warps) * size
        fewest = np.maximum(-(-needed // (profile.banks * WORD)), (passes > 0) * (size // 8))
        counts = {
            "shared_requests": self._weights @ (passes > 0),
            "shared_wavefronts": self._weights @ passes,
            "bank_conflicts": self._weights @ np.maximum(passes - fewest, 0),
        }
        self._patterns[access.instruction] = access, counts
        return counts

    def _vector_size(self, access: Access) -> int:
        """The assembler joins aligned neighbours. 0 where another access takes this one along."""
        distances = self._neighbours.get(access.instruction, ())
        if len(distances) > 1:
            for size in _VECTOR_BYTES:
                place = int(access.offsets[0]) % size
                whole = all(part - place in distances for part in range(0, size, access.size))
                if size > access.size >= WORD and whole and not ((access.offsets - place) % size).any():
                    return 0 if place else size
        return access.size

    def _shared_atomic(self, access: Access) -> Counts:
        banks, count = self._profile.banks, len(self._weights)
        owners, words = np.broadcast_arrays(access.lanes // self._warp, access.offsets // WORD)
        warps, words, lanes = distinct(owners, words)
        by_bank = np.bincount(warps * banks + words % banks, minlength=count * banks).reshape(count, -1)
        queued = np.bincount(warps * banks + words % banks, lanes, count * banks).reshape(count, -1)
        return {
            "shared_atomic_requests": self._weights @ by_bank.any(axis=1),
            "shared_atomic_wavefronts": self._weights @ by_bank.max(axis=1),
            "shared_atomic_turns": self._weights @ queued.max(axis=1),
        }

    def _constant(self, access: Access) -> Counts:
        warps = distinct(access.lanes // self._warp, access.offsets)[0]
        return {"constant_requests": self._sum(warps[starts(warps)]), "constant_addresses": self._sum(warps)}

    def _private(self, access: Access) -> Counts:
        """The lanes' copies of a word lie side by side, so an index that they share is one line."""
        warps = distinct(access.lanes // self._warp, access.offsets // WORD)[0]
        lanes = self._profile.sector_bytes // WORD
        sectors = distinct(access.lanes // lanes, access.offsets // WORD)[0] * lanes // self._warp
        words = max(1, access.size // WORD)
        return {
            "stack_requests": self._sum(warps[starts(warps)]),
            "stack_lines": self._sum(warps) * words,
            f"stack_{access.kind}_sectors": self._sum(sectors) * words,
        }
