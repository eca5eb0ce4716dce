"""What a kernel case is asked to do, apart from how: its input data, and the values that it is passed."""

import hashlib
import zlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.backends.kernel.arrays import Inputs, LocalMemory, Sampler
from bench.backends.kernel.checks import Check
from bench.stats.workload import Workload
from bench.suite.expressions import plain


class KernelWorkload:
    """It keeps the names and values behind the checksums, so as to say what changed."""

    def __init__(
        self, data: dict[str, str], passed: Mapping[str, Any], checks: Callable[[], list[Check]], cache: str
    ) -> None:
        """`passed` holds the values that reach a kernel. `checks` can be slow, and is seldom needed."""
        self.data = data
        self._values = {
            name: _spelled(value)
            for name, value in passed.items()
            if not isinstance(value, LocalMemory | Sampler)
        }
        self._checks = checks
        self._cache = cache
        inputs = sorted(data.values())
        self._without_answers = Workload(
            whole=_digest((inputs, sorted(self._values.values()), cache)),
            data=_digest((inputs, [], cache)),
            values={name: _digest(value)[:8] for name, value in self._values.items()},
        )

    def summary(self) -> Workload:
        answers = sorted(_checksum(check.want) for check in self._checks()) if self._values else []
        return replace(self._without_answers, answers=_digest(answers) if answers else "")

    def difference(self, base: "KernelWorkload") -> str | None:
        if self._without_answers.same_as(base._without_answers):
            return None
        if self._cache != base._cache:
            return f"the cache went from {base._cache} to {self._cache}"
        ours, theirs = self.summary(), base.summary()
        if ours.same_as(theirs):
            return None
        for name in ours.changed_values(theirs):
            return f"{name} went from {base._values[name]:.40} to {self._values[name]:.40}"
        changed = {name for name, _ in self.data.items() ^ base.data.items()}
        return f"the input data differs ({', '.join(sorted(changed))})"


def data_checksums(inputs: Inputs) -> dict[str, str]:
    """Outputs and zeroed buffers are scratch."""
    arrays = inputs.arrays
    data = {
        name: _checksum(raw) for name, array in arrays.items() if (raw := array.raw) is not None and raw.max()
    }
    # A kernel without inputs, such as a fractal, does as much as it has to fill.
    return data or {"the outputs' size": str(max((array.nbytes for array in arrays.values()), default=0))}


def _digest(content: object) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()[:12]


def _checksum(array: NDArray[Any]) -> str:
    raw = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    return f"{raw.size}:{zlib.crc32(raw.data)}"


def _spelled(value: Any) -> str:
    """2 and 2.0 are one value."""
    value = plain(value)
    return str(int(value) if isinstance(value, float | np.floating) and float(value).is_integer() else value)
