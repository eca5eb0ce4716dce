"""CUDA's device memory."""

import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from cuda.bindings import driver as cuda

from bench.backends.cuda.driver import call
from bench.backends.cuda.stream import Stream
from bench.backends.kernel.arrays import Bytes
from bench.backends.kernel.device import Duration, Memory
from bench.measure.protocol import Fault

_MEMSETS = {1: "cuMemsetD8Async", 2: "cuMemsetD16Async", 4: "cuMemsetD32Async"}


class Buffer(Memory):
    def __init__(self, stream: Stream, address: int, nbytes: int, owner: object = None) -> None:
        """`owner` is what must live for the address to stay valid."""
        self.address = address
        self.nbytes = nbytes
        self._stream = stream
        self._owner = owner
        self._patterns: dict[bytes, Buffer] = {}

    @classmethod
    def allocate(cls, stream: Stream, nbytes: int) -> "Buffer":
        try:
            address = int(call(cuda.cuMemAlloc, nbytes))
        except Fault as fault:
            free, total = call(cuda.cuMemGetInfo)
            raise Fault(f"{fault}: {nbytes:,} bytes are needed, and {free:,} of {total:,} are free") from None
        buffer = cls(stream, address, nbytes)
        weakref.finalize(buffer, cuda.cuMemFree, address).atexit = False
        return buffer

    def region(self, offset: int, nbytes: int) -> "Buffer":
        return Buffer(self._stream, self.address + offset, nbytes, self)

    def write(self, source: Bytes) -> Duration:
        source = np.ascontiguousarray(source)
        return self._transfer(cuda.cuMemcpyHtoDAsync, self.address, source.ctypes.data)

    def read(self, target: Bytes) -> Duration:
        return self._transfer(cuda.cuMemcpyDtoHAsync, target.ctypes.data, self.address)

    def fill(self, pattern: Bytes) -> Duration:
        stream, key = self._stream, pattern.tobytes()
        for size, name in _MEMSETS.items():
            if key == key[:size] * (len(key) // size) and self.address % size == 0:
                arguments = self.address, int.from_bytes(key[:size], "little"), self.nbytes // size
                return stream.timed(partial(call, getattr(cuda, name), *arguments, stream.handle))
        if key not in self._patterns:
            self._patterns[key] = Buffer.allocate(stream, len(key))
            self._patterns[key].write(pattern)
        source = self._patterns[key]
        return stream.timed(stream.support("fill", self.address, self.nbytes, source.address, source.nbytes))

    def copy_from(self, other: Memory) -> None:
        assert isinstance(other, Buffer)
        call(cuda.cuMemcpyDtoDAsync, self.address, other.address, self.nbytes, self._stream.handle)

    def equals(self, other: Memory) -> bool:
        assert isinstance(other, Buffer)
        if self.nbytes != other.nbytes:
            return False
        differs, address = self._stream.answer
        differs[0] = 0
        self._stream.support("compare", self.address, other.address, self.nbytes, address)()
        self._stream.finish()
        return not differs[0]

    def _transfer(self, copy: Callable[..., Any], target: int, source: int) -> Duration:
        # The stream is not held: a copy from pageable memory returns only once the card has taken it.
        stream = self._stream
        duration = stream.between_events(lambda: call(copy, target, source, self.nbytes, stream.handle))
        stream.finish()
        return duration
