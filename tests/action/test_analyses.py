"""Forecasts, counters, faults and culprits, from the step to the comment, the diff and the history."""

import re
import shutil

import pytest

from tests.support.repositories import git

SUITE = """
version: 1
benchmarks:
  gather:
    source: kernels/gather.cl
    kernel: gather
    global: 2**20
    local: 256
    args:
      x: {type: float, shape: 2**20, init: ones}
      y: {like: x}
    expect: {y: x}
"""
COALESCED = """\
// One read and one write.



__kernel void gather(__global const float *x, __global float *y) {
    uint i = get_global_id(0);
    y[i] = x[i];
}
"""
STRIDED = COALESCED.replace("x[i]", "x[(i * 4099) % (1 << 20)]")
FILE = "kernels/gather.cl"
QUICK = {"budget": "0.05", "sanitise": "false"}


def annotations(ended):
    return re.findall(r"^::(\w+) file=([^,]+),line=(\d+),title=(.*?)::(.*)$", ended.log, re.MULTILINE)


@pytest.fixture
def first(project):
    return project.push({"kernelwatch.yml": SUITE, FILE: COALESCED})


def test_a_forecast_reaches_the_diff_and_survives_the_split_into_two_jobs(project, propose, github, first):
    propose({FILE: STRIDED})
    # The target has since grown by two lines, so the test merge numbers them differently from the diff.
    project.push({FILE: f"// Two\n// more\n{COALESCED}"})
    pull, downloads = propose(), project.empty_workspace()
    # With so high a threshold, the CPU's own verdict raises no alert.
    measured = project.run(pull, QUICK | {"mode": "measure", "alert-threshold": "100000%"})
    shutil.copytree(measured.workspace / "kernelwatch-results", downloads / "kernelwatch-results")

    assert (measured.status, measured.outputs["forecast-slower"]) == (0, "1"), measured.log
    level, file, line, title, message = annotations(measured)[0]
    assert (level, file, line, title) == ("warning", FILE, "7", "Kernelwatch%3A forecast slower on H100")
    assert "not measured" in message
    assert "reads 32 sectors a request, was 4" in message

    report = {"mode": "report", "fail-on-alert": "true", "alert-threshold": "100000%"}
    reported = project.run(pull, report, workspace=downloads)
    assert (reported.status, reported.outputs["alerts"], annotations(reported)) == (0, "0", []), reported.log
    assert reported.document["forecasts"][0]["causes"] == measured.document["forecasts"][0]["causes"]
    assert f"/blob/{pull.sha}/{FILE}#L9" in github.comments[0]["body"]

    gate = {"mode": "report", "fail-on-forecast": "true"}
    gated = project.run(pull, gate, workspace=downloads)
    assert gated.status == 1
    assert "The forecast has 1 slowdown, and 'fail-on-forecast' is set" in gated.log
    github.pulls[1]["labels"] = [{"name": "accept-regression"}]
    assert project.run(pull, gate, workspace=downloads).status == 0


def test_every_push_stores_its_counters_and_no_result_for_them(project, first):
    for push in (first, project.push({"README": "no kernel changes"})):
        ended = project.run(push, QUICK | {"fail-on-forecast": "true"})
        assert ended.status == 0, ended.log

    stored = project.stored()
    assert [run.forecasts[0].counters["global sectors"] for run in stored] == [2**18] * 2
    assert {result.metric for run in stored for result in run.results} <= {"time", "wall"}


def test_a_wrong_kernel_gets_no_forecast(project, propose, first):
    ended = project.run(propose({FILE: STRIDED.replace("y[i] =", "y[i] = 2 *")}), QUICK)

    assert (ended.status, ended.document["forecasts"]) == (1, [])


def test_a_changed_kernel_is_sanitised_and_fails_only_when_asked(project, propose, first):
    pull = propose({FILE: COALESCED.replace("x[i];", "x[i] + (x[i + 1] == 7);")})

    ended = project.run(pull, {"budget": "0.05", "forecast": "none"})

    assert (ended.status, ended.outputs["findings"]) == (0, "1"), ended.log
    assert annotations(ended)[0][:4] == ("warning", FILE, "7", "Kernelwatch%3A out-of-bounds access")
    gate = {"mode": "report", "fail-on-finding": "true"}
    assert project.run(pull, gate, workspace=ended.workspace).status == 1


@pytest.mark.parametrize(("inputs", "status"), [({}, 0), ({"fail-on-forecast": "true"}, 3)])
def test_a_missing_tool_fails_only_a_step_that_asked_for_it(
    project, propose, first, tmp_path, inputs, status
):
    (tmp_path / "bin").mkdir()
    for tool in ("git", "ld"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))

    ended = project.run(propose({FILE: STRIDED}), QUICK | inputs, env={"PATH": str(tmp_path / "bin")})

    assert ended.status == status, ended.log
    assert "apt-get install clang" in ended.log
    assert "No GPU forecast was made" in ended.summary
    assert ended.document["results"][0]["status"] == "ok"


def test_a_push_of_several_commits_names_the_one_to_blame_and_its_pull_request(project, github):
    suite = "version: 1\nbenchmarks:\n  sort: {command: 'cat times.csv > {output}', tool: csv}\n"
    first = project.push({"kernelwatch.yml": suite, "times.csv": "name,value,unit\nsort,10,ms\n"})
    project.push()
    culprit = project.push({"times.csv": "name,value,unit\nsort,30,ms\n"}).sha
    push = project.push()
    push.payload["before"] = first.sha
    github.add_pull(7, culprit, ["accept-regression"], merged=True)

    ended = project.run(push, QUICK | {"fail-on-alert": "true"})

    [blamed] = ended.document["culprits"]
    assert (blamed["commit"], blamed["pull_request"], blamed["ratio"]) == (culprit, 7, pytest.approx(3))
    assert "pull request 7" in ended.summary
    assert (ended.status, ended.outputs["alerts"]) == (0, "1"), "that pull request's label accepts it"
    assert git(ended.workspace, "status", "--porcelain") == ""
