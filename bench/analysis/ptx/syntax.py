"""A kernel in PTX, as a flat list of instructions."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

TYPES: dict[str, np.dtype[np.generic]] = {
    "pred": np.dtype(bool),
    **{f"{kind}{bits}": np.dtype(f"u{bits // 8}") for kind in "bu" for bits in (8, 16, 32, 64)},
    **{f"s{bits}": np.dtype(f"i{bits // 8}") for bits in (8, 16, 32, 64)},
    **{f"f{bits}": np.dtype(f"f{bits // 8}") for bits in (16, 32, 64)},
    "tf32": np.dtype("f4"),
    "bf16": np.dtype("u2"),
    "f16x2": np.dtype("u4"),
    "bf16x2": np.dtype("u4"),
}
SPACES = ("global", "shared", "local", "const", "param")
LOADS = frozenset({"ld", "ldu", "atom", "tex"})
STORES = frozenset({"st", "atom", "red", "sust"})
BARRIERS = frozenset({"bar", "barrier"})
_NO_RESULT = frozenset({"st", "red", "sust", "bra", "cp", "prefetch", "nanosleep", "stmatrix"})
TENSOR_CORES = frozenset({"mma", "wmma", "wgmma", "ldmatrix", "stmatrix"})


class CannotEmulate(Exception):
    """The kernel uses something that the emulator lacks, or needs more work than it is allowed."""


class Place(NamedTuple):
    """A line of the user's source. The file is relative to the repository's root."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Address:
    """`[base+offset]`, or for an image `[base, {coordinates}]`."""

    base: "Operand"
    offset: int = 0
    coordinates: "tuple[Operand, ...]" = ()


@dataclass(frozen=True)
class Negated:
    predicate: str


Operand = str | int | float | Address | Negated | tuple["Operand", ...]
"""A string names a register, a variable or a label. A tuple is a vector, or a pair of results."""


def parts(operand: Operand) -> tuple[Operand, ...]:
    return operand if isinstance(operand, tuple) else (operand,)


def names_in(operand: Operand | None) -> list[str]:
    match operand:
        case str():
            return [operand]
        case Negated(predicate):
            return [predicate]
        case Address(base, _, coordinates):
            return names_in((base, coordinates))
        case tuple():
            return [name for part in operand for name in names_in(part)]
    return []


@dataclass(frozen=True, eq=False)
class Instruction:
    opcode: str
    modifiers: tuple[str, ...]
    operands: tuple[Operand, ...]
    guard: str | Negated | None = None
    place: Place | None = None

    def __str__(self) -> str:
        return ".".join((self.opcode, *self.modifiers))

    @cached_property
    def types(self) -> tuple[str, ...]:
        return tuple(modifier for modifier in self.modifiers if modifier in TYPES)

    @cached_property
    def space(self) -> str | None:
        """None where the address is generic."""
        return next((modifier for modifier in self.modifiers if modifier in SPACES), None)

    @cached_property
    def has_result(self) -> bool:
        if self.opcode in BARRIERS:
            return "red" in self.modifiers
        return bool(self.operands) and self.opcode not in _NO_RESULT and "store" not in self.modifiers

    @cached_property
    def stores(self) -> bool:
        """Whether it may change the memory at its address."""
        return self.opcode in (*STORES, "stmatrix") or "store" in self.modifiers

    @cached_property
    def writes(self) -> tuple[str, ...]:
        return tuple(names_in(self.operands[0])) if self.has_result else ()

    @cached_property
    def reads(self) -> tuple[str, ...]:
        sources = () if self.opcode == "bra" else self.operands[self.has_result :]
        return (*names_in(sources), *names_in(self.guard))

    @cached_property
    def address(self) -> Address | None:
        return next((operand for operand in self.operands if isinstance(operand, Address)), None)


@dataclass(frozen=True)
class Variable:
    name: str
    space: str
    """One of SPACES, or `call` for what a function is passed."""
    size: int
    """In bytes; 0 for shared memory whose size the launch gives."""
    initial: bytes = b""


@dataclass(eq=False)
class Kernel:
    """An entry point, with every function that it calls inlined."""

    name: str
    parameters: list[Variable] = field(default_factory=list)
    variables: dict[str, Variable] = field(default_factory=dict)
    """Its own, and those of the module that it uses."""
    registers: dict[str, int] = field(default_factory=dict)
    """Each one's size in bytes."""
    instructions: list[Instruction] = field(default_factory=list)
    labels: dict[str, int] = field(default_factory=dict)
