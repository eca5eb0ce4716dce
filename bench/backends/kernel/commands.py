"""The commands of one execution, for `steps` and for a `host` hook alike."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bench.backends.kernel.arrays import Array, Bytes, Part
from bench.backends.kernel.binding import Bound
from bench.backends.kernel.buffers import Buffer
from bench.backends.kernel.device import Device, Duration, Memory
from bench.errors import suggestion
from bench.measure.protocol import Fault
from bench.suite.schema import Mistake, Where


class Commands:
    """Enqueues on one side's buffers, and keeps the durations that make up the case's time."""

    def __init__(self, device: Device, arrays: Mapping[str, Array], buffers: Mapping[str, Buffer]) -> None:
        self._device = device
        self._declared = {name: (array, buffers[name]) for name, array in arrays.items()}
        self._staging: dict[tuple[str, bool], Bytes] = {}
        self._parts: dict[tuple[Buffer, Part], Memory] = {}
        self.downloaded: dict[str, Bytes] = {}
        self.begin()

    def begin(self) -> None:
        self.bound = dict(self._declared)
        self.launched: list[Bound] = []
        self._durations: list[Duration] = []

    def device_time(self) -> float:
        """The sum over the commands since `begin`, once they have finished."""
        if not self._durations:
            raise Fault("nothing was launched, so there is nothing to time")
        return sum(duration() for duration in self._durations)

    def launch(self, launch: Bound) -> None:
        self.launched.append(launch)
        arguments = list(map(self._on_device, launch.arguments))
        self._durations.append(self._device.launch(launch.kernel, arguments, launch.grid))

    def read(self, name: str, at: Where) -> NDArray[Any]:
        array, buffer = self._find(name, at)
        raw = np.empty(array.nbytes, np.uint8)
        buffer.memory.read(raw)
        return array.view(raw)

    def write(self, name: str, values: ArrayLike, at: Where) -> None:
        array, buffer = self._find(name, at)
        buffer.memory.write(array.type.store(values, array.shape).reshape(-1).view(np.uint8))

    def fill(self, name: str, value: Any, at: Where) -> None:
        array, buffer = self._find(name, at)
        try:
            pattern = array.type.pack(value).reshape(-1).view(np.uint8)
        except ValueError as error:
            raise Mistake(at, f"'{name}' can't be filled: {error}") from None
        self._durations.append(buffer.memory.fill(pattern))

    def swap(self, first: str, second: str, at: Where) -> None:
        ours, theirs = self._find(first, at), self._find(second, at)
        if (ours[0].type, ours[0].image) != (theirs[0].type, theirs[0].image):
            raise Mistake(at, f"'{first}' and '{second}' must have one type to be swapped; use `like`")
        self.bound[first], self.bound[second] = theirs, ours

    def upload(self, name: str, pinned: bool, at: Where) -> None:
        array, buffer = self._find(name, at)
        if array.raw is None:
            raise Mistake(at, f"'{name}' has nothing to upload; give it an `init`")
        if (name, pinned) not in self._staging:
            self._staging[name, pinned] = self._host_memory(array.nbytes, pinned)
            self._staging[name, pinned][:] = array.raw
        self._durations.append(buffer.memory.write(self._staging[name, pinned]))

    def download(self, name: str, pinned: bool, at: Where) -> None:
        array, buffer = self._find(name, at)
        if name not in self.downloaded:
            self.downloaded[name] = self._host_memory(array.nbytes, pinned)
        self._durations.append(buffer.memory.read(self.downloaded[name]))

    def _on_device(self, argument: Any) -> Any:
        if isinstance(argument, str):
            return self.bound[argument][1].memory
        if not isinstance(argument, Part):
            return argument
        array, buffer = self.bound[argument.parent]
        if (buffer, argument) not in self._parts:
            start = argument.start * array.type.size
            size = argument.count * array.type.size if argument.count else array.nbytes - start
            self._parts[buffer, argument] = buffer.memory.region(start, size)
        return self._parts[buffer, argument]

    def _host_memory(self, nbytes: int, pinned: bool) -> Bytes:
        return self._device.pinned(nbytes) if pinned else np.zeros(nbytes, np.uint8)

    def _find(self, name: str, at: Where) -> tuple[Array, Buffer]:
        if name not in self.bound:
            raise Mistake(at, f"there is no buffer '{name}'; {suggestion(name, self.bound)}")
        return self.bound[name]
