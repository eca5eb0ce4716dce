"""How good a time is: against the device's ceilings, the host, and other configurations of the same job."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from bench.model import TIME, Peak, Result

# The ceiling is itself a measurement, so a case may pass it by a little without any help from a cache.
_CLEARLY_ABOVE = 1.1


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
    fits = result.work.footprint is not None and result.work.footprint <= peak.cache
    # NVIDIA's drivers report a fraction of the real cache, so the rate itself is evidence too.
    in_cache = fits or memory > _CLEARLY_ABOVE
    cache = _share(result.bandwidth, peak.cache_bandwidth)
    if compute > (cache if in_cache and cache else memory):
        return Roofline(Bound.COMPUTE, _credible(compute))
    if not memory:
        return None
    return Roofline(Bound.CACHE, _credible(cache)) if in_cache else Roofline(Bound.MEMORY, memory)


def _credible(share: float) -> float | None:
    return share if 0 < share <= _CLEARLY_ABOVE else None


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
            jobs[result.benchmark, result.workload, work].append((result.value, result))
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
