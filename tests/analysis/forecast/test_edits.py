"""Everyday edits, whose effect on a GPU is common knowledge. None of these kernels was used in the fit."""

from functools import cache

import pytest

from bench.analysis.forecast.spot_check import wrong_output
from bench.analysis.forecast.verdict import forecast
from bench.analysis.ptx.syntax import CannotEmulate
from tests.support.emulated import H100, counting

SOURCE = """
    kernel void k(global const float *in, global float *out, int n) {
        local float tile[32][33];
        int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 32, top = get_group_id(1) * 32;
        for (int row = y; row < 32; row += get_local_size(1))
            tile[row][x] = in[(top + row) * n + left + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int row = y; row < 32; row += get_local_size(1)) {
            float value = tile[x][row];
            out[(left + row) * n + top + x] = value;
        }
    }"""
BENCHMARK = """
    kernel: k
    groups: [128, 128]
    local: [32, 8]
    args: {in: {shape: [4096, 4096], init: ones}, out: {like: in}, n: 4096}"""
SMALL = BENCHMARK.replace("128", "16").replace("4096", "512").replace("ones", "uniform")
EXPECT = "\n    expect: {out: in_.T}"


@pytest.fixture(scope="module")
def side(tmp_path_factory):
    @cache
    def counted(*edits, benchmark=BENCHMARK):
        source = SOURCE
        for old, new in edits:
            assert old in source + benchmark
            source, benchmark = source.replace(old, new), benchmark.replace(old, new)
        made = counting(tmp_path_factory.mktemp("side"), source, benchmark)
        return made, made.count()

    return counted


@pytest.mark.parametrize(
    ("edit", "kind", "line"),
    [
        (("[32][33]", "[32][32]"), "bank-conflicts", 8),
        (("(left + row) * n + top + x", "(left + x) * n + top + row"), "coalescing", 9),
        (("= value;", "= pow((double)value, 1.7);"), "fp64", 9),
        (("= value;", "= value; atomic_add((global int *)out, x);"), "atomics", 9),
    ],
)
def test_a_slowdown_is_named_on_its_line_and_its_undoing_is_faster(side, edit, kind, line):
    (_, before), (_, after) = side(), side(edit)
    slower, faster = forecast("k", before, after, H100), forecast("k", after, before, H100)
    assert (slower.verdict, faster.verdict) == ("slower", "faster")
    assert slower.low < slower.ratio < slower.high
    assert slower.ratio * faster.ratio == pytest.approx(1, rel=1e-2)
    assert (slower.causes[0].kind, slower.causes[0].file, slower.causes[0].line) == (kind, "k.cl", line)
    assert faster.causes[0].kind == kind


def test_shared_memory_that_leaves_room_for_few_warps_is_named_where_it_is_declared(side):
    narrow = "[32, 8]", "[32, 2]"
    found = forecast("k", side(narrow)[1], side(narrow, ("[32][33]", "[32][353]"))[1], H100)
    assert (found.verdict, found.causes[0].kind, found.causes[0].line) == ("slower", "occupancy", 2)
    assert [found.resources[role].shared_bytes for role in ("base", "head")] == [32 * 33 * 4, 32 * 353 * 4]


ROWS = """
    kernel void k(global const int *lengths, global float *out) {
        float value = 1;
        for (int j = 0; j < lengths[get_global_id(0)] * {times}; j++)
            value = value * 0.99f + 0.1f;
        if (get_group_id(0) == 1234)
            for (int j = 0; j < lengths[j]; j++) value = sqrt(value + {rare});
        out[get_global_id(0) + {shift}] = value;
    }"""


def rows(folder, times=1, rare=1, shift=0):
    source = ROWS.replace("{times}", str(times)).replace("{rare}", str(rare)).replace("{shift}", str(shift))
    benchmark = """
        kernel: k
        global: 2**20
        local: 256
        args: {lengths: {shape: 2**20, init: "1 + 20000 * (arange(2**20) == 777777)"}, out: {shape: 2**20}}"""
    return counting(folder / f"{times} {rare} {shift}", source, benchmark).count()


def test_one_long_row_in_a_million_is_sampled_and_named(tmp_path):
    found = forecast("k", rows(tmp_path), rows(tmp_path, times=4), H100)
    assert (found.verdict, found.causes[0].kind) == ("slower", "imbalance")
    assert found.causes[0].line in (3, 4)


def test_a_change_that_the_sample_never_ran_is_not_called_the_same(tmp_path):
    found = forecast("k", rows(tmp_path), rows(tmp_path, rare=2), H100)
    assert (found.verdict, found.reason[:14]) == ("unclear", "a loop changed")


def test_a_write_past_the_end_gets_no_ratio(tmp_path):
    with pytest.raises(CannotEmulate, match=r"k\.cl:7 writes outside out"):
        rows(tmp_path, times=0, shift=9)


def test_a_cause_gives_both_figures_on_heads_line(side):
    edit = "out[(left + row) * n + top + x]", "\n\n            out[(left + x) * n + top + row]"
    cause = forecast("k", side()[1], side(edit)[1], H100).causes[0]
    assert (cause.line, cause.base, cause.head) == (11, 4, 32)
    assert cause.message == "writes 32 sectors a request, was 4"


def test_work_off_the_critical_path_is_no_regression(side):
    found = forecast("k", side()[1], side(("= value;", "= value * 3 + 1;"))[1], H100)
    assert found.verdict == "same"
    assert found.bottleneck == "memory bandwidth"
    assert found.counters["instructions"] > forecast("k", side()[1], side()[1], H100).counters["instructions"]


@pytest.mark.parametrize("benchmark", [SMALL, SMALL + EXPECT], ids=["against the base", "against expect"])
@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (("out[(left", "if (row < 8) out[(left"), "it writes 25% of out, which the base fills"),
        (("tile[x][row]", "tile[row][x]"), "out[0, 1] is "),
        (("[32][33]", "[32][35]"), None),
    ],
)
def test_a_kernel_that_does_less_than_it_should_is_seen(side, benchmark, edit, said):
    found = wrong_output(side(edit, benchmark=benchmark)[0], side(benchmark=benchmark)[0])
    assert found.startswith(said) if said else found is None
