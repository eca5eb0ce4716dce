"""From counters to seconds: each unit of the card needs so long for its work, and the busiest decides."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from bench.analysis.forecast.caches import DRAM_BURST
from bench.analysis.forecast.costs import along
from bench.analysis.forecast.counters import CaseCounts, LaunchCounts
from bench.analysis.profile import Profile
from bench.analysis.ptx.syntax import Place

Key = TypeVar("Key")

WAITING = "latency"
LAUNCHING = "launch overhead"
DISPATCHING = "starting work-groups"
STRAGGLING = "its slowest work-group"
_WHOLE_CARD = ("L2 bandwidth", "memory bandwidth", "atomic operations")
_WAITS = ("arithmetic", "global", "shared", "constant", "stack", "barriers", "atomics")


@dataclass(frozen=True)
class Fit:
    """What no microbenchmark measures. `python -m evaluation.forecast_fit` chose these, for all cards."""

    overlap: float = 2.47
    """Units' times add up as a norm with this exponent: 1 would be no overlap, and infinity a perfect one."""
    issue: float = 0.882
    waits: float = 1.16
    barriers: float = 0.591
    l2: float = 0.963
    dram: float = 0.971
    """Factors on these units' times."""
    partial: float = 1.23
    """A factor on what it costs more to write only parts of a line."""
    turnover: float = 237.0
    turnover_a_warp: float = 33.3
    """The cycles that a work-group keeps its place beyond its own instructions."""


FIT = Fit()


class Charge(NamedTuple):
    unit: str
    subject: str
    """The kind of work: one of `_WAITS`, or what lies in the launch."""
    place: Place | None
    seconds: float


@dataclass(frozen=True)
class Estimate:
    seconds: float
    charges: list[Charge]
    """They add up to `seconds`: each has the part of the time that it is responsible for."""
    size: int
    """The instructions in its kernels' code."""
    crowding: float
    """How much longer the launches take than they would with every multiprocessor full of warps."""

    @property
    def bottleneck(self) -> str | None:
        units = total_by((charge.unit, charge.seconds) for charge in self.charges)
        return max(units, key=units.__getitem__, default=None)


def total_by(amounts: Iterable[tuple[Key, float]]) -> dict[Key, float]:
    totals: dict[Key, float] = defaultdict(float)
    for key, amount in amounts:
        totals[key] += amount
    return totals


def estimate(case: CaseCounts, profile: Profile, fit: Fit = FIT) -> Estimate:
    footprint: dict[str, float] = {}
    for launch, _ in case.launches:
        footprint |= {name: max(size, footprint.get(name, 0)) for name, size in launch.footprint.items()}
    cold = 1.0 if case.cold else _missing_share(sum(footprint.values()), profile)
    charges, at_best = [], 0.0
    for launch, times in case.launches:
        own = [
            charge._replace(seconds=charge.seconds * times) for charge in _work(launch, cold, profile, fit)
        ]
        units = total_by((charge.unit, charge.seconds) for charge in own)
        spent = _spent(units, launch, times, profile, fit)
        charges += [one._replace(seconds=one.seconds * spent[one.unit] / units[one.unit]) for one in own]
        charges.append(Charge(DISPATCHING, DISPATCHING, None, spent[DISPATCHING]))
        charges.append(Charge(STRAGGLING, "imbalance", None, spent[STRAGGLING]))
        at_best += sum(_overlapped(units, fit.overlap).values())
    busy = sum(charge.seconds for charge in charges)
    straggling = sum(charge.seconds for charge in charges if charge.unit == STRAGGLING)
    commands = case.fills + sum(times for _, times in case.launches)
    floor = (case.is_cuda and profile.launch.cuda_floor) or profile.launch.floor
    fixed = [
        Charge(LAUNCHING, LAUNCHING, None, commands * floor),
        Charge("memory bandwidth", "global", None, case.filled_bytes / profile.dram.write),
    ]
    seconds = busy + sum(charge.seconds for charge in fixed)
    size = sum({launch.kernel: launch.size for launch, _ in case.launches}.values())
    return Estimate(seconds, charges + fixed, size, (busy - straggling) / at_best if at_best else 1.0)


def _missing_share(footprint: float, profile: Profile) -> float:
    """The part of a case's data that the second-level cache loses between two executions."""
    curve = profile.l2.by_working_set
    fastest, slowest = 1 / max(rate for _, rate in curve), 1 / curve[-1][1]
    if footprint <= profile.l2.holds or slowest <= fastest:
        return float(footprint > profile.l2.holds)
    return min(1.0, (1 / along(curve, footprint) - fastest) / (slowest - fastest))


def _work(launch: LaunchCounts, cold: float, profile: Profile, fit: Fit) -> Iterator[Charge]:
    cycle = 1 / (profile.clock * profile.multiprocessors)
    cost, l2, dram, sector = profile.cost, profile.l2, profile.dram, profile.sector_bytes
    read, write = fit.l2 * sector / l2.read, fit.l2 * sector / l2.write
    lone, partial = 1 / l2.scattered_read - sector / l2.read, 1 / l2.scattered_write - sector / l2.write
    waiting = fit.waits * cycle * launch.warps / profile.limits.warps
    waits = dict.fromkeys(_WAITS, waiting) | {"barriers": waiting * fit.barriers}
    prices = [
        ("instructions", "instruction issue", "arithmetic", fit.issue * cycle * cost.fp32),
        ("integer", "integer arithmetic", "arithmetic", cycle * cost.int32),
        ("multiplies", "integer multiplication", "arithmetic", cycle * cost.int_multiply),
        ("fp64", "fp64 arithmetic", "arithmetic", cycle * cost.fp64),
        ("special", "special functions and conversions", "arithmetic", cycle * cost.special),
        ("conversions", "special functions and conversions", "arithmetic", cycle * cost.conversion),
        ("barriers", "barriers", "barriers", fit.barriers * cycle * cost.barrier),
        ("shuffles", "L1 and shared memory", "shared", cycle * cost.shuffle),
        ("shared_wavefronts", "L1 and shared memory", "shared", cycle * cost.shared),
        ("shared_atomic_cycles", "L1 and shared memory", "atomics", cycle),
        ("l1_cycles", "L1 and shared memory", "global", cycle),
        ("stack_lines", "L1 and shared memory", "stack", cycle),
        ("load_texel_words", "texture sampling", "global", cycle * cost.texture),
        ("constant_cycles", "constant memory", "constant", cycle),
        ("l2_load_sectors", "L2 bandwidth", "global", read),
        ("l2_load_lone_sectors", "L2 bandwidth", "global", fit.l2 * lone),
        ("l2_store_sectors", "L2 bandwidth", "global", write),
        ("l2_partial_lines", "L2 bandwidth", "global", fit.partial * partial),
        ("stack_store_sectors", "L2 bandwidth", "stack", write),
        ("stack_missed_sectors", "L2 bandwidth", "stack", read),
        ("dram_read_bytes", "memory bandwidth", "global", fit.dram * cold / dram.read),
        ("dram_lone_bytes", "memory bandwidth", "global", cold * (dram.random / DRAM_BURST - 1) / dram.read),
        ("dram_write_bytes", "memory bandwidth", "global", fit.dram * cold / dram.write),
        ("dram_fill_bytes", "memory bandwidth", "global", fit.dram * cold / dram.read),
        ("atomic_seconds", "atomic operations", "atomics", 1.0),
        *((f"wait_{subject}", WAITING, subject, price * (1 - cold)) for subject, price in waits.items()),
        *((f"cold_wait_{subject}", WAITING, subject, price * cold) for subject, price in waits.items()),
    ]
    for place, counts in launch.lines.items():
        for counter, unit, subject, price in prices:
            if (seconds := counts.get(counter, 0) * price) > 0:
                yield Charge(unit, subject, place, seconds)


def _overlapped(units: dict[str, float], exponent: float) -> dict[str, float]:
    """Each unit's part of the time that all take together."""
    total = sum(seconds**exponent for seconds in units.values())
    return {unit: seconds**exponent / total ** (1 - 1 / exponent) for unit, seconds in units.items() if total}


def _spent(
    units: dict[str, float], launch: LaunchCounts, times: int, profile: Profile, fit: Fit
) -> dict[str, float]:
    """The busiest multiprocessor takes its groups in waves, the last of which may be thin."""
    own = -(-launch.groups // profile.multiprocessors)
    resident = min(launch.occupancy.groups, own)
    excess = own * profile.multiprocessors / launch.groups
    one_group = (
        units.get(WAITING, 0) * profile.multiprocessors * profile.limits.warps / launch.warps / launch.groups
    )
    turnover = (fit.turnover + launch.warps * fit.turnover_a_warp) * times / profile.clock
    start = max(profile.launch.group, launch.warps * profile.launch.warp) * times / profile.clock
    spent: dict[str, float] = defaultdict(float)
    for groups, waves in ((resident, own // resident), (own % resident, 1)):
        if groups:
            wave = {
                unit: seconds * groups / own * (1 if unit in _WHOLE_CARD else excess)
                for unit, seconds in units.items()
            }
            working = _overlapped(wave | {WAITING: one_group + turnover}, fit.overlap)
            # Groups start one by one while others work, so that costs only where it is the slower.
            working[DISPATCHING] = max(0, start * groups - sum(working.values()))
            for unit, seconds in working.items():
                spent[unit] += seconds * waves
    # However the others are spread, the launch lasts as long as its slowest group.
    total, slowest = sum(spent.values()), one_group * max(0, launch.slowest - 1)
    spent[STRAGGLING] = (total**fit.overlap + slowest**fit.overlap) ** (1 / fit.overlap) - total
    return spent
