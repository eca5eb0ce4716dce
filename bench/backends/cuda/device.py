"""An open CUDA device."""

import copy
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from cuda.bindings import driver as cuda

from bench.backends.cuda.compiler import Compiled
from bench.backends.cuda.driver import attribute, call, card_name
from bench.backends.cuda.facts import CudaFacts
from bench.backends.cuda.memory import Buffer
from bench.backends.cuda.program import CudaProgram
from bench.backends.cuda.stream import Module, Stream
from bench.backends.kernel.arrays import Bytes
from bench.backends.kernel.device import Argument, Device, Duration, Grid, Kernel
from bench.measure.protocol import Fault
from bench.suite.sources import Code

_FLUSH_CACHES = 4


@dataclass
class _Function:
    module: Module
    handle: Any
    most_threads: int
    static_shared: int
    dynamic_shared: int
    cooperative: bool


class LoadedProgram(CudaProgram):
    def __init__(self, code: Code, names: Sequence[str], stream: Stream, scratch: Path) -> None:
        super().__init__(code, names, stream.architecture, scratch)
        self._stream = stream
        self._modules: dict[Compiled, Module] = {}

    def anew(self) -> "LoadedProgram":
        """Each side of each round gets its own variables, and its own place in the card's memory."""
        program = copy.copy(self)
        program._modules = {}
        return program

    def kernel(self, name: str) -> Kernel | None:
        if not (kernel := super().kernel(name)):
            return None
        compiled, symbol = kernel.handle
        module = self._module(compiled)
        function = module.function(symbol)
        threads, static, dynamic = [
            call(
                cuda.cuFuncGetAttribute,
                getattr(cuda.CUfunction_attribute, f"CU_FUNC_ATTRIBUTE_{key}"),
                function,
            )
            for key in ("MAX_THREADS_PER_BLOCK", "SHARED_SIZE_BYTES", "MAX_DYNAMIC_SHARED_SIZE_BYTES")
        ]
        # A grid's barrier lies at an address that a cooperative launch leaves in these registers.
        body = re.split(r"\n}", compiled.ptx.partition(f".entry {symbol}(")[2])[0]
        return replace(
            kernel, handle=_Function(module, function, threads, static, dynamic, "%envreg" in body)
        )

    def variable(self, name: str) -> Buffer:
        module, symbol = self._module(self.compiled), self.declarations.variables[name].symbol
        address, nbytes = call(cuda.cuModuleGetGlobal, module.handle, symbol.encode())
        return Buffer(self._stream, int(address), nbytes, module)

    def _module(self, compiled: Compiled) -> Module:
        if compiled not in self._modules:
            self._modules[compiled] = Module(compiled)
        return self._modules[compiled]


class CudaDevice(Device):
    def __init__(self, index: int, scratch: Path) -> None:
        self.stream = Stream(index)
        card = self.stream.card
        self.facts = CudaFacts(
            name=card_name(card),
            compute_capability=self.stream.capability,
            max_compute_units=attribute(card, "MULTIPROCESSOR_COUNT"),
            max_work_group_size=attribute(card, "MAX_THREADS_PER_BLOCK"),
            local_mem_size=attribute(card, "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN"),
            global_mem_size=call(cuda.cuDeviceTotalMem, card),
            global_mem_cache_size=attribute(card, "L2_CACHE_SIZE"),
        )
        self.limits = self.facts.limits()
        self.nvidia_pci = attribute(card, "PCI_DOMAIN_ID"), attribute(card, "PCI_BUS_ID")
        self._largest = {
            what: [attribute(card, f"MAX_{what.upper()}_DIM_{axis}") for axis in "XYZ"]
            for what in ("grid", "block")
        }
        self._scratch = scratch
        self._programs: dict[object, LoadedProgram] = {}

    def build(self, code: Code, kernels: Sequence[str] = ()) -> LoadedProgram:
        key = code.digest or code, *kernels
        if key not in self._programs:
            self._programs[key] = LoadedProgram(code, kernels, self.stream, self._scratch)
        return self._programs[key].anew()

    def allocate(self, nbytes: int) -> Buffer:
        return Buffer.allocate(self.stream, nbytes)

    def pinned(self, nbytes: int) -> Bytes:
        return self.stream.pinned(nbytes)

    def launch(self, kernel: Kernel, arguments: Sequence[Argument], grid: Grid) -> Duration:
        if grid.local_size is None:
            raise Fault(f"the launch of {kernel.name} needs `block`, the number of threads in a block")
        function, block = kernel.handle, grid.local_size
        blocks = [threads // size for threads, size in zip(grid.global_size, block, strict=True)]
        self._make_room(kernel, blocks, block, grid.shared_bytes)
        values: list[Any] = [value.address if isinstance(value, Buffer) else value for value in arguments]
        launch = self.stream.launcher(
            function.handle, values, blocks, block, grid.shared_bytes, cooperative=function.cooperative
        )
        return self.stream.timed(launch)

    def finish(self) -> None:
        self.stream.finish()

    def launch_floor(self) -> float:
        out = self.allocate(4)
        floor = self.stream.typical_time(self.stream.support("trivial", out.address, alone=True))
        with out.mapped() as raw:
            if (written := int(raw.view(np.int32)[0])) != 42:
                raise Fault(f"a trivial kernel wrote {written} in place of 42")
        return floor

    def flush_cache(self) -> None:
        self.stream.support("flush", self._flush_lines.address, self._flush_lines.nbytes // 16)()

    @cached_property
    def _flush_lines(self) -> Buffer:
        lines = self.allocate(_FLUSH_CACHES * self.facts.global_mem_cache_size)
        lines.fill(np.zeros(1, np.uint8))
        return lines

    def _make_room(self, kernel: Kernel, grid: Sequence[int], block: Sequence[int], shared: int) -> None:
        """The driver would answer each of these with a bare "invalid value"."""
        function = kernel.handle
        for what, sizes in (("grid", grid), ("block", block)):
            if any(size > most for size, most in zip(sizes, self._largest[what], strict=False)):
                raise Fault(f"a {what} of {list(sizes)} is over the device's limit of {self._largest[what]}")
        if math.prod(block) > function.most_threads:
            raise Fault(
                f"{kernel.name} can run at most {function.most_threads} threads in a block, not "
                f"{math.prod(block)}, because of its registers or its __launch_bounds__"
            )
        if (total := function.static_shared + shared) > self.limits.local_memory:
            limit = self.limits.local_memory
            raise Fault(f"{total:,} bytes of shared memory are needed; a block can have {limit:,}")
        if shared > function.dynamic_shared:
            key = cuda.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
            call(cuda.cuFuncSetAttribute, function.handle, key, shared)
            function.dynamic_shared = shared
