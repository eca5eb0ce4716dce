"""A launch's counters, line by line, from a sample of its work-groups."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from bench.analysis.compilers.assembler import Usage
from bench.analysis.emulator.batch import Launch
from bench.analysis.forecast.caches import Sharing, cache_traffic, contention
from bench.analysis.forecast.instructions import Demand, demands
from bench.analysis.forecast.latency import block_waits
from bench.analysis.forecast.occupancy import Occupancy
from bench.analysis.forecast.sampling import Sample
from bench.analysis.forecast.trace import Counts
from bench.analysis.profile import Curve, Profile
from bench.analysis.ptx.flow import Block, flow_of
from bench.analysis.ptx.syntax import BARRIERS, Instruction, Place

Lines = dict[Place | None, Counts]

_SPECIAL_CYCLES = 18
_FP64_CYCLES = 8


@dataclass(frozen=True)
class LaunchCounts:
    kernel: str
    groups: int
    items: int
    warps: int
    occupancy: Occupancy
    lines: Lines
    """Sums over the whole launch. A counter that begins with `wait_` or `cold_wait_` is in cycles of one
    work-group that runs alone, with its data in the second-level cache or in DRAM."""
    slowest: float
    """The longest work-group's waits over the mean."""
    footprint: dict[str, float]


@dataclass(frozen=True)
class CaseCounts:
    launches: list[tuple[LaunchCounts, int]]
    """The different ones, each with how often it happens."""
    fills: int
    filled_bytes: int
    cold: bool
    sources: dict[str, list[str]]
    """The lines of each file that a place names."""


def along(curve: Curve, x: float) -> float:
    """Between its points a curve follows a power law."""
    xs, ys = np.log(curve).T
    return float(np.exp(np.interp(np.log(max(x, 1e-30)), xs, ys)))


def count_launch(
    launch: Launch, sample: Sample, usage: Usage, room: Occupancy, profile: Profile
) -> LaunchCounts:
    flow, trace = flow_of(launch.kernel), sample.trace
    resident = min(room.groups, -(-launch.group_count // profile.multiprocessors))
    sharing = Sharing(
        launch.group_count,
        resident,
        min(launch.group_count, resident * profile.multiprocessors),
        room.l1_bytes,
    )
    traffic = cache_traffic(sample, sharing, profile)
    sites = trace.totals()
    for instruction, counts in traffic.counts.items():
        sites[instruction].update(counts)
    for instruction, chance in contention(sample).items():
        sites[instruction]["atomic_chance"] = chance
    stack_misses = min(1, max(0, usage.stack_bytes * launch.width * resident / room.l1_bytes - 0.5))
    for instruction, counts in sites.items():
        _add_costs(instruction, counts, profile, stack_misses if usage.stack_bytes else None)

    executions: dict[Block, np.ndarray] = defaultdict(lambda: np.zeros(len(trace.weights) * launch.warps))
    lanes: dict[Block, float] = defaultdict(float)
    weights = trace.weights.repeat(launch.warps)
    for event, block, active in trace.blocks:
        executions[block] += (active > 0) * trace.repeats[event]
        lanes[block] += float(weights @ active) * trace.repeats[event]

    needs = demands(flow)
    latencies = [
        {one: _latency(one, needs[one], sites.get(one, {}), launch, profile, cold=cold) for one in needs}
        for cold in (False, True)
    ]
    path = [block for _, block, _ in trace.blocks]
    warm, cold = (block_waits(path, needs, latency) for latency in latencies)
    by_group = _critical_executions(
        executions, {block: sum(warm.get(block, {}).values()) for block in executions}, launch
    )
    for block, count in executions.items():
        warps, groups = float(weights @ count), float(trace.weights @ by_group[block])
        for instruction in filter(None, [*block.instructions, block.branch]):
            counts = sites[instruction]
            for name, amount in needs[instruction].items():
                counts[name] += amount * warps
            counts["lane_instructions"] += needs[instruction].get("instructions", 0) * lanes[block]
            for prefix, waits in (("wait", warm), ("cold_wait", cold)):
                counts[f"{prefix}_{_subject(counts)}"] += waits.get(block, {}).get(instruction, 0) * groups

    lines: Lines = defaultdict(lambda: defaultdict(float))
    for instruction, counts in sites.items():
        counts["instructions"] -= counts["merged"]
        counts["lane_instructions"] -= counts.pop("merged") * launch.items / launch.warps
        for name, amount in counts.items():
            lines[instruction.place][name] += amount
    _add_spills(lines, usage, executions, weights, profile, stack_misses)
    durations = sum(
        (by_group[block] * sum(warm.get(block, {}).values()) for block in executions), np.zeros(1)
    )
    mean = float((trace.weights * durations).sum()) / launch.group_count
    return LaunchCounts(
        launch.kernel.name,
        launch.group_count,
        launch.items,
        launch.warps,
        room,
        {place: {name: float(n) for name, n in counts.items() if n} for place, counts in lines.items()},
        float(durations.max()) / mean if mean else 1.0,
        traffic.footprint,
    )


def _critical_executions(
    executions: dict[Block, np.ndarray], cycles: dict[Block, float], launch: Launch
) -> dict[Block, np.ndarray]:
    """How often each block counts towards each group's time: as for its slowest warp, between barriers."""
    by_warp = {block: count.reshape(-1, launch.warps) for block, count in executions.items()}
    if any(
        one.opcode in BARRIERS and "warp" not in one.modifiers
        for block in by_warp
        for one in block.instructions
    ):
        return {block: count.max(axis=1) for block, count in by_warp.items()}
    slowest = np.sum([count * cycles[block] for block, count in by_warp.items()], axis=0).argmax(axis=1)
    return {block: count[np.arange(len(count)), slowest] for block, count in by_warp.items()}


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


def _add_costs(
    instruction: Instruction, counts: Counts, profile: Profile, stack_misses: float | None
) -> None:
    """What depends on an instruction's own pattern, and so can't be worked out from a line's sums."""
    l1, atomics = profile.l1, profile.atomics
    for kind in ("load", "store", "atomic"):
        if requests := counts.get(f"{kind}_requests"):
            passes = counts.pop(f"{kind}_passes", 0) * profile.cost.shared
            counts["l1_cycles"] += max(
                passes, requests * along(l1.by_lines, counts[f"{kind}_lines"] / requests)
            )
            counts[f"l2_{kind}_sectors"], counts[f"l2_{kind}_lines"] = (
                counts.pop("l2_sectors"),
                counts.pop("l2_lines"),
            )
    if counts.get("dram_write_bytes"):
        unfilled = (
            1 - counts["store_bytes"] / counts["store_sectors"] / profile.sector_bytes
            if counts["store_sectors"]
            else 0
        )
        counts["dram_fill_bytes"] = counts["dram_write_bytes"] * unfilled
    if requests := counts.get("constant_requests"):
        counts["constant_cycles"] = requests * along(
            profile.cost.constant, counts["constant_addresses"] / requests
        )
    if requests := counts.get("shared_atomic_requests"):
        counts["shared_atomic_cycles"] = requests * _shared_atomic_cycles(instruction, counts, profile)
    if operations := counts.get("atomic_operations"):
        floating = "f" in instruction.types[0]
        # The assembler combines a warp's integer updates of one word.
        if (
            not floating
            and counts["atomic_words"] < 1.01 * counts["atomic_requests"]
            and "cas" not in instruction.modifiers
        ):
            operations = counts["atomic_requests"]
        chance = counts.pop("atomic_chance")
        same = atomics.same_float if floating else atomics.same_int
        counts["atomic_collisions"] = operations * chance
        counts["atomic_seconds"] = max(
            operations * chance / same,
            counts["atomic_sectors"] / atomics.by_addresses[-1][1],
            operations / (atomics.spread_float if floating else atomics.spread_int),
        )
    if counts.get("stack_requests"):
        if stack_misses is None:  # The assembler found room for the array in registers.
            counts.clear()
        else:
            counts["stack_missed_sectors"] = counts["stack_load_sectors"] * stack_misses


def _shared_atomic_cycles(instruction: Instruction, counts: Counts, profile: Profile) -> float:
    turns = counts["shared_atomic_turns"] / counts["shared_atomic_requests"]
    if "f" in instruction.types[0]:  # A loop of a load and a compare-and-swap.
        return 3 * turns * profile.cost.shared
    return along(profile.atomics.shared, turns)


def _add_spills(
    lines: Lines,
    usage: Usage,
    executions: dict[Block, np.ndarray],
    weights: np.ndarray,
    profile: Profile,
    misses: float,
) -> None:
    """The assembler does not say where it spills, so spills are taken to be spread like the instructions."""
    if not usage.spill_loads or not lines:
        return
    sizes = {block: len(block.instructions) for block in executions}
    warps = sum(float(weights @ executions[block]) * size for block, size in sizes.items()) / sum(
        sizes.values()
    )
    busiest = lines[max(lines, key=lambda place: lines[place]["instructions"])]
    loads, stores = usage.spill_loads / 4 * warps, usage.spill_stores / 4 * warps
    sectors = profile.warp_size * 4 / profile.sector_bytes
    for name in ("stack_requests", "stack_lines", "instructions"):
        busiest[name] += loads + stores
    busiest["lane_instructions"] += (loads + stores) * profile.warp_size
    busiest["stack_store_sectors"] += stores * sectors
    busiest["stack_missed_sectors"] += loads * sectors * misses


def _latency(
    instruction: Instruction, demand: Demand, counts: Counts, launch: Launch, profile: Profile, *, cold: bool
) -> float:
    latency = profile.latency

    def each(name: str, requests: str) -> float:
        return counts.get(name, 0) / counts[requests]

    if counts.get("load_requests"):
        far = (
            min(
                1,
                each("dram_read_bytes", "load_requests")
                / max(each("load_sectors", "load_requests"), 1)
                / profile.sector_bytes
                * 2,
            )
            * cold
        )
        missed = min(1, each("l2_load_sectors", "load_requests"))
        return (
            latency.l1
            + 2 * each("l1_cycles", "load_requests")
            + missed * (latency.l2 - latency.l1)
            + far * (latency.dram - latency.l2)
        )
    if counts.get("atomic_requests"):
        return latency.l2
    if counts.get("shared_atomic_requests"):
        return latency.shared + each("shared_atomic_cycles", "shared_atomic_requests")
    if counts.get("shared_requests"):
        return latency.shared + 2 * (each("shared_wavefronts", "shared_requests") - 1)
    if counts.get("constant_requests"):
        return latency.l1 + each("constant_cycles", "constant_requests")
    if counts.get("stack_requests"):
        missed = min(1, each("stack_missed_sectors", "stack_requests") / 4)
        return latency.l1 + missed * (latency.l2 - latency.l1)
    if "barriers" in demand:
        return along(latency.barrier, launch.warps)
    if "shuffles" in demand or counts.get("merged"):
        return latency.shared
    slow = demand.get("special", 0) + demand.get("conversions", 0)
    return (
        latency.alu * demand.get("instructions", 0) * (0.7 if slow else 1)
        + _SPECIAL_CYCLES * slow
        + (_FP64_CYCLES - latency.alu) * demand.get("fp64", 0)
    )
