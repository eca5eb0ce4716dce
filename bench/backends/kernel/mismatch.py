"""Hold a whole output against what was expected, a piece at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

DEFAULT_RTOL = {2: 5e-3, 4: 1e-5, 8: 1e-12}
"""By a float's size in bytes. Integers are exact."""
BFLOAT16_RTOL = 4e-2
"""Five of its steps, as for half."""

_CHUNK = 2**16
_SCALE_SAMPLE = 4099
_LEAST_SENTINEL = 100.0
"""A sentinel is at least this large, and this many times the size of the real values."""
_SENTINEL_SPREAD = 0.01
"""A mask that is added, as in `score - 1e4`, leaves values that are only nearly equal."""


def mismatch(
    name: str,
    got: NDArray[Any],
    want: NDArray[Any],
    rtol: float | None,
    atol: float | None,
    poison: int,
    *,
    reference: str = "expected",
) -> str | None:
    """Say how `got` differs from `want`, which has the same shape; None where it does not."""
    if got.dtype.names:
        fields = [field for field in got.dtype.names if field in (want.dtype.names or ())]
        found = (
            mismatch(f"{name}.{f}", got[f], want[f], rtol, atol, poison, reference=reference) for f in fields
        )
        return next(filter(None, found), None)
    if rtol is None:
        rtol = DEFAULT_RTOL.get(got.real.itemsize, 0) if got.dtype.kind in "fc" else 0
    atols = None if atol is None and rtol else (atol or 0.0, atol or 0.0)
    first, count, start = None, 0, 0
    pieces = np.nditer(
        [got, want], ["external_loop", "buffered", "zerosize_ok"], order="C", buffersize=_CHUNK
    )
    for ours, theirs in pieces:
        differs = ours != theirs
        if differs.any():
            atols = atols or _default_atol(want, rtol, got.dtype)
            bad = _beyond(ours, theirs, differs, rtol, atols)
            if first is None and bad.any():
                first = start + int(bad.argmax())
            count += int(np.count_nonzero(bad))
        start += ours.size
    if first is None or not atols:
        return None
    index = tuple(map(int, np.unravel_index(first, got.shape)))
    place = f"{name}[{', '.join(map(str, index))}]" if index else name
    unwritten = " (never written)" if set(got[index].tobytes()) == {poison} else ""
    limits = f" by more than rtol {rtol:.3g}, atol {atols[0]:.3g}" if rtol or atol else ""
    return (
        f"{place} is {got[index]!s}{unwritten}, {reference} {want[index]!s}; "
        f"{count} of {got.size} values differ{limits}"
    )


def _beyond(got: Any, want: Any, differs: Any, rtol: float, atols: tuple[float, float]) -> Any:
    if got.dtype.kind not in "fc" and not rtol and not atols[0]:
        return differs
    if got.dtype.kind not in "fc" or got.itemsize < 4:
        got, want = got.astype(np.float64), want.astype(np.float64)
    with np.errstate(all="ignore"):
        allowed = rtol * abs(want)
        allowed += atols[0] if atols[0] == atols[1] else allowed.clip(*atols)
        bad = differs & ~((abs(got - want) <= allowed) & np.isfinite(want))
    return bad & ~(np.isnan(got) & np.isnan(want)) if bad.any() else bad


def _default_atol(want: NDArray[Any], rtol: float, dtype: np.dtype[Any]) -> tuple[float, float]:
    """Rounding errors scale with the operands, so a sum that cancels to nearly 0 still carries them.

    The operands' size is taken to be the median's. Sentinels, such as a mask's -1e30, say nothing of
    it, so there are two figures: without what may be sentinels, and with them for values that large.
    """
    picks = (
        np.random.default_rng(0).integers(0, want.size, _SCALE_SAMPLE) if want.size > _SCALE_SAMPLE else ...
    )
    sizes = abs(want.flat[picks].astype(np.result_type(want, np.float64)))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    floor = _rounding_floor(dtype)
    if not sizes.size:
        return floor, floor
    with np.errstate(over="ignore"):
        return max(rtol * _without_sentinels(sizes), floor), max(rtol * float(np.median(sizes)), floor)


def _without_sentinels(sizes: NDArray[Any]) -> float:
    """The median, once large values that are far from all the others have been set aside."""
    while sizes.size:
        middle = np.quantile(sizes, 0.5, method="higher")
        below = sizes[sizes < middle * (1 - _SENTINEL_SPREAD)]
        if middle / _LEAST_SENTINEL < max(np.median(below) if below.size else 0, 1):
            return float(np.median(sizes))
        sizes = below
    return 1.0


def _rounding_floor(dtype: np.dtype[Any]) -> float:
    """Among subnormals the spacing stops shrinking with the values, and so must the tolerance."""
    return 2 * float(np.finfo(dtype).smallest_subnormal) if dtype.kind in "fc" else 0.0
