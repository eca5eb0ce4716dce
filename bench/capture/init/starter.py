"""Write the starter suite and its workflow. No file that exists is ever replaced."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.backends.cuda.absent import AbsentDevice
from bench.backends.cuda.compiler import NOT_INSTALLED
from bench.backends.kernel.device import Device
from bench.backends.opencl.device import OpenCLDevice
from bench.backends.opencl.drivers import list_devices
from bench.capture.init.guesses import Guess, guess
from bench.capture.init.signature import read_signatures
from bench.capture.rendering import relative, render
from bench.errors import InputError, UnavailableError
from bench.measure.protocol import Fault
from bench.measure.selection import select
from bench.suite.cases import Side, Tree
from bench.suite.expressions import Scope
from bench.suite.schema import Benchmark, Mistake, Source, Suite
from bench.suite.sources import read_code

_WORKFLOW = ".github/workflows/kernelwatch.yml"
_CPP_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".inc", ".opencl")
_FOR_PYTHON = (
    "init reads OpenCL and CUDA sources. For pyopencl, use `kernelwatch capture`. For a function or pytest,"
    " write a benchmark with `python` or `command`: see docs/how-to/python.md and benchmark-a-program.md"
)


@dataclass(frozen=True)
class Starter:
    kernels: list[str]
    workflow: Path
    wrote_workflow: bool


def write_starter(
    files: Sequence[Path],
    suite: Path,
    defines: Mapping[str, str],
    include: Sequence[Path],
    device: str | None,
) -> Starter:
    if os.path.lexists(suite):
        raise InputError(f"{suite} exists and is left as it is; name another file with --output")
    if script := next((file for file in files if file.suffix == ".py"), None):
        raise InputError(f"{script}: {_FOR_PYTHON}")
    folder = suite.parent.resolve()
    names = [relative(file, folder) for file in files]
    in_cpp = all(file.suffix in _CPP_SUFFIXES and b'R"' in file.read_bytes() for file in files)
    source = Source(names, "cpp-raw-string" if in_cpp else None)
    folders = [relative(path, folder) for path in include]
    guesses = _guesses(Benchmark(source=source, defines={**defines}, include=folders), folder, device)
    if not guesses:
        raise InputError(f"{', '.join(names)}: no kernel is defined here; if an #if hides it, add -D NAME")

    build = {
        "source": {"files": names, "extract": source.extract} if in_cpp else names,
        "include": folders,
        "defines": dict(defines),
    }
    structs = {name: fields for one in guesses for name, fields in one.structs.items()}
    _create(suite, render("init/templates/suite.yml.jinja", build=build, structs=structs, guesses=guesses))

    root = next((place for place in (folder, *folder.parents) if (place / ".git").exists()), Path.cwd())
    workflow = Path(os.path.relpath(root / _WORKFLOW))
    is_new = not os.path.lexists(workflow)
    if is_new:
        _create(workflow, render("init/templates/workflow.yml.jinja", suite=relative(suite, root)))
    return Starter([one.kernel for one in guesses], workflow, is_new)


def _guesses(program: Benchmark, folder: Path, selector: str | None) -> list[Guess]:
    with tempfile.TemporaryDirectory(prefix="kernelwatch-") as name:
        scratch = Path(name)
        try:
            code = read_code(program, Scope({}), Side(Suite({}), Tree(folder), Tree(folder)), ())
            device = AbsentDevice(scratch) if code.is_cuda else _opencl_device(selector, scratch)
            return list(map(guess, read_signatures(device, code)))
        except Mistake as mistake:
            raise InputError(str(mistake)) from None
        except Fault as fault:
            if str(fault) == NOT_INSTALLED:
                raise UnavailableError(NOT_INSTALLED) from None
            advice = "If the source needs a macro or a header from outside, add -D NAME=VALUE or -I FOLDER."
            raise InputError(f"{fault}\n{advice}") from None


def _opencl_device(selector: str | None, scratch: Path) -> Device:
    os.environ.setdefault("POCL_CACHE_DIR", str(scratch))
    os.environ["PYOPENCL_NO_CACHE"] = "1"  # A cached binary has no argument names.
    (first, *_), _ = select(selector, list_devices(scratch))
    return OpenCLDevice(first.index, scratch)


def _create(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"{path} can't be written: {error.strerror}") from None
