"""NVIDIA's driver and its tracing library, CUPTI. They see every stream, whichever framework made it."""

from __future__ import annotations

import ctypes
import os
import random
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from ctypes import POINTER, byref, c_int, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path

_PAGE_BYTES = 2**21
_MOST_SPACER_PAGES = 32

_KINDS = (1, 2, 10, 22)
"""CUPTI's numbers for copies, fills, kernels and copies between cards."""
_RECORD = struct.Struct("<I12xQQ")
"""How the records of all four begin: the kind, and the start and end in nanoseconds."""
_BUFFER_BYTES = 2**17
_FLUSH_FORCED = 1
_Requested = ctypes.CFUNCTYPE(None, POINTER(c_void_p), POINTER(c_size_t), POINTER(c_size_t))
_Completed = ctypes.CFUNCTYPE(None, c_void_p, c_uint, c_void_p, c_size_t, c_size_t)


class Driver:
    """Does nothing until the user's code has opened a card."""

    def __init__(self) -> None:
        self._library: ctypes.CDLL | None = None
        self._contexts: dict[int, c_void_p] = {}
        self._spacer = c_uint64()
        self._chance = random.SystemRandom()

    def is_in_use(self) -> bool:
        if not self._library and sys.platform == "linux":
            with suppress(OSError):
                self._library = ctypes.CDLL("libcuda.so.1", os.RTLD_NOLOAD)
        count, flags, is_active = c_int(), c_uint(), c_int()
        if not self._library or self._library.cuDeviceGetCount(byref(count)):
            return False
        for card in set(range(count.value)) - self._contexts.keys():
            self._library.cuDevicePrimaryCtxGetState(card, byref(flags), byref(is_active))
            if is_active.value:
                self._contexts[card] = c_void_p()
                self._library.cuDevicePrimaryCtxRetain(byref(self._contexts[card]), card)
        return bool(self._contexts)

    def synchronize(self) -> None:
        """Wait for every stream of the cards that `is_in_use` has seen."""
        for library in self._on_each_card():
            if status := library.cuCtxSynchronize():
                text = ctypes.c_char_p()
                library.cuGetErrorString(status, byref(text))
                raise RuntimeError(f"CUDA error {status}: {(text.value or b'').decode()}")

    def move_allocations(self) -> None:
        """Where a buffer lies changes a kernel's time a little, so that must not last from round to round."""
        size = c_size_t(self._chance.randint(1, _MOST_SPACER_PAGES) * _PAGE_BYTES)
        for library in self._on_each_card(most=1):
            if self._spacer.value:
                library.cuMemFree_v2(self._spacer)
            self._spacer = c_uint64()
            library.cuMemAlloc_v2(byref(self._spacer), size)

    def _on_each_card(self, most: int | None = None) -> Iterator[ctypes.CDLL]:
        for context in list(self._contexts.values())[:most]:
            assert self._library
            self._library.cuCtxPushCurrent_v2(context)
            try:
                yield self._library
            finally:
                self._library.cuCtxPopCurrent_v2(byref(c_void_p()))


class Activity:
    """The spans in which a card was at work."""

    def __init__(self) -> None:
        self.is_on = False
        self._library: ctypes.CDLL | None = None
        self._spans: list[tuple[int, int]] = []
        self._lent: dict[int, ctypes.Array[ctypes.c_char]] = {}
        self._spare: list[ctypes.Array[ctypes.c_char]] = []
        self._callbacks = _Requested(self._lend), _Completed(self._read)

    def start(self) -> bool:
        """False where CUPTI is missing, or refuses, as it does under a profiler."""
        if not self._library:
            library = _open_cupti()
            if not library or library.cuptiActivityRegisterCallbacks(*self._callbacks):
                return False
            self._library = library
        self.is_on = True
        if any(self._library.cuptiActivityEnable(kind) for kind in _KINDS):
            self.stop()
        return self.is_on

    def stop(self) -> None:
        if self._library and self.is_on:
            for kind in _KINDS:
                self._library.cuptiActivityDisable(kind)
            self.busy_time()
        self.is_on = False

    def busy_time(self) -> float:
        """The seconds since the last call in which anything ran. The card must be idle."""
        assert self._library
        self._library.cuptiActivityFlushAll(_FLUSH_FORCED)
        spans, self._spans = self._spans, []
        return covered(spans) / 1e9

    def _lend(
        self, address: ctypes.Array[c_void_p], size: ctypes.Array[c_size_t], most: ctypes.Array[c_size_t]
    ) -> None:
        buffer = self._spare.pop() if self._spare else ctypes.create_string_buffer(_BUFFER_BYTES)
        self._lent[ctypes.addressof(buffer)] = buffer
        address[0], size[0], most[0] = ctypes.addressof(buffer), _BUFFER_BYTES, 0

    def _read(self, _context: int, _stream: int, address: int, _size: int, used: int) -> None:
        assert self._library
        record = c_void_p()
        while not self._library.cuptiActivityGetNextRecord(c_void_p(address), c_size_t(used), byref(record)):
            kind, start, end = _RECORD.unpack(ctypes.string_at(record, _RECORD.size))
            if kind in _KINDS and start:
                self._spans.append((start, end))
        ctypes.memset(address, 0, used)
        self._spare.append(self._lent.pop(address))


def covered(spans: list[tuple[int, int]]) -> int:
    """The length of their union: work that overlaps on two streams counts once."""
    total = reached = 0
    for start, end in sorted(spans):
        total += max(0, end - max(start, reached))
        reached = max(reached, end)
    return total


def _open_cupti() -> ctypes.CDLL | None:
    """The copy that a framework has loaded, else the one of NVIDIA's wheel, else the toolkit's."""
    mapped = [line.split(None, 5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()]
    toolkit = Path(os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH") or "/usr/local/cuda")
    for file in (
        *(name for name in mapped if Path(name).name.startswith("libcupti")),
        *(file for folder in sys.path for file in Path(folder).glob("nvidia/*/lib/libcupti.so*")),
        *toolkit.glob("extras/CUPTI/lib64/libcupti.so*"),
        *toolkit.glob("lib64/libcupti.so*"),
    ):
        with suppress(OSError):
            return ctypes.CDLL(str(file))
    return None
