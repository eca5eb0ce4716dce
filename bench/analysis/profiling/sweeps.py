"""Run the microbenchmarks on a device. A sweep's points are a setting, and the seconds for a unit of work."""

import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from bench.analysis.profile import Profile
from bench.backends.kernel.arrays import Array
from bench.backends.kernel.device import Device, Grid, Memory
from bench.suite.datatypes import DataType
from bench.suite.sources import Code

Sweep = list[tuple[float, float]]
Sweeps = dict[str, Sweep]

_SOURCE = Path(__file__).with_name("microbenchmarks.cl")
_GROUP = 256
_SAMPLES = 7
_LEAST_SECONDS = 5e-4
_MOST_PASSES = 2**20
_CACHES_IN_BUFFER = 64
_SHARES_OF_L2 = (0.125, 0.25, 0.375, 0.4375, 0.5, 0.5625, 0.625, 0.75, 0.875, 1, 1.25, 1.5, 2, 4)
_ARITHMETIC = ("fp32", "two_int32", "int_multiply", "special", "conversion", "fp64", "shuffle")


class Microbenchmarks:
    """`card` gives the sizes to measure at: its warps, multiprocessors and caches."""

    def __init__(self, device: Device, card: Profile) -> None:
        self._device = device
        self._card = card
        nvidia = ["-DNVIDIA"] if "NVIDIA" in device.facts.vendor else []
        self._program = device.build(
            Code(_SOURCE.read_text(), (), (f"-DWARP={card.warp_size}", *nvidia), None)
        )
        room = min(_CACHES_IN_BUFFER * card.l2.bytes, device.limits.largest_buffer, device.limits.memory // 4)
        self._bytes = _power_of_two(min(room, 2**32))
        self._words = self._zeros(self._bytes)
        self._lanes = np.arange(card.warp_size)
        self._most_warps = min(card.limits.group_size, device.limits.work_group) // card.warp_size
        self._floor = 0.0

    def run(self, progress: Callable[[str], None]) -> Sweeps:
        """A sweep that the device has no instruction for is left out."""
        self._time("stream_read", self._bytes // (64 * _GROUP), _GROUP, 1)  # Wakes the card from idle.
        self._floor = self._time("empty", 1, 1)
        sweeps: Sweeps = {"floor": [(1, self._floor)]}
        for part in (self._launches, self._streams, self._scattered, self._latencies, self._units):
            for name, points in part():
                progress(name)
                sweeps[name] = [(x, float(f"{seconds:.4g}")) for x, seconds in points]
        return sweeps

    def _launches(self) -> Iterator[tuple[str, Sweep]]:
        """By warps in a group, for each group that one multiprocessor starts."""
        each, card = 512, self._card
        yield (
            "group_starts",
            [
                (warps, self._time("empty", each * card.multiprocessors, warps * card.warp_size) / each)
                for warps in _doubling(1, self._most_warps)
            ],
        )

    def _streams(self) -> Iterator[tuple[str, Sweep]]:
        """For each byte moved; by working set, or by warps on a multiprocessor."""
        chunk, cache = 64 * _GROUP, self._card.l2.bytes
        sets = [int(share * cache) for share in _SHARES_OF_L2 if share * cache < self._bytes] + [self._bytes]
        for name, places in (("stream_read", 1), ("stream_write", 1), ("stream_copy", 2)):
            groups = self._bytes // (chunk * places)
            times = [self._time(name, groups, _GROUP, max(1, size // (chunk * places))) for size in sets]
            yield name, [(size, seconds / self._bytes) for size, seconds in zip(sets, times, strict=True)]
        counts = [w for w in (1, 2, 4, 8, 12, 16, 24, 32, 48, 64) if w <= self._card.limits.warps]
        for name, size in (("dram_by_warps", self._bytes), ("l2_by_warps", _power_of_two(cache // 3))):
            yield name, [(warps, self._one_load_in_flight(warps, size)) for warps in counts]

    def _one_load_in_flight(self, warps: int, size: int) -> float:
        card = self._card
        each = next(n for n in range(1, warps + 1) if not warps % n and warps // n <= self._most_warps)
        groups, group = each * card.multiprocessors, warps // each * card.warp_size
        passes = max(1, self._bytes // 8 // (4 * groups * group))
        seconds = self._time("one_load_in_flight", groups, group, passes, size // 4 - 1)
        return seconds / (4 * passes * groups * group)

    def _scattered(self) -> Iterator[tuple[str, Sweep]]:
        """For each word; by the bytes between words, or by the bytes that they are drawn from."""

        def each_word(kernel: str, words: int, stride: int, size: int, *more: int) -> float:
            groups = max(1, words // (8 * _GROUP))
            return self._time(kernel, groups, _GROUP, stride // 4, size // 4 - 1, *more) / (
                groups * 8 * _GROUP
            )

        whole, cached = self._bytes, _power_of_two(self._card.l2.bytes // 3)
        for way in ("read", "write"):
            kernel, strides = f"scattered_{way}", _doubling(4, 1024)
            yield f"strided_{way}", [(s, each_word(kernel, whole // s, s, whole)) for s in strides]
            yield f"l2_strided_{way}", [(s, each_word(kernel, whole // 128, s, cached)) for s in strides[:6]]
            sets = _doubling(min(2**16, cached), whole)
            yield f"random_{way}", [(size, each_word(kernel, whole // 128, 0, size)) for size in sets]
        for kernel in filter(self._program.kernel, ("add_int", "add_float")):
            sets = _doubling(4, whole)[::2]
            counts = [whole // (1024 if size < 4096 else 128) for size in sets]
            points = zip(sets, counts, strict=True)
            yield f"random_{kernel}", [(size, each_word(kernel, count, 0, size, 0)) for size, count in points]
            yield f"spread_{kernel}", [(cached, each_word(kernel, whole // 32, 4, cached, 0))]

    def _latencies(self) -> Iterator[tuple[str, Sweep]]:
        """For each step of a chain."""
        card = self._card
        yield "alu_latency", [(1, self._pass("dependent_fp32", 1, card.warp_size, 0) / 64)]
        yield "shared_latency", [(1, self._pass("chase_shared", 1, 1, 0) / 8)]
        line, beyond_l1 = card.line_bytes // 4, _power_of_two(min(8 * card.l1.bytes, card.l2.bytes // 4))
        for name, size in (("l1_latency", 4096), ("l2_latency", beyond_l1)):
            passes = max(size // card.line_bytes // 8, 1024)
            seconds = self._time("chase_global", 1, 1, passes, line, size // 4 - 1)
            yield name, [(size, seconds / (8 * passes))]
        seconds = self._time("chase_global", 1, 1, 256, 33 * line, self._bytes // 4 - 1, cold=True)
        yield "dram_latency", [(self._bytes, seconds / (8 * 256))]
        sizes = _doubling(1, self._most_warps)
        yield "barrier_latency", [(w, self._pass("barriers", 1, w * card.warp_size, 0) / 8) for w in sizes]

    def _units(self) -> Iterator[tuple[str, Sweep]]:
        """For each instruction of a warp on a full multiprocessor."""
        card, lanes = self._card, self._lanes
        for kernel in filter(self._program.kernel, _ARITHMETIC):
            yield kernel, [(1, self._full(kernel) / 64)]
        yield "barriers", [(1, self._full("barriers") / 8)]

        def by_pattern(kernel: str, words: ArrayLike, *more: Memory) -> float:
            pattern = self._device.allocate(4 * card.warp_size)
            pattern.write(np.asarray(words, np.uint32).view(np.uint8))
            return self._full(kernel, pattern, *more) / 8

        counts, line, sector = _doubling(1, card.warp_size), card.line_bytes // 4, card.sector_bytes // 4
        yield (
            "l1_lines",
            [(n, by_pattern("cached_read", lanes % n * line + lanes // n % line)) for n in counts],
        )
        yield (
            "l1_lines_own_banks",
            [(n, by_pattern("cached_read", lanes % n * line + lanes % line)) for n in counts],
        )
        yield "l1_sectors", [(n, by_pattern("cached_read", lanes * n * sector // len(lanes))) for n in counts]
        conflicts = _doubling(1, card.banks)
        yield "shared_read", [(n, by_pattern("shared_read", lanes * n)) for n in conflicts]
        yield "shared_add", [(n, by_pattern("shared_add", lanes // n)) for n in counts]
        yield "constant_read", [(n, by_pattern("constant_read", lanes % n)) for n in counts]
        if self._program.kernel("image_read"):
            yield (
                "image_read",
                [(len(c), by_pattern("image_read", lanes, self._image(c))) for c in ("r", "rgba")],
            )

    def _full(self, kernel: str, *arguments: Memory) -> float:
        """One pass of one warp, where every multiprocessor has all the warps that it can hold."""
        card = self._card
        groups = max(1, card.limits.warps * card.warp_size // _GROUP)
        seconds = self._pass(kernel, groups * card.multiprocessors, _GROUP, 0, *arguments)
        return seconds / (groups * _GROUP / card.warp_size)

    def _pass(self, kernel: str, groups: int, group: int, *arguments: int | Memory) -> float:
        """One pass of the kernel's loop, without what comes before and after the loop."""
        passes = 16
        while (seconds := self._time(kernel, groups, group, passes, *arguments)) < _LEAST_SECONDS:
            if passes >= _MOST_PASSES:
                break
            passes *= 4
        return max(self._time(kernel, groups, group, 3 * passes, *arguments) - seconds, seconds) / (
            2 * passes
        )

    def _time(
        self, name: str, groups: int, group: int, *arguments: int | Memory, cold: bool = False
    ) -> float:
        """The median launch, beyond the floor."""
        kernel = self._program.kernel(name)
        assert kernel
        packed = [np.uint32(value).tobytes() if isinstance(value, int) else value for value in arguments]
        durations = []
        for _ in range(_SAMPLES + 1):
            if cold:
                self._device.flush_cache()
            durations.append(
                self._device.launch(kernel, [self._words, *packed], Grid((groups * group,), (group,)))
            )
            self._device.finish()
        seconds = statistics.median(duration() for duration in durations[1:])
        return max(seconds - self._floor, seconds / 100)

    def _zeros(self, nbytes: int) -> Memory:
        memory = self._device.allocate(nbytes)
        memory.fill(np.zeros(1, np.uint8))
        return memory

    def _image(self, channels: str) -> Memory:
        array = Array(
            DataType(np.dtype(np.float32), len(channels)), (8, 64), image=channels, image_type="image2d_t"
        )
        image = self._device.allocate_image(array)
        image.write(np.zeros(array.nbytes, np.uint8))
        return image


def _doubling(first: int, last: int) -> list[int]:
    return [first << power for power in range((last // first).bit_length())]


def _power_of_two(most: int) -> int:
    return 1 << (most.bit_length() - 1)
