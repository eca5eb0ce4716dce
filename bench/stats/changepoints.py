"""Lasting steps in a series: binary segmentation, made deaf to spikes."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bench.model import DEFAULT_TOLERANCE
from bench.stats.noise import Floats, running_median

_SHORTEST_LEVEL = 3
PENALTY = 4
"""In variances times ln n. Schwarz's criterion has 2, and takes the noise for normal."""
BLOCK_EXPONENT = 1 / 3
"""Of n values, wander is measured between blocks of n to this power."""
_FEWEST_BLOCKS = 8
"""With fewer, one real step could reach half of the pairs of blocks, and pass for wander."""
_NOISE_WIDTH = 15
_MAD_TO_DEVIATION = 1.4826
_SHORTEST_RAMP = 10
"""Values. Noise would often make a step look like a shorter one."""
_SERIES_AT_ONCE = 64


@dataclass(frozen=True)
class Step:
    index: int
    """The first value at the new level."""
    before: float
    after: float
    """The medians of the stretches on either side."""
    gradual: bool = False
    """The series drifted to the new level, so this is no change point: `index` is only the middle."""


def steps_in_each(series: Sequence[Sequence[float]]) -> list[list[Step]]:
    """The places where each series moves to a new level and stays there for three values or more."""
    # Series of one length share their arithmetic: NumPy's calls cost more than a short one's sums.
    by_length = defaultdict(list)
    for number, values in enumerate(series):
        if len(values) >= 2 * _SHORTEST_LEVEL and min(values) < max(values):
            by_length[len(values)].append(number)
    found: list[list[Step]] = [[] for _ in series]
    for numbers in by_length.values():
        for start in range(0, len(numbers), _SERIES_AT_ONCE):
            batch = numbers[start : start + _SERIES_AT_ONCE]
            for row, steps in _steps(np.array([series[number] for number in batch], dtype=float)):
                found[batch[row]] = steps
    return found


def _steps(raw: Floats) -> Iterator[tuple[int, list[Step]]]:
    """For each row that may have any."""
    positive = raw.min(axis=1) > 0
    scores = raw / np.abs(raw).max(axis=1, keepdims=True)
    scores[positive] = np.log(raw[positive])
    deviation = _deviation(scores)
    smooth = running_median(scores, 2 * _SHORTEST_LEVEL - 1)
    calm = np.clip(scores, smooth - 2 * deviation[:, None], smooth + 2 * deviation[:, None])
    sums = np.pad(np.cumsum(calm - calm.mean(axis=1, keepdims=True), axis=1), [(0, 0), (1, 0)])
    cost = PENALTY * np.maximum(deviation, _wander(sums)) ** 2 * math.log(raw.shape[1]) + 1e-12

    for row in np.flatnonzero(_savings(sums).max(axis=1) > cost).tolist():
        smallest = math.log1p(DEFAULT_TOLERANCE) if positive[row] else 0
        edges = _prune(calm[row], _split(sums[row], cost[row]), cost[row], smallest)
        levels = [float(np.median(raw[row, start:end])) for start, end in pairwise(edges)]
        steps = [
            Step(cut, *sides, _is_gradual(calm[row, start:end], cut - start))
            for start, cut, end, sides in zip(edges, edges[1:], edges[2:], pairwise(levels), strict=False)
        ]
        yield row, steps


def _is_gradual(scores: Floats, cut: int) -> bool:
    """Whether a ramp of some length, centred on the cut, fits better than a step."""
    lengths = 2 * min(cut, len(scores) - cut) / 2.0 ** np.arange(len(scores).bit_length())
    lengths = np.append(1, lengths[lengths >= _SHORTEST_RAMP])
    shapes = np.clip((np.arange(len(scores)) - cut + 0.5) / lengths[:, None], -0.5, 0.5)
    shapes -= shapes.mean(axis=1, keepdims=True)
    explained = (shapes @ scores) ** 2 / np.sum(shapes**2, axis=1)
    return bool(explained.argmax())


def _deviation(scores: Floats) -> Floats:
    """Each row's noise. The second estimate sees a second mode, which the first takes for outliers."""
    length = scores.shape[1]
    from_jumps = _MAD_TO_DEVIATION * np.median(np.abs(np.diff(scores)), axis=1) / math.sqrt(2)
    distances = np.sort(np.abs(scores - running_median(scores, min(_NOISE_WIDTH, length // 2) | 1)))
    trimmed = np.minimum(distances, distances[:, [int(0.95 * (length - 1))]])
    deviation: Floats = np.maximum(from_jumps, np.sqrt(np.mean(trimmed**2, axis=1)))
    return deviation


def _wander(sums: Floats) -> Floats:
    """Each row's long-run deviation, which exceeds its noise where neighbouring runs err together.

    A median of the differences between neighbouring blocks, so that a few steps do not count.
    """
    length = sums.shape[1] - 1
    width = min(round(length**BLOCK_EXPONENT), length // _FEWEST_BLOCKS)
    if width < 2:
        return np.zeros(len(sums))
    blocks = sums[:, width:] - sums[:, :-width]
    differences = np.abs(blocks[:, width:] - blocks[:, :-width])
    wander: Floats = _MAD_TO_DEVIATION * np.median(differences, axis=1) / math.sqrt(2 * width)
    return wander


def _split(sums: Floats, cost: float) -> list[int]:
    """Cut for as long as a cut saves more squared error than it costs. Returns the edges, ends included."""
    edges, pending = [0, len(sums) - 1], [(0, len(sums) - 1)]
    while pending:
        start, end = pending.pop()
        if end - start >= 2 * _SHORTEST_LEVEL and (savings := _savings(sums[start : end + 1])).max() > cost:
            cut = start + 1 + int(savings.argmax())
            edges.append(cut)
            pending += [(start, cut), (cut, end)]
    return sorted(edges)


def _savings(sums: Floats) -> Floats:
    """The squared error that a cut between two values saves, given running sums along the last axis."""
    length = sums.shape[-1] - 1
    # A cut may leave too short a level, for `_prune` to drop; a ban would only misplace it.
    cuts = np.arange(1, length)
    # Short reaches find a brief plateau, which vanishes in the mean of a long stretch.
    reaches = _SHORTEST_LEVEL * 2 ** np.arange(math.ceil(math.log2(length / _SHORTEST_LEVEL)) + 1)
    left, right = np.minimum(reaches[:, None], cuts), np.minimum(reaches[:, None], length - cuts)
    at_cut = sums[..., None, 1:-1]
    jump = (sums[..., cuts + right] - at_cut) / right - (at_cut - sums[..., cuts - left]) / left
    savings: Floats = (jump**2 * (left * right / (left + right))).max(axis=-2)
    return savings


def _prune(scores: Floats, edges: list[int], cost: float, smallest: float) -> list[int]:
    """Drop, weakest first, the cuts that later ones made needless and those too small or brief to matter."""
    sums = np.concatenate([[0], np.cumsum(scores)])
    while len(edges) > 2:
        lengths = np.diff(edges)
        jumps = np.abs(np.diff(np.diff(sums[edges]) / lengths))
        savings = jumps**2 * lengths[:-1] * lengths[1:] / (lengths[:-1] + lengths[1:])
        brief = np.minimum(lengths[:-1], lengths[1:]) < _SHORTEST_LEVEL
        needless = np.flatnonzero((savings <= cost) | (jumps <= smallest) | brief)
        if not len(needless):
            break
        del edges[needless[savings[needless].argmin()] + 1]
    return edges
