"""An open OpenCL device: its queue, its builds, and what a suite may ask about it."""

import re
import statistics
import tempfile
import warnings
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

from bench.backends.opencl.drivers import all_devices, device_kind
from bench.measure.protocol import Fault
from bench.suite.sources import Code

_LOG_CHARACTERS = 4000
_FLOOR_LAUNCHES = 50
_TRIVIAL = "__kernel void trivial(__global int *out) { out[0] = 42; }"
# The buffer is only read, so the flush leaves no dirty lines for the timed kernel to write back.
_FLUSH = """
__kernel void flush(__global uint4 *lines) {
    if (lines[get_global_id(0)].x == 1) lines[0].y = 1;
}"""
_LEAST_FLUSH_BYTES = 256 * 2**20
"""Drivers may report far less than the last-level cache: NVIDIA's says 4 MiB of a 60 MiB one."""


class DeviceFacts:
    """`device` in a suite: OpenCL's own names for device information, and `type` as text."""

    def __init__(self, device: cl.Device) -> None:
        self._device = device
        self.type = device_kind(device)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._device, name)


class Device:
    def __init__(self, index: int, scratch: Path) -> None:
        device = all_devices(scratch)[index]
        self.cl = device
        self.info = DeviceFacts(device)
        self.context = cl.Context([device])
        self.queue = cl.CommandQueue(self.context, properties=cl.command_queue_properties.PROFILING_ENABLE)
        self._scratch = scratch
        self._programs: dict[object, cl.Program] = {}

    def build(self, code: Code, appendix: str = "") -> cl.Program:
        key = code.digest or code, appendix
        if key not in self._programs:
            includes = [f"-I{self._without_spaces(folder)}" for folder in code.includes]
            self._programs[key] = self._build(code.text + appendix, [*includes, *code.options])
        return self._programs[key]

    def launch_floor(self) -> float:
        """The time of a kernel that does next to nothing, which also shows that the device works."""
        kernel = cl.Kernel(self._build(_TRIVIAL, []), "trivial")
        out = np.zeros(1, np.int32)
        buffer = cl.Buffer(self.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=out)
        kernel.set_arg(0, buffer)
        times = []
        for _ in range(_FLOOR_LAUNCHES):
            event = cl.enqueue_nd_range_kernel(self.queue, kernel, (1,), (1,))
            event.wait()
            times.append(duration(event))
        cl.enqueue_copy(self.queue, out, buffer)
        if out[0] != 42:
            raise Fault(f"a trivial kernel wrote {out[0]} in place of 42")
        return statistics.median(times)

    def flush_cache(self) -> None:
        kernel, lines = self._flusher
        cl.enqueue_nd_range_kernel(self.queue, kernel, (lines.size // 16,), None)

    @cached_property
    def _flusher(self) -> tuple[cl.Kernel, cl.Buffer]:
        size = min(max(4 * self.cl.global_mem_cache_size, _LEAST_FLUSH_BYTES), self.cl.max_mem_alloc_size)
        lines = cl.Buffer(self.context, cl.mem_flags.READ_WRITE, size >> 20 << 20)
        cl.enqueue_fill_buffer(self.queue, lines, np.uint64(0), 0, lines.size)
        kernel = cl.Kernel(self._build(_FLUSH, []), "flush")
        kernel.set_arg(0, lines)
        return kernel, lines

    def _build(self, text: str, options: list[str]) -> cl.Program:
        program = cl.Program(self.context, text)
        try:
            with warnings.catch_warnings(action="ignore", category=cl.CompilerWarning):
                return program.build([*options, "-cl-kernel-arg-info"])
        except cl.Error as error:
            log = program.get_build_info(self.cl, cl.program_build_info.LOG).strip() or str(error)
            raise Fault(f"the build failed:\n{log[:_LOG_CHARACTERS]}") from None

    def _without_spaces(self, folder: Path) -> Path:
        """Drivers split their options at spaces, and don't agree on quotes."""
        if not re.search(r"[\s\"']", str(folder)):
            return folder
        link = Path(tempfile.mkdtemp(dir=self._scratch), "include")
        link.symlink_to(folder, target_is_directory=True)
        return link


def duration(event: cl.Event) -> float:
    return float(event.profile.end - event.profile.start) / 1e9
