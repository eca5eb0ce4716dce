"""Which series have shown that they have no noise, where no rule says so. Values are logarithms."""

import math

import numpy as np

from bench.model import DEFAULT_TOLERANCE
from bench.stats.noise import Flags, Floats

_TIE = DEFAULT_TOLERANCE / 10
"""Counts that differ by less, as instructions do from one build to the next, are equal."""
_RECENT_MOVES = 20
_FEWEST_TIES = 2
_CONVINCING_TIES = 8
"""By the rule of succession, the next value then ties too nine times in ten."""
_RUNS_PER_REVERT = 50
"""Blips in more runs than one in this many are flicker, and not commits that were reverted."""
_CHANCE_OF_DRIFT = 0.05
"""The most that noise may risk of passing for a drift, by moving one way in every run so far."""


def without_noise(past: Floats, latest: Floats, *, timed: bool) -> Flags:
    """For series of one unit. Short rows of `past` begin with NaN, and `latest` is being judged."""
    tie = 0.0 if timed else _TIE
    moves = np.diff(past)
    recent = moves[:, -_RECENT_MOVES:]
    ties, changes = (np.count_nonzero(found, axis=1) for found in (abs(recent) <= tie, abs(recent) > tie))
    if timed:
        # A coarse clock repeats itself too, so the whole suite must have stood still.
        still = bool(((ties >= _CONVINCING_TIES) & (changes <= 1)).all())
        return np.full(len(past), still and not _blips(moves, tie).any())

    steady: Flags = (ties >= np.maximum(changes, _FEWEST_TIES)) & ~_flickering(past, latest)
    if steady.mean() < 0.5:
        steady &= ties >= _CONVINCING_TIES
    return steady | _drifting(np.column_stack([recent, latest - past[:, -1]]), steady)


def _blips(moves: Floats, tie: float) -> Flags:
    """Where a series left its value for one run, and came straight back."""
    return (abs(moves[:, :-1]) > tie) & (abs(moves[:, :-1] + moves[:, 1:]) <= tie)


def _flickering(past: Floats, latest: Floats) -> Flags:
    """Once the blips have ceased, only a value that the series has had before may be another."""
    moves = np.diff(past)
    blips = _blips(moves, _TIE)
    common = np.count_nonzero(blips.any(axis=0)) > 1 + moves.shape[1] // _RUNS_PER_REVERT
    familiar = (abs(past - latest[:, None]) <= _TIE).any(axis=1)
    flickering: Flags = blips.any(axis=1) & common & (familiar | blips[:, -_CONVINCING_TIES:].any())
    return flickering


def _drifting(moves: Floats, steady: Flags) -> Flags:
    """Noise puts n + 1 values in rising order once in (n + 1)! times."""
    ups, downs = (np.count_nonzero(sign * moves > _TIE, axis=1) for sign in (1, -1))
    one_way = np.where(np.minimum(ups, downs) == 0, ups + downs, 0)
    noisy = 1 + np.count_nonzero(~steady & (one_way == 0))
    fewest = next(n for n in range(1, _RECENT_MOVES) if noisy <= _CHANCE_OF_DRIFT * math.factorial(n + 1))
    drifting: Flags = one_way >= fewest
    return drifting
