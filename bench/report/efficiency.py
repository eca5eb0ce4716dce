"""How good a time is: against the device's ceilings, the host, and other configurations of the same job."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from bench.model import TIME, Peak, Result
from bench.stats.workload import Workload

_ROUNDS_TO_ALL = 1.005


class Bound(StrEnum):
    MEMORY = "memory"
    COMPUTE = "compute"
    CACHE = "cache"


@dataclass(frozen=True)
class Roofline:
    bound: Bound
    share: float | None = None
    """Of the ceiling that bounds the case; None where that is unknown, or the case shows it to be too low."""


def roofline(result: Result, peak: Peak | None) -> Roofline | None:
    """Where a case stands under the device's ceilings; None unless both they and its work are known."""
    if peak is None or result.work is None or result.work.transfer or result.metric != TIME:
        return None
    flop_ceiling = peak.fp64 if result.work.double else peak.fp32
    memory, compute = _share(result.bandwidth, peak.bandwidth), _share(result.flop_rate, flop_ceiling)
    footprint = result.work.footprint
    bound = Bound.MEMORY
    if memory and footprint is not None and footprint <= peak.cache:
        bound, memory = Bound.CACHE, _share_of_cache(result.bandwidth, footprint, peak)
    if compute > memory:
        return Roofline(Bound.COMPUTE, _credible(compute))
    if bound is Bound.CACHE and not peak.cache_levels:
        return Roofline(bound)
    return Roofline(bound, _credible(memory)) if memory else None


def _share_of_cache(rate: float | None, footprint: int, peak: Peak) -> float:
    """Against the next smaller size that was measured, or one below that if the case is faster still."""
    rates = [level for size, level in peak.cache_levels if size <= max(footprint, peak.cache_levels[0][0])]
    shares = [_share(rate, max(level, peak.bandwidth)) for level in rates or [0]]
    return max(filter(_credible, shares), default=min(shares))


def _credible(share: float) -> float | None:
    """A ceiling that a case passes is wrong, or the case's `work` is."""
    return min(share, 1) if 0 < share < _ROUNDS_TO_ALL else None


def speedup(result: Result) -> float | None:
    """How many times faster the case is than the same job on the host."""
    if result.metric == TIME and result.host_time and result.value:
        return result.host_time / result.value
    return None


class Tuning(NamedTuple):
    """The fastest of several configurations of one job."""

    best: Result
    job: str
    """The benchmark with the axes that all its configurations share, such as `gemm[n=512]`."""
    choice: str
    """The winner's other axes, such as `tile=16`."""
    tried: int
    lead: float
    """The runner-up's time over the winner's."""


def best_configurations(results: Iterable[Result]) -> list[Tuning]:
    """Cases of one benchmark with the same input data and work are configurations of one job."""
    jobs: dict[object, list[tuple[float, Result]]] = defaultdict(list)
    for result in results:
        # With neither a check nor stated work, nothing shows that two cases did the same job.
        known = result.benchmark and result.workload and (result.checked or result.work)
        if known and result.metric == TIME and result.value:
            work = result.work and (result.work.bytes, result.work.flops, result.work.double)
            inputs = Workload.parse(result.workload or "").whole
            jobs[result.benchmark, inputs, work].append((result.value, result))
    return [_winner(timed) for timed in jobs.values() if len(timed) > 1]


def _winner(timed: list[tuple[float, Result]]) -> Tuning:
    (fastest, best), (second, _), *_ = sorted(timed, key=lambda pair: pair[0])
    size: list[str] = []
    choice: list[str] = []
    for axis, value in best.axes.items():
        shared = all(other.axes.get(axis) == value for _, other in timed)
        (size if shared else choice).append(f"{axis}={value}")
    job = f"{best.benchmark}[{','.join(size)}]" if size else str(best.benchmark)
    return Tuning(best, job, ",".join(choice), len(timed), second / fastest)


def _share(rate: float | None, ceiling: float | None) -> float:
    return rate / ceiling if rate and ceiling else 0.0
