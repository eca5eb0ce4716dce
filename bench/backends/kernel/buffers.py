"""An array on the device: set, restored, and guarded against writes just outside it."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from bench.backends.kernel.arrays import Array, Bytes, same_bytes
from bench.backends.kernel.device import Device, Memory
from bench.backends.kernel.problem import Problem

POISONS = (0xFF, 0x5A)
"""The bytes that outputs start with, before and after timing. The first is NaN as any float, but as an
integer it could be the right answer; no value is both."""

_guard_seeds = itertools.count()


class Buffer:
    """Bytes that one side or both use. `initial` is None for an output, and for an upload's target."""

    def __init__(
        self,
        device: Device,
        array: Array,
        initial: Bytes | None,
        pristine: Callable[[bool], Memory | None],
        variable: Memory | None = None,
    ) -> None:
        """`pristine(written)` may give a copy of `initial` on the device."""
        self.nbytes = array.nbytes
        self.initial = initial
        self.written = initial is None
        self._pristine = pristine
        self._is_variable = variable is not None
        self._image = replace(array, initial=None) if array.image else None
        self._margins: dict[int, Memory] = {}
        self._guards: dict[int, Bytes] = {}
        if variable:
            self.memory = variable
        elif array.image:  # It has no guards: its layout is the driver's.
            self.memory = device.allocate_image(array)
        elif margin := device.limits.guard:
            whole = device.allocate(self.nbytes + 2 * margin)
            self.memory = whole.region(margin, self.nbytes)
            self._margins = {at: whole.region(margin + at, margin) for at in (-margin, self.nbytes)}
        else:
            self.memory = device.allocate(self.nbytes)

    def can_hold(self, array: Array, initial: Bytes | None) -> bool:
        if self._is_variable or self._image != (replace(array, initial=None) if array.image else None):
            return False
        if self.initial is None or initial is None:
            return self.initial is initial and self.nbytes == array.nbytes
        return same_bytes(self.initial, initial)

    def reset(self, poison: int) -> None:
        """As before the first launch."""
        if self.initial is None:
            self.memory.fill(np.full(1, poison, np.uint8))
        elif copy := self._pristine(self.written):
            self.memory.copy_from(copy)
        else:
            self.memory.write(self.initial)

    def notice_writes(self) -> None:
        if self.written or self.initial is None:
            return
        if copy := self._pristine(False):
            self.written = not self.memory.equals(copy)
        else:
            with self.memory.mapped() as now:
                self.written = not same_bytes(now, self.initial)

    def post_guards(self, sign: int) -> None:
        """Moderate floats, unlike any other buffer's, so that a stray copy or sum changes them."""
        for offset, margin in self._margins.items():
            floats = np.random.default_rng(next(_guard_seeds)).uniform(1000, 2000, margin.nbytes // 4)
            self._guards[offset] = (sign * floats).astype(np.float32).view(np.uint8)
            margin.write(self._guards[offset])

    def stray_write(self) -> int | None:
        """The offset from the buffer's start of the first guard byte that changed."""
        for offset, guard in self._guards.items():
            now = np.empty_like(guard)
            self._margins[offset].read(now)
            if (changed := np.flatnonzero(now != guard)).size:
                return offset + int(changed[0])
        return None


def allocate(
    device: Device,
    problem: Problem,
    uploaded: set[str],
    variables: dict[str, Memory],
    theirs: dict[str, Buffer],
) -> dict[str, Buffer]:
    """A buffer for each array. Those of the other side are shared where they would hold the same."""
    arrays, spare, buffers = problem.inputs.arrays, dict(theirs), {}
    # Namesakes choose first; what is left may have been renamed.
    for name in sorted(arrays, key=lambda name: name not in theirs):
        array = arrays[name]
        initial = None if name in uploaded else array.raw
        for other in [name] if name in spare else list(spare):
            if name not in variables and spare[other].can_hold(array, initial):
                buffers[name] = spare.pop(other)
                break
        else:
            pristine = partial(problem.copy_on_device, name)
            buffers[name] = Buffer(device, array, initial, pristine, variables.get(name))
    return buffers
