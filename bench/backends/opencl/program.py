"""A built program's kernels, their parameters, and what the names of their types mean."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
import pyopencl as cl

from bench.backends.kernel.device import Kernel, Kind, Parameter, Program
from bench.backends.opencl.queue import Queue
from bench.measure.protocol import Fault
from bench.measure.worker.memo import remember
from bench.suite.datatypes import DataType
from bench.suite.sources import Code

# Only the compiler knows what a typedef means after the #ifs around it, so it is asked.
_SIZE_PROBE = "\n__kernel void kernelwatch_probe(__global ulong *out) {{ out[0] = sizeof({0}); }}"
_NUMBER_PROBE = """
__kernel void kernelwatch_probe(__global ulong *out) {{
    out[0] = sizeof({0});
    out[1] = vec_step({0});
    *(__global {0} *)(out + 16) = ({0})(1) / ({0})(2);
    *(__global {0} *)(out + 32) = ({0})(-1) / ({0})(2);
}}"""


class OpenCLProgram(Program):
    def __init__(self, queue: Queue, code: Code) -> None:
        self._queue = queue
        self._code = code
        self._built = queue.compile(code)

    @cached_property
    def kernel_names(self) -> dict[str, str]:
        """The driver's name for each kernel, by the source's."""
        return {_as_written(name): name for name in self._built.kernel_names.split(";") if name}

    def kernel(self, name: str) -> Kernel | None:
        if name not in self.kernel_names:
            return None
        kernel = cl.Kernel(self._built, self.kernel_names[name])
        parameters = [_parameter(kernel, index) for index in range(kernel.num_args)]
        required = cl.kernel_work_group_info.COMPILE_WORK_GROUP_SIZE
        group = tuple(kernel.get_work_group_info(required, self._queue.device))
        return Kernel(name, parameters, kernel, group if any(group) else None)

    def number_type(self, name: str) -> DataType | None:
        if not (probed := self._probe(_NUMBER_PROBE, name)):
            return None
        size, lanes, one_half, minus_one_half = probed
        kind = "f" if one_half else "u" if minus_one_half else "i"
        return DataType(np.dtype(f"{kind}{size // lanes}"), lanes)

    def size_of(self, name: str) -> int | None:
        probed = self._probe(_SIZE_PROBE, name)
        return probed[0] if probed else None

    def _probe(self, template: str, name: str) -> tuple[int, ...] | None:
        if not re.fullmatch(r"[A-Za-z_][\w ]*(\[[\w\s()*/+<>-]+\])?", name):
            return None
        return remember(
            self._queue.scratch,
            (self._queue.device.name, self._code, template, name),
            lambda: self._run(template.format(name)),
        )

    def _run(self, probe: str) -> tuple[int, ...] | None:
        try:
            with _quiet_compiler():
                kernel = cl.Kernel(self._queue.compile(self._code, probe), "kernelwatch_probe")
        except Fault:
            return None
        out = np.zeros(48, np.uint64)
        buffer = cl.Buffer(self._queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=out)
        kernel.set_arg(0, buffer)
        cl.enqueue_nd_range_kernel(self._queue.handle, kernel, (1,), (1,))
        cl.enqueue_copy(self._queue.handle, out, buffer)
        return tuple(out[[0, 1, 16, 32]].tolist())


@contextmanager
def _quiet_compiler() -> Iterator[None]:
    """PoCL counts errors aloud, and the builds that tell a struct from a number are meant to fail."""
    stderr = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


def _parameter(kernel: cl.Kernel, index: int) -> Parameter:
    type_name = kernel.get_arg_info(index, cl.kernel_arg_info.TYPE_NAME)
    space = kernel.get_arg_info(index, cl.kernel_arg_info.ADDRESS_QUALIFIER)
    if space == cl.kernel_arg_address_qualifier.LOCAL:
        kind = Kind.LOCAL
    elif "*" in type_name:
        kind = Kind.BUFFER
    elif re.search(r"\bimage\dd\w*_t\b", type_name):
        kind = Kind.IMAGE
    elif type_name == "sampler_t":
        kind = Kind.SAMPLER
    else:
        # A typedef may hide a pointer, but not its address space.
        kind = Kind.VALUE if space == cl.kernel_arg_address_qualifier.PRIVATE else Kind.BUFFER
    name = _as_written(kernel.get_arg_info(index, cl.kernel_arg_info.NAME))
    constant = space == cl.kernel_arg_address_qualifier.CONSTANT
    if kind is Kind.IMAGE:
        access = kernel.get_arg_info(index, cl.kernel_arg_info.ACCESS_QUALIFIER)
        read_only = access == cl.kernel_arg_access_qualifier.READ_ONLY
    else:
        qualifiers = kernel.get_arg_info(index, cl.kernel_arg_info.TYPE_QUALIFIER)
        read_only = constant or bool(qualifiers & cl.kernel_arg_type_qualifier.CONST)
    return Parameter(name, kind, type_name.rstrip("* "), read_only, constant)


def _as_written(name: str) -> str:
    """PoCL renames OpenCL's functions by macros, and so any kernel or argument called `dot`."""
    return name.removeprefix("_cl_")
