"""What `compare` adds to its timings."""

import json

import pytest

from bench.model import Comparison, Forecast, Method, Result, Run, Verdict
from bench.pipeline.gate import Gate
from bench.stats.alerts import Thresholds
from tests.support.repositories import commit, write

SUITE = """
version: 1
benchmarks:
  scale:
    source: {source}
    kernel: scale
    global: 2**18
    local: 256
    args:
      x: {{type: float, shape: 2**18, init: ones}}
      y: {{like: x}}
    expect: {{y: x}}
"""
OPENCL = """__kernel void scale(__global const float *x, __global float *y) {
    float v = x[get_global_id(0)];
    y[get_global_id(0)] = v;
}"""
CUDA = """__global__ void scale(const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = x[i];
}"""


@pytest.fixture
def compare(tmp_path, kernelwatch):
    def run(source, base, head, *options):
        commit(tmp_path, {"kernelwatch.yml": SUITE.format(source=source), source: base})
        write(tmp_path, {source: head})
        done = kernelwatch("compare", "--base=HEAD", "--json=out.json", *options)
        assert done.returncode == 0, done.stderr
        return done, json.loads((tmp_path / "out.json").read_text())

    return run


def test_a_measured_regression_is_explained_without_a_forecast(compare):
    slow = OPENCL.replace("    y[", "    for (int k = 0; k < 500; k++) v = v * v * v;\n    y[")

    done, document = compare("scale.cl", OPENCL, slow)

    [timed] = document["comparisons"]
    assert (timed["verdict"], timed["causes"][0]["line"], document["forecasts"]) == ("slower", 3, [])
    assert "scale.cl:3" in done.stdout


def test_a_cuda_case_that_no_gpu_ran_is_forecast_unasked(compare):
    _, document = compare("scale.cu", CUDA, CUDA.replace("x[i]", "x[i * 4099 % (1 << 18)]"), "--device=cpu")

    assert [one["status"] for one in document["results"]] == ["skipped"]
    assert document["forecasts"][0]["causes"][0]["kind"] == "coalescing"


def test_a_misspelt_gpu_is_refused_before_anything_is_measured(kernelwatch):
    done = kernelwatch("compare", "--base=HEAD", "--forecast=h10")

    assert (done.returncode, "did you mean 'h100'" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("gate", "changes", "fails"),
    [
        (Gate(Thresholds(fail_on_alert=True)), {"fails": True}, False),
        (Gate(fail_on_forecast=True), {}, True),
        (Gate(Thresholds(alert=2.5), fail_on_forecast=True), {}, False),
        (Gate(fail_on_forecast=True), {"muted": True}, False),
        (Gate(fail_on_forecast=True), {"verdict": Verdict.UNCLEAR}, False),
    ],
)
def test_only_its_own_gate_lets_a_forecast_fail_the_job(gate, changes, fails):
    run = Run(
        results=(Result(name="scale", value=1),),
        comparisons=(Comparison(name="scale", method=Method.PAIRED, verdict=Verdict.SAME, ratio=1),),
        forecasts=(Forecast(name="scale", gpu="h100", verdict=Verdict.SLOWER, ratio=2).replace(**changes),),
    )

    [flagged] = gate.flag([run])

    assert (flagged.forecasts[0].fails, flagged.comparisons) == (fails, run.comparisons)
