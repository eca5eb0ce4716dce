"""A device's ceilings, from the results of `builtin:peak`. They seldom change, so they are kept a week."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from platformdirs import user_cache_path

from bench import __version__
from bench.compact_json import UNREADABLE, dump
from bench.errors import UnavailableError
from bench.model import TIME, Peak, Result, Testbed

PEAK_SUITE = "builtin:peak"
_BANDWIDTH = ("read", "triad")
CEILINGS = f"^({'|'.join(_BANDWIDTH)}|cache.*|fp32|fp64)$"
"""The filter for those of its cases that the roofline needs."""
_SECONDS_KEPT = 7 * 86400
_SECONDS_KEPT_IF_DISTURBED = 3600


def peak_from(results: Sequence[Result], cache: int) -> Peak:
    """Raises UnavailableError where the bandwidth or the fp32 rate could not be measured."""
    bandwidth = _best_rate(results, _BANDWIDTH)
    fp32 = _best_rate(results, ("fp32",))
    if bandwidth is None or fp32 is None:
        causes = [f"{result.name}: {result.message}" for result in results if result.message]
        raise UnavailableError("; ".join(["the device's ceilings could not be measured", *causes]))
    levels = sorted(
        (int(result.axes["kibibytes"]) * 2**10, rate)
        for result in results
        if (rate := _best_rate([result], ("cache",)))
    )
    return Peak(
        bandwidth=bandwidth,
        fp32=fp32,
        fp64=_best_rate(results, ("fp64",)),
        cache=cache,
        cache_bandwidth=_best_rate(results, ("cache",)),
        cache_levels=tuple(levels),
    )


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


def recall_peak(testbed: Testbed) -> Peak | None:
    with suppress(OSError, *UNREADABLE):
        if time.time() - _file(testbed).stat().st_mtime < _SECONDS_KEPT:
            return msgspec.json.decode(_file(testbed).read_bytes(), type=Peak)
    return None


def remember_peak(testbed: Testbed, peak: Peak, *, disturbed: bool = False) -> Peak:
    """Ceilings that were measured beside other work may be too low, and are filed as nearly expired."""
    with suppress(OSError):  # HOME may be read-only.
        _file(testbed).parent.mkdir(parents=True, exist_ok=True)
        _file(testbed).write_bytes(dump(peak))
        if disturbed:
            os.utime(_file(testbed), (then := time.time() - _SECONDS_KEPT + _SECONDS_KEPT_IF_DISTURBED, then))
    return peak


def _file(testbed: Testbed) -> Path:
    return user_cache_path("kernelwatch") / f"peak-{__version__}-{testbed.fingerprint}.json"
