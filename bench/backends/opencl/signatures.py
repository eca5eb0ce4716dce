"""A built program's kernels, their parameters, and what the names of their types mean."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path

import numpy as np
import pyopencl as cl

from bench.backends.opencl.device import Device
from bench.errors import suggestion
from bench.measure.protocol import Fault
from bench.measure.worker.memo import remember
from bench.suite.datatypes import SCALARS, DataType, builtin_type, struct_types
from bench.suite.schema import Mistake, Suite, Where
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


class Kind(StrEnum):
    BUFFER = "a buffer"
    IMAGE = "an image"
    LOCAL = "local memory"
    SAMPLER = "a sampler"
    VALUE = "a value"


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    type_name: str
    """For a pointer, what it points to."""


class Kernels:
    """One case's program. It is built on first use: a case of transfers alone has none."""

    def __init__(self, device: Device, code: Code, suite: Suite, scratch: Path) -> None:
        self._device = device
        self._code = code
        self._suite = suite
        self._scratch = scratch
        self._found: dict[str, tuple[cl.Kernel, list[Parameter]]] = {}

    @cached_property
    def names(self) -> dict[str, str]:
        """The driver's name for each kernel, by the source's."""
        compiled = self._device.build(self._code).kernel_names.split(";")
        return {_as_written(name): name for name in compiled if name}

    def find(self, name: str, at: Where) -> tuple[cl.Kernel, list[Parameter]]:
        if name not in self._found:
            if name not in self.names:
                advice = suggestion(name, self.names)
                raise Mistake((*at, "kernel"), f"the source has no kernel '{name}'; {advice}")
            kernel = cl.Kernel(self._device.build(self._code), self.names[name])
            self._found[name] = kernel, [_parameter(kernel, index) for index in range(kernel.num_args)]
        return self._found[name]

    def data_type(self, name: str, at: Where) -> DataType:
        return self._structs.get(name.removeprefix("struct ")) or self._known_number_type(name, at)

    def number_type(self, name: str) -> DataType | None:
        """A scalar or vector type, or a typedef of one."""
        if builtin := builtin_type(name):
            return builtin
        if not (probed := self._probe(_NUMBER_PROBE, name)):
            return None
        size, lanes, one_half, minus_one_half = probed
        kind = "f" if one_half else "u" if minus_one_half else "i"
        return DataType(np.dtype(f"{kind}{size // lanes}"), lanes)

    def size_of(self, name: str) -> int | None:
        """`sizeof` as the compiler has it; None for what has no size, such as void."""
        if builtin := builtin_type(name):
            return builtin.size
        probed = self._probe(_SIZE_PROBE, name)
        return probed[0] if probed else None

    @cached_property
    def _structs(self) -> dict[str, DataType]:
        return struct_types(self._suite.types, self._known_number_type)

    def _known_number_type(self, name: str, at: Where) -> DataType:
        if found := self.number_type(name):
            return found
        advice = suggestion(name, [*SCALARS, *self._suite.types])
        raise Mistake(at, f"unknown type '{name}' (a struct's fields go under `types:`); {advice}")

    def _probe(self, template: str, name: str) -> tuple[int, ...] | None:
        if not re.fullmatch(r"[A-Za-z_][\w ]*", name):
            return None
        return remember(
            self._scratch,
            (self._device.cl.name, self._code, template, name),
            lambda: self._run(template.format(name)),
        )

    def _run(self, probe: str) -> tuple[int, ...] | None:
        try:
            kernel = cl.Kernel(self._device.build(self._code, probe), "kernelwatch_probe")
        except Fault:
            return None
        out = np.zeros(48, np.uint64)
        buffer = cl.Buffer(self._device.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=out)
        kernel.set_arg(0, buffer)
        cl.enqueue_nd_range_kernel(self._device.queue, kernel, (1,), (1,))
        cl.enqueue_copy(self._device.queue, out, buffer)
        return tuple(out[[0, 1, 16, 32]].tolist())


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
    return Parameter(name, kind, type_name.rstrip("* "))


def _as_written(name: str) -> str:
    """PoCL renames OpenCL's functions by macros, and so any kernel or argument called `dot`."""
    return name.removeprefix("_cl_")
