"""Steps written for github-action-benchmark."""

import json
import re

import pytest

from tests.support.repositories import git
from tests.support.workflow_job import Trigger

PREFIX = "window.BENCHMARK_DATA = "


@pytest.fixture
def old_step(project):
    def run(trigger, value, inputs=None, **how):
        given = {"tool": "customSmallerIsBetter", "output-file-path": "out.json"} | (inputs or {})
        rows = json.dumps([{"name": "sort", "unit": "ms", "value": value}])
        return project.run(trigger, given, files={"out.json": rows}, **how)

    return run


def data_js(sha, value):
    commit = {"id": sha, "message": "Old", "author": {"name": "A"}, "committer": {}, "url": ""}
    benches = [{"name": "sort", "unit": "ms", "value": value}]
    entry = {"commit": commit, "date": 1_700_000_000_000, "tool": "customSmallerIsBetter", "benches": benches}
    return PREFIX + json.dumps({"lastUpdate": 1, "repoUrl": "", "entries": {"Benchmark": [entry]}})


def test_by_default_it_is_silent_and_leaves_a_local_commit_to_push(project, github, old_step):
    ended = old_step(project.push(), 10)

    assert (ended.status, ended.summary, github.requests) == (0, "", [])
    assert project.pages() is None
    git(ended.workspace, "push", "--quiet", project.origin, "gh-pages:gh-pages")
    assert len(project.stored()) == 1


def test_an_existing_data_js_is_the_baseline_and_stays_up_to_date(project, github, old_step):
    old = project.push()
    project.push({"dev/bench/data.js": data_js(old.sha, 10), "dev/bench/index.html": "mine"}, "gh-pages")
    push = project.push()
    inputs = {"auto-push": "true", "comment-on-alert": "true", "alert-comment-cc-users": "@ada"}

    ended = old_step(push, 21, inputs | {"fail-on-alert": "true", "fail-threshold": "300%"})

    assert (ended.status, ended.outputs["alerts"]) == (0, "1")
    assert [comment["thread"] for comment in github.comments] == [f"commits/{push.sha}"]
    assert "cc @ada" in github.comments[0]["body"]
    pages = project.pages() / "dev/bench"
    entries = json.loads((pages / "data.js").read_text().removeprefix(PREFIX))["entries"]["Benchmark"]
    assert [entry["benches"][0]["value"] for entry in entries] == [10, 21]
    assert (pages / "index.html").read_text() == "mine"


def test_a_figure_that_the_old_action_never_read_fails_no_step(project):
    def run(allocated, inputs):
        estimate = {"params": [], "time": 1000, "gctime": 0, "memory": allocated, "allocs": 0}
        group = ["BenchmarkGroup", {"data": {"dense": ["TrialEstimate", estimate]}, "tags": []}]
        files = {"out.json": json.dumps([{"Julia": "1.11.0", "BenchmarkTools": "1.6.0"}, [group]])}
        given = {"tool": "julia", "output-file-path": "out.json", "fail-on-alert": "true"} | inputs
        return project.run(project.push(), given, files=files)

    first = run(0, {"auto-push": "true"})

    assert (
        "With 'tool', this step has github-action-benchmark's defaults: 'alert-threshold: 200%'" in first.log
    )
    assert run(16, {}).status == 0
    assert run(16, {"fail-on-metrics": "all"}).status == 1


def test_a_threshold_of_zero_gives_a_comment_with_true_verdicts(project, github, propose, old_step):
    old_step(project.push(), 10, {"auto-push": "true"})

    ended = old_step(propose(), 10, {"alert-threshold": "0%", "comment-on-alert": "true"})

    assert (ended.status, ended.outputs["alerts"]) == (0, "0")
    assert "🔴" not in github.comments[0]["body"]


def test_an_alert_that_no_longer_holds_is_corrected(project, github, propose, old_step):
    project.push()
    project.push({"dev/bench/data.js": data_js("f" * 40, 10)}, "gh-pages")
    inputs = {"comment-on-alert": "true"}

    old_step(propose(), 19, inputs)
    assert github.comments == []
    old_step(propose(), 50, inputs)
    [comment] = github.comments
    assert "`sort` is 5" in comment["body"]
    old_step(propose(), 10, inputs)
    assert github.comments == [comment]
    assert "`sort` is 5" not in comment["body"]


def test_an_external_file_takes_pushes_but_no_pull_request(project, propose, old_step, tmp_path):
    cache = tmp_path / "cache" / "data.json"
    inputs = {"external-data-json-path": cache, "fail-on-alert": "true"}

    assert old_step(project.push(), 10, inputs).status == 0
    stored = cache.read_bytes()
    assert old_step(propose(), 30, inputs).status == 1

    assert len(json.loads(stored)["entries"]["Benchmark"]) == 1
    assert cache.read_bytes() == stored
    assert project.pages() is None


def test_ref_names_the_commit_of_a_manual_run(project, old_step):
    earlier, tip = project.push(), project.push()

    old_step(Trigger("workflow_dispatch", tip.ref, tip.sha), 10, {"ref": earlier.sha, "auto-push": "true"})

    [run] = project.stored()
    assert (run.commit.sha, run.commit.author) == (earlier.sha, "Tester")


def test_a_ref_that_is_not_on_the_branch_is_not_stored(project, old_step):
    tip, other = project.push(), project.push(branch="topic")
    inputs = {"ref": other.sha, "auto-push": "true"}

    ended = old_step(Trigger("workflow_dispatch", tip.ref, tip.sha), 10, inputs)

    assert (ended.status, project.pages()) == (0, None)
    assert "not found on main" in ended.summary


def test_data_js_can_be_left_behind_and_charts_kept_short(project, old_step):
    old = data_js(project.push().sha, 10)
    project.push({"dev/bench/data.js": old}, "gh-pages")

    old_step(project.push(), 11, {"auto-push": "true", "export-data-js": "false", "max-items-in-chart": 1})

    pages = project.pages() / "dev/bench"
    assert (pages / "data.js").read_text() == old
    assert len(project.stored()) == 2
    assert any(re.search(rb'"max_?items": ?1\b', path.read_bytes(), re.I) for path in pages.rglob("*.js*"))


def test_skipping_the_fetch_builds_on_the_local_branch(project, old_step):
    first = old_step(project.push(), 10)
    project.push({"dev/bench/data.js": data_js("f" * 40, 99)}, "gh-pages")
    push = project.push()
    inputs = {"skip-fetch-gh-pages": "true"}

    ended = old_step(push, 12, inputs, workspace=first.workspace)

    assert ended.comparisons["sort"]["trend"] == [0.01]
    assert "diverged" not in ended.log
