"""OpenCL C's and CUDA's types as NumPy's, with C's layout. A vector is a last axis of its components."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.suite.schema import Mistake, Where

SCALARS = {
    "char": "i1",
    "short": "i2",
    "int": "i4",
    "long": "i8",
    "uchar": "u1",
    "ushort": "u2",
    "uint": "u4",
    "ulong": "u8",
    "half": "f2",
    "float": "f4",
    "double": "f8",
}
_BUILTIN = re.compile(rf"({'|'.join(SCALARS)})(2|3|4|8|16)?")
_BFLOAT16 = re.compile(r"(?:_*nv_)?bfloat16(2)?")
_CUDA_NAMES = {
    r"^(?:std::)?(u?)int8_t$": r"\1char",
    r"^(?:std::)?(u?)int16_t$": r"\1short",
    r"^(?:std::)?(u?)int32_t$": r"\1int",
    r"^(?:std::)?(u?)int64_t$": r"\1long",
    r"^(?:std::)?size_t$": "ulong",
    r"^bool$": "uchar",
    r"long ?long": "long",
    r"^__half": "half",
}
_ARRAY = re.compile(r"(.+?)\s*\[(\d+)\]")


@dataclass(frozen=True)
class DataType:
    element: np.dtype[Any]
    lanes: int = 1
    cuda: bool = False
    """Whether a vector has CUDA's layout, in which three components are not padded."""
    struct_alignment: int | None = field(default=None, compare=False, repr=False)
    bfloat16: bool = False
    """NumPy has no such type, so it is stored as the upper half of a float32, and shown as a whole one."""

    @property
    def shown(self) -> np.dtype[Any]:
        """The type of an element in expressions and hooks."""
        return np.dtype("f4") if self.bfloat16 else self.element

    @property
    def stored(self) -> tuple[int, ...]:
        """The axis that a vector adds to a shape. In OpenCL, three components take the room of four."""
        return () if self.lanes == 1 else (4 if self.lanes == 3 and not self.cuda else self.lanes,)

    @property
    def alignment(self) -> int:
        if not self.cuda:
            return self.struct_alignment or self.size
        return self.element.itemsize if self.lanes == 3 else min(self.size, 16)

    @property
    def size(self) -> int:
        return self.element.itemsize * (self.stored or (1,))[0]

    def visible(self, stored: NDArray[Any]) -> NDArray[Any]:
        """An array without the padding of three-component vectors."""
        if self.bfloat16:
            return _from_bfloat16(stored)
        return stored[..., :3] if self.lanes == 3 else stored

    def store(self, values: Any, shape: tuple[int, ...]) -> NDArray[Any]:
        """The reverse of `visible`, for an array of this shape. Numbers are converted as in C."""
        stored = np.zeros(shape + self.stored, self.element)
        with np.errstate(all="ignore"):
            if self.bfloat16:
                stored[...] = _to_bfloat16(values)
            else:
                self.visible(stored)[...] = values
        return stored

    def pack(self, value: Any) -> NDArray[Any]:
        """One value of this type. Raises ValueError where it would not survive the conversion."""
        packed = np.zeros(self.stored, self.shown)
        _assign(packed if self.bfloat16 else self.visible(packed), value)
        return self.store(packed, ()) if self.bfloat16 else packed


def _to_bfloat16(values: Any) -> NDArray[Any]:
    """Rounded to the nearest, with ties to even."""
    floats = np.asarray(values, np.float32)
    bits = floats.view(np.uint32)
    return np.where(np.isnan(floats), 0x7FFF, (bits + 0x7FFF + (bits >> 16 & 1)) >> 16)


def _from_bfloat16(stored: NDArray[Any]) -> NDArray[Any]:
    """A value whose bits are all set stays so: that NaN marks an output that was never written."""
    bits = stored.astype(np.uint32) << 16
    return np.where(stored == 0xFFFF, bits | 0xFFFF, bits).view(np.float32)


def _assign(target: NDArray[Any], value: Any) -> None:
    if isinstance(value, Mapping):
        # As in C, a field that is left out is zero.
        if not set(value) <= set(target.dtype.names or ()):
            raise ValueError(f"the fields must be among {', '.join(target.dtype.names or ['none'])}")
        for name, part in value.items():
            is_padded = target[name].shape == (4,) and np.shape(part) == (3,)
            _assign(target[name][:3] if is_padded else target[name], part)
        return
    if np.asarray(value).dtype.kind in "USO" or bool(target.dtype.names) != bool(
        np.asarray(value).dtype.names
    ):
        raise ValueError(f"{value!r:.60} is not a value of this type")
    with np.errstate(all="ignore"):
        target[...] = np.asarray(value)
    if target.dtype.kind in "iu" and not np.all(target == value):
        raise ValueError(f"{value!r:.60} is not a whole number in the range of {target.dtype}")


def builtin_type(name: str, *, cuda: bool = False) -> DataType | None:
    if cuda and (brain := _BFLOAT16.fullmatch(name)):
        return DataType(np.dtype("u2"), int(brain[1] or 1), bool(brain[1]), bfloat16=True)
    for spelling, ours in _CUDA_NAMES.items() if cuda else ():
        name = re.sub(spelling, ours, name)
    name = re.sub(r"^unsigned ", "u", "uint" if name == "unsigned" else name.removeprefix("signed "))
    match = _BUILTIN.fullmatch(name)
    return match and DataType(np.dtype(SCALARS[match[1]]), int(match[2] or 1), cuda and bool(match[2]))


def struct_types(
    declared: Mapping[str, Mapping[str, str]], resolve: Callable[[str, Where], DataType]
) -> dict[str, DataType]:
    """A suite's `types`. `resolve(text, at)` gives the type of a field that is not an earlier struct."""
    structs: dict[str, DataType] = {}
    for struct, members in declared.items():
        if not members:
            raise Mistake(("types", struct), f"the struct '{struct}' has no fields")
        fields = {}
        for member, text in members.items():
            array = _ARRAY.fullmatch(text)
            name, count = (array[1], (int(array[2]),)) if array else (text, ())
            fields[member] = structs.get(name) or resolve(name, ("types", struct, member)), count
        structs[struct] = struct_type(fields)
    return structs


def struct_type(
    fields: Mapping[str, tuple[DataType, tuple[int, ...]]], *, packed: bool = False, size: int = 0
) -> DataType:
    """C's layout of fields, each a type and an array's extents. A larger `size` pads the end."""
    layout: dict[str, Any] = {"names": list(fields), "formats": [], "offsets": []}
    end, strictest = 0, 1
    for kind, extents in fields.values():
        alignment = 1 if packed else kind.alignment
        strictest = max(strictest, alignment)
        layout["formats"].append(np.dtype((kind.element, extents + kind.stored)))
        layout["offsets"].append(round_up(end, alignment))
        end = layout["offsets"][-1] + layout["formats"][-1].itemsize
    layout["itemsize"] = max(size, round_up(end, strictest))
    return DataType(np.dtype(layout), struct_alignment=strictest)  # type: ignore[call-overload]


def round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple
