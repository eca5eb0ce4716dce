"""The one way to say a change. The site's `web/format.js` follows the same rule.

A ratio is above 1 when worse. Its size is the larger value over the smaller, so an edit and its revert match.
"""

import math

from bench.report.quantities import format_number, format_percent

NO_CHANGE = "no change"
_FIRST_FACTOR = 1.5
"""Smaller changes are percentages."""


def format_change(ratio: float) -> str:
    """The size of a change, whichever way it goes: `5.2%` or `3.01×`."""
    return _size(ratio, as_factor=_factor(ratio) >= _FIRST_FACTOR)


def direction(unit: str, *, worse: bool) -> str:
    if unit == "s" or unit.endswith("/s"):
        return "slower" if worse else "faster"
    return "worse" if worse else "better"


def describe_change(ratio: float, unit: str = "s", *, rough: bool = False, exact: bool = False) -> str:
    """`5.2% slower`, `3.01× faster` or `12% worse`.

    A `rough` one, such as a forecast, has fewer digits. An `exact` one is real, however small.
    """
    size = _size(ratio, as_factor=_factor(ratio) >= _FIRST_FACTOR, rough=rough)
    if size in ("0.0%", "0%"):
        if not exact or ratio == 1:
            return NO_CHANGE
        size = "under 0.1%"
    return f"{size} {direction(unit, worse=ratio > 1)}"


def describe_interval(
    ratio: float, low: float, high: float, unit: str = "s", *, rough: bool = False, alone: bool = False
) -> str:
    """What follows a change: `24% to 26%`.

    With both directions, or `alone` with no change before it, it names them: `2.0% faster to 6.3% slower`.
    """
    if alone or low < 1 < high:
        return " to ".join(dict.fromkeys(describe_change(bound, unit, rough=rough) for bound in (low, high)))
    as_factor = _factor(ratio) >= _FIRST_FACTOR
    least, most = (
        _size(bound, as_factor=as_factor, rough=rough) for bound in sorted((low, high), key=_factor)
    )
    return "" if least == most else f"{least} to {most}"


def _factor(ratio: float) -> float:
    return max(ratio, 1 / ratio) if ratio > 0 else math.inf


def _size(ratio: float, *, as_factor: bool, rough: bool = False) -> str:
    factor = _factor(ratio)
    if factor == math.inf:
        return "∞×"
    if not as_factor and factor < 100:
        return f"{factor - 1:.0%}" if rough else format_percent(factor - 1)
    if rough and factor < 100:
        return f"{factor:.1f}×" if factor < 9.95 else f"{factor:.0f}×"
    return f"{format_number(factor)}×"
