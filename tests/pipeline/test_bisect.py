"""Bisection of real repositories. The programs print their values, so no verdict depends on a clock."""

import json

import pytest

from bench.errors import InputError
from bench.git.checkout import Checkout
from bench.measure.job import Job
from bench.pipeline.bisect import bisect
from tests.support.repositories import commit, git, state, write

CASE = {"build": "test ! -s broken", "command": "cat values.csv", "tool": "csv", "budget": 0.01}
SUITE = {"kernelwatch.yml": json.dumps({"benchmarks": {"solver": CASE}})}


def costing(cost):
    return {"values.csv": f"name,value,unit\nsolve,{cost},ms\nparse,1,ms\n"}


def find(folder, good, **options):
    with Checkout(folder) as checkout:
        [run] = bisect(Job(str(folder / "kernelwatch.yml")), checkout, good, **options)
    return run


def test_the_command_finds_the_culprit_from_a_shallow_clone_and_leaves_it_as_it_was(tmp_path, kernelwatch):
    origin = tmp_path / "origin"
    good = commit(origin, SUITE | costing(10))
    commit(origin)
    commit(origin, {"broken": "yes"})
    commit(origin, {"broken": ""})
    culprit = commit(origin, costing(12), "Solve more carefully (#7)")
    commit(origin)
    git(tmp_path, "clone", "--quiet", "--depth=1", origin.as_uri(), "clone")
    before = state(tmp_path / "clone")
    done = kernelwatch("bisect", "--good", good, "--json", tmp_path / "out.json", cwd=tmp_path / "clone")
    assert done.returncode == 0, done.stderr
    [found] = json.loads((tmp_path / "out.json").read_text())["culprits"]
    assert (found["name"], found["commit"], found["pull_request"]) == ("solver/solve", culprit, 7)
    assert found["ratio"] == pytest.approx(1.2)
    assert culprit[:12] in done.stdout
    assert "stepped over" in done.stderr
    assert state(tmp_path / "clone") == before


def test_a_merged_branch_is_searched_too_with_a_suite_that_no_commit_has(tmp_path):
    good = commit(tmp_path, costing(10))
    git(tmp_path, "switch", "--quiet", "--create", "topic")
    culprit = commit(tmp_path, costing(20))
    commit(tmp_path)
    git(tmp_path, "switch", "--quiet", "main")
    git(tmp_path, "merge", "--quiet", "--no-ff", "--message", "Merge pull request #3 from topic", "topic")
    [found] = find(write(tmp_path, SUITE), good).culprits
    assert (found.commit, found.certain, found.pull_request) == (culprit, True, 3)


def test_no_slowdown_and_ends_that_make_no_range_are_said(tmp_path):
    first, second = commit(tmp_path, SUITE | costing(10)), commit(tmp_path)
    run = find(tmp_path, first)
    assert (run.culprits, run.notes[0][:30]) == ((), "Nothing was found to be slower")
    with pytest.raises(InputError, match="are the same"):
        find(tmp_path, second)
    with pytest.raises(InputError, match="is not among the 1 ancestors"):
        find(tmp_path, second, bad=first)


def test_a_good_commit_that_does_not_build_is_an_error_with_its_cause(tmp_path):
    good = commit(tmp_path, SUITE | costing(10) | {"broken": "yes"})
    commit(tmp_path, {"broken": ""})
    with pytest.raises(InputError, match=r"cannot be compared with .* the build ended with exit status 1"):
        find(tmp_path, good)


def test_a_case_that_is_younger_than_its_regression_is_followed_back(tmp_path):
    other = {"kernelwatch.yml": json.dumps({"benchmarks": {"other": {"command": "true"}}})}
    good = commit(tmp_path, other | costing(10))
    culprit = commit(tmp_path, costing(20))
    commit(tmp_path, SUITE)
    assert [(one.commit, one.certain) for one in find(tmp_path, good).culprits] == [(culprit, True)]


def test_without_time_the_range_is_named_and_no_commit_is_certain(tmp_path):
    good = commit(tmp_path, SUITE | costing(10))
    commit(tmp_path, costing(20))
    commit(tmp_path)
    [found] = find(tmp_path, good, seconds=0).culprits
    assert (found.certain, found.reason[:31]) == (False, "time ran out with the 2 commits")


def test_a_forecast_finds_the_commit_that_spoils_a_gpus_reads(tmp_path):
    suite = """
    benchmarks:
      copy:
        {source: copy.cl, kernel: copy, global: 2**18, local: 256,
         args: {x: {shape: 2**18, init: uniform}, y: {like: x}}, expect: {y: x}}
    """
    kernel = "kernel void copy(global const float *x, global float *y) { uint i = %s; y[i] = x[i]; }"
    good = commit(tmp_path, {"kernelwatch.yml": suite, "copy.cl": kernel % "get_global_id(0)"})
    culprit = commit(tmp_path, {"copy.cl": kernel % "get_local_id(0) * 1024 + get_group_id(0)"})
    commit(tmp_path)
    [found] = find(tmp_path, good, gpu="h100").culprits
    assert (found.commit, found.gpu, found.certain) == (culprit, "h100", True)
