"""The seeded contents that `init` can name."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Fillers:
    """Contents of a buffer's own shape and type. Seeds go by order, so renaming a buffer keeps its data."""

    IN_EXPRESSIONS = frozenset({"uniform", "normal", "integers", "rng"})

    def __init__(self, shape: tuple[int, ...] | None, dtype: np.dtype[Any], seeds: Iterator[int]) -> None:
        self._shape = shape or ()
        self._dtype = dtype
        self._float: Any = np.float64 if dtype == np.float64 else np.float32
        self._seeds = seeds

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(next(self._seeds))

    def uniform(self, low: float = 0, high: float | None = None) -> NDArray[Any]:
        if self._dtype.names:
            return self._by_field("uniform", low, high)
        if self._dtype.kind != "f":
            return self.integers(int(low), 100 if high is None else int(high))
        return _scaled(self.rng.random(self._shape, self._float), low, (1 if high is None else high) - low)

    def normal(self, mean: float = 0, deviation: float = 1) -> NDArray[Any]:
        if self._dtype.names:
            return self._by_field("normal", mean, deviation)
        return _scaled(self.rng.standard_normal(self._shape, self._float), mean, deviation)

    def integers(self, low: int, high: int) -> NDArray[Any]:
        return self.rng.integers(
            low, high, self._shape, self._dtype if self._dtype.kind in "iu" else np.int64
        )

    def zeros(self) -> NDArray[Any]:
        return np.zeros(self._shape, self._dtype)

    def ones(self) -> NDArray[Any]:
        structs = self.zeros()  # Assigning leaves a struct's padding as it is, so it must start defined.
        structs[...] = 1
        return structs

    def _by_field(self, filler: str, *arguments: Any) -> NDArray[Any]:
        structs = self.zeros()
        for name in self._dtype.names or ():
            member = Fillers(structs[name].shape, structs[name].dtype, self._seeds)
            structs[name] = getattr(member, filler)(*arguments)
        return structs


def _scaled(values: NDArray[Any], offset: float, scale: float) -> NDArray[Any]:
    if (offset, scale) != (0, 1):
        values *= scale
        values += offset
    return values
