"""Compile CUDA C++ with NVRTC, which needs neither a GPU nor a toolkit."""

import ctypes
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from bench.backends.cuda.host_code import DeviceCode
from bench.measure.protocol import Fault
from bench.suite.sources import Code

NOT_INSTALLED = "CUDA cases need NVIDIA's compiler; install Kernelwatch again with its extra `[cuda]`"
_LOG_CHARACTERS = 4000
# NVRTC looks for headers beside the program. In the working folder, the base would find head's.
_PROGRAM = str(Path(__file__).with_name("program.cu"))
_NVCC_ONLY = re.compile(r"-O\d|--?(expt-)?(relaxed-constexpr|extended-lambda)|(-gencode|-Xcompiler|-arch)=.*")
_TAKE_A_VALUE = ("-gencode", "-Xcompiler", "-arch", "--gpu-architecture")
_ARCHITECTURE = re.compile(r"(?:-arch|--gpu-architecture)=(?:sm|compute)_(\w+)")
_UNKNOWN_NAME = re.compile(r'^__nv_name_map.*: error: (?:identifier|.* has no member) "(\w+)"', re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Compiled:
    ptx: str
    """With `.loc` lines. A source file has the suite's name for it, and a header its whole path."""
    cubin: bytes
    """Empty for a virtual architecture."""
    lowered: dict[str, str]
    """The symbol of each name that was asked for and exists."""
    log: str


def compile_code(code: Code, names: Sequence[str], architecture: str, *, debug: bool = False) -> Compiled:
    """`architecture` is such as sm_90, or compute_90 for PTX alone. Raises a Fault with the log."""
    nvrtc = _nvrtc()
    source, names = DeviceCode(code), list(names)
    while True:
        options = [option.encode() for option in _options(code.options, source.folders, architecture, debug)]
        headers = [[text.encode() for text in part] for part in (source.headers.values(), source.headers)]
        _, program = nvrtc.nvrtcCreateProgram(
            source.text.encode(), _PROGRAM.encode(), len(headers[0]), *headers
        )
        try:
            for name in names:
                nvrtc.nvrtcAddNameExpression(program, name.encode())
            (status,) = nvrtc.nvrtcCompileProgram(program, len(options), options)
            if not status:
                return _results(program, names, code)
            log = _text(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog) or status.name
        finally:
            nvrtc.nvrtcDestroyProgram(program)
        if source.adapt(log):
            continue
        unknown = set(_UNKNOWN_NAME.findall(log))
        known = [name for name in names if unknown.isdisjoint(name.partition("<")[0].split("::"))]
        if known == names:
            raise Fault(f"the build failed:\n{_readable(source.explain(log) + log)}")
        names = known


def architecture_for(capability: int) -> str:
    """With the card's own instructions, such as Hopper's wgmma; as PTX for a card newer than the compiler."""
    known = _nvrtc().nvrtcGetSupportedArchs()[1]
    if capability in known:
        return f"sm_{capability}{'a' * (capability >= 90)}"
    if older := [number for number in known if number < capability]:
        return f"compute_{max(older)}"
    raise Fault(f"CUDA 13 needs compute capability {min(known) / 10} or more; this GPU has {capability / 10}")


def _options(given: Sequence[str], folders: Sequence[Path], architecture: str, debug: bool) -> list[str]:
    """Users paste nvcc's, some of which concern only the host or other cards."""
    options, words = [], iter(given)
    for word in words:
        option = f"{word}={next(words, '')}" if word in _TAKE_A_VALUE else word
        if chosen := _ARCHITECTURE.fullmatch(option):
            architecture = f"{architecture.partition('_')[0]}_{chosen[1]}"
        elif not _NVCC_ONLY.fullmatch(option):
            options.append(option)
    includes = [f"-I{folder}" for folder in (*folders, *_header_folders())]
    return [f"-arch={architecture}", "-G" if debug else "-lineinfo", "-w", *includes, *options]


def _results(program: Any, names: Sequence[str], code: Code) -> Compiled:
    nvrtc = _nvrtc()
    ptx = _text(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX)
    for name in re.findall(r'^#line 1 "(.*)"$', code.text, re.MULTILINE):
        for whole in (Path.cwd() / name, os.path.normpath(Path.cwd() / name)):
            ptx = ptx.replace(f' "{whole}"', f' "{name}"')
    lowered = {name: nvrtc.nvrtcGetLoweredName(program, name.encode())[1].decode() for name in names}
    cubin = _bytes(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN)
    return Compiled(
        ptx, cubin, lowered, _text(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog)
    )


def _bytes(program: Any, get_size: Callable[..., Any], get: Callable[..., Any]) -> bytes:
    content = bytearray(get_size(program)[1] or 0)
    if content:
        get(program, content)
    return bytes(content)


def _text(program: Any, get_size: Callable[..., Any], get: Callable[..., Any]) -> str:
    return _bytes(program, get_size, get).rstrip(b"\0").decode(errors="replace")


def _readable(log: str) -> str:
    log = log.replace(f' in the compilation of "{_PROGRAM}"', "").replace("#pragma nv_mangled_name ", "")
    return re.sub(r"__nv_name_map\(\d+\)", "the kernel's name", log).strip()[:_LOG_CHARACTERS]


@cache
def _nvrtc() -> Any:
    try:
        from cuda.bindings import nvrtc

        # Loaded by path, so that the wheel's compiler is used wherever it lies, and not a toolkit's.
        for library in sorted(_installed("nvidia-cuda-nvrtc").glob("lib/libnvrtc*.so.*")):
            if ".alt." not in library.name:
                ctypes.CDLL(str(library))
    except ImportError:
        raise Fault(NOT_INSTALLED) from None
    return nvrtc


@cache
def _header_folders() -> list[Path]:
    roots = [_installed(f"nvidia-cuda-{part}") / "include" for part in ("runtime", "crt", "cccl")]
    return [*dict.fromkeys(roots), roots[-1] / "cccl"]


def _installed(distribution: str) -> Path:
    try:
        return Path(str(metadata.distribution(distribution).locate_file("nvidia/cu13")))
    except metadata.PackageNotFoundError:
        raise Fault(NOT_INSTALLED) from None
