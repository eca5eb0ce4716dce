"""Hold head's outputs against the base's, for a case that has no `expect`.

The base is no specification: a correct change may round otherwise, split a sum otherwise, or let
atomics run in another order. So only a difference that none of these explains is reported.
"""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.backends.kernel.arrays import Array, Part, same_bytes
from bench.backends.kernel.binding import Bound
from bench.backends.kernel.device import Parameter
from bench.backends.kernel.mismatch import BFLOAT16_RTOL, DEFAULT_RTOL, mismatch
from bench.suite.sources import Code

_ATOMIC = re.compile(r"\batom(?:ic)?(?:_\w+|[A-Z]\w*)\s*\(")
LEAST_REDUCTION = 4
"""Partial results are at least this many times fewer than the values that they come from."""


@dataclass(frozen=True)
class Outputs:
    """One side's buffers after one execution."""

    written: Mapping[str, NDArray[Any]]
    """Those that either side may have changed."""
    arrays: Mapping[str, Array]
    launches: list[Bound]
    code: Code
    poison: int

    def values(self, name: str) -> NDArray[Any]:
        array = self.arrays[name]
        return (
            self.written[name]
            if array.initial is None or name in self.written
            else array.type.visible(array.initial)
        )

    def has_changed(self, name: str) -> bool:
        array, now = self.arrays[name], self.values(name)
        if array.initial is None:
            return not _unwritten(now, self.poison).all()
        return not same_bytes(_raw(now), _raw(array.type.visible(array.initial)))

    def has_results(self, name: str) -> bool:
        if name not in self.arrays:
            return True
        now = self.values(name)
        return self.has_changed(name) and (now.dtype.kind != "f" or not np.isnan(now).all())

    def uses(self, name: str) -> list[tuple[Bound, Parameter]]:
        return [
            (launch, parameter)
            for launch in self.launches
            for parameter, value in zip(launch.kernel.parameters, launch.arguments, strict=True)
            if name == (value.parent if isinstance(value, Part) else value)
        ]

    def holds_partial_results(self, name: str) -> bool:
        """Whether it has one value for each work-group or work-item of a reduction."""
        lanes, now = self.arrays[name].type.lanes, self.values(name)
        counts = {now.size // lanes, int(np.count_nonzero(~_unwritten(now, self.poison))) // lanes}
        largest = max(math.prod(array.shape) * array.type.lanes for array in self.arrays.values())
        for launch, _ in self.uses(name):
            items = math.prod(launch.grid.global_size)
            workers = {items, items // math.prod(launch.grid.local_size or ())}
            if any(count * LEAST_REDUCTION <= largest for count in counts & workers):
                return True
        return False

    @property
    def uses_atomics(self) -> bool:
        return any(map(_ATOMIC.search, (self.code.text, *self.code.headers)))


def differences(head: Outputs, base: Outputs) -> dict[str, str]:
    """By the base's name for each output that differs."""
    found: dict[str, str] = {}
    renamed = dict(
        zip(
            (name for name in base.written if name not in head.arrays),
            (name for name in head.written if name not in base.arrays),
            strict=False,
        )
    )
    for theirs in filter(base.has_changed, base.written):
        ours = renamed.get(theirs, theirs)
        if ours not in head.arrays or _is_scratch(base.uses(theirs), bool(head.uses(ours))):
            continue
        is_partial = head.holds_partial_results(ours) and base.holds_partial_results(theirs)
        is_unordered = head.uses_atomics or base.uses_atomics
        is_coarse = head.arrays[ours].type.bfloat16 or base.arrays[theirs].type.bfloat16
        for label, got, want in _fields(ours, head.values(ours), base.values(theirs)):
            rtol = tolerance_between(got, want, is_coarse)
            if not (difference := _elementwise(label, got, want, rtol, head.poison)):
                continue
            got, want = (values[~_unwritten(values, head.poison)] for values in (got, want))
            if is_partial and _same_total(got, want, rtol):
                continue
            if not (is_unordered and _same_values(got, want, rtol)):
                found.setdefault(theirs, difference)
    return found


def _is_scratch(uses: list[tuple[Bound, Parameter]], used_by_head: bool) -> bool:
    """What one kernel hands to another is the program's own affair."""
    is_handed_on = len({launch.kernel.name for launch, _ in uses}) > 1
    return is_handed_on and (uses[-1][1].read_only or not used_by_head)


def _raw(values: NDArray[Any]) -> NDArray[np.uint8]:
    return np.ascontiguousarray(values).reshape(-1).view(np.uint8)


def _unwritten(values: NDArray[Any], poison: int) -> NDArray[np.bool_]:
    word = f"u{math.gcd(values.itemsize, 8)}"
    is_poison = _raw(values).view(word) == np.full(8, poison, np.uint8).view(word)[0]
    return np.asarray(is_poison.reshape(*values.shape, -1).all(axis=-1))


def _fields(name: str, ours: NDArray[Any], theirs: NDArray[Any]) -> Iterator[tuple[str, Any, Any]]:
    if not ours.dtype.names and not theirs.dtype.names:
        yield name, ours, theirs
    for field in ours.dtype.names or ():
        if field in (theirs.dtype.names or ()):
            yield from _fields(f"{name}.{field}", ours[field], theirs[field])


def _elementwise(name: str, ours: NDArray[Any], theirs: NDArray[Any], rtol: float, poison: int) -> str | None:
    if ours.size == theirs.size:
        theirs = theirs.reshape(ours.shape)
    elif ours.ndim == theirs.ndim:  # Padding may come and go.
        common = tuple(slice(min(sizes)) for sizes in zip(ours.shape, theirs.shape, strict=True))
        ours, theirs = ours[common], theirs[common]
    else:
        return f"{name} has the shape {ours.shape}, but {theirs.shape} in the base"
    found = _mismatch(name, ours, theirs, rtol, poison)
    if found and theirs.dtype.kind == "f":  # What the base leaves unwritten is nobody's result.
        found = _mismatch(name, ours, np.where(_unwritten(theirs, poison), ours, theirs), rtol, poison)
    return found


def _same_values(ours: NDArray[Any], theirs: NDArray[Any], rtol: float) -> bool:
    return ours.size == theirs.size and not _mismatch("", np.sort(ours), np.sort(theirs), rtol, 0)


def _same_total(ours: NDArray[Any], theirs: NDArray[Any], rtol: float) -> bool:
    if not rtol:
        return bool(ours.sum() == theirs.sum())
    ours, theirs = ours.astype(np.float64), theirs.astype(np.float64)
    return bool(abs(ours.sum() - theirs.sum()) <= rtol * abs(theirs).sum())


def _mismatch(name: str, ours: NDArray[Any], theirs: NDArray[Any], rtol: float, poison: int) -> str | None:
    return mismatch(name, ours, theirs, rtol, None, poison, reference="the base has")


def tolerance_between(ours: NDArray[Any], theirs: NDArray[Any], is_bfloat16: bool) -> float:
    """Half the digits of a check's, since both sides round, and a long sum in a new order loses many."""
    floats = [array.real.itemsize for array in (ours, theirs) if array.dtype.kind in "fc"]
    return math.sqrt(BFLOAT16_RTOL if is_bfloat16 else DEFAULT_RTOL[min(floats)]) if floats else 0.0
