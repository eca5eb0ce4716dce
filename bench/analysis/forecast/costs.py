"""What one instruction's own pattern of accesses costs. A line's sums could no longer tell."""

import numpy as np

from bench.analysis.forecast.trace import Counts
from bench.analysis.profile import Curve, Profile
from bench.analysis.ptx.syntax import Instruction

_WORDS_A_SECTOR = 8
_CYCLES_A_RETRY = 8


def along(curve: Curve, x: float) -> float:
    """Between its points a curve follows a power law."""
    xs, ys = np.log(curve).T
    return float(np.exp(np.interp(np.log(max(x, 1e-30)), xs, ys)))


def add_costs(instruction: Instruction, counts: Counts, profile: Profile) -> None:
    for kind in ("load", "store", "atomic"):
        if counts.get(f"{kind}_requests"):
            counts.update(_global_costs(kind, counts, profile))
    if requests := counts.get("constant_requests"):
        addresses = counts["constant_addresses"] / requests
        counts["constant_cycles"] = requests * along(profile.cost.constant, addresses)
    if requests := counts.get("shared_atomic_requests"):
        turns = counts["shared_atomic_turns"] / requests
        counts["shared_atomic_cycles"] = requests * _shared_atomic_cycles(instruction, turns, profile)
    if counts.get("atomic_operations"):
        counts.update(_atomic_costs(instruction, counts, profile))


def _global_costs(kind: str, counts: Counts, profile: Profile) -> Counts:
    requests, lines = counts[f"{kind}_requests"], counts[f"{kind}_lines"]
    # The first-level cache looks up a few lines a cycle, and reads one word from each bank.
    cycles = requests * along(profile.l1.by_lines, lines / requests)
    costs = {f"l2_{kind}_{name}": counts.pop(f"l2_{name}") for name in ("sectors", "lone_sectors")}
    if passes := counts.pop(f"{kind}_passes", 0):  # Images have a unit of their own.
        costs["l1_cycles"] = max(cycles, passes * profile.cost.shared)
    if kind == "store":
        unfilled = 1 - counts["store_bytes"] / counts["store_sectors"] / profile.sector_bytes
        costs["l2_partial_lines"] = lines * min(1, 2 * unfilled)
    return costs


def _shared_atomic_cycles(instruction: Instruction, turns: float, profile: Profile) -> float:
    if "f" in instruction.types[0]:  # A loop of compare-and-swap, in which other warps spoil each try.
        return _CYCLES_A_RETRY * turns * profile.cost.shared
    return along(profile.atomics.shared, turns)


def _atomic_costs(instruction: Instruction, counts: Counts, profile: Profile) -> Counts:
    """A request takes a pass for each sector, and more passes where lanes repeat a word.

    The fewer words all updates share, the longer a pass takes: the profile's curve, measured with lanes
    that choose at random, says how much.
    """
    atomics, floating = profile.atomics, "f" in instruction.types[0]
    operations, words = counts["atomic_operations"], counts["atomic_words"]
    # The assembler combines a warp's integer updates of one word.
    if not floating and words < 1.01 * counts["atomic_requests"] and "cas" not in instruction.modifiers:
        operations = words
    chance = counts.pop("atomic_chance")
    ample = max(atomics.by_addresses, key=lambda point: point[1])[0]
    among = min(ample, 1 / chance) if chance else ample
    lanes = profile.warp_size
    random_passes = _different(among / _WORDS_A_SECTOR, lanes) * lanes / _different(among, lanes)
    passes = counts["atomic_sectors"] * operations / words
    seconds = max(
        passes * lanes / random_passes / along(atomics.by_addresses, among),
        operations * chance / (atomics.same_float if floating else atomics.same_int),
    )
    return {"atomic_collisions": counts["atomic_operations"] * chance, "atomic_seconds": seconds}


def _different(choices: float, draws: int) -> float:
    """How many different ones so many random draws give."""
    choices = max(choices, 1)
    return choices * (1 - (1 - 1 / choices) ** draws)
