"""What a case is asked to do, apart from how: its input data. Only equal workloads are compared."""

import hashlib
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.backends.kernel.arrays import Inputs, LocalMemory, Sampler
from bench.backends.kernel.checks import Check
from bench.suite.expressions import plain


@dataclass(frozen=True)
class Workload:
    data: dict[str, str]
    values: dict[str, str]
    checks: Callable[[], list[Check]]
    """References can be slow to make, and matter only where a value changed."""
    cache: str

    @classmethod
    def of(
        cls, data: dict[str, str], passed: dict[str, Any], checks: Callable[[], list[Check]], cache: str
    ) -> "Workload":
        """`passed` holds the values that reach a kernel."""
        values = {
            name: _spelled(value)
            for name, value in passed.items()
            if not isinstance(value, LocalMemory | Sampler)
        }
        return cls(data, values, checks, cache)

    @property
    def digest(self) -> str:
        content = sorted(self.data.values()), sorted(self.values.values()), self.cache
        return hashlib.sha256(repr(content).encode()).hexdigest()[:12]

    def difference(self, base: "Workload") -> str | None:
        """Names may change, and so may a value that the right answer does not depend on."""
        if self.cache != base.cache:
            return f"the cache went from {base.cache} to {self.cache}"
        shared = sorted(self.values.keys() & base.values.keys())
        name = next((name for name in shared if self.values[name] != base.values[name]), None)
        if name and not (self.checks() and self._answers() == base._answers()):
            return f"{name} went from {base.values[name]:.40} to {self.values[name]:.40}"
        if sorted(self.data.values()) == sorted(base.data.values()):
            return None
        changed = {name for name, _ in self.data.items() ^ base.data.items()}
        return f"the input data differs ({', '.join(sorted(changed))})"

    def _answers(self) -> list[str]:
        return sorted(_checksum(check.want) for check in self.checks())


def data_checksums(inputs: Inputs) -> dict[str, str]:
    """Outputs and zeroed buffers are scratch."""
    arrays = inputs.arrays
    data = {
        name: _checksum(raw) for name, array in arrays.items() if (raw := array.raw) is not None and raw.max()
    }
    # A kernel without inputs, such as a fractal, does as much as it has to fill.
    return data or {"the outputs' size": str(max((array.nbytes for array in arrays.values()), default=0))}


def _checksum(array: NDArray[Any]) -> str:
    raw = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    return f"{raw.size}:{zlib.crc32(raw.data)}"


def _spelled(value: Any) -> str:
    """2 and 2.0 are one value."""
    value = plain(value)
    return str(int(value) if isinstance(value, float | np.floating) and float(value).is_integer() else value)
