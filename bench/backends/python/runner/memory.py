"""The most memory that one call holds, beyond what was held before it."""

from __future__ import annotations

import ctypes
import re
import sys
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from . import frameworks

_MIB = 2**20
_RESIDENT_SLACK = 4 * _MIB

Reading = Callable[[], int]


def host_peak(call: Callable[[], Any]) -> int:
    """Python and NumPy count their allocations exactly. Other libraries' show only as resident pages."""
    resident = _resident_peak(call)
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        before = tracemalloc.get_traced_memory()[0]
        call()
        traced = tracemalloc.get_traced_memory()[1] - before
    finally:
        tracemalloc.stop()
    return round(resident / _MIB) * _MIB if resident > 2 * traced + _RESIDENT_SLACK else traced


def _resident_peak(call: Callable[[], Any]) -> int:
    def status(field: str) -> int:
        found = re.search(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())
        return int(found[1]) * 1024 if found else 0

    if sys.platform != "linux":
        return 0
    try:
        ctypes.CDLL(None).malloc_trim(0)  # Or the call would reuse pages that earlier calls freed.
        Path("/proc/self/clear_refs").write_text("5")  # Starts the high-water mark anew.
    except (OSError, AttributeError):
        return 0
    before = status("VmRSS")
    call()
    return status("VmHWM") - before


def device_peak(call: Callable[[], Any]) -> int | None:
    """By the frameworks' own allocators; None where none of them is on a GPU."""
    with ExitStack() as stack:
        readings = [stack.enter_context(watch()) for watch in (_torch_peak, _cupy_peak, _jax_peak)]
        call()
        peaks = [reading() for reading in readings if reading]
    return sum(peaks) if peaks else None


@contextmanager
def _torch_peak() -> Iterator[Reading | None]:
    if not (gpu := frameworks.torch_gpu()):
        yield None
        return
    gpu.reset_peak_memory_stats()
    # The bytes that were asked for: a block from the cache may be larger, depending on what came before.
    before = gpu.memory_stats().get("requested_bytes.all.current", 0)
    yield lambda: gpu.memory_stats().get("requested_bytes.all.peak", 0) - before


@contextmanager
def _cupy_peak() -> Iterator[Reading | None]:
    if not (cupy := sys.modules.get("cupy")):
        yield None
        return
    levels = [0]

    class Counter(cupy.cuda.MemoryHook):  # type: ignore[name-defined,misc]
        name = "kernelwatch"

        def malloc_postprocess(self, mem_size: int, **_: Any) -> None:
            levels.append(levels[-1] + mem_size)

        def free_postprocess(self, mem_size: int, **_: Any) -> None:
            levels.append(levels[-1] - mem_size)

    with Counter():
        yield lambda: max(levels)


@contextmanager
def _jax_peak() -> Iterator[Reading | None]:
    jax = frameworks.started_jax()
    device = jax and jax.local_devices()[0]
    if not (stats := device and device.memory_stats()):
        yield None
        return
    # JAX's peak can't be reset, so its allocator is filled up to it. Each reading raises it further.
    gap = stats["peak_bytes_in_use"] - stats["bytes_in_use"]
    if gap > (stats.get("bytes_limit", 0) - stats["bytes_in_use"]) / 2:
        yield None
        return
    ballast = jax.numpy.zeros(gap, "uint8").block_until_ready()
    before = device.memory_stats()["peak_bytes_in_use"]
    yield lambda: device.memory_stats()["peak_bytes_in_use"] - before
    del ballast
