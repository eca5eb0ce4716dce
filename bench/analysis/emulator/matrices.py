"""Tensor cores: matrices that are spread over the registers of a warp, as NVIDIA's PTX ISA manual has them.

`mma` and `ldmatrix` have a documented layout. That of `wmma` is the card's secret, so here a fragment is the
matrix row by row, dealt to the lanes in equal runs and repeated until their registers are full.
"""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from bench.analysis.emulator.batch import Batch, Step, Values
from bench.analysis.emulator.floats import decode
from bench.analysis.emulator.operands import ADDRESS, reader, unsigned, writer
from bench.analysis.emulator.transfers import load, store
from bench.analysis.ptx.flow import Flow
from bench.analysis.ptx.syntax import TYPES, Instruction, Operand, parts

_WARP = 32
_LANE = np.arange(_WARP)[:, None]
_HALVES = TYPES["u16"]
_ELEMENTS = {name: TYPES[name] for name in ("f16", "bf16", "tf32", "f32", "f64", "s8", "u8", "s32")}

Layout = Callable[[str, int, int, int, int], Values]
"""From a matrix's role, rows and columns, the elements in a lane and in a register, to the number of each
element of each lane in the matrix."""


def _dealt(_role: str, rows: int, columns: int, count: int, _packed: int) -> Values:
    return (_LANE * count + np.arange(count)) % (rows * columns)


def _documented(role: str, rows: int, columns: int, count: int, packed: int) -> Values:
    """Four lanes share a row, or a column of b. Registers go down the matrix first, 8 rows at a time."""
    run = 2 if role == "c" else packed
    piece, within = divmod(np.arange(count), run)
    bands = 1 if role == "b" else rows // 8
    line, along = _LANE // 4 + piece % bands * 8, (piece // bands * 4 + _LANE % 4) * run + within
    return along * columns + line if role == "b" else line * columns + along


def _shapes(instruction: Instruction) -> dict[str, tuple[int, int]]:
    m, n, k = map(int, re.findall(r"\.m(\d+)n(\d+)k(\d+)", str(instruction))[0])
    return {"a": (m, k), "b": (k, n), "c": (m, n), "d": (m, n)}


def _gather(batch: Batch, registers: Operand, dtype: np.dtype[Any]) -> Values:
    """A row of elements for each lane."""
    word = unsigned(max(4, dtype.itemsize))
    columns = [np.broadcast_to(reader(name, word)(batch), batch.size) for name in parts(registers)]
    return np.stack(columns, axis=1).view(dtype)


def _scatter(batch: Batch, registers: Operand, flow: Flow, elements: Values) -> None:
    words = np.ascontiguousarray(elements).view(unsigned(max(4, elements.itemsize)))
    for name, values in zip(parts(registers), words.T, strict=True):
        writer(name, flow)(batch, values)


def _multiply(instruction: Instruction, flow: Flow, layout: Layout) -> Step | None:
    kinds = [word for word in instruction.modifiers if word in _ELEMENTS]
    if len(kinds) == 2:
        kinds[1:1] = "f16", "f16"
    if len(kinds) != 4 or len(instruction.operands) != 4:
        return None
    shapes = _shapes(instruction)

    def matrix(batch: Batch, role: str, registers: Operand, kind: str) -> tuple[Values, Values]:
        elements = _gather(batch, registers, _ELEMENTS[kind])
        places = layout(role, *shapes[role], elements.shape[1], max(1, 4 // elements.itemsize))
        whole = np.zeros((batch.size // _WARP, np.prod(shapes[role])))
        whole[:, places] = (decode(elements, kind) if kind == "bf16" else elements).reshape(-1, *places.shape)
        return whole.reshape(-1, *shapes[role]), places

    def step(batch: Batch) -> None:
        (a, _), (b, _), (c, places) = (
            matrix(batch, *given) for given in zip("abc", instruction.operands[1:], kinds[1:], strict=True)
        )
        result = (a @ b + c).reshape(len(c), -1)[:, places].reshape(batch.size, -1)
        _scatter(batch, instruction.operands[0], flow, result.astype(_ELEMENTS[kinds[0]]))

    return step


def _mma(instruction: Instruction, flow: Flow) -> Step | None:
    is_volta = "m8n8k4" in instruction.modifiers and "f64" not in instruction.modifiers
    return None if is_volta else _multiply(instruction, flow, _documented)


def _wmma(instruction: Instruction, flow: Flow) -> Step | None:
    action, role = instruction.modifiers[:2]
    if action == "mma":
        return _multiply(instruction, flow, _dealt)
    if (dtype := _ELEMENTS.get(instruction.modifiers[-1])) is None:
        return None
    assert instruction.address
    (rows, columns), by_rows = _shapes(instruction)[role], "row" in instruction.modifiers
    registers, address = instruction.operands[action == "store"], reader(instruction.address, ADDRESS)
    pitch = reader((*instruction.operands, columns if by_rows else rows)[2], TYPES["s32"])
    count = len(parts(registers)) * max(1, 4 // dtype.itemsize)
    row, column = divmod(_dealt(role, rows, columns, count, 1), columns)

    def step(batch: Batch) -> None:
        line, along = (
            np.tile(one, (batch.size // _WARP, 1)).T for one in (row, column)[:: 1 if by_rows else -1]
        )
        addresses = address(batch) + (line * pitch(batch) + along) * dtype.itemsize
        if action == "store":
            for where, values in zip(addresses, _gather(batch, registers, dtype).T, strict=True):
                store(batch, instruction, where, values[batch.lanes, None])
        else:
            loaded = np.hstack([load(batch, instruction, where, dtype, 1) for where in addresses])
            _scatter(batch, registers, flow, batch.spread(loaded))

    return step


def _move_rows(instruction: Instruction, flow: Flow) -> Step | None:
    """`ldmatrix` and `stmatrix`. Each of eight lanes gives the address of one row of a matrix of 8 by 8."""
    if "m8n8" not in instruction.modifiers:
        return None
    assert instruction.address
    storing, address = instruction.opcode == "stmatrix", reader(instruction.address, ADDRESS)
    registers = instruction.operands[storing]
    matrix, half = divmod(np.arange(2 * len(parts(registers))), 2)
    row, column = (_LANE // 4 + 0 * half, _LANE % 4 * 2 + half)[
        :: -1 if "trans" in instruction.modifiers else 1
    ]

    def step(batch: Batch) -> None:
        starts = np.broadcast_to(address(batch), batch.size).reshape(-1, _WARP)
        addresses = (starts[:, 8 * matrix + row] + 2 * column).reshape(batch.size, -1).T
        if storing:
            for where, values in zip(addresses, _gather(batch, registers, _HALVES).T, strict=True):
                store(batch, instruction, where, values[batch.lanes, None])
        else:
            loaded = np.hstack([load(batch, instruction, where, _HALVES, 1) for where in addresses])
            _scatter(batch, registers, flow, batch.spread(loaded))

    return step


MATRICES: dict[str, Callable[[Instruction, Flow], Step | None]] = {
    "mma": _mma,
    "wmma": _wmma,
    "ldmatrix": _move_rows,
    "stmatrix": _move_rows,
}
