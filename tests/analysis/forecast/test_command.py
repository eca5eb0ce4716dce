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
    assert "wrong output" in done.stdout
    assert found["copy"]["verdict"] == "unchanged"

    again = forecast(project, "--filter", "scale", "--fail-on-forecast")
    assert again.returncode == 1
    assert json.loads((project / "out.json").read_text())["forecasts"] == [found["scale"] | {"fails": True}]
    wrong = forecast(project, "--filter", "skip", "--fail-on-forecast")
    assert (wrong.returncode, "1 kernel gave wrong numbers" in wrong.stderr) == (1, True)


@pytest.mark.parametrize(
    ("options", "said"), [(["--gpu", "h10"], "h100"), (["--filter", "nothing"], "nothing")]
)
def test_a_mistaken_option_is_named(project, options, said):
    done = forecast(project, *options)
    assert done.returncode == 2
    assert said in done.stderr


def edited(folder, items, old, new):
    source = """kernel void twice(global const float *x, global float *y) {
        int i = get_global_id(0);
        float value = x[i];
        y[i] = 2 * value;
    }"""
    arguments = f"{{x: {{shape: {items}, init: ones}}, y: {{like: x}}}}"
    suite = f"benchmarks: {{twice: {{source: a.cl, kernel: twice, global: {items}, args: {arguments}}}}}"
    commit(folder, {"a.cl": source, "kernelwatch.yml": suite})
    return forecast(write(folder, {"a.cl": source.replace(old, new)}))


def test_each_access_that_one_edit_spoils_is_named(tmp_path):
    done = edited(tmp_path, 2**22, "(0);", "(0) * 33 % get_global_size(0);")
    assert "a.cl:3 reads 32 sectors a request, was 4" in done.stdout
    assert "a.cl:4 writes 32 sectors a request, was 4" in done.stdout
    assert "real size" not in done.stdout


def test_a_launch_that_is_too_small_to_show_a_change_is_said_to_be(tmp_path):
    assert "is it the real size?" in edited(tmp_path, 256, "2 * value", "value / x[0]").stdout


def test_a_build_error_is_shown_once(tmp_path):
    done = edited(tmp_path, 256, "2 * value", "2 * absent")
    assert done.returncode == 1
    assert done.stdout.count("undeclared identifier") == 1
    assert "unknown machine" not in done.stdout


def test_a_case_that_only_the_base_has_is_named(tmp_path):
    suite = "benchmarks: {old: {source: copy.cl, kernel: copy, global: 64, args: {y: {shape: 64}}}}"
    commit(tmp_path, {"copy.cl": KERNELS["copy.cl"], "kernelwatch.yml": suite})
    done = forecast(write(tmp_path, {"kernelwatch.yml": suite.replace("old", "new")}))
    assert "Only the base has old." in done.stdout
