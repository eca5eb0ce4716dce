"""Work-groups that are executed together: their lanes, registers and memory, and who watches them."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bench.analysis.emulator.memory import AddressSpace, Lanes, Region
from bench.analysis.ptx.flow import Block, flow_of
from bench.analysis.ptx.syntax import CannotEmulate, Instruction, Kernel

if TYPE_CHECKING:
    from bench.analysis.emulator.images import Image

Mask = NDArray[np.bool_]
Values = NDArray[Any]
"""One element for each lane, or a single one where all lanes agree."""
Size = tuple[int, int, int]
Step = Callable[["Batch"], None]

_MOST_PRIVATE_BYTES = 2**30
_MULTIPROCESSORS = 128
_RESERVED_BYTES = 1024


@dataclass(frozen=True)
class Launch:
    kernel: Kernel
    groups: Size
    group_size: Size
    arguments: "Sequence[Region | Image | bytes | int]" = ()
    """A buffer, an image, a value, or the bytes of shared memory that a pointer is to lead to."""
    dynamic_shared: int = 0
    offset: Size = (0, 0, 0)
    dimensions: int = 3
    symbols: Mapping[str, Region] = field(default_factory=dict)
    """The module's global and constant variables, which outlast a launch."""
    warp_size: int = 32
    names: Sequence[str] = ()
    """The arguments' names in the source."""

    @property
    def group_count(self) -> int:
        return math.prod(self.groups)

    @property
    def items(self) -> int:
        """Work-items in a group."""
        return math.prod(self.group_size)

    @property
    def warps(self) -> int:
        """Warps in a group."""
        return -(-self.items // self.warp_size)

    @property
    def width(self) -> int:
        """Lanes in a group, counting those that fill up its last warp."""
        return self.warps * self.warp_size


class Access(NamedTuple):
    """What some lanes do to one region in one instruction. Offsets outside the region are among them."""

    instruction: Instruction
    kind: str
    """`load`, `store` or `atomic`."""
    region: Region
    lanes: Lanes
    offsets: NDArray[np.int64]
    """In bytes from the start of each lane's own copy; a single one where all lanes agree."""
    size: int
    values: Values | None = None
    """For a store to a buffer or an array, a row for each lane."""


class Observer:
    """Told of each event before it takes effect. This one ignores them all."""

    def block(self, block: Block, active: Mask) -> None:
        pass

    def perform(self, instruction: Instruction, step: Step, batch: "Batch") -> None:
        """It is the observer that has each instruction take effect."""
        step(batch)

    def end_block(self, block: Block) -> None:
        """Before the branch."""

    def split(self, block: Block, taken: Mask, others: Mask) -> None:
        """The lanes disagree at the branch that ends a block."""

    def access(self, access: Access) -> None:
        pass

    def barrier(self, instruction: Instruction, active: Mask) -> None:
        """Also called for a warp's own barrier, which has the modifier `warp`."""

    def mark(self) -> int:
        """A moment that `repeat` can refer to."""
        return 0

    def repeat(self, since: int, times: int) -> None:
        """Passes of a loop were skipped. They would have repeated the events since a mark so many times."""


class Batch:
    """Lane `i` is work-item `i % launch.width` of the work-group `groups[i // launch.width]`."""

    def __init__(self, launch: Launch, groups: NDArray[np.int64], observer: Observer) -> None:
        self.launch = launch
        self.groups = groups
        self.observer = observer
        self.size = len(groups) * launch.width
        self.all_lanes: Lanes = np.arange(self.size)
        self.live: Mask = self.all_lanes % launch.width < launch.items
        self.registers: dict[str, Values] = {}
        self.memory = AddressSpace()
        self.images: dict[Region, Image] = {}
        self._targets: dict[str, Region] = {}
        self.undo: list[Callable[[], None]] | None = None
        """Where it is a list, each write to global memory adds the way to take it back."""
        self.diverged = False
        """Whether lanes other than the active ones still need their registers."""
        self.activate(self.live)
        self._bind()

    def activate(self, active: Mask) -> None:
        self.active = active
        self.__dict__.pop("lanes", None)

    @cached_property
    def lanes(self) -> Lanes:
        """The active ones."""
        return self.all_lanes if self.active.all() else np.flatnonzero(self.active)

    @property
    def written(self) -> list[Region]:
        """The buffers and variables that the kernel may write to."""
        return [self._targets[name] for name in flow_of(self.launch.kernel).written & self._targets.keys()]

    def of_active(self, values: Values) -> Values:
        return values if len(values) in (1, len(self.lanes)) else values[self.lanes]

    def spread(self, values: Values) -> Values:
        """The inverse of `of_active`."""
        if len(values) in (1, self.size):
            return values
        whole = np.zeros((self.size, *values.shape[1:]), values.dtype)
        whole[self.lanes] = values
        return whole

    @contextmanager
    def rehearsal(self) -> Iterator[Self]:
        """Afterwards, memory is as it was before."""
        self.undo = []
        try:
            yield self
        finally:
            for take_back in reversed(self.undo):
                take_back()

    def special(self, name: str) -> Values:
        """A special register, such as %tid.x."""
        launch, (stem, _, axis) = self.launch, name.partition(".")
        index, item = "xyz".find(axis), self.all_lanes % launch.width
        lane = item % launch.warp_size
        values: dict[str, Callable[[], Any]] = {
            "%tid": lambda: _coordinate(item, launch.group_size, index),
            "%ctaid": lambda: _coordinate(self.groups, launch.groups, index).repeat(launch.width),
            "%ntid": lambda: launch.group_size[index],
            "%nctaid": lambda: launch.groups[index],
            "%laneid": lambda: lane,
            "%warpid": lambda: item // launch.warp_size,
            "%lanemask_eq": lambda: 1 << lane,
            "%lanemask_lt": lambda: (1 << lane) - 1,
            "%lanemask_le": lambda: (2 << lane) - 1,
            "%lanemask_gt": lambda: -(2 << lane),
            "%lanemask_ge": lambda: -(1 << lane),
            "%dynamic_smem_size": lambda: launch.dynamic_shared,
            "%smid": lambda: self.groups.repeat(launch.width) % _MULTIPROCESSORS,
            "%nsmid": lambda: _MULTIPROCESSORS,
            # Cooperative groups keep their scratch here, and look for a cooperative launch's in the next two.
            "%reserved_smem_offset_1": lambda: self.memory.place(self._shared(name, _RESERVED_BYTES)),
            "%envreg1": lambda: 0,
            "%envreg2": lambda: 0,
            "%envreg3": lambda: launch.offset[0],
            "%envreg4": lambda: launch.offset[1],
            "%envreg5": lambda: launch.offset[2],
            "%envreg6": lambda: launch.dimensions,
            "WARP_SZ": lambda: launch.warp_size,
        }
        if stem not in values:
            raise CannotEmulate(f"{name} is not emulated")
        self.registers[name] = np.atleast_1d(values[stem]()).astype(np.uint32)
        return self.registers[name]

    def _bind(self) -> None:
        launch, kernel = self.launch, self.launch.kernel
        for index, (parameter, argument) in enumerate(zip(kernel.parameters, launch.arguments, strict=True)):
            if isinstance(argument, int):
                argument = self._shared(launch.names[index] if launch.names else parameter.name, argument)
            value = argument if isinstance(argument, bytes) else self._pointer(parameter.name, argument)
            self._name(parameter.name, Region.of(replace(parameter, initial=value[: parameter.size])))
        dynamic = self._shared("dynamic shared memory", launch.dynamic_shared)
        for name, variable in kernel.variables.items():
            if variable.space == "shared":
                region = self._shared(name, variable.size) if variable.size else dynamic
            elif variable.space in ("local", "call"):
                if variable.size * self.size > _MOST_PRIVATE_BYTES:
                    raise CannotEmulate(f"a work-item has {variable.size:,} bytes of private arrays")
                region = Region.blank(name, variable.space, variable.size, self.size, 1)
            else:
                region = launch.symbols.get(name) or Region.of(variable)
            self._name(name, region)
            self._targets[name] = region

    def _pointer(self, name: str, argument: "Region | Image") -> bytes:
        if not isinstance(argument, Region):
            self.images[argument.region] = argument
            argument = argument.region
        self._targets[name] = argument
        return self.memory.place(argument).to_bytes(8, "little")

    def _shared(self, name: str, size: int) -> Region:
        return Region.blank(name, "shared", size, len(self.groups), self.launch.width)

    def _name(self, name: str, region: Region) -> None:
        self.registers[name] = np.array([self.memory.place(region)], np.uint64)


def _coordinate(linear: NDArray[Any], size: Size, axis: int) -> NDArray[Any]:
    return linear // math.prod(size[:axis]) % size[axis]
