"""What functions keep in memory of their own: what they are passed, and their private arrays."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise

from bench.analysis.ptx.syntax import TYPES, Address, Instruction, Kernel, Variable, parts

_FRAME = "__local_depot"


def pass_in_registers(kernel: Kernel) -> Kernel:
    """Once a function is inlined, its arguments and results need no memory."""
    stored: dict[tuple[str, int], int] = {}
    loaded: dict[tuple[str, int], int] = {}
    in_memory: set[str] = set()
    passed = {name for name, variable in kernel.variables.items() if variable.space == "call"}
    for one in kernel.instructions:
        if one.opcode in ("ld", "st") and one.address and one.address.base in passed:
            sizes = stored if one.opcode == "st" else loaded
            for slot in _slots(one):
                sizes[slot] = max(sizes.get(slot, 0), _element(one))
        else:
            in_memory |= passed.intersection(one.reads)
    for (name, offset), size in loaded.items():
        if any(stored.get((name, offset + at), 0) > max(0, -at) for at in range(-7, size) if at):
            in_memory.add(name)
    promoted = passed - in_memory
    slots = (loaded | stored).items()
    registers = {f"{name}+{offset}": size for (name, offset), size in slots if name in promoted}

    def moves(one: Instruction) -> Iterator[Instruction]:
        if not (one.address and one.address.base in promoted):
            yield one
            return
        is_load = one.opcode == "ld"
        for (name, offset), value in zip(_slots(one), parts(one.operands[not is_load]), strict=True):
            operands = (value, f"{name}+{offset}") if is_load else (f"{name}+{offset}", value)
            yield replace(one, opcode="mov", modifiers=one.types, operands=operands)

    groups = [list(moves(one)) for one in kernel.instructions]
    starts = [0, *accumulate(map(len, groups))]
    return replace(
        kernel,
        variables={name: one for name, one in kernel.variables.items() if name not in promoted},
        registers=kernel.registers | registers,
        instructions=[one for group in groups for one in group],
        labels={label: starts[at] for label, at in kernel.labels.items()},
    )


@cache
def split_frames(kernel: Kernel) -> Kernel:
    """A function's private arrays lie end to end in one frame. Apart, an overrun of each can be seen.

    Nothing lists them, but the compiler takes each one's address by adding its offset to the frame's.
    """
    frame_of = {name: name for name in kernel.variables if name.startswith(_FRAME)}
    for one in kernel.instructions:
        source = str(one.operands[-1]) if one.opcode in ("mov", "cvta") else ""
        if source in frame_of and one.writes[0].startswith("%SP"):
            frame_of[one.writes[0]] = frame_of[source]
    uses = {one: use for one in kernel.instructions if (use := _frame_use(one, frame_of))}
    starts: dict[str, list[int]] = defaultdict(lambda: [0])
    for frame, offset, size in sorted(set(uses.values()), key=lambda use: (use[1], bool(use[2]), -use[2])):
        # What is only ever used in place has no known start, but must stay aligned.
        if offset > starts[frame][-1] and (not size or (offset - starts[frame][-1]) % size):
            starts[frame].append(offset)
    variables = dict(kernel.variables)
    for frame, offsets in starts.items():
        for start, end in pairwise([*offsets, kernel.variables[frame].size]):
            variables[f"{frame}+{start}"] = Variable(f"{frame}+{start}", "local", end - start)
        variables[frame] = replace(variables[frame], size=0)

    def moved(one: Instruction) -> Instruction:
        frame, offset, _ = uses[one]
        start = starts[frame][bisect_right(starts[frame], offset) - 1]
        if not one.address:
            return replace(one, opcode="mov", operands=(one.operands[0], f"{frame}+{start}"))
        address = Address(f"{frame}+{start}", offset - start)
        return replace(one, operands=tuple(address if part is one.address else part for part in one.operands))

    instructions = [moved(one) if one in uses else one for one in kernel.instructions]
    if any(
        name in frame_of for one in instructions if not frame_of.keys() & one.writes for name in one.reads
    ):
        return kernel
    return replace(kernel, variables=variables, instructions=instructions)


def _frame_use(one: Instruction, frame_of: dict[str, str]) -> tuple[str, int, int] | None:
    """The frame, the offset, and the bytes accessed there; none where the address is taken."""
    if one.opcode in ("ld", "st") and one.address and one.address.base in frame_of:
        return frame_of[str(one.address.base)], one.address.offset, _element(one) * len(_slots(one))
    if one.opcode == "add" and one.operands[1] in frame_of and isinstance(one.operands[2], int):
        return frame_of[str(one.operands[1])], one.operands[2], 0
    return None


def _element(access: Instruction) -> int:
    return TYPES[access.types[0]].itemsize


def _slots(access: Instruction) -> list[tuple[str, int]]:
    assert access.address
    count = len(parts(access.operands[access.opcode == "st"]))
    return [(str(access.address.base), access.address.offset + _element(access) * n) for n in range(count)]
