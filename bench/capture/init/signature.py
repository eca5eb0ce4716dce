"""What can be learnt of a kernel without running it. The compiler is asked, so macros and typedefs work."""

import re
from dataclasses import dataclass, replace

from bench.backends.kernel.device import Device, Kind, Parameter, Program
from bench.backends.kernel.kernels import Kernels
from bench.capture.init.hints import Hints
from bench.suite.datatypes import struct_types
from bench.suite.schema import Mistake, Suite
from bench.suite.sources import Code
from bench.suite.structs import definitions_of


@dataclass(frozen=True)
class Slot:
    """A kernel's parameter, or a `__constant__` variable that it reads."""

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
    length: int | None = None
    """The elements of one of CUDA's `__constant__` arrays."""


@dataclass(frozen=True)
class Signature:
    kernel: str
    """With a template's arguments."""
    slots: list[Slot]
    group: tuple[int, ...] | None
    """The work-group that it requires, or seems to be made for."""
    body: str
    is_cuda: bool = False


def read_signatures(device: Device, code: Code) -> list[Signature]:
    hints = Hints(code)
    instances = hints.template_instances() if code.is_cuda else []
    kernels = Kernels(device, code, Suite({}), instances)
    program, templates = kernels.build(), {instance.partition("<")[0] for instance in instances}
    plain = [name for name in program.kernel_names if name.partition("<")[0] not in templates]
    signatures = []
    for kernel in filter(None, map(program.kernel, dict.fromkeys([*plain, *instances]))):
        body = hints.body(kernel.name.partition("<")[0])
        named = {*re.findall(r"\w+", body)} - {parameter.name for parameter in kernel.parameters}
        constants = [
            one for one in program.variables.values() if one.in_constant_memory and one.name in named
        ]
        slots = [_slot(kernels, parameter, hints.text) for parameter in kernel.parameters]
        slots += [_constant(kernels, program, parameter, hints.text) for parameter in constants]
        group = kernel.required_group or hints.group(kernel.name)
        signatures.append(Signature(kernel.name, slots, group, body, code.is_cuda))
    return signatures


def _constant(kernels: Kernels, program: Program, parameter: Parameter, text: str) -> Slot:
    slot = _slot(kernels, parameter, text)
    return replace(slot, writable=False, length=program.variable_size(parameter.name) // slot.size)


def _slot(kernels: Kernels, parameter: Parameter, text: str) -> Slot:
    name, size, is_integer, fields = parameter.type_name.removeprefix("struct "), 1, False, None
    if parameter.kind not in (Kind.IMAGE, Kind.SAMPLER):
        if number := kernels.number_type(parameter.type_name):
            size, is_integer = number.size, number.shown.kind in "iu"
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
