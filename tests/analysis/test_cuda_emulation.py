"""CUDA's own features, held against NumPy."""

from pathlib import Path

import pytest

from bench.analysis.ptx.syntax import CannotEmulate
from tests.support.emulated import computes_what_is_expected, counting


def sample(name):
    """A source and its benchmark. They have passed on a real H100."""
    return [(Path(__file__).with_name("samples") / f"{name}.{kind}").read_text() for kind in ("cu", "yml")]


def test_warps_halves_templates_and_dynamic_shared_memory(tmp_path):
    source = """
        #include <cuda_fp16.h>
        #include <cuda_bf16.h>
        __constant__ int weights[4];
        template <int N> __global__ void k(const int *x, int *out, float *floats, unsigned *ring) {
            extern __shared__ int staged[];
            int g = blockIdx.x * blockDim.x + threadIdx.x, v = x[g], sum = v;
            for (int d = 16; d; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
            staged[threadIdx.x] = v;
            int odd = __syncthreads_count(v & 1);
            int rows[] = {sum, __shfl_up_sync(~0u, v, 1, 8), __shfl_sync(~0u, v, 5),
                          __popc(__ballot_sync(~0u, v > 50)),
                          __reduce_max_sync(~0u, v), __popc(__match_any_sync(~0u, v % 3)), odd, __ffs(v + 1),
                          staged[blockDim.x - 1 - threadIdx.x] * weights[g % 4], (int)(__brev(v) >> 24),
                          (int)__byte_perm(v, v + 1, 0x7740), __dp4a(v * 257, 0x0302, 1)};
            for (int row = 0; row < 12; row++) out[row * N + g] = rows[row];
            __half2 pair = __hfma2(__floats2half2_rn(v, 1), __floats2half2_rn(2, 3), __floats2half2_rn(1, v));
            floats[g] = __low2float(pair) + __high2float(pair) + __bfloat162float(__float2bfloat16(v));
            atomicInc(ring, 9);
        }"""
    benchmark = """
        kernel: k<128>
        grid: 2
        block: 64
        shared: 256
        args:
          x: {type: int, shape: [4, 32], init: uniform}
          weights: {type: int, shape: 4, init: arange(4)}
          out: {type: int, shape: [12, 4, 32]}
          floats: {type: float, shape: [4, 32]}
          ring: {type: uint, shape: 1, init: zeros}
        expect:
          xor: {got: "out[0]", want: "x.sum(1, keepdims=True) + 0 * x"}
          up: {got: "out[1]", want: "where(arange(32) % 8, roll(x, 1, 1), x)"}
          index: {got: "out[2]", want: "x[:, 5:6] + 0 * x"}
          ballot: {got: "out[3]", want: "(x > 50).sum(1, keepdims=True) + 0 * x"}
          reduce: {got: "out[4]", want: "x.max(1, keepdims=True) + 0 * x"}
          match: {got: "out[5]", want: "(x[:, :, None] % 3 == x[:, None] % 3).sum(2)"}
          count: {got: "out[6]", want: "(x & 1).reshape(2, 64).sum(1).repeat(64)"}
          ffs: {got: "out[7]", want: "log2((x + 1) & -(x + 1)) + 1"}
          shared: {got: "out[8]", want: "x.reshape(2, 64)[:, ::-1] * (arange(64) % 4)"}
          brev: {got: "out[9]", want: "((x[..., None] >> arange(8) & 1) << arange(8)[::-1]).sum(2)"}
          permute: {got: "out[10]", want: "x + 256 * (x + 1)"}
          dot: {got: "out[11]", want: "5 * x + 1"}
          floats: 4 * x + 4
          ring: 128 % 10"""
    assert computes_what_is_expected(tmp_path, source, benchmark)


def test_cooperative_groups_carries_and_narrow_atomics(tmp_path):
    assert computes_what_is_expected(tmp_path, *sample("groups"))


def test_tensor_cores_are_checked_but_not_forecast(tmp_path):
    assert computes_what_is_expected(tmp_path, *sample("tensor_cores"), builds=[True])
    with pytest.raises(CannotEmulate, match="tensor cores"):
        counting(tmp_path, *sample("tensor_cores")).count()


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("x[0] = f(x[1] * 99);", r"k.cu:1 calls .* recurses too deeply"),
        ("x[0] = clock();", "%clock64 is not emulated"),
        ("if (x[0]) __trap();", "k.cu:2 stops the kernel"),
        ("*(int *)((char *)x + x[0]) = 1;", "k.cu:2 accesses 4 bytes at a misaligned address"),
        ("while (*(volatile int *)x) {}", "runs too long"),
    ],
)
def test_what_cannot_be_emulated_gets_its_reason(tmp_path, monkeypatch, statement, reason):
    monkeypatch.setattr("bench.analysis.forecast.counting.BUDGET_STEPS", 1e4)
    source = f"""
        __device__ __noinline__ int f(int n) {{ return n < 1 ? n : f(n - 1) * n + 1; }}
        __global__ void k(int *x) {{ {statement} }}"""
    benchmark = "kernel: k\ngrid: 1\nblock: 32\nargs: {x: {type: int, shape: 32, init: ones}}"
    with pytest.raises(CannotEmulate, match=reason):
        counting(tmp_path, source, benchmark).count()
