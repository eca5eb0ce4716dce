"""The name and argument types of an OpenCL built-in function, from its symbol in the Itanium C++ ABI."""

import re
from dataclasses import dataclass, replace

_SCALARS = {
    "v": "void",
    "a": "char",
    "c": "char",
    "h": "uchar",
    "s": "short",
    "t": "ushort",
    "i": "int",
    "j": "uint",
    "l": "long",
    "m": "ulong",
    "Dh": "half",
    "f": "float",
    "d": "double",
}
_BITS = {"char": 8, "short": 16, "half": 16, "int": 32, "float": 32, "long": 64, "double": 64}
_SPACES = {"1": "global", "3": "local", "4": "constant"}
_PART = re.compile(
    r"(?P<pointer>P)|(?:U3AS(?P<space>\d)[VK]*|[VK]+|U7_Atomic)|Dv(?P<lanes>\d+)_|S(?P<seen>\d*)_|(?P<length>\d+)"
)


@dataclass(frozen=True)
class CType:
    scalar: str
    """A number type, or the compiler's name for an image, a sampler or an event."""
    lanes: int = 1
    pointer: bool = False
    space: str = "private"

    def __str__(self) -> str:
        if self.scalar.startswith("ocl_"):
            return {"ocl_sampler": "constant void *", "ocl_event": "void *"}.get(self.scalar, "global void *")
        if self.scalar.startswith("memory_"):
            return "int"
        value = f"{self.scalar}{self.lanes if self.lanes > 1 else ''}"
        return f"{self.space} {value} *" if self.pointer else value

    @property
    def element(self) -> "CType":
        return replace(self, lanes=1)

    @property
    def bits(self) -> int:
        return _BITS.get(self.scalar.removeprefix("u"), 32)


@dataclass(frozen=True)
class Call:
    name: str
    arguments: list[CType]
    result: CType

    @property
    def first(self) -> CType:
        return self.arguments[0] if self.arguments else CType("int")


def demangle(symbol: str) -> tuple[str, list[CType]]:
    """Raises ValueError for a symbol that no built-in function has."""
    if not (start := re.match(r"_Z(\d+)", symbol)):
        raise ValueError(symbol)
    end = start.end() + int(start[1])
    rest, arguments = symbol[end:], []
    seen: list[CType] = []
    while rest:
        argument, rest = _type(rest, seen)
        arguments.append(argument)
    return symbol[start.end() : end], [argument for argument in arguments if argument != CType("void")]


def _type(text: str, seen: list[CType]) -> tuple[CType, str]:
    """`seen` collects the compound types, which later arguments name by their number."""
    for code, scalar in _SCALARS.items():
        if text.startswith(code):
            return CType(scalar), text[len(code) :]
    if not (part := _PART.match(text)):
        raise ValueError(text)
    rest = text[part.end() :]
    if part["seen"] is not None:
        return seen[int(part["seen"] or -1) + 1], rest
    if length := int(part["length"] or 0):
        found, rest = CType(rest[:length]), rest[length:]
    else:
        found, rest = _type(rest, seen)
        if part["pointer"]:
            found = replace(found, pointer=True)
        elif part["lanes"]:
            found = replace(found, lanes=int(part["lanes"]))
        else:
            found = replace(found, space=_SPACES.get(part["space"], "private"))
    seen.append(found)
    return found, rest
