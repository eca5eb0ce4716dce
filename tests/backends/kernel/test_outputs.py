import pytest

from bench.measure.job import Pairing
from bench.measure.session import compare_suite
from bench.model import Commit
from tests.support.suites import brief_job, write

# One file for each side, so that PoCL builds twice and not twice for each case.
KERNELS = """
#define I get_global_id(0)
#define ARGS global const float *x, global float *y
kernel void stops_writing(ARGS) { if (!HEAD) y[I] = 2 * x[I]; }
kernel void writes_nan(ARGS) { y[I] = HEAD ? NAN : x[I]; }
kernel void skips_half(ARGS) { if (!HEAD || I < 512) y[I] = x[I]; }
kernel void stops_updating(global float *x) { if (!HEAD) x[I] += 1; }
kernel void stops_reversing(ARGS) { y[I] = x[HEAD ? I : 1023 - I]; }
kernel void rounds_otherwise(ARGS) { y[I] = HEAD ? (x[I] + 100) - 100 : x[I]; }
kernel void partial_sums(ARGS, int lost) {
    float sum = 0;
    for (int i = I; i < 1024 - lost * HEAD; i += get_global_size(0)) sum += x[i];
    y[I] = sum;
}
kernel void compacts(ARGS, global int *count) {
    float value = x[HEAD ? I : 1023 - I];
    if (value > 0.5f) y[ATOMIC(count)] = value;
}
kernel void first(global const float *x, global float *between) { between[I] = HEAD ? -x[I] : x[I]; }
kernel void second(global const float *between, global float *y) { y[I] = fabs(between[I]); }
"""
SUITE = """
benchmarks:
  stops_writing: &case
    source: k.cl
    kernel: stops_writing
    defines: {HEAD: IS_HEAD}
    global: 1024
    local: 8
    data: &data {x: {type: float, shape: 1024, init: uniform}, y: {like: x}}
  writes_nan: {<<: *case, kernel: writes_nan}
  skips_half: {<<: *case, kernel: skips_half}
  stops_updating: {<<: *case, kernel: stops_updating}
  stops_reversing: {<<: *case, kernel: stops_reversing}
  rounds_otherwise: {<<: *case, kernel: rounds_otherwise}
  partial_sums: &sums
    <<: *case
    kernel: partial_sums
    global: 16 + 16 * IS_HEAD
    data: {<<: *data, y: {type: float, shape: 16 + 16 * IS_HEAD}}
    args: {lost: 0}
  loses_values: {<<: *sums, args: {lost: 64}}
  compacts:
    <<: *case
    source: [atomic.cl, k.cl]
    kernel: compacts
    args: {count: {shape: 1, init: zeros}}
  scratch:
    source: k.cl
    defines: {HEAD: IS_HEAD}
    data: {<<: *data, between: {like: x}}
    steps: [{kernel: first, global: 1024, local: 8}, {kernel: second, global: 1024, local: 8}]
"""


@pytest.fixture(scope="module")
def reasons(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outputs")
    files = {
        "k.cl": "#ifndef ATOMIC\n#define ATOMIC(count) 0\n#endif" + KERNELS,
        "atomic.cl": "#define ATOMIC(count) atomic_inc(count)",
    }
    base, head = (
        write(folder / str(side), files | {"kernelwatch.yml": SUITE.replace("IS_HEAD", str(side))})
        for side in (0, 1)
    )
    (run,) = compare_suite(brief_job(head, most_rounds=1), Pairing(head, base, Commit(sha="0" * 40)))
    assert len(run.comparisons) >= 10
    return {comparison.name: comparison.reason or "" for comparison in run.comparisons}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("stops_writing", "y[0] is nan (never written), the base has 0."),
        ("writes_nan", "1024 of 1024 values differ"),
        ("skips_half", "y[512] is nan (never written)"),
        ("stops_updating", "x[0] is 0."),
        ("stops_reversing", "y[0] is 0."),
        ("loses_values", "y[0] is "),
    ],
)
def test_an_output_that_differs_from_the_bases_is_reported(reasons, name, words):
    assert reasons[name].startswith("the output differs from the base's: ")
    assert words in reasons[name]


@pytest.mark.parametrize("name", ["rounds_otherwise", "partial_sums", "compacts", "scratch"])
def test_a_difference_that_a_correct_change_can_make_is_not(reasons, name):
    assert "differs" not in reasons[name]
