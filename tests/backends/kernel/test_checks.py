"""A wrong kernel gets no time."""

import re

import pytest

from bench.model import Status
from tests.support.suites import times

KERNELS = """
#define KERNEL(name) __kernel void name(__global const float *x, __global float *y, int n)
#define I get_global_id(0)
KERNEL(right) { y[I] = 2 * x[I]; }
KERNEL(off) { y[I] = 2 * x[I] + (I >= 700 && I < 703); }
KERNEL(short_of_the_end) { if (I < n - 1) y[I] = 2 * x[I]; }
KERNEL(accumulates) { y[I] += 2 * x[I]; }
KERNEL(past_the_end) { y[I] = 2 * x[I]; if (I == 0) y[n] = 2 * x[n]; }
KERNEL(before_the_start) { y[I] = 2 * x[I]; if (I == 0) y[-1] = 0; }
__kernel void idle(__global int *y) {}
__kernel void needs_restoring(__global int *y) { if (y[I]++ != 7) *(volatile __global int *)0 = 0; }
"""
TIRING = """
__global int launches = 0;
__kernel void tires(__global int *y) { y[0] = ++launches > 2; }
"""
SUITE = """
benchmarks:
  double:
    source: k.cl
    kernel: "{name}"
    matrix: {name: [right, off, short_of_the_end, accumulates, past_the_end, before_the_start]}
    params: {n: 1024}
    global: n
    args: {x: {type: float, shape: n, init: arange(n)}, y: {like: x}}
    expect: {y: 2 * x}
    work: {bytes: 8 * n, flops: n}
    baseline: 2 * x
  unchecked: {source: k.cl, kernel: idle, global: 1, args: {y: {shape: 1}}}
  like_poison: {source: k.cl, kernel: idle, global: 1, args: {y: {shape: 1}}, expect: {y: -1}}
  compacted:
    {source: k.cl, kernel: idle, global: 1, args: {y: {shape: 4, init: 3}},
     expect: {kept: {got: "y[:y[0]]", want: [3, 3]}}}
  in_place:
    {source: k.cl, kernel: needs_restoring, global: 64, args: {y: {shape: 64, init: 7}}, expect: {y: 8}}
  tires:
    {source: t.cl, options: -cl-std=CL2.0, kernel: tires, global: 1, args: {y: {shape: 1}}, expect: {y: 0}}
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return times(
        tmp_path_factory.mktemp("checks"), {"k.cl": KERNELS, "t.cl": TIRING, "kernelwatch.yml": SUITE}
    )


def test_a_right_kernel_gets_a_median_from_several_processes_and_its_rates(results):
    result = results["double[name=right]"]
    assert (result.status, result.checked) == (Status.OK, True)
    assert len(result.samples) >= 3
    assert 0 < result.low <= result.value <= result.high
    assert (result.bandwidth, result.flop_rate) == (8192 / result.value, 1024 / result.value)
    assert result.host_time > 0


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("double[name=off]", "y[700] is 1401.0, expected 1400.0; 3 of 1024 values differ"),
        ("double[name=short_of_the_end]", "y[1023] is nan (never written), expected 2046.0; 1 of 1024"),
        ("double[name=accumulates]", "y[0] is nan"),
        ("double[name=past_the_end]", "y[1024] was written, outside its 1024 elements"),
        ("double[name=before_the_start]", "y[-1] was written, outside its 1024 elements"),
        ("like_poison", "after timing, y[0] is 1515870810 (never written), expected -1"),
        ("compacted", "'kept' has the shape (3,), but (2,) is expected"),
        ("tires", "after timing, y[0] is 1, expected 0"),
    ],
)
def test_a_wrong_kernel_gets_no_time_and_says_where(results, name, message):
    assert re.match(re.escape(message), results[name].message)
    assert (results[name].status, results[name].value) == (Status.WRONG, None)


def test_a_case_without_expect_is_unchecked(results):
    assert (results["unchecked"].status, results["unchecked"].checked) == (Status.OK, False)


def test_every_launch_starts_from_the_same_data(results):
    assert results["in_place"].status is Status.OK
