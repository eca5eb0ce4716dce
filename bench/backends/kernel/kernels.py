"""A case's kernels and types, by the names that the suite gives them."""

from collections.abc import Sequence
from functools import cached_property

from bench.backends.kernel.device import Device, Kernel, Program
from bench.errors import suggestion
from bench.suite.datatypes import SCALARS, DataType, builtin_type, struct_type, struct_types
from bench.suite.schema import Mistake, Suite, Where
from bench.suite.sources import Code
from bench.suite.structs import Definition, definitions_of


class Kernels:
    """The program is built on first use: a case of transfers alone has none."""

    def __init__(self, device: Device, code: Code, suite: Suite, launched: Sequence[str] = ()) -> None:
        self._device = device
        self._code = code
        self._suite = suite
        self._launched = list(dict.fromkeys(launched))
        self._program: Program | None = None
        self._found: dict[str, Kernel] = {}
        self._read: dict[str, DataType | None] = {}

    def build(self) -> Program:
        self._program = self._program or self._device.build(self._code, self._launched)
        return self._program

    def find(self, name: str, at: Where) -> Kernel:
        if name not in self._found:
            if not (kernel := self.build().kernel(name)):
                advice = suggestion(name, self.build().kernel_names)
                raise Mistake((*at, "kernel"), f"the source has no kernel '{name}'; {advice}")
            self._found[name] = kernel
        return self._found[name]

    def data_type(self, name: str, at: Where) -> DataType:
        return self._structs.get(name.removeprefix("struct ")) or self._type_in_source(name, at)

    def number_type(self, name: str) -> DataType | None:
        """A scalar or vector type, or a typedef of one."""
        if name == "void":
            return None
        return builtin_type(name, cuda=self._code.is_cuda) or self.build().number_type(name)

    def size_of(self, name: str) -> int | None:
        if name == "void":
            return None
        builtin = builtin_type(name, cuda=self._code.is_cuda)
        return builtin.size if builtin else self.build().size_of(name)

    def struct_in_source(self, name: str) -> DataType | None:
        """None unless the source has just one layout for it whose size is the compiler's."""
        if name not in self._read and not builtin_type(name, cuda=self._code.is_cuda):
            self._read[name] = None  # A struct that holds itself has no layout.
            tag = name.removeprefix("struct ")
            definitions = definitions_of(tag, "\n".join((self._code.text, *self._code.headers)))
            size = definitions and (self.size_of(name) or self.size_of(f"struct {tag}"))
            layouts = {self._layout(definition, size) for definition in definitions if size}
            fitting = [layout for layout in layouts if layout and layout.size == size]
            self._read[name] = fitting[0] if len(fitting) == 1 else None
        return self._read.get(name)

    def _layout(self, definition: Definition, size: int) -> DataType | None:
        fields = {}
        for member in definition.members:
            name = "uchar" if member.type == "bool" else member.type
            kind = self.struct_in_source(name) or self.number_type(name)
            # The compiler works out an extent that holds macros.
            extents = [int(e) if e.isdecimal() else self.size_of(f"char[{e}]") or 0 for e in member.extents]
            if not kind or not all(extents):
                return None
            fields[member.name] = kind, tuple(extents)
        return struct_type(fields, packed=definition.packed, size=size if definition.aligned else 0)

    @cached_property
    def _structs(self) -> dict[str, DataType]:
        return struct_types(self._suite.types, self._type_in_source)

    def _type_in_source(self, name: str, at: Where) -> DataType:
        if name == "void":
            raise Mistake(at, "a `void *` says nothing of its elements; give a 'type', such as uchar")
        if found := builtin_type(name, cuda=self._code.is_cuda):
            return found
        if found := self.build().struct_type(name) or self.struct_in_source(name) or self.number_type(name):
            return found
        advice = suggestion(name, [*SCALARS, *self._suite.types])
        cure = "a struct that can't be read from the source goes under `types:`"
        raise Mistake(at, f"unknown type '{name}' ({cure}); {advice}")
