"""Skipping most passes of a long counted loop. A few stretches, spread over it, stand for the rest."""

from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np

from bench.analysis.emulator.batch import Batch, Values
from bench.analysis.emulator.operands import reader, unsigned
from bench.analysis.ptx.flow import Flow, Loop
from bench.analysis.ptx.syntax import STORES, TYPES, Instruction, names_in

_STRETCHES = 4
_ADDITIVE = ("mov", "add", "sub", "neg", "cvt", "cvta")
_MULTIPLICATIVE = ("mul", "mad", "shl")
_PURE = (*_ADDITIVE, *_MULTIPLICATIVE, "div", "rem", "shr", "and", "or", "min", "max")


@dataclass(frozen=True)
class CountedLoop:
    counters: tuple[str, ...]
    """Registers that may grow by the same amount in every pass."""
    tests: tuple[Instruction, ...]
    """The comparisons that end it."""
    needed: frozenset[str]
    """The counters that must turn out to grow steadily."""
    stretches: int


@cache
def counted(loop: Loop, flow: Flow, exact_addresses: bool) -> CountedLoop | None:
    """None where the loop's end depends on data, or where it stores what later steers the kernel."""
    instructions = loop.instructions
    if any(
        one.opcode in (*STORES, "cp") and one.space != "global" and one in flow.steering
        for one in instructions
    ):
        return None
    written = _varying(instructions)
    linear = set(written)
    while (
        curved := {
            name for one in instructions if not _is_linear(one, linear, written) for name in one.writes
        }
        & linear
    ):
        linear -= curved
    guards = {name for block in loop.exits for name in names_in(block.guard)} & written
    negated = [one for one in instructions if one.opcode == "not" and guards & set(one.writes)]
    guards.update(name for one in negated for name in one.reads)
    tests = [one for one in instructions if guards & set(one.writes) and one not in negated]
    for test in tests:
        if (
            test.opcode != "setp"
            or TYPES[test.types[0]].kind == "f"
            or not set(test.reads) & written <= linear
        ):
            return None
    needed = {name for test in tests for name in test.reads} & linear
    if exact_addresses:
        needed |= flow.live_into(loop.header) & written & flow.addressing
        stores = [one for one in instructions if one.stores]
        if not needed <= linear or flow.pointers(stores) & flow.steered_by:
            return None
    # Counts need a spread of the passes, but an address goes wrong in the first or the last.
    stretches = 1 if exact_addresses else _STRETCHES
    return CountedLoop(tuple(sorted(linear)), tuple(tests), frozenset(needed), stretches) if tests else None


def _varying(instructions: list[Instruction]) -> set[str]:
    """The registers that a loop writes, but for those that get the same value in every pass."""
    writes = Counter(name for one in instructions for name in one.writes)
    varying = set(writes)
    for one in instructions:
        is_pure = one.opcode in _PURE or (one.opcode == "ld" and one.space in ("param", "const"))
        if is_pure and not one.guard and varying.isdisjoint(one.reads):
            varying.difference_update(name for name in one.writes if writes[name] == 1)
    return varying


def _is_linear(instruction: Instruction, linear: set[str], written: set[str]) -> bool:
    if instruction.guard or any(kind[0] not in "bsu" for kind in instruction.types):
        return False
    factors = [name for name in names_in(instruction.operands[1:3]) if name in written]
    grows = instruction.opcode in _ADDITIVE or (instruction.opcode in _MULTIPLICATIVE and len(factors) < 2)
    return grows and set(instruction.reads) & written <= linear


class Extrapolation:
    """Follows one execution of a loop, and is called before each pass."""

    def __init__(self, loop: CountedLoop, batch: Batch, stretch_work: int) -> None:
        self._loop = loop
        self._batch = batch
        self._stretch_work = stretch_work
        self._passes = 0
        self._longest_skip = 0
        self._start: tuple[int, int, dict[str, Values]] | None = None
        self._last: dict[str, Values] = {}

    def before_pass(self, work: int) -> None:
        """`work` counts the instructions so far. A stretch is 2ⁿ passes, so that it ends with a line."""
        registers = self._batch.registers
        self._passes += 1
        if self._start:
            mark, work_then, first = self._start
            if self._passes.bit_count() == 1 and self._passes > 1 and work - work_then >= self._stretch_work:
                self._skip(mark, first)
                self._start = None
        elif not self._last and self._passes == 1:
            return  # The counters that the loop defines have no values yet.
        self._last = {name: registers[name] for name in self._loop.counters if name in registers}
        if not self._start:
            self._start, self._passes = (self._batch.observer.mark(), work, self._last), 0

    def _skip(self, mark: int, first: dict[str, Values]) -> None:
        batch, length = self._batch, self._passes
        steps, unsteady = {}, set(self._loop.counters)
        for name, then in first.items():
            bits = unsigned(then.itemsize)
            now = batch.registers[name].view(bits)
            step = now - self._last[name].view(bits)
            if batch.diverged:
                step = step * batch.active
            if batch.of_active(now - then.view(bits) == step * np.array(length).astype(bits)).all():
                steps[name] = step
                unsteady.remove(name)
        if unsteady & self._loop.needed:
            return
        # A register may have moved on since the comparison, so the last two passes are always executed.
        left = min(self._passes_left(test, steps) for test in self._loop.tests) - 2
        if not length <= left < np.inf:
            return
        self._longest_skip = max(self._longest_skip, -(-int(left) // (length * self._loop.stretches)))
        times = min(self._longest_skip, int(left) // length)
        for name, step in steps.items():
            batch.registers[name] = batch.registers[name].view(step.dtype) + step * np.array(
                times * length
            ).astype(step.dtype)
        batch.observer.repeat(mark, times)

    def _passes_left(self, test: Instruction, steps: dict[str, Values]) -> float:
        batch, dtype = self._batch, TYPES[test.types[0]]
        signed = np.dtype(f"i{dtype.itemsize}")
        left, right = (reader(operand, dtype)(batch).astype(float) for operand in test.operands[1:3])
        rises, falls = (
            steps.get(str(operand), np.zeros(1, signed)).view(signed).astype(float)
            for operand in test.operands[1:3]
        )
        passes = batch.of_active((right - left) / (rises - falls))
        return float(np.where(passes >= 0, passes, np.inf).min())
