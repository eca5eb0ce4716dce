"""`kernelwatch forecast` on a real repository."""

import json
import subprocess
import sys

import pytest

from tests.support.repositories import commit, write

KERNELS = {
    "scale.cu": """template <typename T> __global__ void scale(const T *x, T *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = 2 * x[i];
}""",
    "stop.cu": "__global__ void stop(int *flag) { if (flag[0] == 1) __trap(); }",
    "skip.cl": """kernel void skip(global const float *x, global float *y) {
    y[get_global_id(0)] = pow(x[get_global_id(0)], 1.5f);
}""",
    "copy.cl": "kernel void copy(global float *y) { y[get_global_id(0)] = 1; }",
    "kernelwatch.yml": """version: 1
benchmarks:
  scale:
    source: scale.cu
    kernel: scale<float>
    grid: 2**14
    block: 256
    args: {x: {shape: 2**22, init: ones}, y: {like: x}, n: 2**22}
  stop: {source: stop.cu, kernel: stop, grid: 1, block: 1, args: {flag: {shape: 1, init: zeros}}}
  skip:
    source: skip.cl
    kernel: skip
    global: 2**22
    args: {x: {shape: 2**22, init: uniform}, y: {like: x}}
    expect: {y: x ** 1.5}
  copy: {source: copy.cl, kernel: copy, global: 64, args: {y: {shape: 64}}}
""",
}
EDITS = {
    "scale.cu": ("x[i]", "x[i * 33 & n - 1]"),
    "stop.cu": ("== 1", "== 0"),
    "skip.cl": ("pow(x[get_global_id(0)], 1.5f)", "x[get_global_id(0)]"),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    commit(folder, KERNELS)
    return write(folder, {name: KERNELS[name].replace(*edit) for name, edit in EDITS.items()})


def forecast(folder, *options):
    command = [sys.executable, "-m", "bench", "forecast", "--base", "HEAD", "--json", "out.json", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_each_case_gets_a_forecast_or_its_own_reason_and_none_is_a_time(project):
    done = forecast(project)
    assert done.returncode == 0, done.stderr
    document = json.loads((project / "out.json").read_text())
    found = {one["name"]: one for one in document["forecasts"]}
    assert not document["comparisons"]
    assert not document["results"]
    assert (found["scale"]["verdict"], found["scale"]["gpu"]) == ("slower", "h100")
    assert found["scale"]["resources"]["head"]["occupancy"] == 1
    assert "scale.cu:3 reads 32 sectors a request, was 4" in done.stdout
    assert found["stop"]["verdict"] == "incomparable"
    assert "trap" in found["stop"]["reason"]
    assert found["stop"]["resources"].keys() == {"base", "head"}
    assert found["skip"]["verdict"] == "incomparable"
    assert "its output is wrong: y[0] is" in found["skip"]["reason"]
    assert found["copy"]["verdict"] == "unchanged"

    again = forecast(project, "--filter", "scale", "--fail-on-forecast")
    assert again.returncode == 1
    assert json.loads((project / "out.json").read_text())["forecasts"] == [found["scale"] | {"fails": True}]


@pytest.mark.parametrize(
    ("options", "said"), [(["--gpu", "h10"], "h100"), (["--filter", "nothing"], "nothing")]
)
def test_a_mistaken_option_is_named(project, options, said):
    done = forecast(project, *options)
    assert done.returncode == 2
    assert said in done.stderr
