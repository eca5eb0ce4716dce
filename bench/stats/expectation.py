"""What each series' past says of its next value. Verdicts and charts both ask here."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bench.model import Result
from bench.stats.counts import without_noise
from bench.stats.noise import Floats, by_length, drifts, levels, margins

WINDOW = 100
"""How many stored runs of a series a verdict looks back on."""
SUITE_RISK = 0.02
"""The chance that noise takes any series of a suite outside its margin."""
LIKELY_RISK = 0.1
"""The same for a change that is shown as likely, and raises no alert."""
INTERVAL_RISK = 0.05

_LARGEST_EXPONENT = 700
Past = Sequence[float] | Floats


class Expectation(NamedTuple):
    """Distances are between logarithms or, where `size` is set, in multiples of it."""

    level: float
    margin: float
    """The distance from the level that is a change, allowing for the whole suite."""
    likely_margin: float
    spread: float
    """The distance that 95% of this series' values stay within."""
    drift: float
    """The change over the window if it was gradual, else 0."""
    size: float | None
    """The largest magnitude, for a series that has values without a logarithm."""
    exact: bool

    def distance(self, value: float, base: float) -> float:
        if self.size:
            return value / self.size - base / self.size
        return math.log(value) - math.log(base)

    def moved(self, value: float, distance: float) -> float:
        if self.size:
            return value + distance * self.size
        return value * math.exp(min(distance, _LARGEST_EXPONENT))


def expect(
    pasts: Sequence[Past], values: Sequence[float], results: Sequence[Result], shards: int = 1
) -> list[Expectation]:
    """For each result, from its earlier values, oldest first. `values` are those being judged.

    Give all the series of a run at once: those of one unit learn from each other, and all share one risk.
    """
    family = max(sum(not (result.muted or result.exact) for result in results), 1) * shards
    risks = (SUITE_RISK / family, min(LIKELY_RISK / family, INTERVAL_RISK), INTERVAL_RISK)
    by_unit = defaultdict(list)
    for number, result in enumerate(results):
        by_unit[result.unit].append(number)
    found: dict[int, Expectation] = {}
    for numbers in by_unit.values():
        table = _table(
            [pasts[number][-WINDOW:] for number in numbers], [values[number] for number in numbers]
        )
        found.update(
            zip(numbers, _expect(table, [results[number] for number in numbers], risks), strict=True)
        )
    return [found[number] for number in range(len(results))]


def expected_ranges(pasts: Sequence[Past], results: Sequence[Result]) -> list[tuple[float, float, float]]:
    """For each result, from its earlier values: their level, and the range in which it is no change."""
    values = [past[-1] if one.value is None else one.value for past, one in zip(pasts, results, strict=True)]
    ranges = []
    for result, expected in zip(results, expect(pasts, values, results), strict=True):
        level, tolerated = expected.level, 1 + result.tolerance
        edges = (*(expected.moved(level, side * expected.margin) for side in (-1, 1)), level * tolerated)
        ranges.append((level, min(*edges, level / tolerated), max(*edges, level / tolerated)))
    return ranges


def _table(pasts: Sequence[Past], values: Sequence[float]) -> Floats:
    """A row for each series, which ends with its value. Short rows begin with NaN."""
    table = np.full((len(pasts), max(map(len, pasts)) + 1), np.nan)
    for row, past in zip(table, pasts, strict=True):
        row[-1 - len(past) : -1] = past
    table[:, -1] = values
    return table


def _expect(table: Floats, results: Sequence[Result], risks: Sequence[float]) -> list[Expectation]:
    positive = np.nanmin(table, axis=1) > 0
    sizes = np.nanmax(np.abs(table), axis=1)
    sizes[sizes == 0] = 1
    scores = table / sizes[:, None]
    scores[positive] = np.log(table[positive])
    past = scores[:, :-1]

    unit = results[0].unit
    exact = without_noise(past, scores[:, -1], timed=unit == "s" or unit.endswith("/s"))
    exact |= np.array([result.exact for result in results])
    reaches = np.zeros((len(risks), len(table)))
    if not exact.all():
        muted = np.array([result.muted for result in results])
        reaches[:, ~exact] = margins(past[~exact], ~muted[~exact], risks)

    level, drift = np.empty((2, len(table)))
    for rows, values in by_length(past):
        level[rows], drift[rows] = levels(values), drifts(values)
    level[positive] = np.exp(np.minimum(level[positive], _LARGEST_EXPONENT))
    level[~positive] *= sizes[~positive]
    # The logarithm costs the last digits, and a ratio of exactly 2 must not pass a threshold of 200%.
    level = np.where(exact, table[:, -2], [float(f"{value:.13g}") for value in level.tolist()])
    linear = [
        None if logarithmic else size for logarithmic, size in zip(positive, sizes.tolist(), strict=True)
    ]
    return list(map(Expectation, level.tolist(), *reaches.tolist(), drift.tolist(), linear, exact.tolist()))
