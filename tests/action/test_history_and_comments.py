import gzip
import json
import lzma
from dataclasses import replace
from http import HTTPStatus

from bench.history.layout import MANIFEST
from tests.support.fake_github import Fault
from tests.support.git_server import GitServer
from tests.support.repositories import git, state
from tests.support.workflow_job import Trigger


def test_pushes_build_a_history_and_a_pull_request_gets_one_comment(project, github, propose, report_times):
    push = project.push()
    workspace = project.check_out(push.sha)
    before = state(workspace / ".git")
    first = report_times(push, {"sort": 10, "scan": 5}, workspace=workspace)

    assert first.status == 0, first.log
    assert (first.outputs["verdict"], first.outputs["cases"]) == ("new", "2")
    assert "No baseline yet" in first.summary
    assert [(run.commit.sha, run.branch) for run in project.stored()] == [(push.sha, "main")]
    assert (project.pages() / "dev/bench/index.html").is_file()
    assert not github.requests
    assert state(workspace / ".git") == before
    assert git(workspace, "status", "--porcelain") == "?? times.csv"

    gate = {"alert-threshold": "150%", "fail-on-alert": "true", "auto-push": "true"}
    slow = report_times(propose(), {"sort": 30, "scan": 5}, gate)

    assert slow.status == 1
    assert (slow.outputs["verdict"], slow.outputs["slower"], slow.outputs["alerts"]) == ("slower", "1", "1")
    assert round(slow.comparisons["sort"]["ratio"], 6) == 3
    [comment] = github.comments
    assert "`sort` is 3" in comment["body"]
    assert f"{project.server_url}/pages/{project.name}/dev/bench/kernelwatch.html" in comment["body"]

    github.requests.clear()
    mended = report_times(propose(), {"sort": 10, "scan": 5}, gate)

    assert mended.status == 0
    assert github.comments == [comment]
    assert "is 3" not in comment["body"]
    assert len(github.requests) <= 5
    assert len(project.stored()) == 1


def test_the_baseline_is_the_test_merges_first_parent_and_not_the_last_run(project, propose, report_times):
    stale = project.push()
    report_times(project.push(branch="release"), {"sort": 10}, {"store-branches": "main, rel*"})
    pull = propose(base="release")
    pull.payload["pull_request"]["base"]["sha"] = stale.sha
    report_times(project.push(), {"sort": 99})

    ended = report_times(pull, {"sort": 20})

    assert [run.branch for run in project.stored()] == ["release", "main"]
    assert round(ended.comparisons["sort"]["base_value"], 9) == 0.01


def test_a_label_added_after_the_event_accepts_a_regression(project, github, propose, report_times):
    report_times(project.push(), {"sort": 10})
    pull = propose(labels=["accept-regression"])
    inputs = {"alert-threshold": "150%", "fail-on-alert": "true", "alert-comment-cc-users": "@ada"}

    ended = report_times(pull, {"sort": 30}, inputs)

    assert (ended.status, ended.outputs["verdict"]) == (0, "slower")
    assert "Accepted" in github.comments[0]["body"]
    assert "@ada" not in github.comments[0]["body"]


def test_legs_in_full_mode_keep_their_own_comments(project, github, propose, report_times):
    project.push()
    pull = propose()
    for leg in ({"testbed": "amd"}, {"testbed": "arm"}, {"testbed": "amd", "shard": "1/2"}):
        assert report_times(pull, {"sort": 10}, leg).status == 0
    assert len(github.comments) == 3


def test_a_read_only_token_succeeds_and_says_how_to_get_comments(project, github, propose, report_times):
    project.push()
    inputs = {"github-token": github.read_only_token, "summary-always": "false"}

    ended = report_times(propose(), {"sort": 10}, inputs)

    assert ended.status == 0
    assert "sort" in ended.summary
    assert "workflow_run" in ended.summary
    assert "::warning title=Kernelwatch::No comment was posted, because the token is read-only" in ended.log


def test_a_refused_push_still_leaves_the_results_the_summary_and_a_comment(
    project, server, github, report_times
):
    push = project.push()
    server.intercept = lambda request: 403 if request.pushes else None

    ended = report_times(push, {"sort": 10}, {"comment-always": "true"})

    assert ended.status == 3
    assert "'contents: write'" in ended.log
    assert ended.document["results"][0]["value"] == 0.01
    assert "sort" in ended.summary
    assert "were not stored" in ended.summary
    assert github.comments[0]["thread"] == f"commits/{push.sha}"
    assert "were not stored" in github.comments[0]["body"]


def test_a_refused_comment_does_not_cost_the_data_point(project, github, report_times):
    github.faults.append(Fault("POST", status=422, message="Validation Failed"))

    ended = report_times(project.push(), {"sort": 10}, {"comment-always": "true"})

    assert ended.status == 3
    assert "No comment was posted" in ended.summary
    assert len(project.stored()) == 1


def test_a_history_of_a_newer_format_is_left_alone_and_the_results_kept(project, report_times):
    push = project.push()
    pages = project.push({f"dev/bench/{MANIFEST}": json.dumps({"format": 99})}, branch="gh-pages")

    ended = report_times(push, {"sort": 10})

    assert ended.status != 0
    assert "history could not be read" in ended.summary
    assert ended.document["results"][0]["name"] == "sort"
    assert git(project.pages(), "rev-parse", "HEAD") == pages.sha


def test_a_run_file_of_a_newer_format_stops_the_push_as_the_message_says(project, server, report_times):
    report_times(project.push(), {"sort": 10})
    [path] = [path for path in server.files(name=project.name) if "/runs/" in path]
    server.commit({path: gzip.compress(b'{"format": 99}')}, name=project.name)
    before = server.git("rev-parse", "gh-pages", name=project.name)

    ended = report_times(project.push(), {"sort": 10})

    assert (ended.status, "Nothing was changed" in ended.log) == (2, True), ended.log
    assert server.git("rev-parse", "gh-pages", name=project.name) == before


def test_pages_gives_the_charts_address_and_is_asked_to_build(project, github, report_times):
    github.pages = {
        "html_url": "https://pages.example.org/acme/",
        "source": {"branch": "gh-pages", "path": "/"},
    }
    push = project.push()
    push.payload["repository"] = {"default_branch": "main", "has_pages": True}

    ended = report_times(push, {"sort": 10})

    assert "https://pages.example.org/acme/dev/bench/" in ended.summary
    assert github.requests[-1] == f"POST /repos/{project.name}/pages/builds"


def test_a_truncated_file_is_named_and_nothing_is_stored(project):
    ended = project.run(project.push(), {"output-file-path": "out.json"}, files={"out.json": '{"context": {'})

    assert (ended.status, ended.outputs["verdict"]) == (2, "failed")
    assert "out.json" in ended.summary
    assert "Traceback" not in ended.log
    assert project.pages() is None


def test_the_history_can_live_in_another_repository(project, server, github, report_times):
    server.create("acme/results")
    inputs = {
        "github-token": github.read_only_token,
        "gh-repository": f"{server.url.removeprefix('http://')}/acme/results",
        "gh-repository-token": github.token,
        "gh-pages-branch": "data",
        "benchmark-data-dir-path": "./benchmarks/",
        "committer-name": "Perf Bot",
        "keep-original-files": "true",
    }

    ended = report_times(project.push(), {"sort": 10}, inputs)

    assert ended.status == 0, ended.log
    results = replace(project, origin=str(server.folder("acme/results")))
    assert len(results.stored("data", "benchmarks")) == 1
    assert server.git("log", "--format=%cn", "data", name="acme/results") == "Perf Bot"
    [original] = results.pages("data").glob("benchmarks/originals/**/*.xz")
    assert lzma.decompress(original.read_bytes()) == (ended.workspace / "times.csv").read_bytes()
    assert "/pages/acme/results/benchmarks/" in ended.summary
    assert project.pages("data") is None


def test_further_files_are_written_and_a_template_shapes_the_comment(project, report_times):
    push = project.push({"comment.md": "{% for result in results %}saw {{ result.unit }}{% endfor %}"})
    paths = {"csv-path": "out/a.csv", "html-path": "out/a.html", "markdown-path": "out/a.md"}
    inputs = {"comment-template": "comment.md", "filter": "^so", "save-data-file": "false"}

    ended = report_times(push, {"sort": 10, "scan": 5}, paths | inputs)

    assert ended.status == 0, ended.log
    table, page, comment = ((ended.workspace / path).read_text(encoding="utf-8") for path in paths.values())
    assert [line.partition(",")[0] for line in table.splitlines()] == ["name", "sort"]
    assert "sort" in page
    assert comment.strip() in ("saw s", "saw `s`")
    assert project.pages() is None


def test_each_file_has_its_comment_whatever_date_or_hash_its_name_holds(project, github, propose):
    project.push()
    pull = propose()
    for name in ("gcc-2026-03-09T23-59-01-0a1b2c3.csv", "gcc-2026-03-10T00-10-44-9912345.csv", "clang.csv"):
        project.run(pull, {"output-file-path": name}, files={name: "name,value,unit\nsort,1,ms\n"})
    assert len(github.comments) == 2


def test_a_measurement_is_stored_once_and_a_nightly_run_repeats_no_alert(project, report_times):
    gate = {"alert-threshold": "200%", "fail-on-alert": "true"}
    report_times(project.push(), {"sort": 10})
    tip = project.push()
    nightly = Trigger("schedule", tip.ref, tip.sha)

    steps = [(tip, 30), (tip, 30), (nightly, 30), (nightly, 31)]
    assert [report_times(event, {"sort": ms}, gate).status for event, ms in steps] == [1, 1, 0, 0]
    assert [round(run.results[0].value * 1000) for run in project.stored()] == [10, 30, 31]


def test_where_ancestors_cannot_be_fetched_the_newest_runs_serve(project, server, report_times, tmp_path):
    inputs = {"external-data-json-path": tmp_path / "data.json"}
    report_times(project.push(), {"sort": 10}, inputs)
    project.push()
    push = project.push()
    server.intercept = lambda _request: HTTPStatus.NOT_FOUND

    ended = report_times(push, {"sort": 30}, inputs)

    assert ended.comparisons["sort"]["verdict"] == "slower"
    assert "the newest runs are the baseline" in ended.summary


def test_the_workflows_token_goes_to_no_other_server(project, github, report_times, tmp_path):
    with GitServer(tmp_path / "other", github.token, github.read_only_token) as other:
        other.create("acme/results")
        ended = report_times(project.push(), {"sort": 10}, {"gh-repository": f"{other.url}/acme/results"})

    assert ended.status == 3
    assert {len(request.authorizations) for request in other.requests} == {0}


def test_one_bad_path_costs_no_other_report(project, report_times):
    paths = {"csv-path": "times.csv/a.csv", "html-path": "a.html", "markdown-path": "a.md"}

    ended = report_times(project.push(), {"sort": 10}, paths | {"save-data-file": "false"})

    assert ended.status == 2
    assert sorted(path.name for path in ended.workspace.glob("a.*")) == ["a.html", "a.md"]


def test_an_input_that_the_mode_ignores_is_named(project, report_times):
    inputs = {"mode": "measure", "expected-testbeds": "amd", "keep-original-files": "true"}

    ended = report_times(project.push(), {"sort": 10}, inputs)

    assert (ended.status, ended.log.count("has no effect")) == (0, 2)


def test_half_a_character_in_a_name_costs_nothing(project):
    files = {"times.json": r'[{"name": "cut \ud83d", "value": 1, "unit": "ms"}]'}
    inputs = {"output-file-path": "times.json", "tool": "customSmallerIsBetter", "auto-push": "true"}
    ended = project.run(project.push(), inputs, files=files)

    assert ended.status == 0, ended.log
    assert [result.name for run in project.stored() for result in run.results] == [r"cut \ud83d"]
