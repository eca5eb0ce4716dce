"""Sizes and values for a kernel that we know little about. They err towards staying inside the buffers."""

import math
import re
from dataclasses import dataclass
from typing import Any

from bench.backends.kernel.device import Kind
from bench.capture.init.signature import Signature, Slot
from bench.suite.datatypes import builtin_type, round_up

_SIDES = {1: 2**20, 2: 512, 3: 64}
"""The size, by the number of dimensions that the buffers have."""
_GROUPS = {1: (64,), 2: (16, 16), 3: (4, 4, 4)}
_BLOCKS = _GROUPS | {1: (256,)}
_CONSTANT_BYTES = 2**14
_LOCAL_BYTES = 2**12
_SHARED_BYTES = 2**14

_DIMENSION = re.compile(r"\bget_(?:global|local|group)_id\s*\(\s*([012])|\b(?:thread|block)Idx\.([xyz])")
_COOPERATES = re.compile(r"\b(?:barrier|get_(?:local|group)_\w+)\b")
_LOOP = re.compile(r"\b(?:for|while)\b.*")
_STAYS_IN_ITS_ARRAY = re.compile(r"get_global_size|gridDim|>>=|<<=|[*/]=\s*2\b")
"""A loop that strides over the grid, or climbs a tree."""
_GROUP_ID = r"(?:blockIdx\.x|get_group_id\(0\))"
_SEVERAL_EACH = re.compile(r"\bv(?:load|store)a?(?:_half)?(\d+)|\[\s*(\d\d?)\s*\*|\[\s*\w+\s*\*\s*(\d\d?)\b")
"""As in `vload4` and `x[3 * i]`."""
# Whole words of a name, so that `x_inc` and `rowOffset` match and `height` does not match `t`.
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_USUALLY = {
    0: {"offset", "off", "start", "first", "begin", "index", "idx", "t", "mode", "flag", "flags", "shift"},
    1: {
        "inc",
        "step",
        "steps",
        "radius",
        "rad",
        "iter",
        "iters",
        "iterations",
        "channels",
        "batch",
        "batches",
    },
}


@dataclass(frozen=True)
class Guess:
    name: str
    kernel: str
    launch: dict[str, Any]
    """The benchmark's params and its launch's size."""
    args: dict[str, Any]
    outputs: list[str]
    structs: dict[str, dict[str, str]]


def guess(signature: Signature) -> Guess:
    slots, body = signature.slots, signature.body
    has_images = any(slot.kind is Kind.IMAGE for slot in slots)
    used = ["012xyz".index(number or letter) % 3 + 1 for number, letter in _DIMENSION.findall(body)]
    used += [place + 1 for place, items in enumerate(signature.group or ()) if items > 1 and not used]
    dimensions = max(used, default=2 if has_images else 1)

    sizes = [slot.name for slot in slots if _is_size(slot)]
    side = "n"
    while side not in sizes and side in (slot.name for slot in slots):
        side += "_"
    # With a loop or two sizes, a work-item may well walk along a row of a matrix.
    walks = sizes[1:] or not all(map(_STAYS_IN_ITS_ARRAY.search, _LOOP.findall(body)))
    rank = max(dimensions, 2 if walks or has_images else 1)
    lanes = max((int("".join(digits)) for digits in _SEVERAL_EACH.findall(body)), default=1)
    shape = [side] * rank + [lanes] * (lanes > 1)

    group = _group(signature, dimensions)
    length = round_up(_SIDES[rank], math.lcm(*group))
    by_rows = rank > dimensions and _takes_a_row_for_each_group(body, sizes)
    size_key = ("grid" if signature.is_cuda else "groups") if by_rows and group else "global"
    launch: dict[str, Any] = {"params": {side: "2**20" if length == 2**20 else length}}
    launch[size_key] = [side] * max(len(group), dimensions)
    if group:
        launch["block" if signature.is_cuda else "local"] = group
    if re.search(r"\bextern\s+__shared__", body):
        launch["shared"] = _SHARED_BYTES
    return Guess(
        signature.kernel.partition("<")[0],
        signature.kernel,
        launch,
        {slot.name: _argument(slot, side, shape, body) for slot in slots},
        [slot.name for slot in slots if slot.writable],
        {slot.type: slot.fields for slot in slots if slot.fields},
    )


def _group(signature: Signature, dimensions: int) -> tuple[int, ...]:
    """Empty where the driver may choose."""
    if known := signature.group:
        known = (*known, 1, 1)[:3]
        return known[: max(dimensions, *(place + 1 for place, items in enumerate(known) if items > 1), 1)]
    if signature.is_cuda:
        return _BLOCKS[dimensions]
    has_local_memory = any(slot.kind is Kind.LOCAL for slot in signature.slots)
    return _GROUPS[dimensions] if has_local_memory or _COOPERATES.search(signature.body) else ()


def _takes_a_row_for_each_group(body: str, sizes: list[str]) -> bool:
    """Whether the group's number is multiplied by a size, and by nothing else."""
    body = re.sub(r"\((?:size_t|u?long|long long|u?int\w*)\)", "", body)
    number = "|".join([_GROUP_ID, *(rf"\b{name}\b" for name in re.findall(rf"(\w+) ?= ?{_GROUP_ID};", body))])
    factors = re.findall(rf"(?:{number})\s*\*\s*(\w*)|(\w*)\s*\*\s*(?:{number})", body)
    return bool(factors) and all((after or before) in sizes for after, before in factors)


def _argument(slot: Slot, side: str, shape: list[str | int], body: str) -> Any:
    opaque = list(slot.fields or ()) == ["bytes"]
    match slot.kind:
        case Kind.BUFFER:
            shape = [max(_CONSTANT_BYTES // slot.size, 1)] if slot.in_constant_memory else shape
            shape = [side] if opaque and not slot.in_constant_memory else shape
            shape = [slot.length] if slot.length else shape
            is_counter = re.search(rf"\batom\w+\s*\(\s*&?{slot.name}\b", body)
            return {"type": slot.type, "shape": shape, "init": "zeros" if opaque or is_counter else "uniform"}
        case Kind.IMAGE:
            access = re.search(rf"_image(i|ui)\s*\(\s*{slot.name}\b", body)
            pixel = {"i": "int", "ui": "uint"}[access[1]] if access else "float"
            return {"image": "rgba", "type": pixel, "shape": [side, side], "init": "uniform"}
        case Kind.LOCAL:
            return {"local": slot.type, "shape": max(_LOCAL_BYTES // slot.size, 256)}
        case Kind.SAMPLER:
            return {"sampler": "nearest"}
    if opaque:
        return {"value": {"bytes": 0}}
    if slot.fields:
        return {"value": {name: _field(name, kind, side) for name, kind in slot.fields.items()}}
    return side if _is_size(slot) else _number(slot.name, slot.is_integer, 1)


def _field(name: str, kind: str, side: str) -> str | float:
    if "[" in kind:
        return 1
    number = builtin_type(kind)
    is_integer = number is not None and number.element.kind in "iu"
    return _number(name, is_integer, side if number and number.element.itemsize >= 4 else 1)


def _is_size(slot: Slot) -> bool:
    return (
        slot.kind is Kind.VALUE and slot.size >= 4 and _number(slot.name, slot.is_integer, "size") == "size"
    )


def _number(name: str, is_integer: bool, otherwise: str | int) -> str | float:
    if not is_integer:
        return 0.5
    words = {word.lower() for word in _WORD.findall(name)}
    return next((value for value, usual in _USUALLY.items() if words & usual), otherwise)
