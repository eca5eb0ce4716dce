"""A launch's counters, line by line, from a sample of its work-groups."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from bench.analysis.compilers.assembler import Usage
from bench.analysis.emulator.batch import Launch
from bench.analysis.forecast.caches import Sharing, Traffic, cache_traffic, contention
from bench.analysis.forecast.costs import add_costs
from bench.analysis.forecast.instructions import demands
from bench.analysis.forecast.latency import block_waits, latency
from bench.analysis.forecast.occupancy import Occupancy
from bench.analysis.forecast.requests import Floats
from bench.analysis.forecast.sampling import Sample
from bench.analysis.forecast.trace import Counts, Trace
from bench.analysis.profile import Profile
from bench.analysis.ptx.flow import Block, Loop, flow_of
from bench.analysis.ptx.syntax import Instruction, Place

Lines = dict[Place | None, Counts]
Sites = dict[Instruction, Counts]


@dataclass(frozen=True)
class LaunchCounts:
    kernel: str
    groups: int
    items: int
    warps: int
    size: int
    """The kernel's instructions, each counted once."""
    occupancy: Occupancy
    lines: Lines
    """Sums over the whole launch. A counter that begins with `wait_` or `cold_wait_` is in cycles of one
    work-group that runs alone, with its data in the second-level cache or in DRAM."""
    slowest: float
    """The longest work-group's waits over the mean."""
    footprint: dict[str, float]
    written: dict[str, float]
    unreached: frozenset[Place]
    """Lines with a loop that no sampled work-group entered, though others may."""


@dataclass(frozen=True)
class CaseCounts:
    launches: list[tuple[LaunchCounts, int]]
    """The different ones, each with how often it happens."""
    fills: int
    filled_bytes: int
    cold: bool
    is_cuda: bool
    sources: dict[str, list[str]]
    """The lines of each file that a place names."""


def count_launch(
    launch: Launch, sample: Sample, usage: Usage, room: Occupancy, profile: Profile
) -> LaunchCounts:
    resident = min(room.groups, -(-launch.group_count // profile.multiprocessors))
    on_card = min(launch.group_count, resident * profile.multiprocessors)
    traffic = cache_traffic(sample, Sharing(launch.group_count, resident, on_card, room.l1_bytes), profile)
    stack_misses = min(1, max(0, usage.stack_bytes * launch.width * resident / room.l1_bytes - 0.5))
    sites = _accesses(sample, traffic, profile)
    _settle_stack(sites, stack_misses if usage.stack_bytes else None)
    executions = _Executions(launch, sample.trace)
    slowest = _add_waits(sites, executions, profile)
    _add_instructions(sites, executions)
    lines: Lines = defaultdict(lambda: defaultdict(float))
    for instruction, counts in sites.items():
        for name, amount in counts.items():
            lines[instruction.place][name] += amount
    _add_spills(lines, usage, executions, profile, stack_misses)
    lines = {place: {name: float(n) for name, n in counts.items() if n} for place, counts in lines.items()}
    return LaunchCounts(
        launch.kernel.name,
        launch.group_count,
        launch.items,
        launch.warps,
        len(launch.kernel.instructions),
        room,
        lines,
        slowest,
        traffic.footprint,
        traffic.written,
        _unreached(launch, lines) if len(sample.groups) < launch.group_count else frozenset(),
    )


class _Executions:
    """How often the sample's warps went through each block."""

    def __init__(self, launch: Launch, trace: Trace) -> None:
        self.launch = launch
        self.trace = trace
        self.demands = demands(flow_of(launch.kernel))
        weights = trace.weights.repeat(launch.warps)
        self.by_warp: dict[Block, Floats] = defaultdict(lambda: np.zeros(len(weights)))
        self.lanes: dict[Block, float] = defaultdict(float)
        for event, block, active in trace.blocks:
            self.by_warp[block] += (active > 0) * trace.repeats[event]
            self.lanes[block] += float(weights @ active) * trace.repeats[event]
        self.warps = {block: float(weights @ count) for block, count in self.by_warp.items()}
        """In the whole launch, as are the lanes."""

    def critical(self, cycles: dict[Block, float]) -> dict[Block, Floats]:
        """How often each block counts in each group's time: as for its slowest warp, between barriers."""
        counts = {block: count.reshape(-1, self.launch.warps) for block, count in self.by_warp.items()}
        if any("barriers" in self.demands[one] for block in counts for one in block.instructions):
            return {block: count.max(axis=1) for block, count in counts.items()}
        slowest = np.sum([count * cycles[block] for block, count in counts.items()], axis=0).argmax(axis=1)
        return {block: count[np.arange(len(count)), slowest] for block, count in counts.items()}


def _accesses(sample: Sample, traffic: Traffic, profile: Profile) -> Sites:
    sites = sample.trace.totals()
    for instruction, counts in traffic.counts.items():
        sites[instruction].update(counts)
    for instruction, chance in contention(sample).items():
        sites[instruction]["atomic_chance"] = chance
    for instruction, counts in sites.items():
        add_costs(instruction, counts, profile)
    return sites


def _settle_stack(sites: Sites, misses: float | None) -> None:
    """`misses` is None where the assembler found room for all private arrays in registers."""
    for counts in (counts for counts in sites.values() if counts.get("stack_requests")):
        if misses is None:
            counts.clear()
        else:
            counts["stack_missed_sectors"] = counts["stack_load_sectors"] * misses


def _add_waits(sites: Sites, executions: _Executions, profile: Profile) -> float:
    """Returns the longest work-group's waits over the mean."""
    launch, trace, needs = executions.launch, executions.trace, executions.demands
    path = [block for _, block, _ in trace.blocks]
    waits = {
        prefix: block_waits(
            path,
            needs,
            {one: latency(needs[one], sites.get(one, {}), launch.warps, profile, cold=cold) for one in needs},
        )
        for prefix, cold in (("wait", False), ("cold_wait", True))
    }
    cycles = {block: sum(waits["wait"].get(block, {}).values()) for block in executions.by_warp}
    by_group = executions.critical(cycles)
    for prefix, by_block in waits.items():
        for block, spent in by_block.items():
            groups = float(trace.weights @ by_group[block])
            for instruction, amount in spent.items():
                subject = _subject({**sites[instruction], **needs[instruction]})
                sites[instruction][f"{prefix}_{subject}"] += amount * groups
    durations = sum((by_group[block] * cycles[block] for block in cycles), np.zeros(1))
    longest = int(durations.argmax())
    for block, spent in waits["wait"].items():
        for instruction, amount in spent.items():
            sites[instruction]["longest_wait"] += amount * by_group[block][longest]
    mean = float((trace.weights * durations).sum()) / launch.group_count
    return float(durations.max()) / mean if mean else 1.0


def _add_instructions(sites: Sites, executions: _Executions) -> None:
    for block, warps in executions.warps.items():
        lanes_each = executions.lanes[block] / warps if warps else 0
        for instruction in filter(None, [*block.instructions, block.branch]):
            counts = sites[instruction]
            for name, amount in executions.demands[instruction].items():
                counts[name] += amount * warps
            counts["instructions"] -= counts.pop("merged", 0)
            counts["lane_instructions"] = counts["instructions"] * lanes_each


def _unreached(launch: Launch, lines: Lines) -> frozenset[Place]:
    loops = (node for node in flow_of(launch.kernel).order if isinstance(node, Loop))
    return frozenset(one.place for loop in loops for one in loop.instructions if one.place) - lines.keys()


def _subject(counts: Counts) -> str:
    subjects = {
        "atomic_requests": "atomics",
        "shared_atomic_requests": "atomics",
        "load_requests": "global",
        "store_requests": "global",
        "constant_requests": "constant",
        "shared_requests": "shared",
        "merged": "shared",
        "stack_requests": "stack",
        "barriers": "barriers",
    }
    return next((subject for name, subject in subjects.items() if counts.get(name)), "arithmetic")


def _add_spills(lines: Lines, usage: Usage, executions: _Executions, profile: Profile, misses: float) -> None:
    """The assembler does not say where it spills, so spills are taken to be spread like the instructions."""
    if not usage.spill_loads or not lines:
        return
    sizes = [len(block.instructions) for block in executions.warps]
    warps = float(np.average(list(executions.warps.values()), weights=sizes))
    busiest = lines[max(lines, key=lambda place: lines[place]["instructions"])]
    loads, stores = usage.spill_loads / 4 * warps, usage.spill_stores / 4 * warps
    sectors = profile.warp_size * 4 / profile.sector_bytes
    for name in ("stack_requests", "stack_lines", "instructions"):
        busiest[name] += loads + stores
    busiest["lane_instructions"] += (loads + stores) * profile.warp_size
    busiest["stack_store_sectors"] += stores * sectors
    busiest["stack_missed_sectors"] += loads * sectors * misses
