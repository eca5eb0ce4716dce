"""What a callable returned, and how that differs from what it should have."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bench.backends.kernel.mismatch import DEFAULT_RTOL, mismatch

_NO_POISON = -1


@dataclass(frozen=True)
class Outcome:
    value: Any
    """Arrays, numbers and text, in lists and dicts. None stands for whatever can't be compared."""
    rtol: float | None
    """For a type that had to be widened on its way here, such as bfloat16."""

    @classmethod
    def read(cls, tree: Any, folder: Path) -> "Outcome":
        widened = []

        def value_of(node: Any) -> Any:
            match node:
                case {"array": int(number), "rtol": rtol}:
                    widened.append(rtol or 0)
                    return np.load(folder / f"{number}.npy", allow_pickle=False)
                case {"items": items}:
                    return {key: value_of(item) for key, item in items.items()}
                case list():
                    return list(map(value_of, node))
            return node

        return cls(value_of(tree), max(widened, default=0) or None)

    @property
    def is_comparable(self) -> bool:
        return _holds_data(self.value)

    def differs_from(self, other: "Outcome") -> str | None:
        """With half the digits of a check, since both round, and a long sum in a new order loses many."""
        widened = self.rtol or other.rtol
        return Tolerance(widened and widened**0.5, loose=True).difference("result", self.value, other.value)


@dataclass(frozen=True)
class Tolerance:
    rtol: float | None = None
    atol: float | None = None
    loose: bool = False

    def difference(self, name: str, got: Any, want: Any) -> str | None:
        if isinstance(got, dict) and isinstance(want, dict):
            if missing := want.keys() - got.keys():
                return f"{name} has no '{min(missing)}'"
            pairs = [(f"{name}[{key!r}]", got[key], want[key]) for key in want]
        elif isinstance(got, list) and isinstance(want, list | tuple):
            if len(got) != len(want):
                return f"{name} has {len(got)} items, expected {len(want)}"
            if not all(isinstance(item, int | float) for item in got):
                pairs = [
                    (f"{name}[{index}]", *pair) for index, pair in enumerate(zip(got, want, strict=True))
                ]
            else:
                return self._of_arrays(name, got, want)
        else:
            return None if want is None else self._of_arrays(name, got, want)
        return next(filter(None, (self.difference(*pair) for pair in pairs)), None)

    def _of_arrays(self, name: str, got: Any, want: Any) -> str | None:
        try:
            ours, theirs = np.asarray(got), np.asarray(want)
            if not self.loose:
                theirs = np.broadcast_to(theirs, ours.shape)
        except ValueError:
            return f"{name} is {_summary(got)}, expected {_summary(want)}"
        are_numbers = ours.dtype.kind in "biufc" and theirs.dtype.kind in "biufc"
        if ours.shape != theirs.shape or (not are_numbers and ours.tolist() != theirs.tolist()):
            return f"{name} is {_summary(got)}, expected {_summary(want)}"
        if not are_numbers:
            return None
        rtol = self.rtol
        floats = [array.real.itemsize for array in (ours, theirs) if array.dtype.kind in "fc"]
        if rtol is None and self.loose and floats:
            rtol = DEFAULT_RTOL[min(floats)] ** 0.5
        return mismatch(name, ours, theirs, rtol, self.atol, _NO_POISON)


def _holds_data(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_data, value.values() if isinstance(value, dict) else value))
    return value is not None


def _summary(value: Any) -> str:
    is_array = isinstance(value, np.ndarray) and value.ndim
    return f"an array of shape {value.shape}" if is_array else f"{value!r:.60}"
