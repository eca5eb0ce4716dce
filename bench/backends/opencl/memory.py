"""OpenCL's buffers and images."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import pyopencl as cl

from bench.backends.kernel.arrays import Array, Bytes
from bench.backends.kernel.device import Duration, Memory
from bench.backends.opencl.queue import Queue
from bench.measure.protocol import Fault

_PATTERN_SIZES = (1, 2, 4, 8, 16, 32, 64, 128)
"""Those that clEnqueueFillBuffer takes."""
_COMPARING_ITEMS = 2**18
_CHANNEL_TYPES = {"f": "FLOAT", "i": "SIGNED_INT", "u": "UNSIGNED_INT"}
_NORMALIZED_TYPES = {"i": "SNORM_INT", "u": "UNORM_INT"}


class Buffer(Memory):
    """A range of one allocation. Only a range that a kernel gets needs the device's alignment."""

    def __init__(self, queue: Queue, whole: cl.Buffer, offset: int, nbytes: int) -> None:
        self.nbytes = nbytes
        self._queue = queue
        self._whole = whole
        self._offset = offset

    @cached_property
    def handle(self) -> Any:
        if self.nbytes == self._whole.size:
            return self._whole
        return self._whole.get_sub_region(self._offset, self.nbytes)

    def region(self, offset: int, nbytes: int) -> "Buffer":
        return Buffer(self._queue, self._whole, self._offset + offset, nbytes)

    def write(self, source: Bytes) -> Duration:
        target, offset = self._place
        return self._queue.timed(cl.enqueue_copy(self._queue.handle, target, source, dst_offset=offset))

    def read(self, target: Bytes) -> Duration:
        source, offset = self._place
        return self._queue.timed(cl.enqueue_copy(self._queue.handle, target, source, src_offset=offset))

    def fill(self, pattern: Bytes) -> Duration:
        if pattern.size not in _PATTERN_SIZES:
            source = cl.Buffer(self._queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=pattern)
            size = np.uint32(pattern.size)
            return self._queue.timed(self._queue.support("fill", self.nbytes, self.handle, source, size))
        if self.nbytes % 8 == 0 and 8 % pattern.size == 0:
            pattern = np.tile(pattern, 8 // pattern.size)  # PoCL fills one pattern at a time.
        return self._queue.timed(
            cl.enqueue_fill_buffer(self._queue.handle, self.handle, pattern, 0, self.nbytes)
        )

    def copy_from(self, other: Memory) -> None:
        assert isinstance(other, Buffer)
        cl.enqueue_copy(self._queue.handle, self.handle, other.handle)

    def equals(self, other: Memory) -> bool:
        if not isinstance(other, Buffer) or other.nbytes != self.nbytes:
            return super().equals(other)
        differs = np.zeros(1, np.int32)
        answer = cl.Buffer(self._queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=differs)
        count = np.uint64(self.nbytes)
        self._queue.support("compare", _COMPARING_ITEMS, self.handle, other.handle, count, answer)
        cl.enqueue_copy(self._queue.handle, differs, answer)
        return not differs[0]

    @contextmanager
    def mapped(self) -> Iterator[Bytes]:
        raw, _ = cl.enqueue_map_buffer(
            self._queue.handle, self.handle, cl.map_flags.READ, 0, self.nbytes, np.uint8
        )
        try:
            yield raw
        finally:
            raw.base.release(self._queue.handle)

    @property
    def _place(self) -> tuple[cl.Buffer, int]:
        """A guard may start anywhere, and so can't be a sub-buffer."""
        is_aligned = self._offset % (self._queue.device.mem_base_addr_align // 8) == 0
        return (self.handle, 0) if is_aligned and self._offset else (self._whole, self._offset)


class Image(Memory):
    def __init__(self, queue: Queue, array: Array) -> None:
        self.nbytes = array.nbytes
        self._queue = queue
        self._area: Any = {"origin": (0,) * len(array.shape), "region": array.shape[::-1]}
        layout, flags = _format(array), cl.mem_flags.READ_WRITE
        kind = getattr(cl.mem_object_type, str(array.image_type).removesuffix("_t").upper())
        if layout not in cl.get_supported_image_formats(queue.context, flags, kind):
            raise Fault(f"the device has no {array.image} images of {array.type.element}", "skipped")
        description = cl.ImageDescriptor()
        description.image_type = kind
        is_layered = "array" in str(array.image_type)
        description.shape = array.shape[is_layered:][::-1]
        description.array_size = array.shape[0] if is_layered else 0
        if array.image_type == "image1d_buffer_t":
            description.buffer = self._pixels = cl.Buffer(queue.context, flags, array.nbytes)
        self.handle: Any = cl.Image(queue.context, flags, layout, desc=description)

    def write(self, source: Bytes) -> Duration:
        # pyopencl's enqueue_copy refuses one-dimensional images.
        event = cl._cl._enqueue_write_image(self._queue.handle, self.handle, hostbuf=source, **self._area)
        return self._queue.timed(event)

    def read(self, target: Bytes) -> Duration:
        event = cl._cl._enqueue_read_image(self._queue.handle, self.handle, hostbuf=target, **self._area)
        return self._queue.timed(event)


def _format(array: Array) -> cl.ImageFormat:
    element = array.type.element
    kind = (_NORMALIZED_TYPES if array.normalized else _CHANNEL_TYPES).get(element.kind, "")
    name = f"{kind}{element.itemsize * 8}"
    channel = {"FLOAT16": "HALF_FLOAT", "FLOAT32": "FLOAT"}.get(name, name)
    if not hasattr(cl.channel_type, channel):
        raise Fault(f"OpenCL has no image of {'normalized ' * array.normalized}{element}")
    order = getattr(cl.channel_order, str(array.image).upper())
    return cl.ImageFormat(order, getattr(cl.channel_type, channel))
