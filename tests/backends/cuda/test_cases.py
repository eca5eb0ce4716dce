import subprocess
import sys
from pathlib import Path

import pytest

from bench.analysis.device import EmulatedDevice
from bench.analysis.profile import load_profile
from bench.backends.cuda.backend import find_cards
from bench.backends.kernel.plan import Plan
from bench.backends.kernel.trial import Trial
from bench.errors import InputError, UnavailableError
from bench.measure.job import Job, Pairing
from bench.measure.session import compare_suite, run_suite
from bench.model import Commit, Status, Verdict
from bench.processes import Launcher
from bench.suite.cases import Case, Side, Tree
from bench.suite.load import load_suite
from tests.support.suites import brief_job, times, write

EXAMPLE = Path(__file__).parents[3] / "examples" / "suites" / "cuda.yml"

SOURCE = """
#include <cuda_fp16.h>
#include <stdint.h>
#include "factor.h"
struct Body { float3 at; int id; double mass; };
struct Triple { int a, b, c; };
__constant__ float weights[8];
__constant__ float gain;
__device__ int launches;

__device__ int thread() { return blockIdx.x * blockDim.x + threadIdx.x; }
template <class T> __global__ void scale(const T *x, T *y) { y[thread()] = T(FACTOR) * x[thread()]; }
__global__ void weigh(const float *x, float *y) { y[thread()] = gain * weights[thread() % 8] * x[thread()]; }
__global__ void count() { atomicAdd(&launches, 1); }
__global__ void reverse(const float *x, float *y, int room) {
    extern __shared__ float tile[];
    tile[room - 1 - threadIdx.x] = x[thread()];
    __syncthreads();
    y[thread()] = tile[room - blockDim.x + threadIdx.x];
}
__global__ void lift(const Body *bodies, Body by, float3 *at) {
    const Body body = bodies[thread()];
    at[thread()] = make_float3(body.at.x + by.at.x, body.at.y + by.id, body.at.z + by.mass);
}
__global__ void add(float *y, float a) { y[thread()] += a; }
__global__ void third(const Triple *triples, int32_t *y) { y[thread()] = triples[thread()].c; }
__global__ void past_end(const float *x, float *y) { y[thread()] = 2 * x[thread()]; y[1024] = 1; }
__global__ void idle(const float *x, float *y) {}
__global__ void wild(const float *x, float *y) { y[(size_t)1 << 42] = 1; }
__global__ void hang(const volatile float *x, float *y) { while (x[0] >= 0) {} }
__global__ void __launch_bounds__(64) narrow(const float *x, float *y) {}
"""
GRID_BARRIER = """
#include <cooperative_groups.h>
#include <cstdint>
__global__ void across(float *y, float *z) {
    const int32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = i;
    cooperative_groups::this_grid().sync();
    z[i] = y[1023 - i];
}
"""
BFLOAT16 = """
#include <cublas_v2.h>
__global__ void axpy(__nv_bfloat16 a, const __nv_bfloat162 *x, nv_bfloat162 *y) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = __hfma2(__bfloat162bfloat162(a), x[i], y[i]);
}
"""
HOOKS = """
def twice(host):
    host.launch("add", grid=4, block=256, args={"a": 1.5})
    host.launch("add", grid=4, block=256, args={"a": float(host.read("y")[0])})
    host.fill("triples", {"a": 1, "b": 2, "c": 3})
    host.launch("third", grid=4, block=256, args={"y": "thirds"})
"""
SCALE = """
hooks: hooks.py
benchmarks:
  scale: &scale
    source: k.cu
    kernel: scale<float>
    grid: 4
    block: 256
    args: &args {x: {type: float, shape: 1024, init: uniform}, y: {like: x}}
    expect: {y: 2 * x}
"""
FORMS = """
  half: {<<: *scale, kernel: scale<__half>, args: {x: {shape: 1024, init: uniform}, y: {like: x}}}
  cold: {<<: *scale, cache: cold}
  constants:
    <<: *scale
    kernel: weigh
    args: {<<: *args, weights: {shape: 8, init: uniform}, gain: 3}
    expect: {y: "3 * tile(weights, 128) * x"}
  device_variable:
    <<: *scale
    kernel: count
    args: {launches: {shape: 1, init: zeros}}
    expect: {launches: 1024}
  shared_memory:
    <<: *scale
    kernel: reverse
    params: {room: 15000}
    shared: 4 * room
    expect: {y: "x.reshape(4, 256)[:, ::-1]"}
  structs:
    <<: *scale
    kernel: lift
    args:
      bodies: {shape: 1024, init: uniform}
      by: {value: {at: [1, 0, 0], id: 2, mass: 3}}
      at: {shape: 1024}
    expect: {at: "bodies['at'] + [1, 2, 3]"}
  grid_barrier:
    <<: *scale
    source: barrier.cu
    kernel: across
    args: {y: {shape: 1024}, z: {like: y}}
    expect: {z: 1023 - arange(1024)}
  bfloat16:
    <<: *scale
    source: bfloat16.cu
    kernel: axpy
    args: {a: 1.7, x: {shape: 1024, init: normal}, y: {like: x, init: normal}}
    expect: {y: a * x + y}
  steps:
    source: k.cu
    data: {x: {type: float, shape: 1024, init: uniform}, y: {like: x}}
    steps:
      - {upload: x, pinned: true}
      - {kernel: scale<float>, global: 1024, local: 256}
      - {repeat: 3, index: a, steps: [{kernel: add, cover: 1000, block: 256}]}
      - download: y
    expect: {y: 2 * x + 3}
  host:
    source: k.cu
    host: {call: twice}
    data:
      y: {type: float, shape: 1024, init: zeros}
      triples: {type: Triple, shape: 1024}
      thirds: {type: int, shape: 1024}
    expect: {y: 3, thirds: 3}
"""
FAULTS = """
  past_end: {<<: *scale, kernel: past_end}
  idle: {<<: *scale, kernel: idle}
  wild: {<<: *scale, kernel: wild}
  hang: {<<: *scale, kernel: hang, timeout: 0.5}
  narrow: {<<: *scale, kernel: narrow}
  too_much_shared: {<<: *scale, shared: 2**20}
  too_large: {<<: *scale, args: {<<: *args, y: {type: char, shape: device.global_mem_size - 2**20}}}
  afterwards: *scale
"""
FILES = {
    "k.cu": SOURCE,
    "barrier.cu": GRID_BARRIER,
    "bfloat16.cu": BFLOAT16,
    "factor.h": "#define FACTOR 2\n",
    "hooks.py": HOOKS,
}


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    return find_cards(Launcher(), tmp_path_factory.mktemp("cards"))


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    return write(tmp_path_factory.mktemp("forms"), {**FILES, "kernelwatch.yml": SCALE + FORMS})


@pytest.fixture
def _gpu(cards):
    if not cards.devices:
        pytest.skip(f"needs a GPU: {cards.drivers}")


@pytest.fixture
def _no_gpu(cards):
    if cards.devices:
        pytest.skip("needs a machine without a GPU")


@pytest.mark.usefixtures("_no_gpu")
def test_without_a_gpu_a_case_is_compiled_and_only_a_compile_error_fails_it(tmp_path):
    suite = SCALE + "  broken: {<<: *scale, defines: {gain: 3}}\n"
    results = times(tmp_path, {**FILES, "kernelwatch.yml": suite})
    assert results["scale"].status is Status.SKIPPED
    assert results["scale"].message.startswith("compiled, but not timed: no GPU (NVIDIA's driver")
    assert results["broken"].status is Status.ERROR
    assert "k.cu(8): error" in results["broken"].message


@pytest.mark.usefixtures("_no_gpu")
@pytest.mark.parametrize("suite", [str(EXAMPLE), "builtin:peak-cuda"])
def test_our_own_cuda_suites_compile(suite):
    (run,) = run_suite(Job(suite))
    assert {result.message.partition(":")[0] for result in run.results} == {"compiled, but not timed"}


@pytest.mark.usefixtures("_no_gpu")
def test_asking_for_a_card_that_is_not_there_is_an_error(tmp_path):
    with pytest.raises(UnavailableError, match="no CUDA device matches 'cuda:0': NVIDIA's driver"):
        times(tmp_path, {**FILES, "kernelwatch.yml": SCALE}, device="cuda:0")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("scale<float>", "wiegh", "no kernel 'wiegh'; did you mean 'weigh'"),
        ("    block: 256\n", "", "'grid' needs 'block'"),
    ],
)
def test_mistakes_in_the_suite_show_without_a_gpu(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        times(tmp_path, {**FILES, "kernelwatch.yml": SCALE.replace(old, new)}, device="cpu")


@pytest.mark.parametrize("name", ["constants", "device_variable", "shared_memory", "structs", "bfloat16"])
def test_a_form_gives_the_expected_output_on_an_emulated_gpu(forms, name):
    tree = Tree(forms)
    side = Side(load_suite(forms / "kernelwatch.yml", "suite").suite, tree, tree)
    device = EmulatedDevice(load_profile("h100"), tree, forms, lambda launch, module: None)
    plan = Plan(Case(name, name, {}), side, device, forms)
    trial = Trial(plan)
    trial.run_once()
    assert plan.checks
    assert trial.mismatch() is None


@pytest.mark.usefixtures("_gpu")
def test_every_form_runs_and_is_checked(tmp_path):
    results = times(tmp_path, {**FILES, "kernelwatch.yml": SCALE + FORMS})
    assert {name: result.message for name, result in results.items() if result.message} == {}
    assert len(results) == 11
    assert all(result.checked and result.value > 0 for result in results.values())


@pytest.mark.usefixtures("_gpu")
def test_a_fault_costs_one_case(tmp_path):
    results = times(tmp_path, {**FILES, "kernelwatch.yml": SCALE + FAULTS})
    expected = {
        "past_end": (Status.WRONG, "y[1024] was written"),
        "idle": (Status.WRONG, "never written"),
        "wild": (Status.ERROR, "illegal address"),
        "hang": (Status.TIMEOUT, "`timeout` of 0.5 s"),
        "narrow": (Status.ERROR, "at most 64 threads in a block"),
        "too_much_shared": (Status.ERROR, "1,048,576 bytes"),
        "too_large": (Status.ERROR, "out of memory"),
        "scale": (Status.OK, ""),
        "afterwards": (Status.OK, ""),
    }
    surprises = {
        name: (results[name].status, results[name].message)
        for name, (status, words) in expected.items()
        if results[name].status is not status or words not in (results[name].message or "")
    }
    assert surprises == {}


@pytest.mark.usefixtures("_gpu")
def test_sides_are_paired_each_with_its_own_header(tmp_path):
    unchecked = SCALE.replace("    expect: {y: 2 * x}\n", "")
    suite = unchecked + "  same: {<<: *scale, source: other.cu, kernel: copy}\n"
    other = "__global__ void copy(const float *x, float *y) { y[threadIdx.x] = x[0]; }"
    files = {**FILES, "other.cu": other, "kernelwatch.yml": suite}
    base, head = (
        write(tmp_path / "base", files),
        write(tmp_path / "head", files | {"factor.h": "#define FACTOR 3"}),
    )
    (run,) = compare_suite(brief_job(head), Pairing(head, base, Commit(sha="0" * 40)))
    scale, same = run.comparisons
    assert "differs from the base's" in scale.reason
    assert same.verdict is Verdict.UNCHANGED


@pytest.mark.usefixtures("_gpu")
def test_the_example_runs_and_has_a_share_of_peak(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (run,) = run_suite(Job(str(EXAMPLE), budget=0.05))
    assert [result.message for result in run.results] == [None, None]
    assert run.peak.fp32 > run.peak.fp64
    assert run.peak.cache_bandwidth > run.peak.bandwidth


@pytest.mark.usefixtures("_gpu")
def test_another_process_on_the_card_is_named(tmp_path):
    holds = "from bench.backends.cuda.stream import Stream; Stream(0); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", holds], stdin=-1, stdout=-1) as other:
        other.stdout.readline()
        results = times(tmp_path, {**FILES, "kernelwatch.yml": SCALE})
        other.communicate(b"\n")
    assert "another process was using the GPU" in results["scale"].notes
