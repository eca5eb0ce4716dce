"""Numbers as people read them."""

from collections.abc import Sequence
from datetime import timedelta


def _decimal(unit: str) -> list[tuple[float, str]]:
    prefixes = ["", "k", "M", "G", "T", "P"]
    return [(1000.0**power, f" {prefix}{unit}") for power, prefix in enumerate(prefixes)]


_SCALES = {
    "s": [(1e-12, " ps"), (1e-9, " ns"), (1e-6, " µs"), (1e-3, " ms"), (1.0, " s")],
    "B": _decimal("B"),
    "B/s": _decimal("B/s"),
    "FLOP/s": _decimal("FLOP/s"),
    "1/s": [(1.0, "/s"), *_decimal("/s")[1:]],
}
# Common fonts have ▄ and █ but not the other bars, so those two would come from another font and misalign.
_BARS = "▁▂▃▅▆▇"
_FLAT = 0.1
"""A sparkline's full height spans at least this share of its values, so that mere noise looks flat."""


def format_number(value: float) -> str:
    """Three significant digits, and every digit of a whole number that is short enough to read."""
    rounded = abs(float(f"{value:.3g}"))
    if 100 <= rounded < 1e12 or value == 0:
        return f"{value:,.0f}"
    return f"{value:#.3g}"


def format_quantity(value: float, unit: str) -> str:
    """A value in a base unit, with the prefix that suits it: `310 µs`. An unknown unit stays as given."""
    if unit not in _SCALES or value == 0:
        number = f"{value:,.0f}" if abs(value) < 100 and value == int(value) else format_number(value)
        return f"{number} {unit}".rstrip()
    scales = _SCALES[unit]
    rounded = abs(float(f"{value:.3g}"))
    factor, suffix = max((scale for scale in scales if scale[0] <= rounded), default=scales[0])
    if unit == "B" and factor == 1 and value == int(value):
        return f"{value:.0f} B"
    return format_number(value / factor) + suffix


def format_in_full(value: float, unit: str) -> str:
    return f"{value:,.15g} {unit}".rstrip()


def format_percent(share: float) -> str:
    percent = share * 100
    return (
        f"{percent:.1f}%"
        if abs(percent) < 9.95
        else f"{format_number(round(percent, 0)).removesuffix('.0')}%"
    )


def format_age(age: timedelta) -> str:
    for unit, seconds in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if (count := int(age.total_seconds() // seconds)) >= 1:
            return f"{count} {unit}{'s' if count > 1 else ''} ago"
    return "just now"


def sparkline(values: Sequence[float]) -> str:
    # Halved, so that no difference between two finite values overflows.
    halves = [value / 2 for value in values]
    low, high = min(halves), max(halves)
    span = max(high - low, _FLAT * abs(high)) or 1.0
    return "".join(_BARS[round((half - low) / span * (len(_BARS) - 1))] for half in halves)
