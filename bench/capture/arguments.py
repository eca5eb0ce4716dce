"""A recorded launch's arguments, read by the kernel's signature."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.backends.interceptor.records import Passed, Recording, Snapshot
from bench.backends.kernel.arrays import Array, Bytes, LocalMemory, Part, Sampler
from bench.backends.kernel.device import Kind, Parameter
from bench.backends.kernel.images import SHAPES, channel_count, taken_by
from bench.backends.kernel.kernels import Kernels
from bench.measure.protocol import Fault
from bench.suite.datatypes import SCALARS, DataType
from bench.suite.schema import Mistake

_BYTE = DataType(np.dtype("u1"))
# OpenCL's own constants.
_CHANNEL_ORDERS = {
    0x10B0: "r",
    0x10B1: "a",
    0x10B2: "rg",
    0x10B3: "ra",
    0x10B5: "rgba",
    0x10B6: "bgra",
    0x10B7: "argb",
    0x10B8: "intensity",
    0x10B9: "luminance",
}
_NORMALIZED_CHANNELS = dict(enumerate(("i1", "i2", "u1", "u2"), 0x10D0))
_CHANNELS = _NORMALIZED_CHANNELS | dict(enumerate(("i1", "i2", "i4", "u1", "u2", "u4", "f2", "f4"), 0x10D7))
_ADDRESSING = dict(enumerate(("none", "clamp-to-edge", "clamp", "repeat", "mirrored-repeat"), 0x1130))
_FILTER_LINEAR = 0x1141


@dataclass(frozen=True)
class Contents:
    """A buffer or an image, on both sides of the launch."""

    array: Array
    before: Bytes
    after: Bytes
    writable: bool


@dataclass
class Arguments:
    memories: dict[str, Contents] = field(default_factory=dict)
    values: dict[str, bytes | LocalMemory | Sampler | Part] = field(default_factory=dict)
    """The other arguments, as a device takes them."""
    declared: dict[str, Any] = field(default_factory=dict)
    """The same, as a suite writes them."""
    types: dict[str, dict[str, str]] = field(default_factory=dict)


def type_name(kind: DataType) -> str | None:
    """None for a struct."""
    scalar = next((name for name, code in SCALARS.items() if kind.element == code), None)
    return scalar and scalar + ("" if kind.lanes == 1 else str(kind.lanes))


def spelled(values: NDArray[Any]) -> Any:
    """As Python's numbers, each float with the fewest digits that give it back."""
    if values.dtype.names:
        return {name: spelled(values[name]) for name in values.dtype.names}
    return (values.astype(str).astype(float) if values.dtype.kind == "f" else values).tolist()


class ArgumentReader:
    def __init__(self, recording: Recording, kernels: Kernels) -> None:
        self._recording = recording
        self._kernels = kernels
        self._arguments = Arguments()

    def read(self, snapshot: Snapshot, parameters: list[Parameter]) -> Arguments:
        buffers = []
        for parameter, passed in zip(parameters, snapshot.arguments, strict=True):
            if passed.kind == "memory" and parameter.kind is Kind.BUFFER:
                buffers.append((parameter, passed))
            elif passed.kind == "memory" and parameter.kind is Kind.IMAGE:
                self._arguments.memories[parameter.name] = self._image(parameter, passed)
            else:
                value, declared = self._value(parameter, passed)
                self._arguments.values[parameter.name] = value
                self._arguments.declared[parameter.name] = declared
        for overlapping in _overlapping(buffers):
            self._buffer(overlapping)
        return self._arguments

    def _value(self, parameter: Parameter, passed: Passed) -> tuple[bytes | LocalMemory | Sampler, Any]:
        raw = bytes.fromhex(passed.value)
        match parameter.kind, passed.kind:
            case Kind.LOCAL, "local":
                kind = self._element(parameter, passed.size)
                kind = kind if type_name(kind) else _BYTE
                return LocalMemory(passed.size), {"local": type_name(kind), "shape": passed.size // kind.size}
            case Kind.SAMPLER, "sampler":
                normalized, addressing, mode = passed.sampler
                sampler = Sampler(mode == _FILTER_LINEAR, _ADDRESSING[addressing], bool(normalized))
                declared = {"sampler": "linear" if sampler.linear else "nearest", "address": sampler.address}
                return sampler, declared | ({"normalized": True} if normalized else {})
            case Kind.BUFFER, "local" | "value" if not any(raw):
                return bytes(8), {"nullptr": True}
            case Kind.VALUE, _ if raw:
                return raw, self._by_value(parameter, raw)
            case _, "shared-virtual":
                raise Fault(f"'{parameter.name}' is shared virtual memory, which a suite can't declare")
        raise Fault(f"'{parameter.name}' is an object that a suite can't declare")

    def _by_value(self, parameter: Parameter, raw: bytes) -> Any:
        kind = self._element(parameter, len(raw))
        if kind.size == len(raw) and not _has_array_of_structs(kind.element):
            value = spelled(Array(kind, ()).view(np.frombuffer(raw, np.uint8)))
            return {"value": value} if kind.element.names else value
        name = f"bytes{len(raw)}"
        self._arguments.types[name] = {"bytes": f"uchar[{len(raw)}]"}
        return {"type": name, "value": {"bytes": list(raw)}}

    def _image(self, parameter: Parameter, passed: Passed) -> Contents:
        (order, channel), kind = passed.format, taken_by(parameter)
        if order not in _CHANNEL_ORDERS or channel not in _CHANNELS or kind not in SHAPES:
            raise Fault(f"the image '{parameter.name}' has a format that a suite can't declare")
        pixel = DataType(np.dtype(_CHANNELS[channel]), channel_count(_CHANNEL_ORDERS[order]))
        shape = passed.region[: len(SHAPES[kind])][::-1]
        array = Array(pixel, shape, None, _CHANNEL_ORDERS[order], channel in _NORMALIZED_CHANNELS, kind)
        before, after = (
            np.frombuffer(self._recording.read(span), "u1") for span in (passed.before, passed.after)
        )
        return Contents(array, before, after, not parameter.read_only)

    def _buffer(self, users: list[tuple[Parameter, Passed]]) -> None:
        """Arguments that overlap become parts of one buffer."""
        first, start = users[0][0], users[0][1].origin
        size = max(passed.origin + passed.size for _, passed in users) - start
        before, after = np.empty(size, np.uint8), np.empty(size, np.uint8)
        for _, passed in users:
            for target, span in ((before, passed.before), (after, passed.after)):
                target[passed.origin - start :][: passed.size] = memoryview(self._recording.read(span))
        kinds = {self._element(one, passed.size, passed.origin - start) for one, passed in users}
        kind = kinds.pop() if len(kinds) == 1 else _BYTE
        if kind is _BYTE and not users[1:] and _holds_floats(after):
            kind = DataType(np.dtype("f4"))
        name = first.name if users[0][1].size == size else f"{first.name}_whole"
        if name != first.name and kind.element.names:
            kind = _BYTE
        writable = not all(parameter.read_only for parameter, _ in users)
        self._arguments.memories[name] = Contents(Array(kind, (size // kind.size,)), before, after, writable)
        for parameter, passed in users:
            if parameter.name != name:
                part = Part(name, (passed.origin - start) // kind.size, passed.size // kind.size)
                place = {"offset": part.start, "shape": part.count} if passed.size < size else {}
                self._arguments.values[parameter.name] = part
                self._arguments.declared[parameter.name] = {"within": name, **place}

    def _element(self, parameter: Parameter, *sizes: int) -> DataType:
        """The parameter's own type; a vector's component, or a byte, where the sizes are no multiples."""
        try:
            kind = self._kernels.data_type(parameter.type_name, ())
        except Mistake:
            return _BYTE
        choices = (kind, DataType(kind.element), _BYTE)
        return next(choice for choice in choices if not any(size % choice.size for size in sizes))


def _overlapping(buffers: list[tuple[Parameter, Passed]]) -> list[list[tuple[Parameter, Passed]]]:
    """Each group starts with the buffer that begins first, or the longest of those."""
    groups: list[list[tuple[Parameter, Passed]]] = []
    ordered = sorted(buffers, key=lambda pair: (pair[1].allocation, pair[1].origin, -pair[1].size))
    for _, users in groupby(ordered, lambda pair: pair[1].allocation):
        end = 0
        for parameter, passed in users:
            if passed.origin >= end:
                groups.append([])
            groups[-1].append((parameter, passed))
            end = max(end, passed.origin + passed.size)
    return groups


def _holds_floats(raw: Bytes) -> bool:
    """Bytes would be compared exactly, which no other device could pass. Integers look like tiny floats."""
    if raw.size % 4:
        return False
    sizes = abs(raw.view(np.float32))
    return bool(sizes.any() and np.all((sizes == 0) | ((sizes > 1e-20) & (sizes < 1e20))))


def _has_array_of_structs(struct: np.dtype[Any]) -> bool:
    members = [struct[name] for name in struct.names or ()]
    return any(one.base.names and (one.shape or _has_array_of_structs(one)) for one in members)
