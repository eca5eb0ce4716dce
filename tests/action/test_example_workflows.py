"""Each example's Kernelwatch steps, run with the inputs that its own file gives them."""

import csv
import json
import os
import re
import shutil
from dataclasses import dataclass
from itertools import product

import pytest
import yaml

from bench.history.source import stream_source
from tests.support.repositories import git, write
from tests.support.workflow_job import ROOT

EXAMPLES = ROOT / "examples"
SAMPLES = ROOT / "tests" / "formats" / "samples"


@dataclass
class Job:
    spec: dict

    @classmethod
    def of(cls, workflow, name):
        return cls(yaml.safe_load((EXAMPLES / "workflows" / workflow).read_bytes())["jobs"][name])

    def given(self, action, context=None, which=0):
        """That action's `with:`. `context` has the value of each expression in it."""
        step = [step for step in self.spec["steps"] if step.get("uses", "").startswith(action)][which]

        def look_up(expression):
            name = expression[1]
            return text(self.spec["env"][name[4:]]) if name.startswith("env.") else context[name]

        def text(value):
            if isinstance(value, bool):
                return str(value).lower()
            return re.sub(r"\$\{\{ (.*?) }}", look_up, str(value))

        return {name: text(value) for name, value in step["with"].items()}

    def inputs(self, context=None, which=0):
        return self.given("OWNER/kernelwatch", context, which)

    def legs(self):
        matrix = dict(self.spec["strategy"]["matrix"])
        extra = matrix.pop("include", [])
        matrix.pop("exclude", None)
        legs = (
            [dict(zip(matrix, values, strict=True)) for values in product(*matrix.values())]
            if matrix
            else extra
        )
        return [{f"matrix.{name}": value for name, value in leg.items()} for leg in legs]

    def upload(self, ended, report, workspace, context, which=0):
        """Carry the artifact from this job to the report's workspace."""
        source = ended.workspace / self.given("actions/upload-artifact", context, which)["path"]
        target = workspace / report.given("actions/download-artifact", which=which)["path"]
        shutil.copytree(source, target, dirs_exist_ok=True)


def example(path):
    return (EXAMPLES / path).read_text(encoding="utf-8")


def benchmark_tools(nanoseconds):
    estimate = ["TrialEstimate", {"params": [], "time": nanoseconds, "gctime": 0, "memory": 16, "allocs": 1}]
    group = ["BenchmarkGroup", {"data": {"dense": estimate}, "tags": []}]
    return json.dumps([{"Julia": "1.11.0", "BenchmarkTools": "1.6.0"}, [group]])


def google_benchmark(name):
    row = {
        "name": name,
        "run_type": "iteration",
        "iterations": 9,
        "real_time": 5,
        "cpu_time": 5,
        "time_unit": "us",
    }
    return json.dumps({"context": {"num_cpus": 4}, "benchmarks": [row]})


def test_julia_results_from_elsewhere_are_stored_on_main_and_alert_on_a_pull_request(
    project, propose, github
):
    job = Job.of("julia.yml", "history")

    def run(trigger, nanoseconds):
        pushed = str(trigger.name != "pull_request").lower()
        inputs = job.inputs({"github.event_name != 'pull_request'": pushed})
        return project.run(trigger, inputs, files={"combined.json": benchmark_tools(nanoseconds)})

    first = run(project.push(), 1000)
    assert first.status == 0, first.log
    pull = propose()
    assert run(pull, 1400).outputs["alerts"] == "0"
    assert run(pull, 1600).outputs["alerts"] == "1"
    assert "dense" in github.comments[-1]["body"]
    assert len(project.stored(folder="benchmarks")) == 1


def test_a_julia_package_is_compared_with_its_base(project, propose, github, tmp_path):
    # Stands in for Julia: it saves the package's figures to the last argument, as the suite's command would.
    julia = '#!/bin/sh\ntest "$1" = --project=benchmark && { test -z "$4" || cp figures.json "$4"; }'
    write(tmp_path, {"bin/julia": julia}).joinpath("bin/julia").chmod(0o755)
    project.push({"kernelwatch.yml": example("suites/julia.yml"), "figures.json": benchmark_tools(1000)})
    pull = propose({"figures.json": benchmark_tools(1100)})

    path = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    ended = project.run(pull, Job.of("julia.yml", "paired").inputs(), env=path)

    assert (ended.status, ended.outputs["verdict"]) == (0, "slower"), ended.log
    [timed] = [comparison for comparison in ended.document["comparisons"] if comparison["metric"] == "time"]
    assert (timed["name"], timed["method"], timed["ratio"]) == ("package/dense", "paired", pytest.approx(1.1))
    assert "package/dense" in github.comments[0]["body"]


def test_the_cpp_matrix_is_stored_from_develop_in_the_results_repository(project, server, tmp_path):
    measure, report = Job.of("cpp-matrix.yml", "measure"), Job.of("cpp-matrix.yml", "report")
    results = f"{project.name}-results"
    server.create(results)
    project.push()
    push, downloads = project.push(branch="develop"), project.empty_workspace()
    for leg in measure.legs()[:2]:
        label = measure.inputs(leg)["testbed"]
        files = {f"build/results/{label}-{name}.json": google_benchmark(name) for name in ("gemm", "spmv")}
        ended = project.run(push, measure.inputs(leg), files=files)
        for artifact in (0, 1):
            measure.upload(ended, report, downloads, {"strategy.job-index": "0"}, artifact)

    inputs = report.inputs({"github.repository": project.name, "secrets.RESULTS_TOKEN": project.token})
    ended = project.run(push, inputs | {"github-token": server.read_token}, workspace=downloads)

    labels = [measure.inputs(leg)["testbed"] for leg in measure.legs()]
    assert re.split(r",\s|\n", inputs["expected-testbeds"].strip()) == labels
    assert ended.outputs["missing"] == str(len(labels) - 2), ended.log
    git(tmp_path, "clone", "--quiet", "--branch=gh-pages", server.folder(results), "results")
    stored = list(stream_source(tmp_path / "results" / "dev" / "bench"))
    assert {(run.testbed.label, run.branch) for run in stored} == {(label, "develop") for label in labels[:2]}
    assert {result.name for result in stored[0].results} == {"gemm", "spmv"}
    assert len(list((tmp_path / "results").glob("dev/bench/originals/**/*.xz"))) == 4
    assert not project.pages()


def test_the_opencl_sweep_leaves_its_table_and_plots_for_the_artifact(project):
    job = Job.of("opencl-sweep.yml", "sweep")
    # Without `work` no time goes into measuring the device's ceilings.
    suite = re.sub(r"work: .*", "budget: 0.05", example("suites/sweep.yml"))
    push = project.push({"benchmarks/sweep.yml": suite, "kernels/saxpy.cl": example("kernels/saxpy.cl")})

    ended = project.run(push, job.inputs({"inputs.filter": "n=(4096|32768)]"}))

    assert ended.status == 0, ended.log
    assert all(result["checked"] and result["host_time"] for result in ended.document["results"])
    artifact = ended.workspace / job.given("actions/upload-artifact")["path"]
    rows = csv.DictReader((artifact / "results.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [row["name"] for row in rows] == ["saxpy[n=4096]", "saxpy[n=32768]"]
    assert "saxpy" in (artifact / "plots.html").read_text(encoding="utf-8")
    assert not project.pages()


def test_haskell_legs_keep_their_own_history_from_either_harness(project):
    job, push = Job.of("haskell.yml", "benchmark"), project.push()
    for leg, sample in zip(job.legs(), ("criterion.csv", "tasty.csv"), strict=False):
        files = {"results.csv": (SAMPLES / sample).read_text(encoding="utf-8")}
        ended = project.run(push, job.inputs(leg), files=files)
        assert ended.status == 0, ended.log
    assert [(run.testbed.label, run.tool) for run in project.stored()] == [
        ("ghc-9.8-cpu", "criterion"),
        ("ghc-9.8-gpu", "tasty-bench"),
    ]


def test_the_fleet_gets_one_comment_and_a_leg_without_its_gpu_is_no_pass(project, propose, github, tmp_path):
    measure, report = Job.of("gpu-fleet.yml", "measure"), Job.of("gpu-fleet.yml", "report")
    suite = re.sub(r"work: .*", "budget: 0.05", example("suites/sweep.yml")).replace("../", "")
    suite = re.sub(r"matrix: .*", "params: {n: 4096}", suite) + "  unwanted: {command: 'false'}\n"
    project.push({"kernelwatch.yml": suite, "kernels/saxpy.cl": example("kernels/saxpy.cl")})
    pull, downloads = propose(labels=["run-perf-tests"]), project.empty_workspace()
    [default_filter] = re.findall(r"vars\.BENCHMARK_FILTER \|\| '(.*)'", example("workflows/gpu-fleet.yml"))
    context = {f"vars.BENCHMARK_FILTER || '{default_filter}'": default_filter}

    # PoCL plays the first machine's GPU. The others have no OpenCL driver at all.
    first, *others = measure.legs()
    no_drivers = {"OCL_ICD_VENDORS": str(write(tmp_path / "vendors", {"none": ""}))}
    legs = [(first | {"matrix.device": "cpu"}, {}, 0), *((leg, no_drivers, 3) for leg in others)]
    for leg, env, status in legs:
        ended = project.run(pull, measure.inputs(leg | context), env=env)
        assert ended.status == status, ended.log
        lit = {"tests": [{"name": "perf :: joint_matrix.cpp", "code": "PASS", "elapsed": 1.5}]}
        files = {"lit.json": json.dumps(lit)}
        project.run(pull, measure.inputs(leg, 1), files=files, workspace=ended.workspace)
        measure.upload(ended, report, downloads, leg)
    ended = project.run(pull, report.inputs(), workspace=downloads)

    assert (ended.status, ended.outputs["failed"], ended.outputs["missing"]) == (1, "2", "0"), ended.log
    [comment] = github.comments
    assert all(word in comment["body"] for word in ("intel", "nvidia"))
    assert all(word in ended.summary for word in ("amd", "saxpy", "joint_matrix"))
    assert "unwanted" not in ended.summary
