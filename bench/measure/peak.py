"""A device's ceilings, from the results of `builtin:peak`."""

from collections.abc import Sequence

from bench.errors import UnavailableError
from bench.model import TIME, Peak, Result

PEAK_SUITE = "builtin:peak"
_BANDWIDTH = ("read", "triad")
CEILINGS = f"^({'|'.join(_BANDWIDTH)}|cache|fp32|fp64)$"
"""The filter for those of its cases that the roofline needs."""


def peak_from(results: Sequence[Result], cache: int) -> Peak:
    """Raises UnavailableError where the bandwidth or the fp32 rate could not be measured."""
    bandwidth = _best_rate(results, _BANDWIDTH)
    fp32 = _best_rate(results, ("fp32",))
    if bandwidth is None or fp32 is None:
        causes = [f"{result.name}: {result.message}" for result in results if result.message]
        raise UnavailableError("; ".join(["the device's ceilings could not be measured", *causes]))
    fp64, from_cache = _best_rate(results, ("fp64",)), _best_rate(results, ("cache",))
    return Peak(bandwidth=bandwidth, fp32=fp32, fp64=fp64, cache=cache, cache_bandwidth=from_cache)


def _best_rate(results: Sequence[Result], benchmarks: Sequence[str]) -> float | None:
    # Noise only ever slows a kernel down, so the fastest process or quarter is the nearest to the ceiling.
    return max(
        (
            (result.work.bytes or result.work.flops or 0) / min([result.low or result.value, *result.samples])
            for result in results
            if result.benchmark in benchmarks and result.metric == TIME and result.work and result.value
        ),
        default=None,
    )
