"""The host action and the examples under act, against Gitea: a real runner, install and server."""

import json
import runpy

import pytest

from tests.support.act import act, needs_act
from tests.support.gitea import serve_gitea
from tests.support.repositories import write
from tests.support.workflow_job import ROOT, Project

WORKFLOW = """
on: [push, pull_request]
jobs:
  benchmark:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: command -v python3 > python-before
      - id: bench
        uses: OWNER/kernelwatch/host@v1
        with:
          output-file-path: times.csv
          alert-threshold: 150%
          github-token: ${{ secrets.GITHUB_TOKEN }}
      - run: |
          command -v python3 | diff - python-before
          cp "$RESULTS" "$KEPT/$VERDICT.json"
        env:
          RESULTS: ${{ steps.bench.outputs.results-path }}
          VERDICT: ${{ steps.bench.outputs.verdict }}
"""


@pytest.fixture(scope="module")
def gitea():
    with serve_gitea() as server:
        yield server


@pytest.fixture
def project(tmp_path, gitea):
    name = gitea.create_repository()
    return Project(tmp_path, gitea.clone_url(name), name, gitea.url, gitea.api_url, gitea.token)


def examples(*paths):
    return {path: (ROOT / "examples" / path).read_text(encoding="utf-8") for path in paths}


def run_example(project, trigger, workflow, job):
    [text] = examples(f"workflows/{workflow}").values()
    done = act(project, trigger, text, job)
    assert done.returncode == 0, done.stdout


@needs_act
def test_the_host_action_installs_itself_comments_and_gives_its_outputs(project, gitea, tmp_path):
    push = project.push({"times.csv": "name,value,unit\nsort,10,ms\n"})
    assert project.run(push, {"output-file-path": "times.csv"}).status == 0
    pull = project.propose({"times.csv": "name,value,unit\nsort,30,ms\n"})
    gitea.open_pull_request(project.name, "topic")

    done = act(project, pull, WORKFLOW, "benchmark", {"KEPT": tmp_path})

    assert done.returncode == 0, done.stdout
    assert json.loads((tmp_path / "slower.json").read_text())["comparisons"][0]["alert"]
    [comment] = gitea.comments(project.name, 1)
    assert "`sort` is 3" in comment["body"]
    assert len(project.stored()) == 1


@needs_act
def test_the_python_example_pairs_callables_in_the_jobs_own_python(project, gitea):
    files = examples("python/kernelwatch.yml", "python/smoothing.py", "python/attention.py")
    project.push(files)
    repeated = files["python/smoothing.py"].replace("    sums =", "    for _ in range(20):\n        sums =")
    pull = project.propose({"python/smoothing.py": repeated})
    gitea.open_pull_request(project.name, "topic")

    run_example(project, pull, "python.yml", "cpu")

    [comment] = gitea.comments(project.name, 1)
    assert "NumPy · Check before merging: 2 benchmarks regressed" in comment["body"]
    assert "Paired with" in comment["body"]
    assert "softmax" not in comment["body"]


@needs_act
def test_the_cuda_example_forecasts_a_regression_and_names_its_line(project, gitea):
    files = examples("suites/cuda.yml", "kernels/blur.cu")
    run_example(project, project.push(files), "cuda.yml", "forecast")
    scattered = files["kernels/blur.cu"].replace("x[source]", "x[source * 33 % n]")
    pull = project.propose({"kernels/blur.cu": scattered})
    gitea.open_pull_request(project.name, "topic")

    run_example(project, pull, "cuda.yml", "forecast")

    [comment] = gitea.comments(project.name, 1)
    assert "2 benchmarks are forecast to regress on H100" in comment["body"]
    assert "kernels/blur.cu:12" in comment["body"]
    assert len(project.stored()) == 1


@pytest.mark.parametrize(
    ("inputs", "suite", "needed"),
    [
        ({}, "benchmarks: {a: {source: a.cu}}", True),
        ({}, "benchmarks: {a: {command: make}}", False),
        ({}, "benchmarks: {a: {command: make}, b: {'source': b.cl}}", True),
        ({"KERNELWATCH_SUITE": "builtin:quick"}, "", True),
        ({"KERNELWATCH_MODE": "report"}, "benchmarks: {a: {source: a.cu}}", False),
    ],
)
def test_nvidias_compilers_are_installed_only_for_kernels(tmp_path, monkeypatch, inputs, suite, needed):
    installer = runpy.run_path(str(ROOT / "host/install.py"))
    monkeypatch.chdir(write(tmp_path, {"kernelwatch.yml": suite}))

    wanted = installer["requirements"](kernels=installer["may_run_kernels"](inputs))

    assert [name in wanted for name in ("nvidia-cuda-nvrtc==", "nvidia-nvvm==", "numpy==")] == [
        needed,
        needed,
        True,
    ]
