"""The pipeline with no CI system: `report`, and the same gate and Markdown in `diff`."""

import json
import re

import pytest

from bench.history.source import stream_source
from tests.support.fake_gitlab import FakeGitLab
from tests.support.repositories import commit, git, write
from tests.support.workflow_job import ROOT


def table(**times):
    return "name,value,unit\n" + "".join(f"{name},{value},ms\n" for name, value in times.items())


@pytest.fixture
def report(tmp_path, kernelwatch):
    """Commit, and report these times from the checkout."""

    def run(times, *options, files=None, env=None):
        commit(tmp_path / "code", files)
        write(tmp_path, {"times.csv": table(**times)})
        return kernelwatch("report", tmp_path / "times.csv", *options, cwd=tmp_path / "code", env=env)

    return run


@pytest.mark.parametrize("kind", ["folder", "remote"])
def test_results_are_judged_against_the_history_and_stored_only_when_asked(tmp_path, report, kind):
    history = tmp_path / "history"
    if kind == "remote":
        git(tmp_path, "init", "--quiet", "--bare", history)
    where = ("--history", history.as_uri() if kind == "remote" else history)
    gate = ("--alert-threshold", "150%", "--fail-on-alert", "--markdown", tmp_path / "report.md")

    first = report({"sort": 10}, *where, "--store")
    slower = report({"sort": 30}, *where, *gate)

    assert (first.returncode, slower.returncode) == (0, 1), first.stderr + slower.stderr
    assert "`sort` is 3" in (tmp_path / "report.md").read_text(encoding="utf-8")
    if kind == "remote":
        git(tmp_path, "clone", "--quiet", "--branch=gh-pages", history, "pages")
        history = tmp_path / "pages/dev/bench"
    [stored] = stream_source(history)
    assert (stored.commit.sha, stored.branch) == (git(tmp_path / "code", "rev-parse", "HEAD~"), "main")


def test_a_tag_is_the_baseline_and_the_webhook_hears_of_the_regression(tmp_path, report):
    options = ("--history", tmp_path / "history", "--store", "--json", tmp_path / "out.json")
    report({"sort": 10}, *options)
    git(tmp_path / "code", "tag", "v1")
    report({"sort": 20}, *options)

    with FakeGitLab() as server:
        hook = {"KERNELWATCH_WEBHOOK": f"{server.url}/hook"}
        done = report({"sort": 20}, *options, "--baseline", "v1", "--alert-threshold", "150%", env=hook)

    assert done.returncode == 0, done.stderr
    assert json.loads((tmp_path / "out.json").read_text())["comparisons"][0]["ratio"] == pytest.approx(2)
    [call] = server.hooks
    assert [(one["name"], one["ratio"]) for one in call["regressions"]] == [("sort", pytest.approx(2))]


def test_the_rule_that_is_advised_under_a_fixed_baseline_holds_for_later_commits(tmp_path, report):
    options = ("--history", tmp_path / "history", "--store", "--markdown", tmp_path / "report.md")
    gate = ("--baseline", "v1", "--alert-threshold", "120%", "--fail-threshold", "150%")
    report({"sort": 10}, *options)
    git(tmp_path / "code", "tag", "v1")
    assert report({"sort": 20}, *options, *gate).returncode == 1
    [rule] = re.findall(r"`(- \{match.*?)`", (tmp_path / "report.md").read_text(encoding="utf-8"))

    assert report({"sort": 20}, *options, *gate, files={"kernelwatch.yml": f"rules:\n{rule}"}).returncode == 0
    assert report({"sort": 30}, *options, *gate).returncode == 1


def test_a_baseline_with_no_stored_run_is_said_to_have_none(tmp_path, report):
    release = commit(tmp_path / "code")
    options = ("--history", tmp_path / "history", "--store", "--markdown", tmp_path / "report.md")
    report({"sort": 10}, *options)
    report({"sort": 30}, *options, "--baseline", release)
    text = (tmp_path / "report.md").read_text(encoding="utf-8")
    assert ("Nothing was compared" in text, "first baseline" in text) == (True, False)


def test_a_retry_does_not_pass_because_the_build_edited_a_file(tmp_path, report, kernelwatch):
    options = ("--history", tmp_path / "history", "--store", "--fail-threshold", "150%")
    report({"sort": 10}, *options, files={"version.txt": "1"})
    commit(tmp_path / "code")
    write(tmp_path, {"code/version.txt": "2"})
    for milliseconds in (30, 31):
        write(tmp_path, {"times.csv": table(sort=milliseconds)})
        assert kernelwatch("report", "../times.csv", *options, cwd=tmp_path / "code").returncode == 1


def test_a_merge_request_that_names_its_commit_is_still_not_stored(tmp_path, report):
    base = commit(tmp_path / "code")
    gitlab = {"GITLAB_CI": "true", "CI_COMMIT_SHA": base, "CI_MERGE_REQUEST_IID": "11"}
    done = report({"sort": 10}, "--history", tmp_path / "history", "--store", "--commit", "HEAD", env=gitlab)
    assert (done.returncode, list(tmp_path.glob("history/runs/*"))) == (0, []), done.stderr


def test_diff_has_the_gate_the_markdown_and_the_rules(tmp_path, kernelwatch):
    write(tmp_path, {"old.csv": table(sort=10, scan=10), "new.csv": table(sort=30, scan=10)})
    command = ("diff", "old.csv", "new.csv", "--fail-on-alert", "--markdown", "report.md")

    assert kernelwatch(*command).returncode == 1
    assert "`sort` is 3" in (tmp_path / "report.md").read_text(encoding="utf-8")

    write(
        tmp_path, {"kernelwatch.yml": "rules:\n- {match: sort, alert: false}\n- {match: sotr, exact: true}"}
    )
    muted = kernelwatch(*command)
    assert muted.returncode == 0
    assert "kernelwatch.yml:3: the rule for 'sotr' matches nothing" in muted.stderr


@pytest.mark.parametrize("command", [("read",), ("report",), ("diff", "old.csv")])
def test_a_readers_note_is_printed_once(tmp_path, kernelwatch, command):
    xml = (ROOT / "tests/formats/samples/catch2_expected.xml").read_text(encoding="utf-8")
    write(tmp_path, {"old.csv": table(sort=1), "new/a.csv": table(sort=1), "new/b.xml": xml})
    done = kernelwatch(*command, "new")
    assert (done.stdout + done.stderr).count("b.xml") == 1, done.stdout + done.stderr
