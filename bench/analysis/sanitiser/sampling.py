"""Which work-groups of a launch are checked, within a fixed amount of work."""

import itertools
import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

import numpy as np

from bench.analysis.emulator.batch import Launch
from bench.analysis.emulator.execution import Budget, OverBudget, execute
from bench.analysis.emulator.memory import Region
from bench.analysis.sanitiser.checker import Checker
from bench.analysis.sanitiser.defects import Defects

_FIRST_LANES = 2**11
_MOST_LANES = 2**17
_MOST_PRIVATE_BYTES = 2**24
_STRETCH_INSTRUCTIONS = 400
_SHARE_FOR_MORE_GROUPS = 0.5
_OVERTIME = 4
"""Groups that use up their steps go on, up to so many times as long, but skip most passes of long loops."""


class LaunchCheck:
    """First the groups at the edges. If they were quick, as many more as the rest of the work allows."""

    def __init__(self, launch: Launch, defects: Defects, unwritten: Collection[Region]) -> None:
        self.spent = 0.0
        self._launch = launch
        self._defects = defects
        self._unwritten = unwritten

    def run(self, steps: float, *, widen: bool) -> None:
        """Raises OverBudget if no group came to its end, even with most passes of its loops skipped."""
        launch = self._launch
        edges = _first(_edges(launch), max(3, _FIRST_LANES // launch.width))
        self._execute(edges, _OVERTIME * steps, exact=steps)
        lanes = len(edges) * launch.width
        # An instruction costs as much for itself as for its first few thousand lanes.
        each = self.spent / max(lanes, _FIRST_LANES) / 2
        private = sum(one.size for one in launch.kernel.variables.values() if one.space == "local")
        most = min(_MOST_LANES, _MOST_PRIVATE_BYTES // max(private, 1))
        room = int(min(_SHARE_FOR_MORE_GROUPS * steps / each, most)) // launch.width
        if widen and len(edges) < min(room, launch.group_count):
            groups = _first(itertools.chain(_edges(launch), _others(launch, room)), room)
            with suppress(OverBudget):
                self._execute(groups, steps, exact=steps)

    def _execute(self, groups: list[int], steps: float, *, exact: float) -> None:
        budget = Budget(steps)
        checker = Checker(self._launch, np.array(groups), self._defects, budget, self._unwritten)
        try:
            with checker.batch.rehearsal() as batch:
                execute(batch, budget, _STRETCH_INSTRUCTIONS, exact=exact)
        finally:
            self.spent += steps - budget.steps


def _first(groups: Iterable[int], count: int) -> list[int]:
    return sorted(list(dict.fromkeys(groups))[:count])


def _edges(launch: Launch) -> Iterator[int]:
    """The first and the last, their neighbours on each axis, the other corners, and one in the middle."""
    last = launch.group_count - 1
    strides = [math.prod(launch.groups[:axis]) for axis in range(3) if launch.groups[axis] > 1]
    yield from (0, last, *strides)
    for corner in itertools.product(*((0, length - 1) for length in launch.groups)):
        yield int(np.ravel_multi_index(corner, launch.groups, order="F"))
    yield from (last - stride for stride in strides)
    yield int(np.ravel_multi_index([length // 2 for length in launch.groups], launch.groups, order="F"))


def _others(launch: Launch, room: int) -> Iterator[int]:
    """A run from the start, in which neighbours meet, and pairs from all over the launch."""
    total = launch.group_count
    yield from range(total if total <= room else room // 2)
    for group in np.random.default_rng(0).integers(0, max(1, total - 1), room).tolist():
        yield from (group, group + 1)
