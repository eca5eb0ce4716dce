import pytest

from bench.formats.units import parse_unit


@pytest.mark.parametrize(
    ("printed", "value", "base", "metric", "better"),
    [
        ("ns/iter", 2e-9, "s", "time", "lower"),
        ("µs", 2e-6, "s", "time", "lower"),
        ("Milliseconds", 2e-3, "s", "time", "lower"),
        ("min", 120, "s", "time", "lower"),
        ("ops/ms", 2000, "1/s", "throughput", "higher"),
        ("requests per second", 2, "1/s", "throughput", "higher"),
        ("Mops/s", 2e6, "1/s", "throughput", "higher"),
        ("MB/s", 2e6, "B/s", "bandwidth", "higher"),
        ("GiB/s", 2**31, "B/s", "bandwidth", "higher"),
        ("GFLOPS", 2e9, "FLOP/s", "flop_rate", "higher"),
        ("B/op", 2, "B", "memory", "lower"),
        ("Megabytes", 2e6, "B", "memory", "lower"),
        ("allocs/op", 2, "allocs", "allocations", "lower"),
        ("Mb/s", 2, "Mb/s", "Mb/s", "higher"),
        ("MS/s", 2, "MS/s", "MS/s", "higher"),
        ("ms/s", 2, "ms/s", "ms/s", "unknown"),
        ("ns/elem", 2, "ns/elem", "ns/elem", "lower"),
        ("cycles/iter", 2, "cycles/iter", "cycles/iter", "lower"),
        ("hits/op", 2, "hits/op", "hits/op", "unknown"),
        ("", 2, "", "value", "unknown"),
    ],
)
def test_two_of_a_unit_in_base_units(printed, value, base, metric, better):
    unit = parse_unit(printed)
    assert (unit.to_base(2), unit.base, unit.metric, unit.better) == (value, base, metric, better)
    assert unit.from_base(value) == 2
