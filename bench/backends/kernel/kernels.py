"""A case's kernels and types, by the names that the suite gives them."""

from collections.abc import Sequence
from functools import cached_property

from bench.backends.kernel.device import Device, Kernel, Program
from bench.errors import suggestion
from bench.suite.datatypes import SCALARS, DataType, builtin_type, struct_types
from bench.suite.schema import Mistake, Suite, Where
from bench.suite.sources import Code


class Kernels:
    """The program is built on first use: a case of transfers alone has none."""

    def __init__(self, device: Device, code: Code, suite: Suite, launched: Sequence[str] = ()) -> None:
        self._device = device
        self._code = code
        self._suite = suite
        self._launched = list(dict.fromkeys(launched))
        self._program: Program | None = None
        self._found: dict[str, Kernel] = {}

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
        return builtin_type(name, cuda=self._code.is_cuda) or self.build().number_type(name)

    def size_of(self, name: str) -> int | None:
        builtin = builtin_type(name, cuda=self._code.is_cuda)
        return builtin.size if builtin else self.build().size_of(name)

    @cached_property
    def _structs(self) -> dict[str, DataType]:
        return struct_types(self._suite.types, self._type_in_source)

    def _type_in_source(self, name: str, at: Where) -> DataType:
        if found := self.number_type(name) or self.build().struct_type(name):
            return found
        advice = suggestion(name, [*SCALARS, *self._suite.types])
        raise Mistake(at, f"unknown type '{name}' (a struct's fields go under `types:`); {advice}")
