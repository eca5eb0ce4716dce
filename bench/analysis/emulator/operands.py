"""Reading an instruction's operands and writing its results, settled once for all its executions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bench.analysis.emulator.batch import Batch, Values
from bench.analysis.ptx.flow import Flow
from bench.analysis.ptx.syntax import Address, CannotEmulate, Negated, Operand

Reader = Callable[[Batch], Values]
Writer = Callable[[Batch, Values], None]

PREDICATE = np.dtype(bool)
ADDRESS = np.dtype(np.int64)


def unsigned(size: int) -> np.dtype[Any]:
    return np.dtype(f"u{size}")


def reader(operand: Operand, dtype: np.dtype[Any]) -> Reader:
    """A register keeps the type that it was written with, and is reinterpreted or cut to fit."""
    bits = unsigned(dtype.itemsize)
    match operand:
        case int():
            constant = np.array([operand % 256**dtype.itemsize], bits)
            constant = constant != 0 if dtype == PREDICATE else constant.view(dtype)
        case float():
            constant = np.array([operand], f"f{dtype.itemsize}").view(dtype)
        case Negated(predicate):
            positive = reader(predicate, dtype)
            return lambda batch: ~positive(batch)
        case Address(base, offset):
            start = reader(base, ADDRESS)
            return (lambda batch: start(batch) + offset) if offset else start
        case str():

            def read(batch: Batch) -> Values:
                values = batch.registers.get(operand)
                if values is None:
                    values = np.zeros(1, dtype) if "#" in operand else batch.special(operand)
                if values.dtype is dtype:
                    return values
                if values.itemsize != dtype.itemsize:
                    values = values.view(unsigned(values.itemsize)).astype(bits)
                return values.view(dtype)

            return read
        case _:
            raise CannotEmulate("a vector stands where a single value is emulated")
    return lambda _: constant


def writer(operand: Operand, flow: Flow) -> Writer:
    name = str(operand)
    size, crossing = flow.kernel.registers.get(name), name in flow.crossing

    def write(batch: Batch, values: Values) -> None:
        if size and values.itemsize < size:
            values = values.astype(f"{'i' if values.dtype.kind == 'i' else 'u'}{size}")
        if crossing and batch.diverged and (old := batch.registers.get(name)) is not None:
            values = np.where(batch.active, values, old.view(values.dtype))
        batch.registers[name] = values

    return write
