"""Keeping an OpenCL program's faults through the optimiser, by editing the front end's LLVM IR.

An optimiser drops a load whose value is unused and a store beyond an array that it can see, and it gives a
variable that was never set any value that suits it. Without one, a kernel is five times as long.
"""

import re
import subprocess
from collections.abc import Sequence
from itertools import count

from bench.analysis.ptx.syntax import CannotEmulate

_OPTIONS = """
    -x ir -S -O1 -fno-unroll-loops -mllvm -enable-tail-merge=false -mllvm -disable-branch-fold
    -mllvm -simplifycfg-hoist-common=false -mllvm -simplifycfg-sink-common=false
"""
"""What two branches have in common stays in each. Merged, accesses lose their lines and barriers agree."""
_UNSET = "kernelwatch_unset_"
_LOG_CHARACTERS = 500
# The labels are for debuggers, and some land in the middle of a call.
_UNWANTED = re.compile(rf"^\s*ld\..*\[{_UNSET}\d+(\+\d+)?\];|^\$?L_*tmp\d+:$", re.MULTILINE)
_FUNCTION = re.compile(r"^define [^@]*@(?!__nv_|__internal_).*?^}", re.MULTILINE | re.DOTALL)
_VARIABLE = re.compile(r"^  (%[\w.]+) = alloca ([^\[%,][^,]*|[^,]*\*), align \d+$", re.MULTILINE)
_ACCESS = re.compile(r"^(  (?:%[\w.]+ = load|store)) (?!volatile|atomic)(.* (\S+), align \d+)", re.MULTILINE)
_BULK = re.compile(r"(call void @llvm\.mem(?:cpy|move|set)\..*, i1) false\)")


def compile_as_written(ir: str, clang: Sequence[str]) -> str:
    """`clang` is the command, with its options for the target."""
    command = [*clang, *_OPTIONS.split(), "-o", "-", "-"]
    done = subprocess.run(command, input=_pinned(ir).encode(), capture_output=True)
    if done.returncode:
        raise CannotEmulate(
            f"clang writes no PTX for it: {done.stderr.decode(errors='replace')[:_LOG_CHARACTERS]}"
        )
    return _UNWANTED.sub("", done.stdout.decode(errors="replace"))


def _pinned(ir: str) -> str:
    """Every access to an array, a struct or a pointer's target is volatile, so it stays where it is.

    Plain variables still become registers, and start with a load that is then taken out of the PTX. One that
    is read before it is set is so a register that nothing wrote, as NVRTC leaves it.
    """
    sources: dict[str, str] = {}
    serial = count()

    def function(match: re.Match[str]) -> str:
        plain = {name for name, _ in _VARIABLE.findall(match[0])}
        text = _ACCESS.sub(lambda one: one[0] if one[3] in plain else f"{one[1]} volatile {one[2]}", match[0])
        return _VARIABLE.sub(first_value, _BULK.sub(r"\1 true)", text))

    def first_value(match: re.Match[str]) -> str:
        name, kind = match.groups()
        source, value = sources.setdefault(kind, f"@{_UNSET}{len(sources)}"), f"%unset.{next(serial)}"
        constant, private = ("ptr addrspace(4)", "ptr") if opaque else (f"{kind} addrspace(4)*", f"{kind}*")
        return (
            f"{match[0]}\n  {value} = load {kind}, {constant} {source}"
            f"\n  store {kind} {value}, {private} {name}"
        )

    opaque = bool(re.search(r"\bptr %", ir))
    edited = _FUNCTION.sub(function, re.sub(r", !llvm\.loop !\d+", "", ir))
    declared = (f"{source} = external addrspace(4) constant {kind}\n" for kind, source in sources.items())
    return edited + "".join(declared)
