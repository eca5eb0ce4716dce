"""Match a kernel's parameters with a case's values, by name, and work out a launch's size."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from bench.backends.kernel.arrays import Array, LocalMemory, NullPointer, Part, Sampler
from bench.backends.kernel.device import Grid, Kernel, Kind, Limits, Parameter
from bench.backends.kernel.images import check_image
from bench.backends.kernel.kernels import Kernels
from bench.errors import suggestion
from bench.measure.protocol import Fault
from bench.suite.datatypes import builtin_type, round_up
from bench.suite.expressions import Scope, identifier
from bench.suite.schema import Launch, Mistake, Where

_HOW_TO_DECLARE = {
    Kind.BUFFER: "{{type: {}, shape: ...}}",
    Kind.IMAGE: "{{image: rgba, type: float, shape: [height, width]}}",
    Kind.LOCAL: "{{local: {}, shape: ...}}",
    Kind.SAMPLER: "{{sampler: nearest}}",
    Kind.VALUE: "a value of type {}",
}


@dataclass(frozen=True)
class Bound:
    """A launch with nothing left to evaluate. Buffers stay names, since a swap may rebind them."""

    kernel: Kernel
    arguments: list[Any]
    grid: Grid


class Binder:
    def __init__(self, limits: Limits, kernels: Kernels, arrays: Mapping[str, Array]) -> None:
        self._limits = limits
        self._kernels = kernels
        self._arrays = arrays

    def bind(self, launch: Launch, given: Mapping[str, Any], scope: Scope, at: Where) -> Bound:
        """`given` overrides the case's values; a string in it is a buffer's name."""
        kernel = self._kernels.find(scope.text(launch.kernel or "", at), at)
        parameters = kernel.parameters
        check_names(given, parameters, at)
        check_given(parameters, [*given, *self._arrays, *scope.values], at)
        arguments = []
        for parameter in parameters:
            name, place = parameter.name, (*at, "args", parameter.name)
            value = given.get(name, name if name in self._arrays else scope.values.get(identifier(name)))
            arguments.append(self._argument(parameter, value, place))
        shared = math.ceil(scope.number(launch.shared, (*at, "shared")))
        size, group = _sizes(launch, scope, at)
        bound = Bound(kernel, arguments, Grid(size, group, shared, _offset(launch, len(size), scope, at)))
        self._check_limits(bound)
        return bound

    def _argument(self, parameter: Parameter, value: Any, at: Where) -> Any:
        array = self._arrays.get(value) if isinstance(value, str) else None
        match parameter.kind, value:
            case Kind.BUFFER, _ if array and not array.image:
                self.check_element(parameter, array, at)
                return value
            case Kind.BUFFER, Part():
                return self._part(parameter, value, at)
            case Kind.BUFFER, NullPointer():
                return bytes(8)
            case Kind.IMAGE, _ if array and array.image:
                check_image(array.image_type, parameter, at)
                return value
            case (Kind.LOCAL, LocalMemory()) | (Kind.SAMPLER, Sampler()):
                return value
            case Kind.VALUE, _ if not array and not isinstance(
                value, LocalMemory | Sampler | Part | NullPointer
            ):
                return self.by_value(parameter, value, at)
        raise Mistake(
            at, f"the kernel takes '{parameter.name}' as {parameter.kind}; write {_advice(parameter)}"
        )

    def _part(self, parameter: Parameter, part: Part, at: Where) -> Part:
        buffers = {name: array for name, array in self._arrays.items() if not array.image}
        if not (parent := buffers.get(part.parent)):
            raise Mistake(at, f"there is no buffer '{part.parent}'; {suggestion(part.parent, buffers)}")
        self.check_element(parameter, parent, at)
        elements = math.prod(parent.shape)
        if part.start + (part.count or 1) > elements:
            raise Mistake(at, f"'{parameter.name}' reaches past the {elements} elements of '{part.parent}'")
        if (start := part.start * parent.type.size) % self._limits.alignment:
            message = f"'{parameter.name}' starts {start} bytes into '{part.parent}'"
            raise Fault(f"{message}, but the device needs a multiple of {self._limits.alignment}")
        return part

    def by_value(self, parameter: Parameter, value: Any, at: Where) -> bytes:
        if np.asarray(value).dtype.names:
            self._check_struct(parameter, np.asarray(value).nbytes, at)
            return np.asarray(value).tobytes()
        kind = self._kernels.data_type(parameter.type_name, at)
        if kind.element.names:
            self._check_struct(parameter, kind.size, at)
        try:
            return kind.pack(value).tobytes()
        except ValueError as error:
            raise Mistake(
                at, f"the kernel takes '{parameter.name}' as {parameter.type_name}: {error}"
            ) from None

    def check_element(self, parameter: Parameter, array: Array, at: Where) -> None:
        ours = array.type.element
        if ours.names:
            if not builtin_type(parameter.type_name):
                self._check_struct(parameter, ours.itemsize, at)
            return
        pointed = self._kernels.number_type(parameter.type_name)
        # Bytes stand for anything, and halves often travel as shorts.
        if not pointed or 1 in (ours.itemsize, pointed.element.itemsize):
            return
        theirs = pointed.element
        if ours.itemsize != theirs.itemsize or (
            ours.itemsize > 2 and (ours.kind == "f") != (theirs.kind == "f")
        ):
            message = (
                f"the kernel takes '{parameter.name}' as {parameter.type_name}*, but the buffer holds {ours}"
            )
            raise Mistake(at, f"{message}; make it {parameter.type_name}")

    def _check_struct(self, parameter: Parameter, size: int, at: Where) -> None:
        if (theirs := self._kernels.size_of(parameter.type_name)) not in (None, size):
            message = f"{parameter.type_name} has {theirs} bytes in the kernel, but {size} in the suite"
            raise Mistake(at, f"{message}; check its fields and their padding")

    def _check_limits(self, bound: Bound) -> None:
        """PoCL crashes where it should refuse, and other drivers give a bare code."""
        limits, group = self._limits, bound.grid.local_size
        local = sum(argument.nbytes for argument in bound.arguments if isinstance(argument, LocalMemory))
        local += bound.grid.shared_bytes
        if local > limits.local_memory:
            raise Fault(f"{local:,} bytes of local memory are needed; the device has {limits.local_memory:,}")
        if group is None:
            return
        if (items := math.prod(group)) > limits.work_group:
            raise Fault(f"a work-group of {items} is over the device's limit of {limits.work_group}")
        required = bound.kernel.required_group
        if required and required != (*group, 1, 1)[:3]:
            raise Fault(f"the kernel requires work-groups of {list(required)}, not {list(group)}")


def check_names(given: Iterable[str], parameters: list[Parameter], at: Where) -> None:
    names = [parameter.name for parameter in parameters]
    for name in given:
        if name not in names:
            close = suggestion(name, names)
            advice = f"; {close}" if close.endswith("?") else ""
            message = f"the kernel has no argument '{name}' (it has {', '.join(names) or 'none'}){advice}"
            raise Mistake((*at, "args", name), message)


def check_given(parameters: list[Parameter], known: Iterable[str], at: Where) -> None:
    names = set(map(identifier, known))
    for parameter in parameters:
        if identifier(parameter.name) not in names:
            message = f"the kernel's argument '{parameter.name}' is not given; add {_advice(parameter)}"
            raise Mistake((*at, "args"), message)


def _advice(parameter: Parameter) -> str:
    return f"`{parameter.name}: {_HOW_TO_DECLARE[parameter.kind].format(parameter.type_name)}`"


def _offset(launch: Launch, dimensions: int, scope: Scope, at: Where) -> tuple[int, ...] | None:
    if launch.offset is None:
        return None
    offset = scope.extent(launch.offset, (*at, "offset"), least=0)
    if len(offset) != dimensions:
        raise Mistake(
            (*at, "offset"), f"offset has {len(offset)} dimensions, but the launch has {dimensions}"
        )
    return offset


def _sizes(launch: Launch, scope: Scope, at: Where) -> tuple[tuple[int, ...], tuple[int, ...] | None]:
    keys = {"global": launch.global_, "cover": launch.cover, "groups": launch.groups, "grid": launch.grid}
    key = next((key for key, value in keys.items() if value is not None), "global")
    size = scope.extent(keys[key], (*at, key))
    if len(size) > 3:
        raise Mistake((*at, key), f"{key} has {len(size)} dimensions; at most 3 are allowed")
    local_key, declared = ("local", launch.local) if launch.block is None else ("block", launch.block)
    if declared is None and key == "global":
        return size, None
    local = scope.extent(declared, (*at, local_key))
    if key == "grid" and len(local) <= 3:  # As in a dim3, what is left out is 1.
        dimensions = max(len(size), len(local))
        size, local = (*size, 1, 1)[:dimensions], (*local, 1, 1)[:dimensions]
    if len(local) != len(size):
        raise Mistake((*at, local_key), f"{local_key} has {len(local)} dimensions, but {key} has {len(size)}")
    pairs = list(zip(size, local, strict=True))
    if key in ("groups", "grid"):
        return tuple(groups * items for groups, items in pairs), local
    rounded = tuple(round_up(total, items) for total, items in pairs)
    if key == "global" and rounded != size:
        message = f"global {list(size)} is not a multiple of {local_key} {list(local)}"
        raise Mistake((*at, key), f"{message}; use `cover` to round it up")
    return rounded, local
