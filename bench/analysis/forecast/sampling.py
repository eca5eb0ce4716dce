"""Which work-groups of a launch are executed, and how many of its groups each stands for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bench.analysis.emulator.batch import Batch, Launch
from bench.analysis.emulator.execution import cost, execute
from bench.analysis.emulator.memory import Region
from bench.analysis.forecast.trace import Recorder, Setting, Trace
from bench.analysis.profile import Profile
from bench.analysis.ptx.flow import flow_of

SAMPLE_STEPS = 100_000
"""The work that a sample aims for, about half a second. A single work-group may take more."""

_STRETCH_INSTRUCTIONS = 400
_MOST_LANES = 2**17
_TOUCHES_PER_STEP = 10
_MOST_SPREAD = 64
_PROBES = 4096
_EXTREME = 8
# Multiples of these fill a line, a square or a cube evenly, and never fall into step with a grid's width.
_IRRATIONALS = (0.6180339887, 0.7548776662, 0.8191725134)


@dataclass(frozen=True)
class Sample:
    trace: Trace
    groups: NDArray[np.int64]
    """Their numbers in the launch, ascending."""
    run: NDArray[np.bool_]
    """Consecutive groups that run shortly after all their neighbours in the sample."""


def take_sample(launch: Launch, setting: Setting, resident: int, steps: float) -> Sample:
    """`resident` groups run at once on the whole card."""
    middle, profile = _spread(launch, 1)[0], setting.profile
    alone, instructions = _record(launch, {middle: launch.group_count}, setting)
    each = cost(instructions, launch.width) - cost(instructions, 0) + alone.touched / _TOUCHES_PER_STEP
    room = int(min(max(steps - instructions, steps / 2) / each, _MOST_LANES / launch.width))
    if launch.group_count == 1 or room < 2:
        return Sample(alone, np.array([middle]), np.ones(1, bool))
    if launch.group_count <= room:
        weights, run = dict.fromkeys(range(launch.group_count), 1.0), range(launch.group_count)
    else:
        reach = max(resident, profile.l2.holds // max(1, _bytes_touched(alone, profile)))
        # A power of two, so that both sides of a small change are likely to get the same groups.
        weights, run = _choose(launch, middle, 2 ** int(math.log2(room)), reach)
    groups = np.array(sorted(weights))
    return Sample(_record(launch, weights, setting)[0], groups, np.isin(groups, run))


def _record(launch: Launch, weights: dict[int, float], setting: Setting) -> tuple[Trace, int]:
    groups = sorted(weights)
    recorder = Recorder(launch, np.array([weights[group] for group in groups], float), setting)
    with Batch(launch, np.array(groups), recorder).rehearsal() as batch:
        return recorder.trace, execute(batch, setting.budget, _STRETCH_INSTRUCTIONS)


def _bytes_touched(trace: Trace, profile: Profile) -> int:
    if not trace.touches:
        return 0
    sectors = np.concatenate([touch.units + touch.region.base for touch in trace.touches])
    repeats = np.concatenate(
        [np.full(len(touch.units), trace.repeats[touch.event]) for touch in trace.touches]
    )
    return int(repeats[np.unique(sectors, return_index=True)[1]].sum()) * profile.sector_bytes


def _spread(launch: Launch, count: int) -> list[int]:
    """One group from each of `count` equal stretches of the slowest axis."""
    slowest = max((axis for axis in range(3) if launch.groups[axis] > 1), default=0)
    groups = []
    for index in range(count):
        shares = [(0.5 + index * step) % 1 for step in _IRRATIONALS]
        shares[slowest] = (index + shares[slowest]) / count
        x, y, z = (int(share * length) for share, length in zip(shares, launch.groups, strict=True))
        groups.append((z * launch.groups[1] + y) * launch.groups[0] + x)
    return groups


def _outliers(launch: Launch) -> Iterator[int]:
    """The groups that probably read an extreme count or row length, going by its place in its buffer."""
    steering = flow_of(launch.kernel).steered_by
    for parameter, buffer in zip(launch.kernel.parameters, launch.arguments, strict=True):
        if parameter.name in steering and isinstance(buffer, Region) and buffer.size >= 8:
            values = buffer.contents[: buffer.size // 4 * 4].view(np.int32)
            typical = values[:: max(1, len(values) // _PROBES)]
            if (typical[1:] >= typical[:-1]).all() and typical[0] < typical[-1]:  # Where each row begins.
                values = np.diff(values)
                typical = values[:: max(1, len(values) // _PROBES)]
            if values[place := int(values.argmax())] > _EXTREME * (1 + abs(np.quantile(typical, 0.9))):
                yield place * launch.group_count // len(values)


def _choose(launch: Launch, middle: int, room: int, reach: int) -> tuple[dict[int, float], range]:
    """The first, the last and outliers stand for themselves, and an even spread for all others.

    Those that only show what neighbours share stand for none: a run up to the middle, and the groups
    before that run on the other axes if they are within `reach` of it.
    """
    total = launch.group_count
    edges = {0, total - 1, *_outliers(launch)} if room >= 8 else set()
    spread = {middle} if room < 8 else set(_spread(launch, min(room // 4, _MOST_SPREAD))) - edges
    rows = [math.prod(launch.groups[:axis]) for axis in (1, 2) if launch.groups[axis] > 1]
    back = [0, *(row for row in rows if 1 < row <= reach)]
    length = max(2, (room - len(spread) - len(edges)) // len(back))
    run = range(max(0, middle + 1 - length), middle + 1)
    weights = {group - distance: 0.0 for group in run for distance in back if group >= distance}
    weights |= dict.fromkeys(spread, (total - len(edges)) / len(spread)) | dict.fromkeys(edges, 1.0)
    return weights, run[len(run) // 2 :]
