"""A card's context and stream: loading, launching, and timing without the host's gaps."""

import ctypes
import statistics
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from cuda.bindings import driver as cuda
from numpy.typing import NDArray

from bench.backends.cuda.compiler import Compiled, architecture_for, compile_code
from bench.backends.cuda.driver import attribute, call
from bench.backends.kernel.arrays import Bytes
from bench.backends.kernel.device import Duration
from bench.suite.sources import Code

_SUPPORT = Path(__file__).with_name("support.cu")
_SUPPORT_BLOCK = 256
_BLOCKS_PER_MULTIPROCESSOR = 8
_CALIBRATION_PAIRS = 50
_SHORTEST = 1e-7


class Module:
    """Compiled code on the card."""

    def __init__(self, compiled: Compiled) -> None:
        image = np.frombuffer(compiled.cubin or compiled.ptx.encode() + b"\0", np.uint8)
        self.handle = call(cuda.cuModuleLoadData, image.ctypes.data)
        weakref.finalize(self, cuda.cuModuleUnload, self.handle).atexit = False

    def function(self, symbol: str) -> Any:
        function = call(cuda.cuModuleGetFunction, self.handle, symbol.encode())
        call(cuda.cuFuncLoad, function)  # Or else the driver would load it inside its first timing.
        return function


class Stream:
    def __init__(self, index: int) -> None:
        call(cuda.cuInit, 0)
        self.card = call(cuda.cuDeviceGet, index)
        call(cuda.cuCtxSetCurrent, call(cuda.cuDevicePrimaryCtxRetain, self.card))
        self.handle = call(cuda.cuStreamCreate, 0)
        major, minor = (attribute(self.card, f"COMPUTE_CAPABILITY_{part}") for part in ("MAJOR", "MINOR"))
        self.capability = 10 * major + minor
        self.architecture = architecture_for(self.capability)
        self._blocks = _BLOCKS_PER_MULTIPROCESSOR * attribute(self.card, "MULTIPROCESSOR_COUNT")
        self._support = Module(compile_code(Code(_SUPPORT.read_text(), (), (), None), [], self.architecture))
        self._functions = {
            name: self._support.function(name) for name in ("hold", "trivial", "flush", "fill", "compare")
        }
        self._released, self._released_address = self._shared_word()
        self.answer = self._shared_word()
        self._spare_events: list[Any] = []
        self.event_cost = 0.0
        """The time between two events with nothing between them, which is no part of any command's."""
        self.event_cost = self.typical_time(lambda: None)

    def pinned(self, nbytes: int) -> Bytes:
        address = int(call(cuda.cuMemHostAlloc, nbytes, cuda.CU_MEMHOSTALLOC_DEVICEMAP))
        memory = (ctypes.c_uint8 * nbytes).from_address(address)
        weakref.finalize(memory, cuda.cuMemFreeHost, address).atexit = False
        array = np.frombuffer(memoryview(memory), np.uint8)
        array[:] = 0
        return array

    def launcher(
        self,
        function: Any,
        arguments: Sequence[bytes | int],
        grid: Sequence[int],
        block: Sequence[int],
        shared_bytes: int = 0,
        *,
        cooperative: bool = False,
    ) -> Callable[[], None]:
        """A launch with its arguments packed. An int is an address or a size."""
        values = [
            ctypes.c_uint64(value) if isinstance(value, int) else ctypes.create_string_buffer(value)
            for value in arguments
        ]
        shape = (*grid, 1, 1)[:3] + (*block, 1, 1)[:3]

        def launch() -> None:
            pointers = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
            common = function, *shape, shared_bytes, self.handle, ctypes.addressof(pointers)
            if cooperative:
                call(cuda.cuLaunchCooperativeKernel, *common)
            else:
                call(cuda.cuLaunchKernel, *common, 0)

        return launch

    def support(self, name: str, *arguments: int, alone: bool = False) -> Callable[[], None]:
        """A launch of one of our own kernels, in one thread or over the whole card."""
        blocks, threads = (1, 1) if alone else (self._blocks, _SUPPORT_BLOCK)
        return self.launcher(self._functions[name], arguments, (blocks,), (threads,))

    def timed(self, enqueue: Callable[[], object]) -> Duration:
        """An idle card would stamp the first event at once, and then wait for the host to send the command.

        So the stream is held until the command and both events are in it.
        """
        ticket = int(self._released[0]) + 1
        self.support("hold", self._released_address, ticket, alone=True)()
        try:
            return self.between_events(enqueue)
        finally:
            self._released[0] = ticket

    def between_events(self, enqueue: Callable[[], object]) -> Duration:
        start, end = (
            self._spare_events.pop() if self._spare_events else call(cuda.cuEventCreate, 0) for _ in range(2)
        )
        call(cuda.cuEventRecord, start, self.handle)
        enqueue()
        call(cuda.cuEventRecord, end, self.handle)

        def duration() -> float:
            return max(float(call(cuda.cuEventElapsedTime, start, end)) / 1e3 - self.event_cost, _SHORTEST)

        weakref.finalize(duration, self._spare_events.extend, (start, end))
        return duration

    def typical_time(self, enqueue: Callable[[], object]) -> float:
        times = []
        for _ in range(_CALIBRATION_PAIRS):
            duration = self.timed(enqueue)
            self.finish()
            times.append(duration())
        return statistics.median(times)

    def finish(self) -> None:
        call(cuda.cuStreamSynchronize, self.handle)

    def _shared_word(self) -> tuple[NDArray[np.uint64], int]:
        """A number that both the host and the card can reach, and the card's address for it."""
        word = self.pinned(8).view(np.uint64)
        return word, int(call(cuda.cuMemHostGetDevicePointer, word.ctypes.data, 0))
