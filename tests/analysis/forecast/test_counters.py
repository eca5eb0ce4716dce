"""The counters of small kernels, against what can be worked out by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.analysis.compilers.assembler import Usage
from bench.analysis.emulator.batch import Launch
from bench.analysis.forecast.occupancy import occupancy
from bench.analysis.forecast.requests import tiled, wavefronts
from bench.analysis.profile import load_profile
from bench.analysis.ptx.syntax import CannotEmulate, Kernel
from bench.measure.protocol import Fault
from tests.support.emulated import H100, counting, totals

ITEMS = 2**20
WARPS = ITEMS // 32


def test_each_line_has_its_sectors_conflicts_branches_and_barriers(tmp_path):
    source = """
        __global__ void k(const float *in, float *out, int *hits) {
            __shared__ float tile[256 * 8];
            int i = blockIdx.x * 256 + threadIdx.x;
            float near = in[i];
            float far = in[i * 8 % (1 << 20)];
            tile[threadIdx.x * 8] = near;
            __syncthreads();
            if (i & 1) atomicAdd(hits + i, 1);
            out[i] = far + tile[threadIdx.x];
        }"""
    benchmark = """
        kernel: k
        global: 2**20
        local: 256
        args: {in: {shape: 2**20, init: uniform}, out: {like: in}, hits: {shape: 2**20, init: zeros}}"""
    counts = counting(tmp_path, source, benchmark).count()
    assert totals(counts, 4)["load_sectors"] == pytest.approx(4 * WARPS)
    assert totals(counts, 5)["load_sectors"] == pytest.approx(32 * WARPS)
    assert totals(counts, 6)["shared_wavefronts"] == pytest.approx(8 * WARPS)
    assert totals(counts, 6)["bank_conflicts"] == pytest.approx(7 * WARPS)
    assert totals(counts, 7)["barriers"] == pytest.approx(WARPS)
    assert totals(counts, 8)["divergent_branches"] == pytest.approx(WARPS)
    assert totals(counts, 8)["atomic_operations"] == pytest.approx(ITEMS / 2)
    assert totals(counts, 9)["store_sectors"] == pytest.approx(4 * WARPS)
    assert "bank_conflicts" not in totals(counts, 9)


def test_a_long_loop_is_counted_whole_from_a_few_of_its_passes(tmp_path):
    source = """
        kernel void k(global const float *in, global float *out, int n) {
            float sum = 0;
            for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += in[i];
            out[get_global_id(0)] = sum;
        }"""
    benchmark = """
        kernel: k
        global: 64
        local: 64
        args: {in: {shape: 2**24 + 640, init: zeros}, out: {shape: 64}, n: 2**24 + 640}"""
    counts = totals(counting(tmp_path, source, benchmark).count())
    assert counts["load_requests"] == (2**24 + 640) / 32
    assert counts["dram_read_bytes"] == pytest.approx(2**26, rel=0.02)


def test_a_loop_follows_the_data_that_an_earlier_step_wrote(tmp_path):
    source = """
        kernel void lengths(global int *n) { n[get_global_id(0)] = 7; }
        kernel void walk(global const int *n, global volatile int *out) {
            for (int k = 0; k < n[get_global_id(0)]; k++)
                out[get_global_id(0)] = k;
        }"""
    benchmark = """
        args: {n: {type: int, shape: 4096, init: zeros}, out: {like: n}}
        steps:
          - {kernel: lengths, global: 4096, local: 64}
          - {kernel: walk, global: 4096, local: 64}"""
    counts = counting(tmp_path, source, benchmark).count()
    assert totals(counts, 4)["store_requests"] == pytest.approx(7 * 4096 / 32)


def test_hundreds_of_different_launches_are_sampled_and_all_counted(tmp_path):
    source = "kernel void k(global float *a, int row) { a[row * 64 + get_global_id(0)] = 1; }"
    benchmark = """
        args: {a: {shape: [300, 64]}}
        steps:
          - repeat: 300
            index: r
            steps: [{kernel: k, global: 64, local: 64, args: {row: r}}]"""
    counts = counting(tmp_path, source, benchmark).count()
    assert len(counts.launches) < 80
    assert totals(counts)["store_requests"] == 600


def test_a_kernel_that_never_ends_spends_its_budget(tmp_path, monkeypatch):
    monkeypatch.setattr("bench.analysis.forecast.counting.BUDGET_STEPS", 50_000)
    source = "kernel void k(global volatile int *flag) { while (!flag[0]) {} }"
    with pytest.raises(CannotEmulate, match="runs too long"):
        counting(tmp_path, source, "kernel: k\nglobal: 1\nargs: {flag: {shape: 1, init: zeros}}").count()


def test_a_wave_of_64_lanes_makes_half_the_requests(tmp_path):
    source = "kernel void k(global float *a) { a[get_global_id(0)] = 1; }"
    benchmark = "kernel: k\nglobal: 4096\nlocal: 256\nargs: {a: {shape: 4096}}"
    counts = counting(tmp_path, source, benchmark, load_profile("mi250")).count()
    assert totals(counts)["store_requests"] == 64


def test_a_launch_that_the_card_would_refuse_says_so(tmp_path):
    source = """
        __global__ void k(float *a) {
            float kept[96];
            for (int i = 0; i < 96; i++) kept[i] = ((volatile float *)a)[i];
            __syncthreads();
            for (int i = 0; i < 96; i++) ((volatile float *)a)[i + threadIdx.x] = kept[95 - i];
        }"""
    benchmark = "kernel: k\ngrid: 1\nblock: 1024\nargs: {a: {shape: 2048, init: zeros}}"
    with pytest.raises(Fault, match="needs more registers"):
        counting(tmp_path, source, benchmark).count()


@pytest.mark.parametrize(
    ("items", "registers", "shared", "groups", "limit"),
    [
        (256, 32, 0, 8, "warps"),
        (32, 16, 0, 32, "groups"),
        (256, 65, 0, 3, "registers"),
        (128, 32, 48 * 1024, 4, "shared memory"),
    ],
)
def test_occupancy(items, registers, shared, groups, limit):
    room = occupancy(Launch(Kernel("k"), (1, 1, 1), (items, 1, 1)), Usage(registers, 0, 0, 0, shared), H100)
    assert (room.groups, room.limit) == (groups, limit)


@given(st.lists(st.integers(0, 300), min_size=32, max_size=32))
def test_a_warp_takes_a_pass_for_each_word_of_its_busiest_bank(words):
    most = max(len({word for word in words if word % 32 == bank}) for bank in range(32))
    assert wavefronts(np.arange(32), np.array(words) * 4, 4, 32, 32, 1).tolist() == [most]


def test_tiling_gives_each_texel_a_place_of_its_own_and_a_column_few_sectors():
    offsets = np.arange(0, 24 * 400, 4)
    assert len(set(tiled(offsets, 400).tolist())) == len(offsets)
    assert len(set((tiled(np.arange(8) * 400, 400) // 32).tolist())) == 4
