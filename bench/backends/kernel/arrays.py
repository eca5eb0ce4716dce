"""A case's arrays and values as the host holds them."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.suite.datatypes import DataType

Bytes = NDArray[np.uint8]

_CHUNK_BYTES = 2**22


@dataclass(frozen=True)
class Array:
    """A buffer's or image's declaration. Without `initial` it is an output."""

    type: DataType
    shape: tuple[int, ...]
    initial: NDArray[Any] | None = None
    image: str | None = None
    normalized: bool = False
    image_type: str | None = None
    """As a kernel declares it, such as image2d_array_t."""

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.type.size

    def view(self, raw: Bytes) -> NDArray[Any]:
        return self.type.visible(raw.view(self.type.element).reshape(self.shape + self.type.stored))

    @property
    def raw(self) -> Bytes | None:
        return None if self.initial is None else self.initial.reshape(-1).view(np.uint8)


@dataclass(frozen=True)
class LocalMemory:
    nbytes: int


@dataclass(frozen=True)
class Sampler:
    linear: bool
    address: str = "clamp-to-edge"
    normalized: bool = False


@dataclass(frozen=True)
class Part:
    """A sub-buffer, in elements of its parent. Without `count` it reaches to the parent's end."""

    parent: str
    start: int
    count: int | None


@dataclass(frozen=True)
class NullPointer:
    pass


@dataclass
class Inputs:
    """`values` holds numbers and whatever else is passed by value, local memory, samplers and sub-buffers."""

    arrays: dict[str, Array] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)

    def before_launch(self) -> dict[str, Any]:
        """What expressions see of them."""
        return self.values | {
            name: array.type.visible(array.initial)
            for name, array in self.arrays.items()
            if array.initial is not None
        }


def same_bytes(ours: Bytes, theirs: Bytes) -> bool:
    if ours.size != theirs.size or ours.ctypes.data == theirs.ctypes.data:
        return ours.size == theirs.size
    return all(
        np.array_equal(ours[start : start + _CHUNK_BYTES], theirs[start : start + _CHUNK_BYTES])
        for start in range(0, ours.size, _CHUNK_BYTES)
    )
