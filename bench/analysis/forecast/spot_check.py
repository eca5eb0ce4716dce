"""A kernel that does less than it should is forecast to be faster. So a few work-groups are run in full.

What they write is held against `expect`, or else against the base's. Work-groups that combine their results,
by atomics or over several launches, can't be judged from a few.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.analysis.device import EmulatedMemory
from bench.analysis.emulator.batch import Batch, Observer
from bench.analysis.emulator.execution import Budget, execute
from bench.analysis.forecast.counting import Counting
from bench.analysis.ptx.syntax import CannotEmulate, Instruction
from bench.backends.kernel.buffers import POISONS
from bench.backends.kernel.mismatch import mismatch
from bench.backends.kernel.outputs import LEAST_REDUCTION, tolerance_between

_STEPS = 400_000
_LEAST_KEPT = 0.6
"""Of an output that the base fills, the least that head may write. A sample's count is no more exact."""


class _Written(NamedTuple):
    values: NDArray[Any]
    changed: NDArray[np.bool_]


def wrong_output(head: Counting, base: Counting) -> str | None:
    """Both have been counted. None where nothing was seen to be wrong."""
    return next(_left_unwritten(head, base), None) or next(filter(None, _mismatches(head, base)), None)


def _left_unwritten(head: Counting, base: Counting) -> Iterator[str]:
    checked = {name for check in head.plan.checks for name in check.reads}
    ours, theirs = head.written(), base.written()
    for name, array in head.plan.inputs.arrays.items():
        is_output = name in checked or not (checked or head.plan.several_steps or _is_partial(name, head))
        was_filled = array.initial is None and theirs[name] >= array.nbytes * 0.9
        if is_output and was_filled and ours[name] < array.nbytes * _LEAST_KEPT:
            yield f"it writes {ours[name] / array.nbytes:.0%} of {name}, which the base fills"


def _mismatches(head: Counting, base: Counting) -> Iterator[str | None]:
    ours = _run_a_few(head)
    for check in head.plan.checks:
        if check.got in ours and check.want.size == ours[check.got].values.size:
            values, changed = ours[check.got]
            want = check.want.reshape(values.shape)
            got = values.copy()
            np.copyto(got, want, casting="unsafe", where=~changed)
            if found := mismatch(check.name, got, want, check.rtol, check.atol, POISONS[0]):
                yield found.partition(";")[0]
    theirs = _run_a_few(base) if ours and not head.plan.checks else {}
    for name in sorted(ours.keys() & theirs.keys()):
        (got, changed), (want, known) = ours[name], theirs[name]
        if got.shape == want.shape and not _is_partial(name, head):
            rtol = tolerance_between(got, want, head.plan.inputs.arrays[name].type.bfloat16)
            got, want = (np.where(changed & known, values, 0) for values in (got, want))
            found = mismatch(name, got, want, rtol, None, POISONS[0], reference="the base has")
            yield found and found.partition(";")[0]


def _is_partial(name: str, side: Counting) -> bool:
    """A reduction may split its sum another way."""
    arrays = side.plan.inputs.arrays
    return arrays[name].nbytes * LEAST_REDUCTION <= max(array.nbytes for array in arrays.values())


def _run_a_few(side: Counting) -> dict[str, _Written]:
    """Empty where that would show nothing, or take too long."""
    launch, arrays, written = side.last_launch, side.plan.inputs.arrays, side.written()
    if not launch or side.plan.several_steps or any(map(_combines, launch.kernel.instructions)):
        return {}
    contents = {
        name: buffer.memory.storage.contents
        for name, buffer in side.trial.buffers.items()
        if isinstance(buffer.memory, EmulatedMemory) and written[name] and not arrays[name].type.element.names
    }
    groups = np.unique([0, launch.group_count // 2, launch.group_count - 1])
    try:
        with Batch(launch, groups, Observer()).rehearsal() as batch:
            execute(batch, Budget(_STEPS))
            after = {name: arrays[name].view(raw.copy()) for name, raw in contents.items()}
    except CannotEmulate:
        return {}
    before = {name: arrays[name].view(raw) for name, raw in contents.items()}
    return {name: _Written(new, _bits(new) != _bits(before[name])) for name, new in after.items()}


def _combines(instruction: Instruction) -> bool:
    return instruction.opcode in ("atom", "red") and instruction.space != "shared"


def _bits(values: NDArray[Any]) -> NDArray[Any]:
    return values.view(f"u{values.itemsize}")
