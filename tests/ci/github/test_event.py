import json

import pytest

from bench.ci.github.event import read_event
from bench.errors import InputError
from bench.pipeline.lineage import Kind

MAIN = "refs/heads/main"
QUEUE = "refs/heads/gh-readonly-queue/main/pr-12-abc"
PULL = {"pull_request": {"number": 3, "head": {"sha": "head"}, "base": {"sha": "base", "ref": "main"}}}
AFTER_PUSH = {"workflow_run": {"head_sha": "head", "head_branch": "main", "event": "push"}}
GROUP = {"merge_group": {"base_sha": "base", "base_ref": MAIN}}


@pytest.fixture
def event(tmp_path):
    def read(name, ref=MAIN, payload=None):
        path = tmp_path / "event.json"
        path.write_text(json.dumps({"repository": {"default_branch": "main"}} | (payload or {})))
        return read_event(
            {
                "GITHUB_EVENT_NAME": name,
                "GITHUB_REF": ref,
                "GITHUB_SHA": "sha",
                "GITHUB_EVENT_PATH": str(path),
            }
        )

    return read


@pytest.mark.parametrize(
    ("name", "payload"),
    [("push", {"head_commit": None}), ("workflow_dispatch", {}), ("schedule", {"repository": None})],
)
def test_runs_of_the_default_branch_are_stored(event, name, payload):
    assert event(name, MAIN, payload).why_not_stored(()) is None


@pytest.mark.parametrize(
    ("name", "ref", "payload"),
    [
        ("pull_request", "refs/pull/3/merge", PULL),
        ("pull_request", MAIN, PULL),  # A merged pull request's `closed` event.
        ("pull_request_target", MAIN, PULL),
        ("workflow_run", MAIN, AFTER_PUSH),
        ("merge_group", QUEUE, GROUP),
        ("push", QUEUE, {}),
        ("push", "refs/tags/main", {}),
        ("push", MAIN, {"deleted": True}),
        ("workflow_dispatch", "refs/tags/v1", {}),
        ("issue_comment", MAIN, {}),
    ],
)
def test_no_setting_stores_what_is_not_a_run_of_a_branch(event, name, ref, payload):
    assert "only branches are stored" in event(name, ref, payload).why_not_stored(["*"])


def test_other_branches_are_stored_when_they_are_named(event):
    release = event("push", "refs/heads/release/2.1")
    assert "not the default branch" in release.why_not_stored(())
    assert release.why_not_stored(["main", "release/*"]) is None
    assert "not among" in event("push").why_not_stored(["develop"])


def test_a_new_branch_has_no_before(event):
    assert event("push", payload={"before": "0" * 40}).base_sha is None
    assert event("push", payload={"before": "0a0"}).base_sha == "0a0"


def test_a_queue_entry_knows_its_base_and_its_pull_request(event):
    entry = event("merge_group", QUEUE, GROUP)
    assert (entry.kind, entry.base_sha, entry.base_branch, entry.number) == (
        Kind.MERGE_QUEUE,
        "base",
        "main",
        12,
    )


def test_a_pull_requests_results_are_of_the_authors_commit(event):
    pull = event("pull_request", "refs/pull/3/merge", PULL)
    assert (pull.commit.sha, pull.merge_sha, pull.privileged) == ("head", "sha", False)


def test_a_payload_that_is_not_an_event_is_named(event):
    with pytest.raises(InputError, match=r"event\.json is not a GitHub event: pull_request\.number"):
        event("pull_request", payload={"pull_request": {}})
