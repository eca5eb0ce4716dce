"""An open OpenCL device: its queue, its builds, and what a suite may ask about it."""

import statistics
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

from bench.backends.kernel.arrays import Array, Bytes, LocalMemory, Sampler
from bench.backends.kernel.device import GUARD_BYTES, Argument, Device, Duration, Grid, Kernel, Limits
from bench.backends.opencl.drivers import all_devices, device_kind, last_level_cache, nvidia_pci
from bench.backends.opencl.memory import Buffer, Image
from bench.backends.opencl.program import OpenCLProgram
from bench.backends.opencl.queue import Queue
from bench.measure.protocol import Fault
from bench.suite.sources import Code

_FLOOR_LAUNCHES = 50
_LEAST_FLUSH_BYTES = 256 * 2**20
"""Drivers may report far less than the last-level cache."""
_AFTER_A_BAD_ACCESS = (cl.status_code.INVALID_COMMAND_QUEUE, cl.status_code.OUT_OF_RESOURCES)
"""All that NVIDIA's driver says of one."""


class DeviceFacts:
    """`device` in a suite: OpenCL's own names for device information, and `type` as text."""

    def __init__(self, device: cl.Device) -> None:
        self._device = device
        self.type = device_kind(device)

    @cached_property
    def last_level_cache_size(self) -> int:
        return last_level_cache(self._device)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._device, name)


class OpenCLDevice(Device):
    def __init__(self, index: int, scratch: Path) -> None:
        device = all_devices(scratch)[index]
        self.facts = DeviceFacts(device)
        self.limits = Limits(
            memory=device.global_mem_size,
            largest_buffer=device.max_mem_alloc_size,
            local_memory=device.local_mem_size,
            work_group=device.max_work_group_size,
            guard=max(GUARD_BYTES, device.mem_base_addr_align // 8),
            own_memory=self.facts.type != "cpu",
            alignment=device.mem_base_addr_align // 8,
        )
        self.nvidia_pci = nvidia_pci(device)
        self._queue = Queue(device, scratch)
        self._programs: dict[object, OpenCLProgram] = {}

    def build(self, code: Code, kernels: Sequence[str] = ()) -> OpenCLProgram:
        key = code.digest or code
        if key not in self._programs:
            self._programs[key] = OpenCLProgram(self._queue, code)
        return self._programs[key]

    def allocate(self, nbytes: int) -> Buffer:
        return Buffer(self._queue, cl.Buffer(self._queue.context, cl.mem_flags.READ_WRITE, nbytes), 0, nbytes)

    def allocate_image(self, array: Array) -> Image:
        return Image(self._queue, array)

    def pinned(self, nbytes: int) -> Bytes:
        buffer = cl.Buffer(self._queue.context, cl.mem_flags.ALLOC_HOST_PTR, nbytes)
        both_ways = cl.map_flags.READ | cl.map_flags.WRITE
        return np.asarray(
            cl.enqueue_map_buffer(self._queue.handle, buffer, both_ways, 0, nbytes, np.uint8)[0]
        )

    def launch(self, kernel: Kernel, arguments: Sequence[Argument], grid: Grid) -> Duration:
        converted = [self._converted(argument) for argument in arguments]  # Samplers live until the launch.
        for index, argument in enumerate(converted):
            kernel.handle.set_arg(index, argument)
        event = cl.enqueue_nd_range_kernel(
            self._queue.handle, kernel.handle, grid.global_size, grid.local_size, grid.offset
        )
        return self._queue.timed(event)

    def finish(self) -> None:
        try:
            self._queue.handle.finish()
        except cl.Error as error:
            if error.code not in _AFTER_A_BAD_ACCESS:
                raise
            advice = "probably at an illegal address; `kernelwatch check` can find the line"
            raise Fault(f"a kernel stopped the device, {advice} ({error})") from None

    def launch_floor(self) -> float:
        out, times = self.allocate(4), []
        for _ in range(_FLOOR_LAUNCHES):
            duration = self._queue.timed(self._queue.support("trivial", 1, out.handle))
            self.finish()
            times.append(duration())
        with out.mapped() as raw:
            if (written := int(raw.view(np.int32)[0])) != 42:
                raise Fault(f"a trivial kernel wrote {written} in place of 42")
        return statistics.median(times)

    def flush_cache(self) -> None:
        self._queue.support("flush", self._flush_lines.nbytes // 16, self._flush_lines.handle)

    @cached_property
    def _flush_lines(self) -> Buffer:
        size = max(4 * self.facts.last_level_cache_size, _LEAST_FLUSH_BYTES)
        lines = self.allocate(min(size, self.limits.largest_buffer) >> 20 << 20)
        lines.fill(np.zeros(1, np.uint8))
        return lines

    def _converted(self, argument: Argument) -> Any:
        match argument:
            case Buffer() | Image():
                return argument.handle
            case LocalMemory(nbytes):
                return cl.LocalMemory(nbytes)
            case Sampler(linear, address, normalized):
                mode = cl.filter_mode.LINEAR if linear else cl.filter_mode.NEAREST
                addressing = getattr(cl.addressing_mode, address.upper().replace("-", "_"))
                return cl.Sampler(self._queue.context, normalized, addressing, mode)
        return argument
