"""From a case's `inputs`, `data` and `args` to arrays and values on the host."""

import itertools
import math
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray

from bench.backends.kernel.arrays import Array, Inputs, LocalMemory, NullPointer, Part, Sampler
from bench.backends.kernel.device import Limits, Parameter
from bench.backends.kernel.fillers import Fillers
from bench.backends.kernel.hooks import hooks_of
from bench.backends.kernel.images import channel_count, image_type
from bench.backends.kernel.kernels import Kernels
from bench.errors import suggestion
from bench.measure.protocol import Fault
from bench.suite.cases import Case, Side
from bench.suite.datatypes import DataType
from bench.suite.expressions import Scope
from bench.suite.schema import Argument, Mistake, Origin, Where


def declared_value(declaration: Any, scope: Scope, kernels: Kernels, at: Where) -> Any:
    """Anything but a buffer."""
    if not isinstance(declaration, Argument):
        value = scope.evaluate(declaration, at)
        return np.array(value) if isinstance(value, list) else value
    if declaration.sampler:
        return Sampler(declaration.sampler == "linear", declaration.address, declaration.normalized)
    if declaration.nullptr:
        return NullPointer()
    if declaration.within:
        (start,) = scope.extent(declaration.offset, (*at, "offset"), least=0)
        count = (
            None if declaration.shape is None else math.prod(scope.extent(declaration.shape, (*at, "shape")))
        )
        return Part(declaration.within, start, count)
    if declaration.local:
        kind = kernels.data_type(scope.text(declaration.local, at), (*at, "local"))
        return LocalMemory(kind.size * math.prod(scope.extent(declaration.shape, (*at, "shape"))))
    if isinstance(declaration.value, dict):
        value = _fields(declaration.value, scope, (*at, "value"))
    else:
        value = declared_value(declaration.value, scope, kernels, (*at, "value"))
    if declaration.type is None:
        return value
    kind = kernels.data_type(scope.text(declaration.type, at), (*at, "type"))
    try:
        return kind.visible(kind.pack(value))[()]
    except ValueError as error:
        raise Mistake((*at, "value"), f"'{at[-1]}' is no {declaration.type}: {error}") from None


def _fields(declared: Any, scope: Scope, at: Where) -> Any:
    if isinstance(declared, dict):
        return {name: _fields(part, scope, (*at, name)) for name, part in declared.items()}
    return scope.evaluate(declared, at)


def load_array(origin: Origin, side: Side, scope: Scope, at: Where) -> Any:
    if origin.call:
        return hooks_of(side, at).call(origin.call, scope, (*at, "call"))
    file = side.data.find(scope.text(origin.file or "", at), (*at, "file"))
    try:
        return _read_archive(file) if file.suffix == ".npz" else _read_array(file)
    except (ValueError, zipfile.BadZipFile, zlib.error) as error:
        kind = ".npz" if file.suffix == ".npz" else ".npy"
        message = f"'{origin.file}' is not a whole {kind} file of numbers: {error}"
        raise Mistake((*at, "file"), message) from None


def _read_array(file: Path | zipfile.Path) -> NDArray[Any]:
    with file.open("rb") as stream:
        array = np.lib.format.read_array(stream)
    if not array.dtype.names:
        return array
    # NumPy may leave a struct's padding as it found the memory, and the sides' data would then differ.
    padded = np.zeros(array.shape, array.dtype)
    padded[...] = array
    return padded


def _read_archive(file: Path) -> NDArray[Any]:
    with zipfile.ZipFile(file) as archive:
        if len(names := archive.namelist()) != 1:
            raise ValueError(f"it holds {len(names)} arrays in place of one")
        return _read_array(zipfile.Path(archive, names[0]))


class InputMaker:
    def __init__(self, side: Side, case: Case, scope: Scope, kernels: Kernels, limits: Limits) -> None:
        self._side = side
        self._case = case
        self._scope = scope
        self._kernels = kernels
        self._limits = limits
        self._inputs = Inputs()
        self._seeds = itertools.count(1)

    def make(self, parameters: Mapping[str, Parameter]) -> Inputs:
        """`parameters` says which kernel parameter each name goes to, for the types that are left out."""
        benchmark, at = self._side.benchmark(self._case), self._case.at
        if benchmark.inputs:
            self._take_from_hook(benchmark.inputs.call, (*at, "inputs"))
        declared = [("data", benchmark.data), ("args", benchmark.args)]
        items = [
            ((*at, key, name), name, item) for key, section in declared for name, item in section.items()
        ]
        # Values come first, so that a shape can use one that is declared below it.
        for place, name, item in sorted(items, key=lambda item: not self._is_ready(item[2])):
            scope = self._scope | self._inputs.before_launch()
            if _is_buffer(item):
                assert isinstance(item, Argument)
                self._inputs.arrays[name] = self._array(item, parameters.get(name), scope, place)
            else:
                self._inputs.values[name] = declared_value(item, scope, self._kernels, place)
        return self._inputs

    def _is_ready(self, item: Any) -> bool:
        return not isinstance(item, Argument) and self._scope.names(item) <= self._scope.values.keys()

    def _take_from_hook(self, hook: str, at: Where) -> None:
        made = hooks_of(self._side, at).call(hook, self._scope, at)
        if not isinstance(made, Mapping):
            raise Mistake(at, f"{hook}() must return a dict of arrays and numbers, not {type(made).__name__}")
        for name, value in made.items():
            if isinstance(value, np.ndarray) and value.ndim:
                self._inputs.arrays[name] = self._array_of(value, at, name)
            else:
                self._inputs.values[name] = value

    def _array_of(self, data: NDArray[Any], at: Where, name: str) -> Array:
        if data.dtype.hasobject or not data.size:
            raise Mistake(at, f"'{name}' must be an array of numbers or structs that is not empty")
        self._check_room(name, data.nbytes)
        data = np.ascontiguousarray(data, data.dtype.newbyteorder("=")).view()
        data.flags.writeable = False
        return Array(DataType(data.dtype), data.shape, data)

    def _array(self, declared: Argument, parameter: Parameter | None, scope: Scope, at: Where) -> Array:
        name = str(at[-1])
        like = self._inputs.arrays.get(declared.like or "")
        if declared.like and not like:
            advice = suggestion(declared.like, self._inputs.arrays)
            raise Mistake((*at, "like"), f"no buffer '{declared.like}' is declared before '{name}'; {advice}")
        image = declared.image or (like.image if like else None)
        if declared.type:
            kind = self._kernels.data_type(scope.text(declared.type, at), (*at, "type"))
        elif like:
            kind = like.type
        elif parameter and not image:
            kind = self._kernels.data_type(parameter.type_name, at)
        else:
            raise Mistake(at, f"'{name}' needs a 'type', such as float")
        if image:
            kind = DataType(kind.element, channel_count(image))
        shape = like.shape if like else None
        if declared.shape is not None:
            shape = scope.extent(declared.shape, (*at, "shape"))
        if shape:
            self._check_room(name, math.prod(shape) * kind.size)
        initial = None
        if declared.init is not None:
            initial = self._initial(declared.init, kind, shape, scope, (*at, "init"))
            shape = initial.shape[: initial.ndim - len(kind.stored)]
        assert shape
        if not image:
            return Array(kind, shape, initial)
        normalized = declared.normalized or bool(like and like.normalized)
        layered = declared.layered or bool(like and not parameter and "array" in str(like.image_type))
        return Array(kind, shape, initial, image, normalized, image_type(shape, layered, parameter, at))

    def _initial(
        self, init: Any, kind: DataType, shape: tuple[int, ...] | None, scope: Scope, at: Where
    ) -> NDArray[Any]:
        lanes = (kind.lanes,) if kind.stored else ()
        fillers = Fillers(shape and shape + lanes, kind.shown, self._seeds)
        if isinstance(init, Origin):
            data = load_array(init, self._side, scope | ({"rng": fillers.rng} if init.call else {}), at)
        elif init in ("uniform", "normal", "zeros", "ones"):
            data = getattr(fillers, init)()
        else:
            drawn = {name: getattr(fillers, name) for name in scope.names(init) & Fillers.IN_EXPRESSIONS}
            data = (scope | drawn).evaluate(init, at)
        data = np.asarray(data)
        if shape is None:
            if not data.ndim:
                raise Mistake(at[:-1], f"'{at[-2]}' needs a 'shape'")
            has_lanes = data.ndim > 1 and data.shape[-1:] == lanes
            shape = data.shape[:-1] if has_lanes else (data.size // kind.lanes,) if lanes else data.shape
        try:
            if data.size == math.prod(shape + lanes):
                data = data.reshape(shape + lanes)
            if kind.bfloat16 or data.dtype != kind.element or data.shape != shape + kind.stored:
                data = kind.store(data, shape)
        except (ValueError, TypeError):
            given, wanted = f"{data.dtype} of shape {data.shape}", f"{kind.element} of shape {shape + lanes}"
            raise Mistake(at, f"init gives {given}, but '{at[-2]}' is {wanted}") from None
        data = np.ascontiguousarray(data).view()
        data.flags.writeable = False
        return data

    def _check_room(self, name: str, nbytes: int) -> None:
        limits = self._limits
        total = nbytes + sum(array.nbytes for array in self._inputs.arrays.values())
        # A CPU device's buffers come out of the same memory as their host copies.
        on_host = nbytes + (0 if limits.own_memory else total)
        for needed, limit, what in (
            (nbytes, limits.largest_buffer - 2 * limits.guard, "the device's largest buffer"),
            (total, limits.memory, "the device's memory"),
            (on_host, psutil.virtual_memory().available, "the host's free memory"),
        ):
            if needed > limit:
                raise Fault(
                    f"'{name}' can't be allocated: {needed:,} bytes are needed, and {what} is {limit:,}"
                )


def _is_buffer(item: Any) -> bool:
    if not isinstance(item, Argument):
        return False
    return item.value is None and not (item.local or item.sampler or item.within or item.nullptr)
