"""One flat address space, in which every buffer and variable lies far from the next."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.analysis.ptx.syntax import CannotEmulate, Variable

Lanes = NDArray[np.intp]

# NVRTC keeps shared and local addresses in 32 bits, so only global memory may lie above them.
_SMALL_SPACING = 2**22
_GLOBAL_SPACING = 2**40
WIDEST_ACCESS = 32


def padded(size: int) -> int:
    return -(-max(size, 1) // WIDEST_ACCESS) * WIDEST_ACCESS


@dataclass(eq=False)
class Region:
    """A buffer or a variable. Shared memory has a copy for each work-group, local memory for each lane."""

    name: str
    space: str
    size: int
    data: NDArray[np.uint8]
    """A row of `padded(size)` bytes for each copy."""
    lanes_per_copy: int | None = None
    base: int = 0
    part_of: "Region | None" = None
    start: int = 0
    """Where a part begins in the whole."""

    @classmethod
    def blank(
        cls, name: str, space: str, size: int, copies: int = 1, lanes_per_copy: int | None = None
    ) -> "Region":
        return cls(name, space, size, np.zeros((copies, padded(size)), np.uint8), lanes_per_copy)

    @classmethod
    def of(cls, variable: Variable) -> "Region":
        region = cls.blank(variable.name, variable.space, variable.size)
        region.contents[: len(variable.initial)] = np.frombuffer(variable.initial, np.uint8)
        return region

    @property
    def whole(self) -> "Region":
        return self.part_of or self

    def part(self, offset: int, size: int) -> "Region":
        """`offset` is a multiple of WIDEST_ACCESS."""
        data = self.data[:, offset : offset + padded(size)]
        return Region(self.name, self.space, size, data, part_of=self.whole, start=self.start + offset)

    @property
    def contents(self) -> NDArray[np.uint8]:
        return self.data[0, : self.size]

    def cells(self, dtype: np.dtype[Any], count: int) -> NDArray[Any]:
        """A row for each aligned vector of `count` elements."""
        return self.data.reshape(-1).view(dtype).reshape(-1, count)

    def rows(self, lanes: Lanes, offsets: NDArray[np.int64], size: int) -> NDArray[np.int64]:
        """Where in `cells` these lanes' vectors of `size` bytes are."""
        if self.lanes_per_copy:
            offsets = offsets + lanes // self.lanes_per_copy * self.data.shape[1]
        return offsets >> size.bit_length() - 1

    def places(self, lanes: Lanes, offsets: NDArray[np.int64]) -> NDArray[np.int64]:
        """For each lane, where in the bytes of the whole its offset is."""
        return np.broadcast_to(self.rows(lanes, offsets, 1) + self.start, lanes.shape)

    @property
    def spacing(self) -> int:
        return _GLOBAL_SPACING if self.space == "global" else _SMALL_SPACING


class AddressSpace:
    def __init__(self) -> None:
        self.null = Region.blank("a null pointer", "const", 0)
        self._regions = [self.null]
        self._starts = [0]

    def place(self, region: Region) -> int:
        """A region lies in the middle of its stretch, so that an overrun either way is still its own."""
        if region not in self._regions:
            spacing = region.spacing
            start = spacing * len(self._regions)
            if region.size > spacing // 2 or (spacing == _SMALL_SPACING and start + spacing > 2**32):
                raise CannotEmulate(f"the kernel has more {region.space} memory than a GPU holds")
            region.base = start + spacing // 2
            at = bisect_right(self._starts, start)
            self._starts.insert(at, start)
            self._regions.insert(at, region)
        return region.base

    def find(self, address: int) -> Region:
        return self._regions[max(bisect_right(self._starts, address) - 1, 0)]

    def split(self, addresses: NDArray[np.int64]) -> Iterator[tuple[Region, NDArray[np.bool_]]]:
        """Each region that some address leads to, with those that do."""
        places = np.maximum(np.searchsorted(self._starts, addresses, "right") - 1, 0)
        for place in np.unique(places):
            yield self._regions[place], places == place
