"""A number or a few for each word of a region, held only where the region is touched."""

import numpy as np
from numpy.typing import NDArray

from bench.analysis.emulator.execution import OverBudget
from bench.analysis.emulator.memory import Region

Numbers = NDArray[np.int64]

_PAGE_BITS = 6
_DENSE_BYTES = 2**21
_MOST_BYTES = 2**25


class Shadow:
    """A cell stands for the narrowest access that was stored so far, so a store always covers whole cells."""

    def __init__(self, region: Region) -> None:
        self.granule = 4
        self._region = region
        self._planes: dict[str, Numbers] = {}
        is_dense = region.data.size <= _DENSE_BYTES
        self._pages = None if is_dense else np.zeros((region.data.size >> _PAGE_BITS) + 1, np.int32)
        self._page_count = 1
        self._bytes = region.data.size if is_dense else 0

    def __getitem__(self, plane: str) -> Numbers:
        """It starts as zeros, and is valid until the next call of `cells`."""
        if plane not in self._planes:
            self._planes[plane] = np.zeros(self._bytes // self.granule, np.int64)
        return self._planes[plane]

    def is_all(self, plane: str, value: int) -> bool:
        """Never for a large region."""
        if self._pages is not None:
            return False
        copies = self[plane].reshape(len(self._region.data), -1)
        return bool((copies[:, : -(-self._region.size // self.granule)] == value).all())

    def cells(self, places: Numbers, size: int, *, storing: bool) -> Numbers:
        """For each access of `size` bytes, a row of the cells that it touches."""
        if storing and size < self.granule:
            self._planes = {name: one.repeat(self.granule // size) for name, one in self._planes.items()}
            self.granule = size
        first = self._paged(places) >> self.granule.bit_length() - 1
        return first[:, None] + np.arange(size // self.granule) if size > self.granule else first[:, None]

    def _paged(self, places: Numbers) -> Numbers:
        if self._pages is None:
            return places
        wanted = places >> _PAGE_BITS
        pages = self._pages[wanted]
        if not pages.all():
            fresh = np.unique(wanted[pages == 0])
            self._pages[fresh] = np.arange(self._page_count, self._page_count + len(fresh))
            self._page_count += len(fresh)
            self._make_room(self._page_count << _PAGE_BITS)
            pages = self._pages[wanted]
        return pages.astype(np.int64) << _PAGE_BITS | places & (1 << _PAGE_BITS) - 1

    def _make_room(self, nbytes: int) -> None:
        if nbytes > _MOST_BYTES:
            raise OverBudget("the kernel touches too much memory to follow")
        if nbytes > self._bytes:
            more, self._bytes = (2 * nbytes - self._bytes) // self.granule, 2 * nbytes
            self._planes = {name: np.pad(plane, (0, more)) for name, plane in self._planes.items()}
