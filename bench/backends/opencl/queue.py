"""A device's context and queue: building, launching and the events' clock."""

import re
import tempfile
import warnings
from pathlib import Path

import pyopencl as cl

from bench.backends.kernel.device import Duration
from bench.measure.protocol import Fault
from bench.suite.sources import Code

_LOG_CHARACTERS = 4000


class Queue:
    def __init__(self, device: cl.Device, scratch: Path) -> None:
        self.device = device
        self.scratch = scratch
        self.context = cl.Context([device])
        self.handle = cl.CommandQueue(self.context, properties=cl.command_queue_properties.PROFILING_ENABLE)

    def timed(self, event: cl.Event) -> Duration:
        return lambda: float(event.profile.end - event.profile.start) / 1e9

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
