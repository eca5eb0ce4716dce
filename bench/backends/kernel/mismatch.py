"""Hold a whole output against what was expected, a piece at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

DEFAULT_RTOL = {2: 5e-3, 4: 1e-5, 8: 1e-12}
"""By a float's size in bytes. Integers are exact."""

_CHUNK = 2**16
_SCALE_SAMPLE = 4099


def mismatch(
    name: str, got: NDArray[Any], want: NDArray[Any], rtol: float | None, atol: float | None, poison: int
) -> str | None:
    """Say how `got` differs from `want`, which has the same shape; None where it does not."""
    if got.dtype.names:
        fields = [field for field in got.dtype.names if field in (want.dtype.names or ())]
        found = (mismatch(f"{name}.{f}", got[f], want[f], rtol, atol, poison) for f in fields)
        return next(filter(None, found), None)
    if rtol is None:
        rtol = DEFAULT_RTOL.get(got.real.itemsize, 0) if got.dtype.kind in "fc" else 0
    first, count, start = None, 0, 0
    pieces = np.nditer(
        [got, want], ["external_loop", "buffered", "zerosize_ok"], order="C", buffersize=_CHUNK
    )
    for ours, theirs in pieces:
        differs = ours != theirs
        if differs.any():
            if atol is None:
                atol = rtol and rtol * _typical_size(want)
            bad = _beyond(ours, theirs, differs, rtol, atol)
            if first is None and bad.any():
                first = start + int(bad.argmax())
            count += int(np.count_nonzero(bad))
        start += ours.size
    if first is None:
        return None
    index = tuple(map(int, np.unravel_index(first, got.shape)))
    place = f"{name}[{', '.join(map(str, index))}]" if index else name
    unwritten = " (never written)" if set(got[index].tobytes()) == {poison} else ""
    limits = f" by more than rtol {rtol:.3g}, atol {atol:.3g}" if rtol or atol else ""
    return (
        f"{place} is {got[index]!s}{unwritten}, expected {want[index]!s}; "
        f"{count} of {got.size} values differ{limits}"
    )


def _beyond(got: Any, want: Any, differs: Any, rtol: float, atol: float) -> Any:
    if got.dtype.kind not in "fc" and not rtol and not atol:
        return differs
    if got.dtype.kind not in "fc" or got.itemsize < 4:
        got, want = got.astype(np.float64), want.astype(np.float64)
    with np.errstate(all="ignore"):
        bad = differs & ~((abs(got - want) <= atol + rtol * abs(want)) & np.isfinite(want))
    return bad & ~(np.isnan(got) & np.isnan(want)) if bad.any() else bad


def _typical_size(want: NDArray[Any]) -> float:
    """Rounding errors scale with the operands, so a sum that cancels to nearly 0 still carries them."""
    picks = (
        np.random.default_rng(0).integers(0, want.size, _SCALE_SAMPLE) if want.size > _SCALE_SAMPLE else ...
    )
    sizes = abs(want.flat[picks] * 1.0)
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    return float(np.median(sizes)) if sizes.size else 0.0
