"""Loads, stores and atomic operations. Outside its region a load gives 0, and a store does nothing."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.analysis.emulator.batch import Access, Batch, Step, Values
from bench.analysis.emulator.floats import NARROW, narrow
from bench.analysis.emulator.memory import Region
from bench.analysis.emulator.operands import ADDRESS, reader, writer
from bench.analysis.ptx.flow import Flow
from bench.analysis.ptx.syntax import TYPES, CannotEmulate, Instruction, Operand, parts

Rows = NDArray[np.int64]
_ALL = slice(None)
_ASSOCIATIVE: dict[str, Callable[[Values, Values], Values]] = {
    "add": operator.add,
    "min": np.minimum,
    "max": np.maximum,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "exch": lambda _, new: new,
}
_IN_TURN: dict[str, Callable[..., Any]] = {
    "cas": lambda old, expected, new: np.where(old == expected, new, old),
    "inc": lambda old, limit: np.where(old >= limit, 0, old + 1),
    "dec": lambda old, limit: np.where((old == 0) | (old > limit), limit, old - 1),
}


def _reach(
    batch: Batch,
    instruction: Instruction,
    kind: str,
    addresses: Values,
    size: int,
    values: Values | None = None,
) -> Iterator[tuple[Region, Any, Rows]]:
    """Each region that the active lanes reach, an index of the lanes that are inside it, and their rows."""
    lanes, addresses = batch.lanes, batch.of_active(addresses)
    region = batch.memory.find(int(addresses[0]))
    offsets = addresses - region.base
    # As unsigned numbers, negative offsets are the largest.
    if int(offsets.view(np.uint64).max()) <= region.size - size and not np.bitwise_or.reduce(offsets) % size:
        batch.observer.access(Access(instruction, kind, region, lanes, offsets, size, values))
        yield region, _ALL, region.rows(lanes, offsets, size)
        return
    addresses = np.broadcast_to(addresses, lanes.shape)
    for region, chosen in batch.memory.split(addresses):
        offsets = addresses - region.base
        theirs = None if values is None else values[chosen]
        batch.observer.access(Access(instruction, kind, region, lanes[chosen], offsets[chosen], size, theirs))
        inside = chosen & (offsets >= 0) & (offsets <= region.size - size)
        if (offsets[inside] % size).any():
            raise CannotEmulate(f"{instruction.place} accesses {size} bytes at a misaligned address")
        yield region, inside, region.rows(lanes[inside], offsets[inside], size)


def keep_for_undo(batch: Batch, region: Region, cells: NDArray[Any], rows: Rows) -> None:
    if batch.undo is not None and not region.lanes_per_copy:
        old = cells[rows]
        batch.undo.append(lambda: cells.__setitem__(rows, old))


def load(
    batch: Batch, instruction: Instruction, addresses: Values, dtype: np.dtype[Any], count: int
) -> Values:
    loaded = None
    for region, which, rows in _reach(batch, instruction, "load", addresses, dtype.itemsize * count):
        found = region.cells(dtype, count).take(rows, axis=0)
        if which is _ALL:
            return found
        loaded = np.zeros((len(batch.lanes), count), dtype) if loaded is None else loaded
        loaded[which] = found
    assert loaded is not None
    return loaded


def store(batch: Batch, instruction: Instruction, addresses: Values, values: Values) -> None:
    values = np.broadcast_to(values, (len(batch.lanes), values.shape[1]))
    for region, which, rows in _reach(batch, instruction, "store", addresses, values[0].nbytes, values):
        cells = region.cells(values.dtype, values.shape[1])
        keep_for_undo(batch, region, cells, rows)
        cells[rows] = values[which][: len(rows)]


def _load(instruction: Instruction, flow: Flow) -> Step:
    targets, source = instruction.operands[:2]
    writes, address = [writer(target, flow) for target in parts(targets)], reader(source, ADDRESS)
    dtype = TYPES[instruction.types[0]]

    def step(batch: Batch) -> None:
        loaded = batch.spread(load(batch, instruction, address(batch), dtype, len(writes)))
        for write, values in zip(writes, loaded.T, strict=True):
            write(batch, values)

    return step


def _store(instruction: Instruction, _: Flow) -> Step:
    target, sources = instruction.operands[:2]
    address = reader(target, ADDRESS)
    reads = [reader(source, TYPES[instruction.types[0]]) for source in parts(sources)]

    def step(batch: Batch) -> None:
        columns = [batch.of_active(read(batch)) for read in reads]
        values = np.stack(np.broadcast_arrays(*columns), axis=1) if columns[1:] else columns[0][:, None]
        store(batch, instruction, address(batch), values)

    return step


def _copy(instruction: Instruction, _: Flow) -> Step | None:
    """`cp.async`, which here is done at once, so that there is nothing to wait for."""
    if "bulk" in instruction.modifiers or "mbarrier" in instruction.modifiers:
        return None
    if len(instruction.operands) < 3:
        return lambda _: None
    target, source, size, *wanted = instruction.operands
    assert isinstance(size, int)
    to, origin = reader(target, ADDRESS), reader(source, ADDRESS)
    given = reader(wanted[0] if wanted else size, TYPES["u32"])

    def step(batch: Batch) -> None:
        """Of a source that is cut short, only the bytes that are there are read."""
        active, lengths, copied = batch.active, given(batch), np.zeros((batch.size, size), np.uint8)
        cut = np.unique(batch.of_active(lengths))
        pieces = [(0, size)] if {*cut.tolist()} <= {0, size} else [(byte, 1) for byte in range(size)]
        for start, count in pieces:
            if (reading := active & (lengths > start)).any():
                batch.activate(reading)
                read = load(batch, instruction, origin(batch) + start, TYPES["u8"], count)
                copied[batch.lanes, start : start + count] = read
        batch.activate(active)
        store(batch, instruction, to(batch), copied[batch.lanes])

    return step


def _scan(cells: Values, rows: Rows, values: Values, combine: Callable[[Values, Values], Values]) -> Values:
    """Apply an associative operation in the lanes' order. `rows` is sorted. Gives what each lane found."""
    first = np.concatenate([[True], rows[1:] != rows[:-1]])
    after = np.where(first, combine(cells[rows], values), values)
    reach = 1
    while (same := rows[reach:] == rows[:-reach]).any():
        after[reach:] = np.where(same, combine(after[:-reach], after[reach:]), after[reach:])
        reach *= 2
    before = np.where(first, cells[rows], np.roll(after, 1))
    last = np.roll(first, -1)
    cells[rows[last]] = after[last]
    return before


def _in_turn(cells: Values, rows: Rows, values: list[Values], update: Callable[..., Values]) -> Values:
    """For each address, the lanes up to the first that changes it are served, and the rest try again."""
    found = np.empty(len(rows), cells.dtype)
    waiting = np.arange(len(rows))
    while waiting.size:
        at = rows[waiting]
        found[waiting] = old = cells[at]
        new = update(old, *(value[waiting] for value in values))
        changing = np.flatnonzero(new != old)
        winners = changing[np.unique(at[changing], return_index=True)[1]]
        cells[at[winners]] = new[winners]
        if not winners.size:
            break
        nearest = winners[np.maximum(np.searchsorted(winners, np.arange(len(at))) - 1, 0)]
        waiting = waiting[(at[nearest] == at) & (nearest < np.arange(len(at)))]
    return found


def _atomic(instruction: Instruction, flow: Flow) -> Step | None:
    name = next((word for word in instruction.modifiers if word in _ASSOCIATIVE | _IN_TURN), None)
    if not name or not instruction.types:
        return None
    if isinstance(instruction.operands[-1], tuple):
        return _atomic_vector(instruction, flow)
    combine = _ASSOCIATIVE.get(name)
    if combine and instruction.types[0] in NARROW:
        combine = narrow(combine, instruction.types[0])
    result: Operand = instruction.operands[0] if instruction.has_result else "_"
    target, *sources = instruction.operands[instruction.has_result :]
    dtype = TYPES[instruction.types[0]]
    write, address = writer(result, flow), reader(target, ADDRESS)
    reads = [reader(source, dtype) for source in sources]

    def step(batch: Batch) -> None:
        found = np.zeros(len(batch.lanes), dtype)
        addresses, *operands = (
            np.broadcast_to(batch.of_active(read(batch)), found.shape) for read in (address, *reads)
        )
        for region, which, rows in _reach(batch, instruction, "atomic", addresses, dtype.itemsize):
            if not rows.size:
                continue
            cells, order = region.cells(dtype, 1)[:, 0], np.argsort(rows, kind="stable")
            keep_for_undo(batch, region, cells, rows)
            values, served = [one[which][order] for one in operands], np.arange(len(found))[which][order]
            if combine:
                found[served] = _scan(cells, rows[order], values[0], combine)
            else:
                found[served] = _in_turn(cells, rows[order], values, _IN_TURN[name])
        write(batch, batch.spread(found))

    return step


def _atomic_vector(instruction: Instruction, flow: Flow) -> Step:
    """Only each element is atomic."""
    assert instruction.address
    steps, size = [], TYPES[instruction.types[0]].itemsize
    for index in range(len(parts(instruction.operands[-1]))):
        address = replace(instruction.address, offset=instruction.address.offset + index * size)
        operands = tuple(one[index] if isinstance(one, tuple) else address for one in instruction.operands)
        steps.append(_atomic(replace(instruction, operands=operands), flow))

    def step(batch: Batch) -> None:
        for one in filter(None, steps):
            one(batch)

    return step


def _is_in_space(instruction: Instruction, flow: Flow) -> Step:
    write, address = writer(instruction.operands[0], flow), reader(instruction.operands[1], ADDRESS)

    def step(batch: Batch) -> None:
        found = np.zeros(len(addresses := address(batch)), bool)
        for region, chosen in batch.memory.split(addresses):
            found[chosen] = region.space == instruction.space
        write(batch, found)

    return step


TRANSFERS: dict[str, Callable[[Instruction, Flow], Step | None]] = {
    "ld": _load,
    "ldu": _load,
    "st": _store,
    "isspacep": _is_in_space,
    "cp": _copy,
    "atom": _atomic,
    "red": _atomic,
}
