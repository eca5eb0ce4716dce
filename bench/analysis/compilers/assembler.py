"""The registers and memory that a kernel takes, from the assembler inside NVIDIA's nvJitLink."""

import re
from dataclasses import dataclass
from functools import cache

from bench.analysis.ptx.syntax import CannotEmulate
from bench.errors import UnavailableError
from bench.measure.protocol import Fault

_LOG_CHARACTERS = 1000
# Only OpenCL's driver takes parameters that point into shared or constant memory, and clang's line tables.
_UNWANTED = re.compile(r"\.ptr\s*(\.\w+\s*)?\.align \d+|, texmode_independent|\.(loc|file)\s.*")


@dataclass(frozen=True)
class Usage:
    """For one work-item, but for the shared bytes, which are a work-group's."""

    registers: int
    stack_bytes: int
    spill_stores: int
    spill_loads: int
    shared_bytes: int


def require_assembler() -> None:
    try:
        from cuda.bindings import nvjitlink

        nvjitlink.version()
    except (ImportError, RuntimeError):
        raise UnavailableError(
            "Registers are counted with NVIDIA's nvJitLink, which exists for Linux and Windows. "
            "Install it: `pip install 'cuda-bindings<14' 'nvidia-nvjitlink==13.0.*'`."
        ) from None


@cache
def assemble(ptx: str, kernel: str, architecture: str, most_registers: int | None = None) -> Usage:
    """It assembles for linking, which can take a few registers more or fewer than a whole program does."""
    from cuda.bindings import nvjitlink

    options = [f"-arch={architecture}", "-verbose", "-no-cache", f"-Xptxas=--entry={kernel}", "-Xptxas=-v"]
    options += [f"-maxrregcount={most_registers}"] if most_registers else []
    text = _UNWANTED.sub("", ptx).encode()
    try:
        handle = nvjitlink.create(len(options), options)
    except nvjitlink.nvJitLinkError:
        raise CannotEmulate(f"NVIDIA's assembler does not know the architecture {architecture}") from None
    try:
        nvjitlink.add_data(handle, nvjitlink.InputType.PTX, text, len(text), "kernel.ptx")
        nvjitlink.complete(handle)
        nvjitlink.get_info_log(handle, log := bytearray(nvjitlink.get_info_log_size(handle)))
    except nvjitlink.nvJitLinkError:
        nvjitlink.get_error_log(handle, log := bytearray(nvjitlink.get_error_log_size(handle)))
        said = log.decode(errors="replace").strip("\0\n")[:_LOG_CHARACTERS]
        refusal = Fault if "too much shared" in said else CannotEmulate
        raise refusal(f"NVIDIA's assembler refuses the kernel: {said}") from None
    finally:
        nvjitlink.destroy(handle)
    return read_usage(log.decode(errors="replace"), kernel)


def read_usage(log: str, kernel: str) -> Usage:
    """From what the assembler prints with `-v`."""
    report = log.partition(f"Function properties for {kernel}\n")[2]

    def figure(unit: str) -> int:
        found = re.search(rf"(\d+) {unit}", report.partition("Function properties for")[0])
        return int(found[1]) if found else 0

    units = ("registers", "bytes stack frame", "bytes spill stores", "bytes spill loads", "bytes smem")
    return Usage(*map(figure, units))
