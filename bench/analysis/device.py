"""A GPU that is not there. An inspector sees each launch, which is completed only if its output is needed."""

import math
import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from bench.analysis.compilers.clang import ClangProgram
from bench.analysis.emulator import images
from bench.analysis.emulator.batch import Batch, Launch, Observer, Size
from bench.analysis.emulator.execution import Budget, OverBudget, cost, execute
from bench.analysis.emulator.memory import WIDEST_ACCESS, Region
from bench.analysis.profile import Profile
from bench.analysis.ptx.flow import flow_of
from bench.analysis.ptx.frames import split_frames
from bench.analysis.ptx.parser import Module
from bench.analysis.ptx.syntax import TENSOR_CORES, CannotEmulate
from bench.analysis.ptx.syntax import Kernel as PtxKernel
from bench.backends.cuda.program import CudaProgram
from bench.backends.kernel.arrays import Array, Bytes, LocalMemory, Sampler
from bench.backends.kernel.device import Argument, Device, Duration, Grid, Kernel, Limits, Memory, Program
from bench.suite.cases import Tree
from bench.suite.sources import Code

COMPLETION_STEPS = 1e6
"""The work that one execution of a case may spend on whole launches: about 5 s."""

_LANES_AT_ONCE = 2**15
_DEFAULT_GROUP = 256
_EXTENSIONS = " ".join(
    f"cl_khr_{name}"
    for name in (
        "fp64",
        "fp16",
        "int64_base_atomics",
        "global_int32_base_atomics",
        "local_int32_base_atomics",
    )
)

Inspector = Callable[[Launch, Module], None]
"""It may execute work-groups, but must leave memory as it was: see `Batch.rehearsal`."""


@dataclass(frozen=True)
class _Command:
    run: Callable[[], None]
    writes: set[Region]


class EmulatedMemory(Memory):
    def __init__(self, device: "EmulatedDevice", region: Region, image: images.Image | None = None) -> None:
        self.nbytes = region.size
        self.storage = region
        self.image = image
        self.array: Array | None = None
        self._device = device

    def write(self, source: Bytes) -> Duration:
        return self._device.enqueue(partial(np.copyto, self.storage.contents, source), [self.storage])

    def fill(self, pattern: Bytes) -> Duration:
        rows = self.storage.contents.reshape(-1, pattern.size)
        self._device.enqueue(partial(np.copyto, rows, pattern), [self.storage])

        def timed() -> float:
            self._device.filled.append(self.nbytes)
            return 0.0

        return timed

    def read(self, target: Bytes) -> Duration:
        self._device.settle([self.storage])
        target[:] = self.storage.contents
        return _no_time

    def region(self, offset: int, nbytes: int) -> Memory:
        return EmulatedMemory(self._device, self.storage.part(offset, nbytes))


class _CudaProgram(CudaProgram):
    device: "EmulatedDevice"

    def variable(self, name: str) -> Memory:
        declared = self.declarations.variables[name]
        variable = self.device.module(self.compiled.ptx).variables[declared.symbol]
        return EmulatedMemory(self.device, self.device.symbols.setdefault(variable.name, Region.of(variable)))


class EmulatedDevice(Device):
    """One side of one case. `native` opens a real OpenCL device, for launches too long to complete here."""

    def __init__(
        self,
        profile: Profile,
        tree: Tree,
        scratch: Path,
        inspect: Inspector,
        native: Callable[[], Device | None] = lambda: None,
        *,
        as_written: bool = False,
    ) -> None:
        """With `as_written`, code is not optimised, so that each of its accesses is made, on its line."""
        self.facts = device_facts(profile)
        memory = self.facts.global_mem_size
        self.limits = Limits(
            memory, memory, profile.limits.shared_bytes, profile.limits.group_size, alignment=WIDEST_ACCESS
        )
        self.symbols: dict[str, Region] = {}
        self.writes: Counter[Region] = Counter()
        """The commands so far that may have changed each buffer."""
        self.filled: list[int] = []
        """The bytes of each fill that counts towards the case's time."""
        self.reports: dict[str, str] = {}
        """What the assembler said of each CUDA kernel that was launched, by its symbol."""
        self.budget = Budget(COMPLETION_STEPS)
        self._profile = profile
        self._tree = tree
        self._scratch = scratch
        self._inspect = inspect
        self._native = native
        self._as_written = as_written
        self._outputs: list[Region] = []
        self._opencl: ClangProgram | None = None
        self._pending: list[_Command] = []

    def build(self, code: Code, kernels: Sequence[str] = ()) -> Program:
        if not code.is_cuda:
            self._opencl = _clang_program(code)
            return self._opencl
        if not self._profile.architecture.startswith("sm_"):
            raise CannotEmulate(f"CUDA kernels don't run on the {self._profile.device}")
        if self._as_written:
            virtual = self._profile.architecture.replace("sm_", "compute_")
            program = _CudaProgram(code, kernels, virtual, self._scratch, debug=True)
        else:
            reporting = replace(code, options=(*code.options, "-Xptxas=-v", "-no-cache"))
            program = _CudaProgram(reporting, kernels, self._profile.architecture, self._scratch)
        program.device = self
        return program

    def module(self, ptx: str) -> Module:
        return _module(ptx, self._tree)

    def allocate(self, nbytes: int) -> EmulatedMemory:
        return EmulatedMemory(self, Region.blank("a buffer", "global", nbytes))

    def allocate_image(self, array: Array) -> EmulatedMemory:
        region = Region.blank("an image", "global", array.nbytes)
        size, dimensions = _size(array.shape[::-1]), int(str(array.image_type).removeprefix("image")[0])
        image = images.Image(region, size, array.type.element, str(array.image), array.normalized, dimensions)
        memory = EmulatedMemory(self, region, image)
        memory.array = array
        return memory

    def launch(self, kernel: Kernel, arguments: Sequence[Argument], grid: Grid) -> Duration:
        module, entry = self._entry(kernel)
        if not self._as_written and any(one.opcode in TENSOR_CORES for one in entry.instructions):
            raise CannotEmulate(f"{kernel.name} uses tensor cores, whose time is not modelled")
        group = _size(grid.local_size or kernel.required_group or _default_group(grid.global_size))
        launch = Launch(
            entry,
            _size([total // items for total, items in zip(grid.global_size, group, strict=False)]),
            group,
            [_converted(argument) for argument in arguments],
            grid.shared_bytes,
            offset=_size(grid.offset or (), 0),
            dimensions=len(grid.global_size),
            symbols=self.symbols,
            warp_size=self._profile.warp_size,
            names=[parameter.name for parameter in kernel.parameters],
        )
        for name, variable in launch.kernel.variables.items():
            if variable.space in ("global", "const") and name not in self.symbols:
                self.symbols[name] = Region.of(variable)
        regions = dict(self.symbols)
        for declared, parameter, argument in zip(
            kernel.parameters, launch.kernel.parameters, arguments, strict=True
        ):
            if isinstance(argument, EmulatedMemory):
                regions[parameter.name], argument.storage.name = argument.storage, declared.name
        flow = flow_of(launch.kernel)
        self.settle(regions[name] for name in flow.steered_by & regions.keys())
        self._inspect(launch, module)
        complete = partial(self._complete, launch, kernel, arguments, grid)
        self._defer(complete, [regions[name] for name in flow.written & regions.keys()])
        return _no_time

    def _entry(self, kernel: Kernel) -> tuple[Module, PtxKernel]:
        if self._opencl:
            ptx, symbol = self._opencl.ptx_as_written if self._as_written else self._opencl.ptx, kernel.name
        else:
            ptx, symbol = kernel.handle[0].ptx, kernel.handle[1]
            self.reports[symbol] = kernel.handle[0].log
        module = self.module(ptx)
        return module, split_frames(module.kernel(symbol)) if self._as_written else module.kernel(symbol)

    def identity(self, launch: Launch) -> Hashable:
        """Equal for launches that are sure to do the same. Buffers that don't steer may have been swapped."""
        flow = flow_of(launch.kernel)
        read = {name for instruction in flow.steering for name in instruction.reads}
        arguments: list[Hashable] = []
        for parameter, argument in zip(launch.kernel.parameters, launch.arguments, strict=True):
            if isinstance(argument, bytes | int):
                arguments.append(argument if parameter.name in read else None)
            else:
                region = argument if isinstance(argument, Region) else argument.region
                steers = parameter.name in flow.steered_by
                arguments.append((region, self.writes[region.whole]) if steers else region.size)
        symbols = [self.writes[region] for name, region in launch.symbols.items() if name in flow.steered_by]
        shape = launch.groups, launch.group_size, launch.offset, launch.dynamic_shared
        return launch.kernel, shape, tuple(arguments), tuple(symbols)

    def track_outputs(self, outputs: Iterable[Memory]) -> None:
        """These are about to be poisoned, which gives them no contents."""
        self._outputs = [one.storage for one in outputs if isinstance(one, EmulatedMemory) and not one.image]

    @property
    def unwritten(self) -> set[Region]:
        """The outputs to which nothing has happened since."""
        return {region for region in self._outputs if self.writes[region] <= 1}

    def enqueue(self, run: Callable[[], None], writes: Iterable[Region]) -> Duration:
        self._defer(run, writes)
        if len(self._pending) == 1:
            self._pending.pop().run()
        return _no_time

    def _defer(self, run: Callable[[], None], writes: Iterable[Region]) -> None:
        self._pending.append(_Command(run, {region.whole for region in writes}))
        self.writes.update(self._pending[-1].writes)

    def settle(self, needed: Iterable[Region]) -> None:
        """Carry out the commands that are waiting, if one of them writes to these."""
        regions = {region.whole for region in needed}
        if any(command.writes & regions for command in self._pending):
            while self._pending:
                self._pending.pop(0).run()

    def finish(self) -> None:
        pass

    def flush_cache(self) -> None:
        pass

    def _complete(self, launch: Launch, kernel: Kernel, arguments: Sequence[Argument], grid: Grid) -> None:
        undo: list[Callable[[], None]] = []
        total, at_once = launch.group_count, max(1, _LANES_AT_ONCE // launch.width)
        try:
            for first in range(0, total, at_once):
                batch = Batch(launch, np.arange(first, min(first + at_once, total)), Observer())
                batch.undo = undo if self._opencl else None
                share = Budget(self.budget.steps / math.ceil((total - first) / at_once) * (4 if first else 1))
                self.budget.steps -= cost(execute(batch, share), batch.size)
        except OverBudget:
            if not (self._opencl and (native := self._native())):
                raise OverBudget(
                    f"later steps depend on what {kernel.name} writes, and it is too long to emulate whole"
                ) from None
            for take_back in reversed(undo):
                take_back()
            _launch_natively(native, self._opencl.code, kernel.name, arguments, grid)


def device_facts(profile: Profile) -> SimpleNamespace:
    """A suite's `device`, under OpenCL's names."""
    limits = profile.limits
    return SimpleNamespace(
        name=profile.device,
        type="gpu",
        vendor=profile.device.split()[0],
        extensions=_EXTENSIONS,
        image_support=True,
        max_compute_units=profile.multiprocessors,
        max_clock_frequency=round(profile.clock / 1e6),
        max_work_group_size=limits.group_size,
        max_work_item_sizes=[limits.group_size, limits.group_size, 64],
        local_mem_size=48 * 2**10,
        max_constant_buffer_size=64 * 2**10,
        global_mem_size=2**35,
        max_mem_alloc_size=2**33,
        global_mem_cache_size=profile.l2.bytes,
        last_level_cache_size=profile.l2.bytes,
        compute_capability=int(profile.architecture[3:]) if profile.architecture[3:].isdecimal() else 0,
        address_bits=64,
        image2d_max_width=2**15,
        image2d_max_height=2**15,
        global_mem_cacheline_size=profile.line_bytes,
        **{
            f"{kind}_vector_width_{element}": 1
            for kind in ("native", "preferred")
            for element in ("char", "short", "int", "long", "float", "double")
        },
    )


@cache
def cpu_device(scratch: Path) -> Device | None:
    # On one thread, atomic operations come in the same order every time.
    os.environ.update(POCL_MAX_PTHREAD_COUNT="1", POCL_CPU_MAX_CU_COUNT="1")
    from bench.backends.opencl.device import OpenCLDevice
    from bench.backends.opencl.drivers import all_devices, device_kind

    kinds = [device_kind(device) for device in all_devices(scratch)]
    return OpenCLDevice(kinds.index("cpu"), scratch) if "cpu" in kinds else None


_clang_program = cache(ClangProgram)


@cache
def _module(ptx: str, tree: Tree) -> Module:
    def locate(name: str) -> str | None:
        path = Path(os.path.normpath(tree.folder / name))
        if not path.is_file() or {"site-packages", "dist-packages"} & set(path.parts):
            return None
        if tree.root and not path.is_relative_to(tree.root):
            return path.name
        return Path(os.path.relpath(path, tree.root or tree.folder)).as_posix()

    return Module(ptx, locate)


def _no_time() -> float:
    return 0.0


def _size(extent: Sequence[int], missing: int = 1) -> Size:
    x, y, z = (*extent, missing, missing, missing)[:3]
    return x, y, z


def _default_group(global_size: Sequence[int]) -> list[int]:
    """The largest that divides the launch, filling the first axis first."""
    group: list[int] = []
    for total in global_size:
        group.append(max(n for n in range(1, _DEFAULT_GROUP // math.prod(group) + 1) if not total % n))
    return group


def _converted(argument: Argument) -> Region | images.Image | bytes | int:
    match argument:
        case EmulatedMemory():
            return argument.image or argument.storage
        case LocalMemory(nbytes):
            return nbytes
        case Sampler(linear, address, normalized):
            bits = images.ADDRESS_MODES[address] | (images.LINEAR if linear else images.NEAREST)
            return (bits | images.NORMALIZED_COORDINATES * normalized).to_bytes(8, "little")
    assert isinstance(argument, bytes)
    return argument


def _launch_natively(
    device: Device, code: Code, name: str, arguments: Sequence[Argument], grid: Grid
) -> None:
    twins: dict[Argument, Memory] = {}
    ours = [memory for memory in dict.fromkeys(arguments) if isinstance(memory, EmulatedMemory)]
    for memory in ours:
        twins[memory] = (
            device.allocate_image(memory.array) if memory.array else device.allocate(memory.nbytes)
        )
        twins[memory].write(memory.storage.contents)
    kernel = device.build(code).kernel(name)
    assert kernel
    device.launch(kernel, [twins.get(argument, argument) for argument in arguments], grid)
    for memory in ours:
        twins[memory].read(memory.storage.contents)
