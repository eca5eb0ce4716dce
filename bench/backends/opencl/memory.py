"""An array on the device: set, restored, read, and guarded against writes just outside it."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from bench.backends.kernel.inputs import GUARD_BYTES, Array
from bench.backends.opencl.device import Device
from bench.measure.protocol import Fault

POISONS = (0xFF, 0x5A)
"""The bytes that outputs start with, before and after timing. The first is NaN as any float, but as an
integer it could be the right answer; no value is both."""

_CHUNK_BYTES = 2**22
_CHANNEL_TYPES = {"f": "FLOAT", "i": "SIGNED_INT", "u": "UNSIGNED_INT"}
_NORMALIZED_TYPES = {"i": "SNORM_INT", "u": "UNORM_INT"}
_guard_seeds = itertools.count()


def same_bytes(ours: NDArray[np.uint8], theirs: NDArray[np.uint8]) -> bool:
    return ours.size == theirs.size and all(
        np.array_equal(ours[start : start + _CHUNK_BYTES], theirs[start : start + _CHUNK_BYTES])
        for start in range(0, ours.size, _CHUNK_BYTES)
    )


class Buffer:
    """Bytes that one side or both use. `initial` is None for an output, and for an upload's target."""

    def __init__(self, device: Device, nbytes: int, initial: NDArray[np.uint8] | None) -> None:
        self.nbytes = nbytes
        self.initial = initial
        self.written = initial is None
        self._device = device
        self._queue = device.queue
        self._guards: list[tuple[int, NDArray[np.uint8]]] = []
        self.cl: Any = self._allocate()

    def _allocate(self) -> Any:
        self._margin = max(GUARD_BYTES, self._device.cl.mem_base_addr_align // 8)
        self._whole = cl.Buffer(self._device.context, cl.mem_flags.READ_WRITE, self.nbytes + 2 * self._margin)
        return self._whole.get_sub_region(self._margin, self.nbytes)

    def holds(self, nbytes: int, initial: NDArray[np.uint8] | None) -> bool:
        if self.initial is None or initial is None:
            return self.initial is initial and self.nbytes == nbytes
        return same_bytes(self.initial, initial)

    def reset(self, poison: int) -> None:
        """As before the first launch."""
        if self.initial is None:
            self.fill(np.full(1, poison, np.uint8))
        elif self.written and self._pristine:
            cl.enqueue_copy(self._queue, self.cl, self._pristine)
        else:
            self.write(self.initial)

    def fill(self, pattern: NDArray[np.uint8]) -> cl.Event:
        if self.nbytes % 8 == 0 and 8 % pattern.size == 0:
            pattern = np.tile(pattern, 8 // pattern.size)  # PoCL fills one pattern at a time.
        return cl.enqueue_fill_buffer(self._queue, self.cl, pattern, 0, self.nbytes)

    def write(self, source: NDArray[Any]) -> cl.Event:
        return cl.enqueue_copy(self._queue, self.cl, source)

    def read(self, target: NDArray[Any]) -> cl.Event:
        return cl.enqueue_copy(self._queue, target, self.cl)

    @contextmanager
    def mapped(self) -> Iterator[NDArray[np.uint8]]:
        raw, _ = cl.enqueue_map_buffer(self._queue, self.cl, cl.map_flags.READ, 0, self.nbytes, np.uint8)
        try:
            yield raw
        finally:
            raw.base.release(self._queue)

    def notice_writes(self) -> None:
        if not self.written and self.initial is not None:
            with self.mapped() as now:
                self.written = not same_bytes(now, self.initial)

    def post_guards(self, sign: int) -> None:
        """Moderate floats, unlike any other buffer's, so that a stray copy or sum changes them."""
        floats = np.random.default_rng(next(_guard_seeds)).uniform(1000, 2000, (2, self._margin // 4))
        before, after = (sign * floats).astype(np.float32).view(np.uint8)
        self._guards = [(0, before), (self._margin + self.nbytes, after)]
        for offset, guard in self._guards:
            cl.enqueue_copy(self._queue, self._whole, guard, dst_offset=offset)

    def stray_write(self) -> int | None:
        """The offset from the buffer's start of the first guard byte that changed."""
        for offset, guard in self._guards:
            now = np.empty_like(guard)
            cl.enqueue_copy(self._queue, now, self._whole, src_offset=offset)
            if (changed := np.flatnonzero(now != guard)).size:
                return offset + int(changed[0]) - self._margin
        return None

    @cached_property
    def _pristine(self) -> cl.Buffer | None:
        """A copy on the device, so that a GPU does not sit idle behind the bus between samples."""
        if self._device.info.type == "cpu" or self.nbytes > self._device.cl.global_mem_size // 8:
            return None
        return cl.Buffer(self._device.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=self.initial)


class Image(Buffer):
    """It has no guards: its layout is the driver's."""

    _pristine = None

    def __init__(self, device: Device, array: Array, initial: NDArray[np.uint8] | None) -> None:
        self._array = array
        self._area: Any = {"origin": (0, 0), "region": array.shape[::-1]}
        super().__init__(device, array.nbytes, initial)

    def _allocate(self) -> Any:
        element = self._array.type.element
        channel = (_NORMALIZED_TYPES if self._array.normalized else _CHANNEL_TYPES).get(element.kind, "")
        channel = {"FLOAT16": "HALF_FLOAT", "FLOAT32": "FLOAT"}.get(
            name := f"{channel}{element.itemsize * 8}", name
        )
        if not hasattr(cl.channel_type, channel):
            raise Fault(f"OpenCL has no image of {'normalized ' * self._array.normalized}{element}")
        layout = cl.ImageFormat(
            getattr(cl.channel_order, str(self._array.image).upper()), getattr(cl.channel_type, channel)
        )
        flags = cl.mem_flags.READ_WRITE
        if layout not in cl.get_supported_image_formats(
            self._device.context, flags, cl.mem_object_type.IMAGE2D
        ):
            raise Fault(f"the device has no {self._array.image} images of {element}", "skipped")
        return cl.create_image(self._device.context, flags, layout, shape=self._array.shape[::-1])

    def shows(self, array: Array) -> bool:
        return replace(self._array, initial=None) == replace(array, initial=None)

    def fill(self, pattern: NDArray[np.uint8]) -> cl.Event:
        return self.write(np.tile(pattern, self.nbytes // pattern.size))

    def write(self, source: NDArray[Any]) -> cl.Event:
        return cl.enqueue_copy(self._queue, self.cl, source, **self._area)

    def read(self, target: NDArray[Any]) -> cl.Event:
        return cl.enqueue_copy(self._queue, target, self.cl, **self._area)

    @contextmanager
    def mapped(self) -> Iterator[NDArray[np.uint8]]:
        raw = np.empty(self.nbytes, np.uint8)
        self.read(raw)
        yield raw

    def post_guards(self, sign: int) -> None:
        pass


def allocate(
    device: Device, arrays: dict[str, Array], uploaded: set[str], theirs: dict[str, Buffer]
) -> dict[str, Buffer]:
    """A buffer for each array. Those of the other side are shared where they would hold the same."""
    spare, buffers = dict(theirs), {}
    # Namesakes choose first; what is left may have been renamed.
    for name in sorted(arrays, key=lambda name: name not in theirs):
        array = arrays[name]
        initial = None if name in uploaded else array.raw
        for other in [name] if name in spare else list(spare):
            buffer = spare[other]
            alike = buffer.shows(array) if isinstance(buffer, Image) else not array.image
            if alike and buffer.holds(array.nbytes, initial):
                buffers[name] = spare.pop(other)
                break
        else:
            buffers[name] = (
                Image(device, array, initial) if array.image else Buffer(device, array.nbytes, initial)
            )
    return buffers
