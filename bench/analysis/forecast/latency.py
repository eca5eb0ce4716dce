"""How long a warp takes through each block when nothing else competes with it, and what it waits for.

The assembler schedules a block's instructions as early as their operands allow, and a warp issues them in
order. Loads that no instruction has needed yet stay in flight across a branch.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bench.analysis.forecast.costs import along
from bench.analysis.forecast.instructions import Demand
from bench.analysis.forecast.trace import Counts
from bench.analysis.profile import Profile
from bench.analysis.ptx.flow import Block
from bench.analysis.ptx.syntax import BARRIERS, LOADS, STORES, Instruction

Waits = dict[Instruction, float]

_BRANCH_CYCLES = 12
_SPECIAL_CYCLES = 18
_FP64_CYCLES = 8
_ISSUE_CYCLES = 1.5
_PASSES_FOLLOWED = 8
"""A loop has settled by then."""


class _Event(NamedTuple):
    time: float
    instruction: Instruction | None
    cause: "_Event | None"


_START = _Event(0.0, None, None)


def latency(demand: Demand, counts: Counts, warps: int, profile: Profile, *, cold: bool) -> float:
    """The cycles until an instruction's result can be used. `cold` data is not in the second-level cache."""
    cycles = profile.latency
    if requests := counts.get("load_requests"):
        # A warp waits for its slowest sector.
        missed = min(1, counts["l2_load_sectors"] / requests)
        fetched = counts["dram_read_bytes"] / profile.sector_bytes / counts["load_sectors"]
        own = cycles.l1 + 2 * counts.get("l1_cycles", 0) / requests
        return own + missed * (cycles.l2 - cycles.l1) + cold * min(1, 2 * fetched) * (cycles.dram - cycles.l2)
    if counts.get("atomic_requests"):
        return cycles.l2
    if requests := counts.get("shared_atomic_requests"):
        return cycles.shared + counts["shared_atomic_cycles"] / requests
    if requests := counts.get("shared_requests"):
        return cycles.shared + 2 * (counts["shared_wavefronts"] / requests - 1)
    if requests := counts.get("constant_requests"):
        return cycles.l1 + counts["constant_cycles"] / requests
    if requests := counts.get("stack_requests"):
        missed = min(1, counts.get("stack_missed_sectors", 0) / requests / 4)
        return cycles.l1 + missed * (cycles.l2 - cycles.l1)
    if "barriers" in demand:
        return along(cycles.barrier, warps)
    if "shuffles" in demand or counts.get("merged"):
        return cycles.shared
    slow = demand.get("special", 0) + demand.get("conversions", 0)
    return (
        cycles.alu * demand.get("instructions", 0) * (0.7 if slow else 1)
        + _SPECIAL_CYCLES * slow
        + (_FP64_CYCLES - cycles.alu) * demand.get("fp64", 0)
    )


def block_waits(
    path: Sequence[Block], demands: Mapping[Instruction, Demand], latencies: Mapping[Instruction, float]
) -> dict[Block, Waits]:
    """The mean cycles of each block on the path, by the instruction that they are spent on."""
    ready: dict[object, _Event] = {}
    totals: dict[Block, Waits] = defaultdict(lambda: defaultdict(float))
    visits: Counter[Block] = Counter()
    now = 0.0
    for block in path:
        if visits[block] == _PASSES_FOLLOWED:
            continue
        visits[block] += 1
        start = last = _Event(now, None, None)
        issued = sum(demands[one].get("instructions", 0) for one in block.instructions) * _ISSUE_CYCLES
        for instruction in filter(None, [*block.instructions, block.branch]):
            before = [ready.get(name, _START) for name in (*instruction.reads, *_ordered_after(instruction))]
            begin = max(
                start, *before, *([last] if instruction.opcode in BARRIERS else []), _START, key=_time
            )
            done = _Event(begin.time + latencies[instruction], instruction, begin)
            ready.update(dict.fromkeys(instruction.writes, done))
            # An exact division or root branches to its rare cases, and nothing moves across that.
            if instruction.opcode in BARRIERS or (instruction.writes and "branches" in demands[instruction]):
                start = last = max(last, done, key=_time)
            elif instruction.opcode in STORES:
                ready[instruction.space] = begin
            if demands[instruction]:
                last = max(last, begin, key=_time)
        event: _Event | None = last
        while event and event.instruction and event.cause and event.time > now:
            totals[block][event.instruction] += event.time - max(event.cause.time, now)
            event = event.cause
        # Issuing overlaps with waiting only in part, since much of it comes before and after the waits.
        waited = last.time - now
        extra = max(issued - waited, issued / 2) + (_BRANCH_CYCLES if block.guard else 0)
        for instruction in filter(None, [*block.instructions, block.branch]):
            share = demands[instruction].get("instructions", 0)
            totals[block][instruction] += extra * share / (issued / _ISSUE_CYCLES + bool(block.guard) or 1)
        now += waited + extra
    return {
        block: {one: cycles / visits[block] for one, cycles in waits.items()}
        for block, waits in totals.items()
    }


def _time(event: _Event) -> float:
    return event.time


def _ordered_after(instruction: Instruction) -> tuple[str | None, ...]:
    """A load may alias an earlier store to its kind of memory, unless it is known to be read-only."""
    may_alias = (
        instruction.opcode in LOADS and instruction.opcode != "tex" and "nc" not in instruction.modifiers
    )
    return (instruction.space,) if may_alias else ()
