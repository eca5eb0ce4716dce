"""Rounding, conversions, and the floats of 16 bits."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bench.analysis.emulator.batch import Values
from bench.analysis.ptx.syntax import TYPES, Instruction

NARROW = ("bf16", "f16x2", "bf16x2")
"""The floats that NumPy has no type for. They are held as bits, and computed in float32."""

_TO_INTEGER: dict[str, Callable[[Values], Values]] = {
    "rni": np.rint,
    "rzi": np.trunc,
    "rmi": np.floor,
    "rpi": np.ceil,
}


def _rounded(exact: Values, dtype: np.dtype[Any], modifiers: tuple[str, ...]) -> Values:
    """libdevice's `expf` is only right if `rm` rounds down."""
    nearest = exact.astype(dtype)
    if "rm" in modifiers:
        return np.where(nearest > exact, np.nextafter(nearest, -np.inf), nearest)
    if "rp" in modifiers:
        return np.where(nearest < exact, np.nextafter(nearest, np.inf), nearest)
    if "rz" in modifiers:
        return np.where(abs(nearest) > abs(exact), np.nextafter(nearest, 0), nearest)
    return nearest


def fused(modifiers: tuple[str, ...]) -> Callable[..., Values]:
    """A double holds the product of two floats exactly. That of two doubles is rounded once too often."""

    def fma(a: Values, b: Values, c: Values) -> Values:
        if a.itemsize == 8:
            return a * b + c
        return _rounded(np.multiply(a, b, dtype=np.float64) + c, a.dtype, modifiers)

    return fma


def saturated(function: Callable[..., Values]) -> Callable[..., Values]:
    return lambda *values: np.fmin(np.fmax(function(*values), 0), 1)


def rectified(function: Callable[..., Values]) -> Callable[..., Values]:
    return lambda *values: np.fmax(function(*values), 0)


def decode(bits: Values, kind: str) -> Values:
    bits = bits.astype(np.uint16)
    return (
        (bits.astype(np.uint32) << 16).view(np.float32) if "b" in kind else bits.view(np.float16).astype("f4")
    )


def _encode(values: Values, kind: str) -> Values:
    if "b" not in kind:
        return values.astype(np.float16).view(np.uint16)
    bits = values.astype(np.float32).view(np.uint32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.uint16)


def _pair(high: Values, low: Values, kind: str) -> Values:
    return _encode(high, kind).astype(np.uint32) << 16 | _encode(low, kind)


def narrow(function: Callable[..., Values], kind: str) -> Callable[..., Values]:
    def apply(*operands: Values) -> Values:
        low = function(*(decode(operand, kind) for operand in operands))
        if kind.endswith("x2"):
            return _pair(function(*(decode(operand >> 16, kind) for operand in operands)), low, kind)
        return low if low.dtype == bool else _encode(low, kind)

    return apply


def _clamped(values: Values, dtype: np.dtype[Any]) -> Values:
    limits = np.iinfo(dtype)
    inside = np.where(values == values, values, 0).astype(dtype)
    most, least = np.array([limits.max, limits.min], dtype)
    return np.where(values >= limits.max, most, np.where(values <= limits.min, least, inside))


def convert(instruction: Instruction) -> Callable[..., Values]:
    modifiers = instruction.modifiers
    target, source = instruction.types[0], instruction.types[-1]
    dtype = TYPES[target]
    whole = next((_TO_INTEGER[word] for word in modifiers if word in _TO_INTEGER), None)

    def converted(values: Values, *low: Values) -> Values:
        if source in NARROW:
            values = decode(values, source)
        if "relu" in modifiers:
            values, low = np.fmax(values, 0), tuple(np.fmax(one, 0) for one in low)
        if whole:
            values = whole(values)
        if target in NARROW:
            return _pair(values, low[0], target) if low else _encode(values, target)
        if dtype.kind == "f":
            return _rounded(values, dtype, modifiers)
        return (
            _clamped(values, dtype)
            if values.dtype.kind == "f" or "sat" in modifiers
            else values.astype(dtype)
        )

    return saturated(converted) if "sat" in modifiers and dtype.kind == "f" else converted
