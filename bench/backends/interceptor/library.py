"""Compile the interceptor, and put it between a program's OpenCL loader and the drivers."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from bench.backends.interceptor.records import Recording
from bench.errors import UnavailableError

_SYSTEM_VENDORS = "/etc/OpenCL/vendors"
# Neither headers nor start files are needed, so the Clang that PoCL brings is enough.
_FLAGS = [
    *("-std=gnu11", "-O1", "-shared", "-fPIC", "-nostdlib", "-ffreestanding"),
    *("-fno-stack-protector", "-fvisibility=hidden", "-Wl,-Bsymbolic,-z,nodelete"),
]


class Interceptor:
    """The library, compiled into `folder`, which the watched programs must be able to read."""

    def __init__(self, folder: Path) -> None:
        if sys.platform != "linux":
            raise UnavailableError("a program's OpenCL launches can be watched on Linux only")
        self._vendors = folder / "vendors"
        self._vendors.mkdir(parents=True, exist_ok=True)
        library = folder / "libkernelwatch-interceptor.so"
        _compile(library)
        (self._vendors / "kernelwatch.icd").write_text(f"{library}\n")

    def variables(
        self, recording: Recording, environment: Mapping[str, str], snapshot_bytes: int = 0
    ) -> dict[str, str]:
        """What to add to a program's environment. Without `snapshot_bytes`, only times are recorded."""
        return {
            "KERNELWATCH_DRIVERS": "\n".join(_drivers(environment)),
            "KERNELWATCH_LAUNCH_LOG": str(recording.log),
            "KERNELWATCH_LAUNCH_DATA": str(recording.data),
            "KERNELWATCH_SNAPSHOT_BYTES": str(snapshot_bytes),
            "OCL_ICD_VENDORS": str(self._vendors),
            **({"OCL_ICD_FILENAMES": ""} if "OCL_ICD_FILENAMES" in environment else {}),
        }


def _compile(library: Path) -> None:
    sources = sorted(Path(__file__).parent.glob("*.c"))
    problem = "there is no C compiler on PATH; install gcc or clang"
    for compiler in _compilers():
        done = subprocess.run(
            [compiler, *_FLAGS, "-o", library, *sources], capture_output=True, text=True, errors="replace"
        )
        if done.returncode == 0:
            return
        problem = f"{compiler} failed:\n{done.stderr[-2000:]}"
    raise UnavailableError(f"watching OpenCL launches needs a small library to be compiled, but {problem}")


def _compilers() -> list[str]:
    """Debian's PoCL brings a Clang whose name has its version in it."""
    found = [file.name for folder in os.get_exec_path() for file in Path(folder).glob("clang-[0-9]*")]
    versioned = sorted(name for name in found if re.fullmatch(r"clang-\d+", name))
    return list(filter(None, map(shutil.which, ["cc", "gcc", "clang", *versioned])))


def _drivers(environment: Mapping[str, str]) -> list[str]:
    """The libraries that the program's loader would open, in its order."""
    libraries = list(filter(None, environment.get("OCL_ICD_FILENAMES", "").split(os.pathsep)))
    default = Path(environment.get("OPENCL_VENDOR_PATH") or _SYSTEM_VENDORS)
    conda = Path(environment.get("CONDA_PREFIX") or sys.prefix, "etc/OpenCL/vendors")
    chosen = environment.get("OCL_ICD_VENDORS")
    if not chosen:
        files = _icd_files(conda) + _icd_files(default)
    elif Path(chosen).is_dir():
        files = _icd_files(Path(chosen))
    elif chosen.endswith(".icd"):
        files = [file for file in (default / chosen, Path(chosen)) if file.is_file()][:1]
    else:
        return [*libraries, chosen]
    return list(dict.fromkeys(libraries + [os.fsdecode(file.read_bytes()).strip() for file in files]))


def _icd_files(folder: Path) -> list[Path]:
    return [file for file in folder.glob("*.icd") if file.is_file()]
