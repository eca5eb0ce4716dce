"""How far a series' next value may stray by chance. Values are logarithms, a row for each series.

Benchmark noise has a tight core and a long tail, so a standard deviation misleads, and one series is too
short to show its tail. So each series gives only its scale, and the suite gives the tail's shape.
docs/method/history.md has the method; evaluation/history_constants.py shows what each constant buys.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

LEVEL_RUNS = 9
LASTING_JUMP = 4
"""In usual changes from run to run: two values this far from the level are the new level."""
SCALE_RANKS = 4
"""A series' scale is the mean of its largest distances down to this rank."""
BORROWED_RUNS = 100
"""A series of n values may take the suite's scale, up to 1 + (this / n)² times its own."""
NOISY_FACTOR = 4
"""The most by which the scale of a series that is noisier than the suite is widened."""
WIDEST_MARGIN = 3
"""That widening stops at this many times the series' largest distance."""
TAIL_POINTS = 2
"""For each series, how many of the suite's largest distances show the tail's shape."""
HEAVIEST_TAIL = 0.4
"""A bound on the tail index, which is 1/3 for Student's t with 3 degrees of freedom."""
PRIOR_POINTS = 5
"""The heaviest tail is assumed with the weight of this many distances."""
BEND_DOUBT = 3
"""By how many standard errors a tail must be lighter than a power law before it is taken to be."""
PAST_ALARMS = 0.05
"""Margins are stretched until at most this share of the window's own runs lies outside them."""
FIRST_MARGIN = math.log(2)
"""Stands in for noise not yet seen, and fades as 1/n: one run vouches for nothing under 2×."""
_FREAK_RUNS = 10
"""From this many values on, a series' largest distance is taken for a freak."""
_FEWEST_EXCESSES = 10
_DRIFT_RUNS = 20
_DRIFT_PARTS = 5


def running_median(values: Floats, width: int) -> Floats:
    """The median of the `width` (odd) values around each one: it follows a step and ignores a spike."""
    half = width // 2
    padded = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(half, half)], mode="reflect")
    return np.sort(sliding_window_view(padded, width, axis=-1))[..., half]


def by_length(past: Floats) -> Iterator[tuple[NDArray[np.intp], Floats]]:
    """The numbers of the rows that are equally long, and their values. Short rows begin with NaN."""
    lengths = np.count_nonzero(~np.isnan(past), axis=1)
    for length in np.unique(lengths).tolist():
        rows = np.flatnonzero(lengths == length)
        yield rows, past[rows, -length:]


def levels(values: Floats) -> Floats:
    """The recent median; but two runs in a row that are far from it are a step, and the new level."""
    steady: Floats = np.median(values[:, -LEVEL_RUNS:], axis=1)
    if values.shape[1] < 3:
        return steady
    latest = np.median(values[:, -3:], axis=1)
    usual_jump = np.median(np.abs(np.diff(values)), axis=1)
    return np.where(np.abs(latest - steady) > LASTING_JUMP * usual_jump, latest, steady)


def drifts(values: Floats) -> Floats:
    """The change from the window's first part to its last, where all parts agree and none has half of it."""
    if values.shape[1] < _DRIFT_RUNS:
        return np.zeros(len(values))
    parts = np.array_split(values, _DRIFT_PARTS, axis=1)
    rises = np.diff([np.median(part, axis=1) for part in parts], axis=0)
    total = rises.sum(axis=0)
    gradual = ((rises * total > 0) & (np.abs(rises) < np.abs(total) / 2)).all(axis=0)
    return np.where(gradual, total, 0.0)


def margins(past: Floats, typical: Flags, risks: Sequence[float]) -> Floats:
    """For each risk, a row of the distances from its level that each series exceeds with that chance.

    Only the `typical` series teach the others. The first risk is that of an alarm, and is the smallest.
    """
    runs = np.count_nonzero(~np.isnan(past), axis=1)
    distances, own = np.zeros(past.shape), np.zeros(len(past))
    for rows, values in by_length(past):
        own_distances = np.abs(values - running_median(values, LEVEL_RUNS))
        distances[rows, -values.shape[1] :] = own_distances
        own[rows] = _own_scales(own_distances)

    found = np.tile(FIRST_MARGIN / runs, (len(risks), 1))
    if own.any():
        teachers = (own > 0) & typical if own[typical].any() else own > 0
        usual = float(np.median(own[teachers]))
        # The runner's hiccups may not have hit a quiet series yet, and a noisy one has the longest tail.
        scales = np.maximum(own, np.minimum(usual, own * (1 + (BORROWED_RUNS / runs) ** 2)))
        widened = scales * np.clip(own / usual, 1, NOISY_FACTOR)
        standard = (distances[teachers] / widened[teachers, None]).ravel()
        quantiles = _quantiles(standard, int(runs[teachers].sum()), int(teachers.sum()), risks)
        widest = WIDEST_MARGIN * distances.max(axis=1) / quantiles[0]
        found += np.outer(quantiles, np.clip(widest, scales, widened))
    if typical.any():
        worst = (distances[typical] / found[0, typical, None]).max(axis=0)
        found[0] *= max(1.0, float(np.quantile(worst, 1 - PAST_ALARMS, method="lower")))
    return found


def _own_scales(distances: Floats) -> Floats:
    runs = distances.shape[1]
    largest = np.sort(distances)[:, ::-1]
    # One freak run must not blind the series for as long as it stays in the window.
    ranks = slice(1, max(2, min(SCALE_RANKS, runs // 4))) if runs >= _FREAK_RUNS else slice(2)
    scales: Floats = largest[:, ranks].mean(axis=1)
    return scales


def _quantiles(distances: Floats, count: int, series: int, risks: Sequence[float]) -> list[float]:
    """What one of `count` distances exceeds with each risk, from a generalised Pareto tail."""
    ranked = np.sort(distances[distances > 0])[::-1]
    points = min(max(2, min(TAIL_POINTS * series, count // 4)), len(ranked) - 1)
    threshold = float(ranked[points])
    excesses = np.log(ranked[:points] / threshold)
    hill = (float(excesses.sum()) + PRIOR_POINTS * HEAVIEST_TAIL) / (points + PRIOR_POINTS)
    hill, bend = min(hill, HEAVIEST_TAIL), _bend(excesses)
    index = hill + bend or math.ulp(1)
    odds = (max(points, 1) / count / risk for risk in risks)
    return [threshold * (1 + hill * (1 - bend) * math.expm1(index * math.log(one)) / index) for one in odds]


def _bend(excesses: Floats) -> float:
    """How much lighter than a power law the tail surely is, as normal noise's is. Never positive.

    This is what the moment estimator of Dekkers, Einmahl and de Haan adds to Hill's tail index.
    """
    if len(excesses) < _FEWEST_EXCESSES or not (variance := float(excesses.var())):
        return 0.0
    estimate = 1 - float(np.mean(excesses**2)) / variance / 2
    return min(0.0, estimate + BEND_DOUBT / math.sqrt(len(excesses)))
