"""Values that nothing has set, followed from where they are read to where they matter.

Reading one is no fault yet: a tile's unused corner may feed sums that are never stored. It becomes one where
it reaches global memory, an address or a branch. A value's mark is 0 if it is defined. Otherwise it is twice
the number of the read that it comes from, plus one once anything was computed from it.
"""

from collections import Counter
from collections.abc import Collection
from functools import cache, reduce

import numpy as np

from bench.analysis.emulator.batch import Access, Batch, Mask, Step
from bench.analysis.emulator.memory import Region
from bench.analysis.ptx.flow import Block, flow_of
from bench.analysis.ptx.syntax import (
    BARRIERS,
    LOADS,
    STORES,
    TENSOR_CORES,
    Instruction,
    Operand,
    names_in,
    parts,
)
from bench.analysis.sanitiser.defects import Defects, line_of
from bench.analysis.sanitiser.shadow import Numbers, Shadow
from bench.model import FindingKind

_UNSET = 2
"""The mark of a variable that was never set, until something uses it."""
_DEFINED = np.zeros(1, np.int64)
# These put values side by side, as a vector's components are set one by one.
_JOINING = {"mov", "and", "or", "bfi", "prmt", "lop3"}
_COPYING = {*_JOINING, "selp", "shfl", "cvta"}


class Definedness:
    def __init__(self, batch: Batch, defects: Defects, unwritten: Collection[Region]) -> None:
        """`unwritten` are the buffers that nothing has written to yet."""
        self._batch = batch
        self._defects = defects
        self._unwritten = unwritten
        self._marks = dict.fromkeys(flow_of(batch.launch.kernel).unset, np.full(1, _UNSET))
        """Only for the registers in which some lane's value is undefined."""
        self._shadows: dict[Region, Shadow] = {}
        """A cell holds its value's mark plus one, so 0 where it was never written."""
        self._defined: set[Region] = set()
        """Those whose every cell is, which is looked into after ever more accesses."""
        self._uses: Counter[Region] = Counter()
        self._all_written = False
        self._origins: dict[tuple[Instruction, Region | None], int] = {}
        self._loaded: Numbers | None = None
        self._copies: dict[object, tuple[Access, Numbers]] = {}

    def follows(self, access: Access) -> bool:
        """Whether an undefined value may be read or stored."""
        if access.kind != "load" and access.region.space == "global":
            return True
        if access.kind != "load" and not self._marks.keys().isdisjoint(access.instruction.reads):
            return self._has_shadow(access.region)
        return self._has_shadow(access.region) and access.region.whole not in self._defined

    def passes_skipped(self) -> None:
        """They may have set anything. What was already computed from an undefined value stays so."""
        self._all_written = True
        kept = {name: marks * (marks & 1) for name, marks in self._marks.items()}
        self._marks = {name: marks for name, marks in kept.items() if marks.any()}

    def _has_shadow(self, region: Region) -> bool:
        if region.name.startswith("%"):  # The driver prepares what it reserves.
            return False
        return region.space in ("shared", "local") or region.whole in self._unwritten

    def perform(self, instruction: Instruction, step: Step) -> None:
        batch, opcode = self._batch, instruction.opcode
        if self._marks.keys().isdisjoint(_registers(instruction)) and opcode not in LOADS:
            step(batch)
        elif opcode in TENSOR_CORES:  # Their values are not followed.
            step(batch)
            for name in instruction.writes:
                self._set(name, _DEFINED)
        elif instruction.address or opcode in LOADS:
            self._transfer(instruction, step)
        else:
            marks = self._shuffled(instruction, step) if opcode == "shfl" else self._computed(instruction)
            step(batch)
            for index, name in enumerate(instruction.writes):
                self._set(name, _DEFINED if opcode == "shfl" and index else marks)

    def end_block(self, block: Block) -> None:
        for access, marks in self._copies.values():
            self._use(marks, access.instruction, f"is stored in {self._defects.name(access.region)}")
        self._copies.clear()
        if block.branch and block.guard:
            self._use(self._of(block.guard), block.branch, "decides a branch")

    def access(self, access: Access, places: Numbers) -> None:
        """`places` are in bytes from the start of the region's data, and all inside it."""
        region, instruction = access.region.whole, access.instruction
        stored = self._stored(access) if access.kind != "load" else None
        if region.space == "global" and stored is not None:
            self._store_globally(access, stored)
            stored = np.zeros((1, 1), np.int64)
        if not self._has_shadow(region):
            return
        shadow = self._shadows.get(region) or self._shadows.setdefault(region, Shadow(region))
        cells = shadow.cells(places, access.size, storing=stored is not None)
        if access.kind != "store" and (found := self._load(access, shadow["mark"][cells])) is not None:
            if region.space == "global" and access.kind == "atomic" and "exch" not in instruction.modifiers:
                self._use(self._spread(access, found.max(axis=1)), instruction, "is updated atomically")
            elif stored is not None and "exch" not in instruction.modifiers:
                stored = np.maximum(stored, found)
        if stored is not None:
            shadow["mark"][cells] = _resized(stored, cells.shape[1]) + 1
            self._defined.discard(region)
        self._uses[region] += 1
        if self._uses[region].bit_count() == 1 and shadow.is_all("mark", 1):
            self._defined.add(region)

    def _transfer(self, instruction: Instruction, step: Step) -> None:
        if instruction.address and instruction.address.base in self._marks:
            self._use(self._of(instruction.address.base), instruction, "is part of an address")
        self._loaded = None
        step(self._batch)
        for index, name in enumerate(instruction.writes):
            self._set(name, _DEFINED if self._loaded is None else self._loaded[:, index])

    def _load(self, access: Access, cells: Numbers) -> Numbers | None:
        if access.instruction.opcode not in (*LOADS, "red") or (cells == 1).all():
            return None
        marks = np.where(cells, cells - 1, self._mark(access.instruction, access.region))
        if self._all_written:
            marks *= marks & 1
        marks = _resized(marks, max(1, len(access.instruction.writes)))
        if self._loaded is None:
            self._loaded = np.zeros((self._batch.size, marks.shape[1]), np.int64)
        self._loaded[access.lanes] = marks
        return marks

    def _stored(self, access: Access) -> Numbers:
        """A row for each lane, or one for all, with the mark of each element."""
        sources = parts(access.instruction.operands[-1]) if access.instruction.opcode in STORES else ()
        if self._marks.keys().isdisjoint(names_in(sources)):
            return np.zeros((1, 1), np.int64)
        size = self._batch.size
        return np.stack([np.broadcast_to(self._of(one), size)[access.lanes] for one in sources], axis=1)

    def _store_globally(self, access: Access, marks: Numbers) -> None:
        """A struct's padding is copied with it, so a copy counts only if a line stores nothing defined."""
        instruction, key = access.instruction, (access.instruction.place, access.region)
        if marks.any():
            computed = self._spread(access, (marks * (marks & 1)).max(axis=1))
            self._use(computed, instruction, f"is stored in {self._defects.name(access.region)}")
        whole = self._spread(access, marks.min(axis=1)) if marks.any() else _DEFINED
        self._copies[key] = access, np.minimum(whole, self._copies[key][1]) if key in self._copies else whole

    def _spread(self, access: Access, marks: Numbers) -> Numbers:
        whole = np.zeros(self._batch.size, np.int64)
        whole[access.lanes] = marks
        return whole

    def _computed(self, instruction: Instruction) -> Numbers:
        opcode, sources = instruction.opcode, instruction.operands[instruction.has_result :]
        if opcode == "selp":
            chosen = self._batch.registers.get(str(sources[2]), _DEFINED)
            picked = np.where(chosen, self._of(sources[0]), self._of(sources[1]))
            return np.maximum(picked, self._of(sources[2]))
        if opcode in ("and", "or") and instruction.types == ("pred",):
            return self._logic(opcode == "or", sources)
        marks = [self._of(part) for source in sources for part in parts(source)] or [_DEFINED]
        if opcode in _JOINING and str(instruction) != "and.b32":
            return reduce(np.minimum, marks)
        found: Numbers = reduce(np.maximum, marks)
        if opcode in _COPYING or opcode in BARRIERS:
            return found
        return np.bitwise_or(np.where(found == _UNSET, self._mark(instruction, None), found), found > 0)

    def _logic(self, deciding: bool, sources: tuple[Operand, ...]) -> Numbers:
        """A defined false decides an `and` whatever the other side is, and a defined true an `or`."""
        marks = [self._of(source) for source in sources]
        values = [self._batch.registers.get(str(source), np.array([deciding])) for source in sources]
        decided = [(mark == 0) & (value == deciding) for mark, value in zip(marks, values, strict=True)]
        return np.where(decided[0] | decided[1], 0, np.maximum(*marks))

    def _shuffled(self, instruction: Instruction, step: Step) -> Numbers:
        """The marks take the same way as the values."""
        registers, source = self._batch.registers, instruction.operands[1]
        if source not in self._marks:
            return _DEFINED
        before = dict(registers)
        registers[str(source)] = self._of(source).astype(np.int32)
        step(self._batch)
        marks = registers[instruction.writes[0]].view(np.int32).astype(np.int64)
        registers.clear()
        registers.update(before)
        return marks

    def _of(self, operand: Operand) -> Numbers:
        names = names_in(operand)
        return self._marks.get(names[0], _DEFINED) if names else _DEFINED

    def _set(self, name: str, marks: Numbers) -> None:
        batch = self._batch
        if marks is _DEFINED and name not in self._marks:
            return
        marks = np.where(batch.active, marks, self._of(name) if batch.diverged else 0)
        if marks.any():
            self._marks[name] = marks
        else:
            self._marks.pop(name, None)

    def _mark(self, instruction: Instruction, region: Region | None) -> int:
        return self._origins.setdefault((instruction, region), _UNSET + 2 * (len(self._origins) + 1))

    def _use(self, marks: Numbers, user: Instruction, use: str) -> None:
        if marks is _DEFINED:
            return
        marks = marks * self._batch.active
        undefined: Mask = marks > 0
        for mark in np.unique(marks[undefined]):
            number = (int(mark) - _UNSET) // 2
            instruction, region = list(self._origins)[number - 1] if number else (user, None)
            if not self._defects.has(FindingKind.UNINITIALISED, instruction):
                self._report(instruction, region, f"{use} {line_of(user, instruction)}", marks == mark)

    def _report(self, instruction: Instruction, region: Region | None, use: str, lanes: Mask) -> None:
        defects = self._defects
        what = (
            f"an element of {defects.name(region)} is read that nothing has written"
            if region
            else "a variable is read that nothing has set"
        )
        cure = "; an output without `init` starts so" if region and region.space == "global" else ""
        who = defects.who(self._batch, int(lanes.argmax()))
        defects.add(FindingKind.UNINITIALISED, instruction, region, f"{what}, and in {who} it {use}{cure}")


@cache
def _registers(instruction: Instruction) -> frozenset[str]:
    return frozenset((*instruction.reads, *instruction.writes))


def _resized(marks: Numbers, count: int) -> Numbers:
    """Rows of so many columns. An element is undefined only if all its parts are."""
    if marks.shape[1] > count:
        return marks.reshape(len(marks), count, -1).min(axis=2)
    return marks if marks.shape[1] == count else marks.repeat(count // marks.shape[1], axis=1)
