"""What can be learnt of a kernel without running it. The compiler is asked, so macros and typedefs work."""

import re
from dataclasses import dataclass

from bench.backends.kernel.device import Device, Kind, Parameter
from bench.backends.kernel.kernels import Kernels
from bench.suite.datatypes import builtin_type, struct_types
from bench.suite.schema import Mistake, Suite
from bench.suite.sources import Code
from bench.suite.structs import definitions_of

_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)


@dataclass(frozen=True)
class Slot:
    """A kernel's parameter."""

    name: str
    kind: Kind
    type: str
    """As a suite would write it."""
    size: int
    is_integer: bool
    fields: dict[str, str] | None
    """A struct's fields, with their types."""
    in_constant_memory: bool
    writable: bool


@dataclass(frozen=True)
class Signature:
    kernel: str
    slots: list[Slot]
    required_group: tuple[int, ...] | None
    body: str
    """Without comments. All of the source, where a macro writes the kernel."""


def read_signatures(device: Device, code: Code) -> list[Signature]:
    kernels = Kernels(device, code, Suite({}))
    text = _COMMENT.sub(" ", code.text)
    signatures = []
    for name in kernels.build().kernel_names:
        kernel = kernels.find(name, ())
        slots = [_slot(kernels, parameter, text) for parameter in kernel.parameters]
        signatures.append(Signature(name, slots, kernel.required_group, _body(name, text)))
    return signatures


def _slot(kernels: Kernels, parameter: Parameter, text: str) -> Slot:
    name, size, is_integer, fields = parameter.type_name.removeprefix("struct "), 1, False, None
    if parameter.kind not in (Kind.IMAGE, Kind.SAMPLER):
        if number := kernels.number_type(parameter.type_name):
            size, is_integer = number.size, number.element.kind in "iu"
        elif struct_size := kernels.size_of(parameter.type_name):
            size, fields = struct_size, _fields(kernels, name, struct_size, text)
        else:
            name = "float"  # void, or a type that has no name
    writable = parameter.kind in (Kind.BUFFER, Kind.IMAGE) and not parameter.read_only
    constant = parameter.in_constant_memory
    return Slot(parameter.name, parameter.kind, name, size, is_integer, fields, constant, writable)


def _fields(kernels: Kernels, struct: str, size: int, text: str) -> dict[str, str]:
    """The fields where they are plain and add up to the compiler's size, and else that many bytes."""
    for definition in definitions_of(struct, text):
        fields = {m.name: m.type + "".join(f"[{extent}]" for extent in m.extents) for m in definition.members}
        try:
            if struct_types({struct: fields}, kernels.data_type)[struct].size == size:
                return fields
        except Mistake:
            continue
    return {"bytes": f"uchar[{size}]"}


def _body(kernel: str, text: str) -> str:
    opening = re.search(rf"\b{kernel}\s*\([^{{}};]*\{{", text)
    depth = 0
    for brace in re.compile("[{}]").finditer(text, opening.start()) if opening else ():
        depth += 1 if brace[0] == "{" else -1
        if opening and not depth:
            return text[opening.end() : brace.start()]
    return text


def is_integer_type(name: str) -> bool:
    builtin = builtin_type(name)
    return bool(builtin and builtin.element.kind in "iu")
