"""Running a batch: every block once for all the lanes that have reached it, in the order of the flow."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from bench.analysis.emulator.arithmetic import arithmetic
from bench.analysis.emulator.batch import Batch, Mask, Step
from bench.analysis.emulator.collectives import COLLECTIVES
from bench.analysis.emulator.extrapolation import Extrapolation, counted
from bench.analysis.emulator.images import IMAGES
from bench.analysis.emulator.matrices import MATRICES
from bench.analysis.emulator.operands import PREDICATE, Reader, reader
from bench.analysis.emulator.transfers import TRANSFERS
from bench.analysis.ptx.flow import Block, Flow, Loop, flow_of
from bench.analysis.ptx.syntax import CannotEmulate, Instruction

_TRANSLATORS = TRANSFERS | COLLECTIVES | IMAGES | MATRICES
_WITHOUT_EFFECT = ("membar", "fence", "prefetch", "prefetchu", "nanosleep", "griddepcontrol", "createpolicy")
_LANES_PER_STEP = 2048
"""An instruction takes about twice as long on this many lanes as on one."""


class OverBudget(CannotEmulate):
    pass


@dataclass
class Budget:
    """Work is counted and not timed, so that a kernel is given up on every machine or on none."""

    steps: float
    """One is an instruction on a few lanes, which takes some 5 µs."""

    def spend(self, instructions: int, lanes: int) -> None:
        self.steps -= cost(instructions, lanes)
        if self.steps < 0:
            raise OverBudget("the kernel runs too long to emulate, or waits for another work-group")


def cost(instructions: int, lanes: int) -> float:
    return instructions * (1 + lanes / _LANES_PER_STEP)


def execute(batch: Batch, budget: Budget, stretch_work: int | None = None, *, exact: float = 0) -> int:
    """Returns the instructions that it took. With `stretch_work`, long loops are only sampled, in stretches
    of so many instructions, and what the kernel computes is no longer right. With `exact`, that begins only
    after so many steps, and only in loops after which every address still is right."""
    execution = _Execution(batch, budget, stretch_work, exact)
    with np.errstate(all="ignore"):
        execution.run(execution.flow.order)
    return execution.instructions


class _Execution:
    def __init__(self, batch: Batch, budget: Budget, stretch_work: int | None, exact: float) -> None:
        self.flow = flow_of(batch.launch.kernel)
        self.instructions = 0
        self._batch = batch
        self._budget = budget
        self._stretch_work = stretch_work
        self._exact_addresses = bool(exact)
        self._skips_below = budget.steps - exact
        self._waiting: dict[Block, Mask] = {self.flow.blocks[0]: batch.live}

    def run(self, nodes: list[Block | Loop]) -> None:
        for node in nodes:
            if isinstance(node, Loop):
                self._loop(node)
            elif node in self._waiting:
                self._block(node)

    def _loop(self, loop: Loop) -> None:
        batch, waiting, extrapolation = self._batch, self._waiting, None
        if self._stretch_work and (shape := counted(loop, self.flow, self._exact_addresses)):
            extrapolation = Extrapolation(shape, batch, self._stretch_work)
        while entered := [block for block in waiting if block in loop.blocks]:
            if extrapolation and entered == [loop.header] and self._budget.steps <= self._skips_below:
                self._activate(waiting[entered[0]], diverged=len(waiting) > 1)
                extrapolation.before_pass(self.instructions)
            self.run(loop.body)

    def _activate(self, active: Mask, *, diverged: bool) -> None:
        self._batch.diverged = diverged
        if active is not self._batch.active:
            self._batch.activate(active)

    def _block(self, block: Block) -> None:
        batch, active = self._batch, self._waiting.pop(block)
        self._activate(active, diverged=bool(self._waiting))
        steps, condition = _translated(block, self.flow)
        self.instructions += len(steps) + 1
        self._budget.spend(len(steps) + 1, batch.size)
        batch.observer.block(block, active)
        perform = batch.observer.perform
        for instruction, step in steps:
            (_guarded if instruction.guard else perform)(instruction, step, batch)
        batch.observer.end_block(block)
        if not condition:
            self._send(block.taken or block.following, active)
            return
        taken = condition(batch) & active
        count = np.count_nonzero(taken)
        if count in (0, np.count_nonzero(active)):
            self._send(block.taken if count else block.following, active)
        else:
            batch.observer.split(block, taken, others := active ^ taken)
            self._send(block.taken, taken)
            self._send(block.following, others)

    def _send(self, block: Block | None, lanes: Mask) -> None:
        if block:
            self._waiting[block] = self._waiting[block] | lanes if block in self._waiting else lanes


@cache
def _translated(block: Block, flow: Flow) -> tuple[list[tuple[Instruction, Step]], Reader | None]:
    steps = [(one, _step(one, flow)) for one in block.instructions]
    return steps, reader(block.guard, PREDICATE) if block.guard else None


def _step(instruction: Instruction, flow: Flow) -> Step:
    opcode = instruction.opcode
    if opcode in _WITHOUT_EFFECT:
        return lambda _: None
    is_wide = "b128" in instruction.modifiers
    if not is_wide and (step := _TRANSLATORS.get(opcode, arithmetic)(instruction, flow)):
        return step
    if opcode == "trap" or instruction.modifiers == ("__assertfail",):
        reason = "stops the kernel with a trap: an assertion fails, or a barrier spans the grid"
    elif opcode == "call":
        reason = f"calls {instruction.modifiers[0]}, which recurses too deeply, is indirect or is missing"
    else:
        reason = f"uses {instruction}, which the emulator lacks"

    def refuse(_: Batch) -> None:
        raise CannotEmulate(f"{instruction.place or 'the kernel'} {reason}")

    return refuse


def _guarded(instruction: Instruction, step: Step, batch: Batch) -> None:
    assert instruction.guard
    active, diverged = batch.active, batch.diverged
    if (chosen := active & reader(instruction.guard, PREDICATE)(batch)).any():
        batch.activate(chosen)
        batch.diverged = True
        batch.observer.perform(instruction, step, batch)
        batch.activate(active)
        batch.diverged = diverged
