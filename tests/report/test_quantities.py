from datetime import timedelta

import pytest

from bench.report.changes import format_change
from bench.report.quantities import format_age, format_quantity, sparkline


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (0.00031, "s", "310 µs"),
        (0.0009996, "s", "1.00 ms"),
        (0.09996, "s", "100 ms"),
        (4000.2, "s", "4,000 s"),
        (0, "s", "0 s"),
        (-0.002, "s", "-2.00 ms"),
        (48, "B", "48 B"),
        (4.355e12, "B/s", "4.36 TB/s"),
        (2.62e11, "FLOP/s", "262 GFLOP/s"),
        (5259, "1/s", "5.26 k/s"),
        (12.5, "1/s", "12.5/s"),
        (3, "allocs", "3 allocs"),
        (1234567, "", "1,234,567"),
        (1e300, "x", "1.00e+300 x"),
    ],
)
def test_quantities_take_the_prefix_that_suits_them(value, unit, text):
    assert format_quantity(value, unit) == text


@pytest.mark.parametrize(
    ("ratio", "text"), [(1.052, "5.2%"), (1.2, "20%"), (1 / 1.2, "20%"), (3.01, "3.01×"), (0.25, "4.00×")]
)
def test_a_change_reads_the_same_in_both_directions(ratio, text):
    assert format_change(ratio) == text


@pytest.mark.parametrize(("hours", "text"), [(-1, "just now"), (1.5, "1 hour ago"), (36 * 24, "36 days ago")])
def test_ages(hours, text):
    assert format_age(timedelta(hours=hours)) == text


def test_a_sparkline_shows_a_step_and_not_mere_noise():
    assert sparkline([1, 1, 2, 6]) == "▁▁▂▇"
    assert len(set(sparkline([1, 1.001, 0.999]))) == len(set(sparkline([0, 0]))) == 1
    assert sparkline([-1.7e308, 1.7e308]) == "▁▇"
