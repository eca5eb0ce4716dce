"""Instructions in which the lanes of a warp or a work-group act together."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bench.analysis.emulator.batch import Batch, Step, Values
from bench.analysis.emulator.operands import PREDICATE, Reader, reader, writer
from bench.analysis.ptx.flow import Flow
from bench.analysis.ptx.syntax import TYPES, CannotEmulate, Instruction, parts

_WARP = 32
_LANE = np.arange(_WARP)
_REDUCTIONS: dict[str, Any] = {
    "add": np.add,
    "min": np.minimum,
    "max": np.maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}


def _by_warp(batch: Batch, values: Values) -> Values:
    if batch.launch.warp_size != _WARP:
        raise CannotEmulate(f"the kernel is written for warps of {_WARP} lanes")
    return np.broadcast_to(values, batch.size).reshape(-1, _WARP)


def _ballot(flags: Values) -> Values:
    return np.packbits(flags, axis=-1, bitorder="little").view(np.uint32)


def _members(batch: Batch, mask: Reader) -> Values:
    """For each lane, the active lanes that its mask names, as bits."""
    return _ballot(_by_warp(batch, batch.active)) & _by_warp(batch, mask(batch))


def _shuffle(instruction: Instruction, flow: Flow) -> Step:
    targets, *sources = instruction.operands
    value, lane_or_delta, limits = (reader(source, TYPES["s32"]) for source in sources[:3])
    writes = [writer(target, flow) for target in parts(targets)]
    mode = instruction.modifiers[-2]

    def step(batch: Batch) -> None:
        b, c = _by_warp(batch, lane_or_delta(batch) & 31), _by_warp(batch, limits(batch))
        segment = c >> 8 & 31
        bound = _LANE & segment | c & 31 & ~segment
        source = {
            "up": _LANE - b,
            "down": _LANE + b,
            "bfly": _LANE ^ b,
            "idx": _LANE & segment | b & ~segment,
        }[mode]
        valid = source >= bound if mode == "up" else source <= bound
        got = np.take_along_axis(_by_warp(batch, value(batch)), np.where(valid, source, _LANE), axis=1)
        for write, values in zip(writes, (got, valid), strict=False):
            write(batch, values.reshape(-1))

    return step


def _vote(instruction: Instruction, flow: Flow) -> Step:
    target, flag, members = (*instruction.operands, -1)[:3]
    write, holds, mask = writer(target, flow), reader(flag, PREDICATE), reader(members, TYPES["u32"])
    mode = instruction.modifiers[-2]

    def step(batch: Batch) -> None:
        voters = _members(batch, mask)
        ayes = _ballot(_by_warp(batch, holds(batch))) & voters
        outcomes = {
            "ballot": ayes,
            "any": ayes != 0,
            "all": ayes == voters,
            "uni": (ayes == 0) | (ayes == voters),
        }
        write(batch, outcomes[mode].reshape(-1))

    return step


def _active_mask(instruction: Instruction, flow: Flow) -> Step:
    write, everyone = writer(instruction.operands[0], flow), reader(-1, TYPES["u32"])
    return lambda batch: write(batch, _members(batch, everyone).reshape(-1))


def _across_members(instruction: Instruction, flow: Flow) -> Step:
    """`match` and `redux`, where each lane looks at the values of all its fellows."""
    targets, source, members = instruction.operands
    read, mask = reader(source, TYPES[instruction.types[0]]), reader(members, TYPES["u32"])
    writes = [writer(target, flow) for target in parts(targets)]
    reduction = next((_REDUCTIONS[word] for word in instruction.modifiers if word in _REDUCTIONS), None)

    def step(batch: Batch) -> None:
        values, fellows = _by_warp(batch, read(batch)), _members(batch, mask)
        if reduction:
            others = values[:, :, None] if reduction.identity is None else np.array(reduction.identity)
            counted = np.where(
                fellows[:, :, None] >> _LANE & 1, values[:, None, :], others.astype(values.dtype)
            )
            outcomes = [reduction.reduce(counted, axis=2, dtype=values.dtype)]
        else:
            alike = _ballot(values[:, None, :] == values[:, :, None])[:, :, 0] & fellows
            outcomes = (
                [alike] if "any" in instruction.modifiers else [alike * (alike == fellows), alike == fellows]
            )
        for write, outcome in zip(writes, outcomes, strict=False):
            write(batch, outcome.reshape(-1))

    return step


def _barrier(instruction: Instruction, flow: Flow) -> Step | None:
    """All warps advance together, so none has to wait."""
    if "arrive" in instruction.modifiers or "cluster" in instruction.modifiers:
        return None
    if not instruction.has_result:
        return lambda batch: batch.observer.barrier(instruction, batch.active)
    write, holds = writer(instruction.operands[0], flow), reader(instruction.operands[-1], PREDICATE)

    def step(batch: Batch) -> None:
        batch.observer.barrier(instruction, batch.active)
        ayes, voters = (
            flags.reshape(len(batch.groups), -1).sum(axis=1, dtype=np.uint32).repeat(batch.launch.width)
            for flags in (batch.active & holds(batch), batch.active)
        )
        modifiers = instruction.modifiers
        write(batch, ayes if "popc" in modifiers else ayes == voters if "and" in modifiers else ayes > 0)

    return step


COLLECTIVES: dict[str, Callable[[Instruction, Flow], Step | None]] = {
    "shfl": _shuffle,
    "vote": _vote,
    "activemask": _active_mask,
    "match": _across_members,
    "redux": _across_members,
    "bar": _barrier,
    "barrier": _barrier,
}
