"""What a kernel case needs of a device. OpenCL, CUDA and the emulator each implement it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.backends.kernel.arrays import Array, Bytes, LocalMemory, Sampler, same_bytes
from bench.measure.protocol import Fault
from bench.suite.datatypes import DataType
from bench.suite.sources import Code

GUARD_BYTES = 4096
"""On each side of a buffer, to catch a write just outside it."""

Duration = Callable[[], float]
"""A command's seconds on the device, to be asked for after `Device.finish`."""


class Kind(StrEnum):
    BUFFER = "a buffer"
    IMAGE = "an image"
    LOCAL = "local memory"
    SAMPLER = "a sampler"
    VALUE = "a value"


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    type_name: str
    """For a pointer, what it points to."""
    read_only: bool = False
    in_constant_memory: bool = False


@dataclass(frozen=True)
class Kernel:
    name: str
    parameters: list[Parameter]
    handle: Any
    """Whatever the device needs to launch it."""
    required_group: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Limits:
    memory: int
    largest_buffer: int
    local_memory: int
    work_group: int
    guard: int = 0
    """Bytes to keep on each side of a buffer to catch stray writes. Needs `Memory.region`."""
    own_memory: bool = False
    """Whether buffers lie across a bus, so that copies on the device are worth keeping."""
    alignment: int = 1
    """A sub-buffer starts at a multiple of this many bytes."""


class Memory(ABC):
    """A buffer or an image. Commands take effect in order; `read` and `write` are done when they return."""

    nbytes: int

    @abstractmethod
    def write(self, source: Bytes) -> Duration: ...

    @abstractmethod
    def read(self, target: Bytes) -> Duration: ...

    def fill(self, pattern: Bytes) -> Duration:
        return self.write(np.tile(pattern, self.nbytes // pattern.size))

    def region(self, offset: int, nbytes: int) -> "Memory":
        """A part of a buffer, as a buffer."""
        raise Fault("this device can't use a part of a buffer")

    def copy_from(self, other: "Memory") -> None:
        with other.mapped() as raw:
            self.write(raw)

    def equals(self, other: "Memory") -> bool:
        with self.mapped() as ours, other.mapped() as theirs:
            return same_bytes(ours, theirs)

    @contextmanager
    def mapped(self) -> Iterator[Bytes]:
        """The contents, to be read only, and only inside the block."""
        raw = np.empty(self.nbytes, np.uint8)
        self.read(raw)
        yield raw


Argument = Memory | bytes | LocalMemory | Sampler


@dataclass(frozen=True)
class Grid:
    global_size: tuple[int, ...]
    """In work-items, for CUDA too."""
    local_size: tuple[int, ...] | None
    shared_bytes: int = 0
    """CUDA's dynamic shared memory."""
    offset: tuple[int, ...] | None = None
    """OpenCL's global offset."""


class Program(ABC):
    """Built code."""

    @property
    @abstractmethod
    def kernel_names(self) -> Collection[str]: ...

    @abstractmethod
    def kernel(self, name: str) -> Kernel | None:
        """`name` may be a template's instance, such as `scale<float>`."""

    @abstractmethod
    def number_type(self, name: str) -> DataType | None:
        """What a name means in this program, where that is a scalar or a vector."""

    def struct_type(self, name: str) -> DataType | None:
        """A struct's layout, where the compiler tells it."""
        return None

    @abstractmethod
    def size_of(self, name: str) -> int | None:
        """`sizeof`; None for what has no size, such as void."""

    @property
    def variables(self) -> dict[str, Parameter]:
        """CUDA's `__constant__` and `__device__` variables, which a case sets by name."""
        return {}

    def variable(self, name: str) -> Memory:
        raise KeyError(name)

    def variable_size(self, name: str) -> int:
        raise KeyError(name)


class Device(ABC):
    facts: Any
    """A suite's `device`: OpenCL's names for device information, with at least `name`, `type` (as text),
    `extensions` and `image_support`."""
    limits: Limits
    nvidia_pci: tuple[int, int] | None = None
    """An NVIDIA card's PCI domain and bus, by which NVML knows it."""

    @abstractmethod
    def build(self, code: Code, kernels: Sequence[str] = ()) -> Program:
        """`kernels` are those that will be asked for, as far as is known. Raises a Fault with the log."""

    @abstractmethod
    def allocate(self, nbytes: int) -> Memory: ...

    def allocate_image(self, array: Array) -> Memory:
        raise Fault("the device has no images", "skipped")

    @abstractmethod
    def launch(self, kernel: Kernel, arguments: Sequence[Argument], grid: Grid) -> Duration: ...

    @abstractmethod
    def finish(self) -> None:
        """Wait for every command."""

    @abstractmethod
    def flush_cache(self) -> None:
        """For `cache: cold`."""

    def launch_floor(self) -> float:
        """The time of a kernel that does next to nothing, which also shows that the device works."""
        return 0.0

    def pinned(self, nbytes: int) -> NDArray[np.uint8]:
        """Page-locked host memory."""
        return np.zeros(nbytes, np.uint8)
