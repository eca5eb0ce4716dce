"""The shipped image against a real Gitea: a push, then a pull request that goes through three states."""

from bench.history.source import stream_source

SUITE = """
version: 1
hooks: hooks.py
benchmarks:
  chain:
    source: chain.cl
    kernel: chain
    params: {n: 4096}
    global: n
    local: 64
    args:
      scale: 1.0
      x: {type: float, shape: n, init: uniform}
      y: {type: float, shape: n}
    expect:
      y: {call: reference}
"""

HOOKS = """
import os

def reference(x):
    assert os.getuid() != 0 and os.getgid() != 0, "hooks run as root"
    assert not [name for name in os.environ if "TOKEN" in name], "hooks see a token"
    return x
"""

SHADOW = "raise SystemExit('a module of the user\\'s was imported in place of ours')"


def kernel(rounds, result="value"):
    source = f"""
        __kernel void chain(float scale, __global const float *x, __global float *y) {{
            float value = x[get_global_id(0)];
            for (int round = 0; round < {rounds}; round++) value *= scale;
            y[get_global_id(0)] = {result};
        }}
    """
    return {"chain.cl": source}


FILES = {"kernelwatch.yml": SUITE, "hooks.py": HOOKS, "numpy.py": SHADOW, "bench/__init__.py": SHADOW}
INPUTS = {"suite": "kernelwatch.yml", "fail-on-alert": "true"}


def test_a_push_is_stored_and_a_pull_request_keeps_one_true_comment(container, project, gitea):
    push = project.push(FILES | kernel(300))
    first = container.step(project, push, INPUTS)
    assert (first.status, first.outputs["verdict"]) == (0, "new"), first.log
    assert "chain" in first.summary
    pages = project.pages() / "dev/bench"
    assert (pages / "index.html").is_file()
    (run,) = list(stream_source(pages))
    assert (run.commit.sha, run.results[0].name, run.results[0].checked) == (push.sha, "chain", True)
    assert project.token not in repr(run)

    proposal = project.propose(kernel(900))
    number = gitea.open_pull_request(project.name, "topic")["number"]
    slower = container.step(project, proposal, INPUTS)
    assert (slower.status, slower.outputs["verdict"]) == (1, "slower"), slower.log
    assert slower.comparisons["chain"]["method"] == "paired"
    assert slower.comparisons["chain"]["ratio"] > 1.5
    (comment,) = gitea.comments(project.name, number)
    assert "slower" in comment["body"]
    assert "chain" in comment["body"]

    mended = container.step(project, project.propose(kernel(300)), INPUTS)
    assert (mended.status, mended.outputs["verdict"]) == (0, "unchanged"), mended.log
    (edited,) = gitea.comments(project.name, number)
    assert edited["id"] == comment["id"]
    assert edited["body"] != comment["body"]

    wrong = container.step(project, project.propose(kernel(300, "value + 1")), INPUTS)
    assert (wrong.status, wrong.outputs["verdict"]) == (1, "failed"), wrong.log
    assert [(result["status"], result.get("value")) for result in wrong.document["results"]] == [
        ("wrong", None)
    ]
    (edited,) = gitea.comments(project.name, number)
    assert "wrong" in edited["body"]

    assert project.stored() == [run]


GPU_FILES = {
    "kernelwatch.yml": """
version: 1
benchmarks:
  gather:
    source: gather.cl
    kernel: gather
    global: 2**22
    local: 256
    args: {x: {shape: 2**22, init: ones}, y: {like: x}}
    expect: {y: x}
  reverse:
    source: reverse.cu
    kernel: reverse
    grid: 2**14
    block: 256
    args: {x: {shape: 2**22, init: ones}}
""",
    "gather.cl": """kernel void gather(global const float *x, global float *y) {
    int i = get_global_id(0);
    y[i] = x[i];
}""",
    "reverse.cu": """#include <cuda_fp16.h>
__global__ void reverse(float *x) {
    __shared__ float tile[256];
    tile[threadIdx.x] = x[blockIdx.x * 256 + threadIdx.x];
    __syncthreads();
    x[blockIdx.x * 256 + threadIdx.x] = tile[255 - threadIdx.x];
}""",
}


def test_opencl_and_cuda_are_forecast_and_sanitised_with_no_gpu(container, project, gitea):
    project.push(GPU_FILES)
    edits = {"gather.cl": ("x[i]", "x[i * 33 % (1 << 22)]"), "reverse.cu": ("__syncthreads();", "")}
    proposal = project.propose({name: GPU_FILES[name].replace(*edit) for name, edit in edits.items()})
    number = gitea.open_pull_request(project.name, "topic")["number"]
    ended = container.step(project, proposal, {"suite": "kernelwatch.yml", "budget": "0.2"})
    assert ended.status == 0, ended.log
    forecasts = {one["name"]: one for one in ended.document["forecasts"]}
    assert forecasts["gather"]["verdict"] == "slower"
    assert forecasts["reverse"]["resources"]["head"]["shared_bytes"] == 1024
    assert {one["name"]: one["status"] for one in ended.document["results"]}["reverse"] == "skipped"
    assert [(one["kind"], one["file"]) for one in ended.document["findings"]][:1] == [("race", "reverse.cu")]
    (comment,) = gitea.comments(project.name, number)
    assert "reads 32 sectors a request, was 4" in comment["body"]
    assert "file=gather.cl,line=3" in ended.log


def test_extra_packages_reach_hooks_and_commands(container, project):
    files = {
        "hooks.py": "import six\n" + HOOKS,
        "kernelwatch.yml": SUITE
        + "  program:\n    command: python -P -c 'import os, six; assert os.getuid()'\n",
    }
    push = project.push(FILES | kernel(1) | files)
    ended = container.step(project, push, INPUTS | {"extra-packages": "six"})
    assert ended.status == 0, ended.log
    statuses = {result["name"]: result["status"] for result in ended.document["results"]}
    assert statuses == {"chain": "ok", "program": "ok"}
