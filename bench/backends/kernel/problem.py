"""A case's inputs and references. They are made once, and shared by the sides, rounds and cases that can."""

from collections.abc import Callable, Mapping
from functools import cached_property

import psutil

from bench.backends.kernel.arrays import Inputs
from bench.backends.kernel.checks import Check
from bench.backends.kernel.device import Device, Memory
from bench.backends.kernel.workload import data_checksums

_SHARE_OF_DEVICE = 1 / 8
_SHARE_OF_HOST = 1 / 4
_ACCEPTED_KEPT = 2
"""One output for each side."""


class Problem:
    def __init__(self, inputs: Inputs, device: Device) -> None:
        self.inputs = inputs
        self.checks: dict[str, list[Check]] = {}
        """By what they were made from, since the sides may expect different things."""
        self.footprint = sum(array.nbytes for array in inputs.arrays.values())
        self._device = device
        self._room = _room_on(device)
        self._copies: dict[str, Memory] = {}
        self._accepted: dict[Check, list[dict[str, Memory]]] = {}

    @cached_property
    def checksums(self) -> dict[str, str]:
        return data_checksums(self.inputs)

    def copy_on_device(self, name: str, written: bool) -> Memory | None:
        """An input as it was before any launch, so that a GPU does not sit idle behind the bus."""
        array = self.inputs.arrays[name]
        if array.raw is None or array.image or (array.nbytes if written else self.footprint) > self._room:
            return None
        if name not in self._copies:
            self._copies[name] = self._device.allocate(array.nbytes)
            self._copies[name].write(array.raw)
        return self._copies[name]

    def was_accepted(self, check: Check, outputs: Mapping[str, Memory]) -> bool:
        """Whether the very same bytes have passed this check on the host."""
        return any(
            all(outputs[name].equals(copy) for name, copy in copies.items())
            for copies in self._accepted.get(check, ())
        )

    def accept(self, check: Check, outputs: Mapping[str, Memory]) -> None:
        if self.footprint > self._room or any(self.inputs.arrays[name].image for name in outputs):
            return
        copies = {name: self._device.allocate(memory.nbytes) for name, memory in outputs.items()}
        for name, copy in copies.items():
            copy.copy_from(outputs[name])
        self._accepted[check] = [copies, *self._accepted.get(check, ())][:_ACCEPTED_KEPT]


class Problems:
    """Those that one process has made. On a CPU they would crowd the buffers, and last for one round."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._room = min(_room_on(device), _SHARE_OF_HOST * psutil.virtual_memory().available)
        self._kept: dict[str, Problem] = {}

    def get(self, key: str, make: Callable[[], Inputs]) -> Problem:
        if key not in self._kept:
            problem = Problem(make(), self._device)
            if problem.footprint > self._room > 0:
                self._kept.clear()  # It may need all of the device.
            self._kept[key] = problem
        return self._kept[key]

    def trim(self) -> None:
        """Cases take their rounds in turn, so the latest is the last to be needed again."""
        while self._kept and sum(problem.footprint for problem in self._kept.values()) >= self._room:
            self._kept.popitem()


def _room_on(device: Device) -> float:
    return _SHARE_OF_DEVICE * device.limits.memory if device.limits.own_memory else 0
