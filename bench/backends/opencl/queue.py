"""A device's context and queue: building, launching and the events' clock."""

import re
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import pyopencl as cl

from bench.backends.kernel.device import Duration
from bench.measure.protocol import Fault
from bench.suite.sources import Code

_LOG_CHARACTERS = 4000
_SUPPORT = Path(__file__).with_name("support.cl")
_KNOWN_TICKS = (1e-9, 1 / 24e6)
"""The standard's nanosecond, and the tick of Apple's silicon."""
_TICK_SPAN = 0.05


class Queue:
    def __init__(self, device: cl.Device, scratch: Path) -> None:
        self.device = device
        self.scratch = scratch
        self.context = cl.Context([device])
        self.handle = cl.CommandQueue(self.context, properties=cl.command_queue_properties.PROFILING_ENABLE)
        self._support: dict[str, cl.Kernel] = {}
        self._tick = measure_tick(self.timestamp) if sys.platform == "darwin" else 1e-9

    def timed(self, event: cl.Event) -> Duration:
        return lambda: float(event.profile.end - event.profile.start) * self._tick

    def timestamp(self) -> int:
        """The device's clock now, in its own ticks."""
        out = cl.Buffer(self.context, cl.mem_flags.READ_WRITE, 4)
        event = self.support("trivial", 1, out)
        event.wait()
        return int(event.profile.end)

    def support(self, name: str, items: int, *arguments: Any) -> cl.Event:
        """Launch one of our own kernels."""
        if name not in self._support:
            self._support[name] = cl.Kernel(self._support_program, name)
        for index, argument in enumerate(arguments):
            self._support[name].set_arg(index, argument)
        return cl.enqueue_nd_range_kernel(self.handle, self._support[name], (items,), None)

    @cached_property
    def _support_program(self) -> cl.Program:
        return self.compile_text(_SUPPORT.read_text())

    def compile(self, code: Code, appendix: str = "") -> cl.Program:
        includes = [f"-I{self._without_spaces(folder)}" for folder in code.includes]
        return self.compile_text(code.text + appendix, *includes, *code.options)

    def compile_text(self, text: str, *options: str) -> cl.Program:
        program = cl.Program(self.context, text)
        try:
            with warnings.catch_warnings(action="ignore", category=cl.CompilerWarning):
                return program.build([*options, "-cl-kernel-arg-info"])
        except cl.Error as error:
            log = program.get_build_info(self.device, cl.program_build_info.LOG).strip() or str(error)
            raise Fault(f"the build failed:\n{log[:_LOG_CHARACTERS]}") from None

    def _without_spaces(self, folder: Path) -> Path:
        """Drivers split their options at spaces, and don't agree on quotes."""
        if not re.search(r"[\s\"']", str(folder)):
            return folder
        link = Path(tempfile.mkdtemp(dir=self.scratch), "include")
        link.symlink_to(folder, target_is_directory=True)
        return link


def measure_tick(timestamp: Callable[[], int], clock: Callable[[], float] = time.perf_counter) -> float:
    """The seconds in one tick of the events' clock, by the host's. macOS may not count nanoseconds."""
    first, start = timestamp(), clock()
    time.sleep(_TICK_SPAN)
    last, end = timestamp(), clock()
    tick = (end - start) / max(last - first, 1)
    return next((known for known in _KNOWN_TICKS if 0.5 < tick / known < 2), tick)
