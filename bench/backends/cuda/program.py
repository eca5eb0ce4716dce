"""A compiled CUDA program and what it declares. It needs no GPU: the device and the emulator build on it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from bench.backends.cuda.compiler import Compiled, compile_code
from bench.backends.cuda.declarations import Declarations, read_declarations
from bench.backends.kernel.device import Kernel, Parameter, Program
from bench.measure.protocol import Fault
from bench.measure.worker.memo import remember
from bench.suite.datatypes import DataType
from bench.suite.sources import Code

_TYPE_PROBE = "\n__global__ void kernelwatch_probe({} value) {{}}"


class CudaProgram(Program):
    """A kernel's handle is the `Compiled` that holds it, and its symbol there."""

    def __init__(
        self, code: Code, names: Sequence[str], architecture: str, scratch: Path, *, debug: bool = False
    ) -> None:
        """`architecture` is such as sm_90, or compute_90 where PTX is enough. `debug` is not optimised."""
        self._debug = debug
        self._code = code
        self._names = tuple(names)
        self._architecture = architecture
        self._scratch = scratch
        self._probed: dict[str, DataType | None] = {}
        self.compiled: Compiled = remember(
            scratch,
            ("cuda", code, self._names, architecture, debug),
            lambda: compile_code(code, names, architecture, debug=debug),
        )
        self.declarations = (
            read_declarations(self.compiled.ptx)
            if debug
            else self._declarations(code, list(self.compiled.lowered))
        )

    @cached_property
    def kernel_names(self) -> list[str]:
        return [function.name for function in self.declarations.kernels.values()]

    def kernel(self, name: str) -> Kernel | None:
        kernels = self.declarations.kernels
        namesakes = [symbol for symbol, function in kernels.items() if function.name == name]
        symbol = self.compiled.lowered.get(name) or (namesakes[0] if len(namesakes) == 1 else None)
        if symbol in kernels:
            return Kernel(name, kernels[symbol].parameters, (self.compiled, symbol))
        if name in self._names:
            return None
        # A host hook names its kernels only as it launches them.
        if self.variables and "<" in name:
            raise Fault(
                f"'{name}' must be instantiated in the source, as `template __global__ void {name}(...);`, "
                "to share the program's variables"
            )
        return CudaProgram(self._code, [name], self._architecture, self._scratch, debug=self._debug).kernel(
            name
        )

    def number_type(self, name: str) -> DataType | None:
        kind = self._type(name)
        return None if not kind or kind.element.names else kind

    def struct_type(self, name: str) -> DataType | None:
        kind = self._type(name)
        return kind if kind and kind.element.names else None

    def size_of(self, name: str) -> int | None:
        kind = self._type(name)
        return kind.size if kind else None

    @cached_property
    def variables(self) -> dict[str, Parameter]:
        """Those that the optimiser kept."""
        return {
            name: variable.parameter
            for name, variable in self.declarations.variables.items()
            if re.search(rf" {re.escape(variable.symbol)}\b", self.compiled.ptx)
        }

    def variable_size(self, name: str) -> int:
        return self.declarations.variables[name].nbytes

    def _type(self, name: str) -> DataType | None:
        if name == "void" or name in self.declarations.types:
            return self.declarations.types.get(name)
        if name not in self._probed:
            probe = replace(self._code, text=self._code.text + _TYPE_PROBE.format(name))
            try:
                found = self._declarations(probe, [])
                function = next(f for f in found.kernels.values() if f.name == "kernelwatch_probe")
                self._probed[name] = found.types.get(function.parameters[0].type_name)
            except Fault:
                self._probed[name] = None
        return self._probed[name]

    def _declarations(self, code: Code, names: list[str]) -> Declarations:
        virtual = f"compute_{self._architecture.partition('_')[2]}"
        return remember(
            self._scratch,
            ("cuda declarations", code, names, virtual),
            lambda: read_declarations(compile_code(code, names, virtual, debug=True).ptx),
        )
