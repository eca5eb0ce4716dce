"""How one memory instruction falls on sectors, lines and banks, warp by warp."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[Any]

WORD = 4
_SHIFT = 40


def starts(values: NDArray[Any]) -> NDArray[np.intp]:
    """Where each run of equal values begins."""
    changes = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return np.flatnonzero(changes)


def run_lengths(first: NDArray[np.intp], total: int) -> NDArray[np.intp]:
    return np.append(first[1:], total) - first


def distinct(owners: Integers, units: Integers) -> tuple[Integers, Integers, Integers]:
    """Each owner's different units, sorted, and how often it named each."""
    keys = np.sort(owners << _SHIFT | units & (1 << _SHIFT) - 1)
    first = starts(keys)
    return keys[first] >> _SHIFT, keys[first] & (1 << _SHIFT) - 1, run_lengths(first, len(keys))


def bank_passes(owners: Integers, offsets: Integers, size: int, banks: int, count: int) -> Integers:
    """For each of `count` owners, the most different words that it wants from one bank."""
    unit = max(size, WORD)
    owners, units, _ = distinct(owners, offsets // unit)
    columns = max(1, banks * WORD // unit)
    return (
        np.bincount(owners * columns + units % columns, minlength=count * columns)
        .reshape(count, -1)
        .max(axis=1)
    )


def wavefronts(lanes: Integers, offsets: Integers, size: int, banks: int, warp: int, warps: int) -> Integers:
    """The passes that each warp's access to shared memory takes.

    A pass serves one word from each bank, so wide accesses go by halves or quarters of a warp. Two of those
    are served together where their lanes share the data.
    """
    phase = min(warp, banks * WORD // max(size, WORD))
    apart = bank_passes(lanes // phase, offsets, size, banks, warps * warp // phase)
    if phase == warp:
        return apart
    pairs = warps * warp // phase // 2
    together = bank_passes(lanes // (2 * phase), offsets, size, banks, pairs)
    shared = np.bincount(distinct(lanes // (2 * phase), offsets // size)[0], minlength=pairs) <= phase
    return np.where(shared, together, apart.reshape(-1, 2).sum(axis=1)).reshape(warps, -1).sum(axis=1)


def tiled(offsets: Integers, pitch: int) -> Integers:
    """Where an image's bytes lie on the card: in tiles of 64 bytes by 8 rows, so that a line is a patch."""
    y, x = np.divmod(offsets, pitch)
    tile = y // 8 * -(-pitch // 64) + x // 64
    return tile << 9 | (x & 32) << 3 | (y & 6) << 5 | (x & 16) << 1 | (y & 1) << 4 | x & 15
