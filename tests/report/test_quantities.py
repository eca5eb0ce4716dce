from datetime import timedelta

import pytest

from bench import model
from bench.report.changes import describe_change, describe_interval, format_change
from bench.report.devices import device_name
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


@pytest.mark.parametrize(
    ("figures", "unit", "change", "interval"),
    [
        ((0.8, 0.79, 0.81), "s", "25% faster", "23% to 27%"),
        ((1 / 423, 1 / 430, 1 / 420), "B/s", "423× faster", "420× to 430×"),
        ((1.6, 1.4, 1.8), "B", "1.60× worse", "1.40× to 1.80×"),
        ((1.02, 1 / 1.02, 1.063), "s", "2.0% slower", "2.0% faster to 6.3% slower"),
        ((1.0, 1.0, 1.0), "s", "no change", ""),
    ],
)
def test_an_interval_is_in_the_words_of_its_change(figures, unit, change, interval):
    assert (describe_change(figures[0], unit), describe_interval(*figures, unit)) == (change, interval)


@pytest.mark.parametrize(
    ("facts", "name"),
    [
        (
            {"cpu": "EPYC", "device": "cpu-znver3-EPYC", "driver": "Portable Computing Language 6"},
            "CPU (PoCL)",
        ),
        ({"device": "NVIDIA A100-SXM4-40GB"}, "NVIDIA A100"),
        ({"cpu": "AMD EPYC 7763 64-Core Processor"}, "AMD EPYC 7763"),
        ({"cpu": "Intel(R) Xeon(R) Platinum 8370C CPU @ 2.80GHz"}, "Intel Xeon Platinum 8370C"),
        ({}, ""),
    ],
)
def test_a_device_is_named_without_jargon(facts, name):
    assert device_name(model.Testbed(facts=facts)) == name


@pytest.mark.parametrize(("hours", "text"), [(-1, "just now"), (1.5, "1 hour ago"), (36 * 24, "36 days ago")])
def test_ages(hours, text):
    assert format_age(timedelta(hours=hours)) == text


def test_a_sparkline_shows_a_step_and_not_mere_noise():
    assert sparkline([1, 1, 2, 6]) == "▁▁▂▇"
    assert len(set(sparkline([1, 1.001, 0.999]))) == len(set(sparkline([0, 0]))) == 1
    assert sparkline([-1.7e308, 1.7e308]) == "▁▇"
