"""The CUDA device of a machine without one. It compiles, and does nothing else."""

from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from bench.backends.cuda.compiler import architecture_for
from bench.backends.cuda.facts import CudaFacts
from bench.backends.cuda.program import CudaProgram
from bench.backends.kernel.device import Device
from bench.measure.protocol import Fault
from bench.suite.sources import Code


class AbsentDevice(Device):
    def __init__(self, scratch: Path) -> None:
        self.facts = CudaFacts()
        self.limits = self.facts.limits()
        self._scratch = scratch

    def build(self, code: Code, kernels: Sequence[str] = ()) -> CudaProgram:
        """As far as machine code, since only that step finds too much shared memory or bad inline PTX."""
        return CudaProgram(code, kernels, architecture_for(self.facts.compute_capability), self._scratch)

    def _refuse(self, *arguments: object) -> NoReturn:
        raise Fault("there is no GPU", "skipped")

    allocate = launch = finish = flush_cache = _refuse  # type: ignore[assignment]
