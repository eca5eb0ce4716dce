"""The commands of one execution, for `steps` and for a `host` hook alike."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import ArrayLike, NDArray

from bench.backends.kernel.binding import Bound
from bench.backends.kernel.inputs import Array
from bench.backends.opencl.device import Device, duration
from bench.backends.opencl.memory import Buffer
from bench.errors import suggestion
from bench.measure.protocol import Fault
from bench.suite.schema import Mistake, Where


class Commands:
    """Enqueues on one side's buffers, and keeps the events that make up the case's time."""

    def __init__(self, device: Device, arrays: Mapping[str, Array], buffers: Mapping[str, Buffer]) -> None:
        self._device = device
        self._declared = {name: (array, buffers[name]) for name, array in arrays.items()}
        self._staging: dict[tuple[str, bool], NDArray[np.uint8]] = {}
        self.downloaded: dict[str, NDArray[np.uint8]] = {}
        self.begin()

    def begin(self) -> None:
        self.bound = dict(self._declared)
        self._events: list[cl.Event] = []

    def device_time(self) -> float:
        """The sum over the commands since `begin`, once they have finished."""
        if not self._events:
            raise Fault("nothing was launched, so there is nothing to time")
        return sum(map(duration, self._events))

    def launch(self, launch: Bound) -> None:
        for index, argument in enumerate(launch.arguments):
            launch.kernel.set_arg(
                index, self.bound[argument][1].cl if isinstance(argument, str) else argument
            )
        queue = self._device.queue
        self._events.append(
            cl.enqueue_nd_range_kernel(queue, launch.kernel, launch.global_size, launch.local_size)
        )

    def read(self, name: str, at: Where) -> NDArray[Any]:
        array, buffer = self._find(name, at)
        raw = np.empty(array.nbytes, np.uint8)
        buffer.read(raw)
        return array.view(raw)

    def write(self, name: str, values: ArrayLike, at: Where) -> None:
        array, buffer = self._find(name, at)
        raw = np.zeros(array.nbytes, np.uint8)
        array.view(raw)[...] = values
        buffer.write(raw)

    def fill(self, name: str, value: Any, at: Where) -> None:
        array, buffer = self._find(name, at)
        try:
            pattern = array.type.pack(value).reshape(-1).view(np.uint8)
        except ValueError as error:
            raise Mistake(at, f"'{name}' can't be filled: {error}") from None
        self._events.append(buffer.fill(pattern))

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
        self._events.append(buffer.write(self._staging[name, pinned]))

    def download(self, name: str, pinned: bool, at: Where) -> None:
        array, buffer = self._find(name, at)
        if name not in self.downloaded:
            self.downloaded[name] = self._host_memory(array.nbytes, pinned)
        self._events.append(buffer.read(self.downloaded[name]))

    def _host_memory(self, nbytes: int, pinned: bool) -> NDArray[np.uint8]:
        if not pinned:
            return np.zeros(nbytes, np.uint8)
        buffer = cl.Buffer(self._device.context, cl.mem_flags.ALLOC_HOST_PTR, nbytes)
        both_ways = cl.map_flags.READ | cl.map_flags.WRITE
        return np.asarray(
            cl.enqueue_map_buffer(self._device.queue, buffer, both_ways, 0, nbytes, np.uint8)[0]
        )

    def _find(self, name: str, at: Where) -> tuple[Array, Buffer]:
        if name not in self.bound:
            raise Mistake(at, f"there is no buffer '{name}'; {suggestion(name, self.bound)}")
        return self.bound[name]
