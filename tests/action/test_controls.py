"""The maintainer's controls: rules, accepting a regression, the issue, the webhook and the baseline."""

import pytest

from tests.support.fake_gitlab import FakeGitLab
from tests.support.repositories import git

GATE = {"alert-threshold": "150%", "fail-on-alert": "true"}


def test_a_pull_request_that_mutes_its_regression_is_shown_to(project, propose, github, report_times):
    report_times(project.push(), {"sort": 10})
    rules = "rules:\n  - {match: sort, alert: false}\n  - {match: gone, tolerance: 5%}\n"

    ended = report_times(propose({"kernelwatch.yml": rules}), {"sort": 30}, GATE)

    assert (ended.status, ended.outputs["alerts"]) == (0, "0"), ended.log
    assert "loosens the rules for sort: muted" in github.comments[0]["body"]
    assert "::warning title=Kernelwatch::kernelwatch.yml:3: the rule for 'gone' matches nothing" in ended.log


def test_an_accepted_regression_stays_accepted_after_the_merge(project, github, report_times):
    report_times(project.push(), {"sort": 10})
    merge = project.push()
    github.add_pull(1, merge.sha, ["accept-regression"], merged=True)

    merged = report_times(merge, {"sort": 30}, GATE | {"issue-on-alert": "true"})
    later = report_times(project.push(), {"sort": 30}, GATE)

    assert (merged.status, merged.outputs["alerts"], github.issues) == (0, "1", []), merged.log
    assert (later.status, later.outputs["alerts"]) == (0, "0")


@pytest.mark.parametrize("way", ["label", "rule", None])
def test_it_stays_accepted_where_no_job_measured_its_commit(project, github, report_times, way):
    report_times(project.push(), {"sort": 10})
    merge = project.push()
    github.add_pull(1, merge.sha, ["accept-regression"] if way == "label" else [], merged=True)
    rules = (
        {"kernelwatch.yml": f"rules: [{{match: sort, accept: '{merge.sha:.7}'}}]"} if way == "rule" else None
    )

    first = report_times(project.push(rules), {"sort": 30}, GATE)
    another = report_times(project.push(), {"sort": 90}, GATE)

    assert (first.status, another.status) == (0 if way else 1, 1), first.log


def test_an_old_job_that_is_run_again_closes_no_issue(project, github, report_times):
    inputs = {"alert-threshold": "150%", "issue-on-alert": "true"}
    report_times(project.push(), {"sort": 10}, inputs)
    report_times(good := project.push(), {"sort": 10}, inputs)
    report_times(project.push(), {"sort": 30}, inputs)

    ended = report_times(good, {"sort": 10}, inputs)

    assert [issue["state"] for issue in github.issues] == ["open"], ended.log


def test_one_issue_lists_the_default_branchs_regressions_until_they_are_mended(project, github, report_times):
    with FakeGitLab() as chat:
        inputs = {"alert-threshold": "150%", "issue-on-alert": "true", "webhook-url": f"{chat.url}/hook"}

        def push(**times):
            ended = report_times(project.push(), times, inputs)
            assert ended.status == 0, ended.log
            assert chat.url not in ended.log

        push(sort=10, scan=10)
        push(sort=30, scan=10)
        push(sort=30, scan=30)
        [issue] = github.issues
        assert ("`sort`" in issue["body"], "`scan`" in issue["body"], issue["state"]) == (True, True, "open")
        push(sort=10, scan=10)

    assert [issue["state"] for issue in github.issues] == ["closed"]
    assert [[one["name"] for one in call["regressions"]] for call in chat.hooks] == [["sort"], ["scan"]]


def test_the_latest_release_can_be_the_baseline_of_a_suite_whose_build_is_cached(project, github, tmp_path):
    suite = f"""
        version: 1
        benchmarks:
          sort:
            build: cp times.csv built.csv && cat times.csv >> {tmp_path}/builds
            command: cat built.csv > {{output}}
            tool: csv
        """
    release = project.push({"kernelwatch.yml": suite, "times.csv": "name,value,unit\nsort,10,ms\n"})
    git(project.author, "push", "--quiet", project.origin, f"{release.sha}:refs/tags/v1")
    github.release = "v1"
    inputs = {
        "baseline": "latest-release",
        "base-cache": tmp_path / "cache",
        "bisect-budget": 0,
        "budget": 0.05,
    }

    for milliseconds in (20, 30):
        ended = project.run(project.push({"times.csv": f"name,value,unit\nsort,{milliseconds},ms\n"}), inputs)
        assert ended.comparisons["sort/sort"]["ratio"] == pytest.approx(milliseconds / 10), ended.log

    assert "The baseline is v1." in ended.summary
    assert (tmp_path / "builds").read_text().count("sort,10") == 1
