"""OpenCL C to PTX: the clang that PoCL brings reads it, and NVIDIA's optimiser does the rest."""

import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from shutil import which

from bench.analysis.compilers.builtins import library
from bench.analysis.compilers.literal import compile_as_written
from bench.analysis.compilers.mangling import CType
from bench.analysis.compilers.nvvm import optimise, require_nvvm
from bench.backends.kernel.device import Kernel, Kind, Parameter, Program
from bench.errors import UnavailableError
from bench.measure.protocol import Fault
from bench.suite.datatypes import DataType, builtin_type
from bench.suite.sources import Code

_OLDEST_CLANG, _NEWEST_CLANG = 14, 30
_LOG_CHARACTERS = 4000
_TARGET = "-x cl -cl-std=CL1.2 -target nvptx64-nvidia-nvcl -march=sm_80 -O3 -w -ffp-contract=fast"
_FEATURES = "-Xclang -target-feature -Xclang +ptx70 -fno-crash-diagnostics -Wno-error=implicit-int"
_UNOPTIMISED = "-emit-llvm -Xclang -disable-llvm-passes"
_LINES = "-gline-directives-only -fdebug-compilation-dir=."
_RELAXED = {"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations"}
_FLUSHING = {"-cl-denorms-are-zero", *_RELAXED}
_EXTENSIONS = "int64_base_atomics int64_extended_atomics 3d_image_writes fp16 subgroups"
_OPTIONAL_FEATURES = """
    3d_image_writes atomic_order_acq_rel atomic_order_seq_cst atomic_scope_device generic_address_space images
    program_scope_global_variables read_write_images subgroups
"""
"""Of OpenCL C 3.0."""
_PREDEFINED = (
    "-D__OPENCL_VERSION__=300",
    "-D__IMAGE_SUPPORT__=1",
    # C99 would leave an `inline` function that is not inlined without a definition.
    "-fgnu89-inline",
    "-Xclang",
    "-cl-ext="
    + ",".join(
        [f"+cl_khr_{name}" for name in _EXTENSIONS.split()]
        + [f"+__opencl_c_{name}" for name in _OPTIONAL_FEATURES.split()]
    ),
    "-D__opencl_c_work_group_collective_functions=1",
    "-D__opencl_c_atomic_scope_device=1",
    "-Dcl_khr_subgroup_shuffle=1",
    "-Dcl_khr_subgroup_shuffle_relative=1",
)
_SILENT = "#define printf(...) 0\n#line 1\n"
_DECLARED = re.compile(
    r"^declare .*?(zeroext )?(?:<(\d+) x )?([\w*]+)>?(?: addrspace\(\d\)\*?)? @([\w$]+)\(", re.MULTILINE
)
_IR_TYPES = {"i1": "bool", "i8": "char", "i16": "short", "i32": "int", "i64": "long", "ptr": "ocl_event"}
_KINDS = {"1": Kind.BUFFER, "2": Kind.BUFFER, "3": Kind.LOCAL}
_PROBE = """
__kernel void kernelwatch_probe(__global {0} *pointer) {{}}
__constant ulong kernelwatch_size = sizeof({0});
"""


@cache
def find_clang() -> str:
    """The one that PoCL depends on has a version in its name."""
    names = ["clang", *(f"clang-{version}" for version in range(_NEWEST_CLANG, _OLDEST_CLANG - 1, -1))]
    for path in filter(None, map(which, [os.environ.get("KERNELWATCH_CLANG") or "clang", *names])):
        if "nvptx64" in subprocess.run([path, "--print-targets"], capture_output=True, text=True).stdout:
            return path
    raise UnavailableError(
        "OpenCL kernels are analysed with clang, and none that can write PTX is on PATH. Install it: "
        "`apt-get install clang` on Debian or Ubuntu, `dnf install clang` on Fedora, or conda-forge's."
    )


def _clang(text: str, options: Sequence[str]) -> bytes:
    command = [find_clang(), *_TARGET.split(), *_FEATURES.split(), *_PREDEFINED, *options, "-o", "-", "-"]
    done = subprocess.run(command, input=(_SILENT + text).encode(), capture_output=True)
    if done.returncode:
        raise Fault(
            f"the build for the GPU failed:\n{done.stderr.decode(errors='replace')[:_LOG_CHARACTERS]}"
        )
    return done.stdout


@cache
def _bitcode(source: str) -> bytes:
    return _clang(source, ["-c", "-fwrapv", *_UNOPTIMISED.split()])


class ClangProgram(Program):
    def __init__(self, code: Code) -> None:
        self.code = code
        given = [word for word in shlex.split(" ".join(code.options)) if not word.startswith("-cl-nv-")]
        self._options = [*(f"-I{folder}" for folder in code.includes), *(w for w in given if w != "-Werror")]
        self._ir = self._front_end(code.text)
        self._probes: dict[str, tuple[str, int] | None] = {}

    @cached_property
    def ptx(self) -> str:
        return optimise(
            self._linked(),
            exact="-cl-fp32-correctly-rounded-divide-sqrt" in self._options,
            flush_to_zero=not _FLUSHING.isdisjoint(self._options),
        )

    @cached_property
    def ptx_as_written(self) -> str:
        """From clang's own back end, which can be told to leave every access on its line."""
        command = [find_clang(), *_TARGET.split(), *_FEATURES.split()]
        return compile_as_written(self._linked(require_nvvm()), command)

    def _linked(self, *libraries: bytes) -> str:
        """The program's IR, with the built-in functions that it calls."""
        needed = {
            symbol: CType(
                "u" * bool(zeroext and scalar != "i1")
                + _IR_TYPES.get(scalar, "ocl_event" if "*" in scalar else scalar),
                int(lanes or 1),
            )
            for zeroext, lanes, scalar, symbol in _DECLARED.findall(self._ir)
            if symbol.startswith("_Z")
        }
        options = _LINES.split()
        with tempfile.TemporaryDirectory() as folder:
            for number, bitcode in enumerate(
                (_bitcode(library(needed, fast=not _RELAXED.isdisjoint(self._options))), *libraries)
            ):
                (file := Path(folder, f"{number}.bc")).write_bytes(bitcode)
                options += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(file)]
            return self._front_end(self.code.text, *options)

    @cached_property
    def kernel_names(self) -> dict[str, Kernel]:
        return _kernels(self._ir)

    def kernel(self, name: str) -> Kernel | None:
        return self.kernel_names.get(name)

    def number_type(self, name: str) -> DataType | None:
        probed = self._probe(name)
        return builtin_type(probed[0]) if probed else None

    def size_of(self, name: str) -> int | None:
        probed = self._probe(name)
        return probed[1] if probed else None

    def _probe(self, name: str) -> tuple[str, int] | None:
        """What a type's name stands for, and its size."""
        if name not in self._probes:
            self._probes[name] = None
            if name != "void" and re.fullmatch(r"[A-Za-z_][\w ]*", name):
                try:
                    ir = self._front_end(self.code.text + _PROBE.format(name))
                except Fault:
                    return None
                [meaning] = _attachments(ir)["kernelwatch_probe"]["kernel_arg_base_type"]
                meaning = re.sub(
                    r" __attribute__\(\(ext_vector_type\((\d+)\)\)\)", r"\1", meaning.rstrip("*")
                )
                self._probes[name] = meaning, int(re.findall(r"@kernelwatch_size = .* i64 (\d+)", ir)[0])
        return self._probes[name]

    def _front_end(self, text: str, *more: str) -> str:
        options = [*self._options, *more, "-cl-kernel-arg-info", "-S", *_UNOPTIMISED.split()]
        return _clang(text, options).decode(errors="replace")


def _attachments(ir: str) -> dict[str, dict[str, list[str]]]:
    """Each kernel's metadata lists in LLVM's text form, by their names."""
    nodes = dict(re.findall(r"^!(\d+) = !\{(.*)\}$", ir, re.MULTILINE))
    return {
        name: {
            key: [text or number for text, number in re.findall(r'!"([^"]*)"|i32 (\d+)', nodes.get(node, ""))]
            for key, node in re.findall(r"!(\w+) !(\d+)", rest)
        }
        for name, rest in re.findall(r"^define [^@]*_kernel void @([\w$]+)\((.*)", ir, re.MULTILINE)
    }


def _kernels(ir: str) -> dict[str, Kernel]:
    kernels = {}
    for name, lists in _attachments(ir).items():
        keys = ("name", "addr_space", "type", "base_type", "type_qual", "access_qual")
        parameters = [
            _parameter(*row) for row in zip(*(lists[f"kernel_arg_{key}"] for key in keys), strict=True)
        ]
        required = tuple(map(int, lists.get("reqd_work_group_size", ())))
        kernels[name] = Kernel(name, parameters, name, required or None)
    return kernels


def _parameter(
    name: str, space: str, type_name: str, meaning: str, qualifiers: str, access: str
) -> Parameter:
    kind = _KINDS.get(space, Kind.VALUE)
    if re.fullmatch(r"image\dd\w*_t", meaning):
        kind = Kind.IMAGE
    elif meaning == "sampler_t":
        kind = Kind.SAMPLER
    read_only = "const" in qualifiers or access == "read_only"
    return Parameter(name, kind, type_name.rstrip("* "), read_only, space == "2")
