"""LLVM's IR to PTX with libNVVM, the optimiser of NVIDIA's own compilers.

It decides what is unrolled, inlined and kept in registers as the driver would, whichever clang wrote the IR.
"""

import ctypes
import re
from functools import cache
from importlib import metadata
from pathlib import Path

from bench.analysis.ptx.syntax import CannotEmulate
from bench.errors import UnavailableError

_LOG_CHARACTERS = 2000
_ARCHITECTURE = 100
"""For older ones libNVVM reads only the IR of LLVM 7, which no clang still writes."""
_OLDEST_ARCHITECTURE = 75
_HEADER = (
    'target triple = "nvptx64-nvidia-cuda"\n'
    'target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-'
    'f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"\n'
)
_VERSIONS = "\n!nvvmir.version = !{!999999999}\n!999999999 = !{i32 2, i32 0, i32 3, i32 1}\n"
_FOREIGN = re.compile(r"^target (triple|datalayout) = .*| spir_kernel(?= )", re.MULTILINE)
_WIDE_ACCESS = re.compile(
    r"(?P<opcode>(?:ld|st)\.[\w.:]+)\.(?:v8(?=\.\w32)|v4(?=\.\w64))\.(?P<type>\w+)\s"
    r"(?=[^;]*\{(?P<registers>[^}]*)\})[^;]*\[(?P<base>[^]+]+)(?:\+(?P<offset>-?\d+))?\][^;]*;"
)


@cache
def require_nvvm() -> bytes:
    """Loads the wheel's library, and returns libdevice, its mathematical functions."""
    try:
        wheel = metadata.distribution("nvidia-nvvm")
    except metadata.PackageNotFoundError:
        raise UnavailableError(
            "OpenCL kernels are analysed with NVIDIA's libNVVM, which exists for Linux and Windows. "
            "Install it: `pip install 'cuda-bindings<14' 'nvidia-nvvm==13.0.*'`."
        ) from None
    root = Path(str(wheel.locate_file("nvidia/cu13")))
    for library in root.glob("lib/libnvvm.so.*"):
        ctypes.CDLL(str(library))
    return (root / "nvvm/libdevice/libdevice.10.bc").read_bytes()


def optimise(ir: str, *, exact: bool, flush_to_zero: bool) -> str:
    """Unless `exact`, division and square roots are approximated, as OpenCL allows."""
    libdevice = require_nvvm()
    from cuda.bindings import nvvm

    # Clang calls every function convergent, which keeps loops rolled. The intrinsics that are keep saying so.
    ir = re.sub(r"^(attributes #\d+ = .*) convergent ", r"\1 nounwind ", ir, flags=re.MULTILINE)
    text = (_HEADER + _FOREIGN.sub("", ir) + _VERSIONS).encode()
    options = [f"-arch=compute_{_ARCHITECTURE}", "-generate-line-info"]
    options += [f"-prec-div={exact:d}", f"-prec-sqrt={exact:d}", f"-ftz={flush_to_zero:d}"]
    program = nvvm.create_program()
    try:
        nvvm.add_module_to_program(program, text, len(text), "program")
        nvvm.lazy_add_module_to_program(program, libdevice, len(libdevice), "libdevice")
        nvvm.compile_program(program, len(options), options)
        nvvm.get_compiled_result(program, ptx := bytearray(nvvm.get_compiled_result_size(program)))
    except nvvm.nvvmError:
        nvvm.get_program_log(program, log := bytearray(nvvm.get_program_log_size(program)))
        said = log.decode(errors="replace").strip("\0\n")[:_LOG_CHARACTERS]
        raise CannotEmulate(f"NVIDIA's optimiser refuses the program: {said}") from None
    finally:
        nvvm.destroy_program(program)
    return _for_older_cards(ptx.rstrip(b"\0").decode(errors="replace"))


def _for_older_cards(ptx: str) -> str:
    """All that the newer architecture adds is an access of 32 bytes, which becomes two."""

    def halves(access: re.Match[str]) -> str:
        registers = access["registers"].split(",")
        half = len(registers) // 2
        lines = []
        for index in (0, 1):
            vector = "{" + ",".join(registers[index * half :][:half]) + "}"
            address = f"[{access['base']}+{int(access['offset'] or 0) + 16 * index}]"
            operands = (vector, address) if access["opcode"].startswith("ld") else (address, vector)
            lines.append(f"{access['opcode']}.v{half}.{access['type']} {', '.join(operands)};")
        return " ".join(lines)

    ptx = ptx.replace(f".target sm_{_ARCHITECTURE}", f".target sm_{_OLDEST_ARCHITECTURE}")
    return _WIDE_ACCESS.sub(halves, ptx)
