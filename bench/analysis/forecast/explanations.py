"""The kinds of cause: the counters that show each one, and the words for it."""

from collections.abc import Callable
from dataclasses import dataclass

from bench.analysis.forecast.trace import Counts

Measure = Callable[[Counts], float]


def sum_of(*names: str, **weighted: float) -> Measure:
    weights = dict.fromkeys(names, 1.0) | weighted
    return lambda counts: sum(counts.get(name, 0) * weight for name, weight in weights.items())


@dataclass(frozen=True)
class Explanation:
    kind: str
    amount: Measure
    """What grows with it, in the units of its subject's `TOTALS`."""
    shown: Measure
    says: str
    per: Measure | None = None
    """Where the figure that is shown is a mean, what it is divided by."""

    def excess(self, worse: Counts, better: Counts) -> float:
        """Of a mean, only what is more than the better side's would give."""
        if self.per and self.per(worse) and self.per(better):
            return self.amount(worse) - self.amount(better) * self.per(worse) / self.per(better)
        return self.amount(worse) - self.amount(better)


_SECTORS = sum_of("load_sectors", "store_sectors")
_INSTRUCTIONS = sum_of("instructions")
TOTALS: dict[str, Measure] = {
    "global": _SECTORS,
    "shared": sum_of("shared_wavefronts", "shuffles"),
    "arithmetic": _INSTRUCTIONS,
}
EXPLANATIONS: dict[str, list[Explanation]] = {
    "global": [
        Explanation(
            "coalescing",
            sum_of("wasted_load_sectors"),
            sum_of("load_sectors"),
            "reads {} sectors a request",
            sum_of("load_requests"),
        ),
        Explanation(
            "coalescing",
            sum_of("wasted_store_sectors"),
            sum_of("store_sectors"),
            "writes {} sectors a request",
            sum_of("store_requests"),
        ),
        Explanation("memory-traffic", _SECTORS, _SECTORS, "asks for {} sectors of global memory"),
        Explanation(
            "memory-traffic",
            sum_of("dram_read_bytes", "dram_write_bytes"),
            sum_of("dram_read_bytes", "dram_write_bytes"),
            "moves {} bytes to and from DRAM",
        ),
        Explanation(
            "memory-traffic",
            sum_of("l2_load_sectors"),
            sum_of("l2_load_sectors"),
            "misses the L1 cache in {} sectors",
        ),
        Explanation(
            "memory-traffic",
            sum_of("load_requests", "store_requests"),
            sum_of("load_requests", "store_requests"),
            "makes {} requests to global memory",
        ),
        Explanation(
            "memory-latency",
            sum_of("wait_global"),
            sum_of("wait_global"),
            "waits {} cycles a work-group for global memory",
            sum_of("groups"),
        ),
    ],
    "shared": [
        Explanation(
            "bank-conflicts",
            sum_of("bank_conflicts"),
            sum_of("shared_wavefronts"),
            "takes {} passes an access to shared memory",
            sum_of("shared_requests"),
        ),
        Explanation(
            "shared-traffic",
            TOTALS["shared"],
            TOTALS["shared"],
            "makes {} accesses to shared memory or other lanes",
        ),
    ],
    "arithmetic": [
        Explanation(
            "divergence",
            sum_of("idle_instructions"),
            sum_of("lane_instructions"),
            "branches, which leaves {} lanes of a warp at work",
            _INSTRUCTIONS,
        ),
        Explanation(
            "fp64",
            sum_of(fp64=3, fp64_conversions=8),
            sum_of("fp64", "fp64_conversions"),
            "runs {} double-precision instructions",
        ),
        Explanation("division", sum_of(divisions=12), sum_of("divisions"), "runs {} divisions"),
        Explanation(
            "special-functions",
            sum_of("function_instructions"),
            sum_of("function_instructions"),
            "runs {} instructions around a mathematical function",
        ),
        Explanation("instructions", _INSTRUCTIONS, _INSTRUCTIONS, "runs {} instructions"),
    ],
    "constant": [
        Explanation(
            "constant-memory",
            sum_of("constant_cycles"),
            sum_of("constant_addresses"),
            "reads {} addresses of constant memory",
        ),
    ],
    "stack": [
        Explanation(
            "spills",
            sum_of("stack_lines", "stack_load_sectors"),
            sum_of("stack_requests"),
            "makes {} accesses to spilled registers or private arrays",
        ),
    ],
    "imbalance": [
        Explanation(
            "imbalance",
            sum_of("longest_wait"),
            sum_of("longest_wait"),
            "holds the slowest work-group for {} cycles",
        ),
    ],
    "barriers": [Explanation("barriers", sum_of("barriers"), sum_of("barriers"), "waits at {} barriers")],
    "atomics": [
        Explanation(
            "atomics",
            sum_of("atomic_operations"),
            sum_of("atomic_operations"),
            "makes {} atomic updates of global memory",
        ),
        Explanation(
            "atomics",
            sum_of("atomic_collisions"),
            sum_of("atomic_collisions"),
            "makes {} atomic updates of one word",
        ),
        Explanation(
            "atomics",
            sum_of("shared_atomic_cycles"),
            sum_of("shared_atomic_turns"),
            "takes {} turns at atomic updates of shared memory",
        ),
    ],
}
"""For each subject, from the most particular explanation to the most general."""
