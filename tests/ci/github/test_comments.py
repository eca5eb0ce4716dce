import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from bench.ci.comments import Stamp, upsert
from bench.ci.faults import ATTEMPTS, MAX_WAIT, ReadOnlyTokenError, ServerError
from bench.ci.github.api import Api
from bench.ci.github.comments import GitHubThread
from bench.errors import InputError
from bench.report.comment import COMMENT_LIMIT
from tests.support.fake_github import FakeGitHub, Fault

OLD, MIDDLE, NEW = Stamp("a" * 40, 1), Stamp("b" * 40, 2), Stamp("c" * 40, 3)
PULL = partial(GitHubThread.pull_request, number=1)


@pytest.fixture
def github():
    with FakeGitHub() as server:
        server.add_pull(1, NEW.commit, labels=["perf-ok"])
        server.waits = []
        yield server


def api_of(github, token=FakeGitHub.token, **options):
    return Api(github.url, github.repository, token, sleep=github.waits.append, **options)


def post(github, body, stamp=NEW, key="suite", thread=PULL, token=FakeGitHub.token, **options):
    return upsert(thread(api_of(github, token)), key, body, stamp, **options).action


def bodies(github):
    return [comment["body"].partition("\n")[2] for comment in github.comments]


@pytest.mark.parametrize("token", [FakeGitHub.token, FakeGitHub.app_token, FakeGitHub.personal_token])
@pytest.mark.parametrize(
    "thread", [PULL, partial(GitHubThread.commit, sha=NEW.commit)], ids=["pull", "commit"]
)
def test_each_key_has_one_comment_that_is_edited_in_place(github, token, thread):
    steps = [("first", "cpu"), ("other", "gpu -->"), ("second", "cpu")]
    actions = [post(github, body, key=key, thread=thread, token=token) for body, key in steps]
    assert (actions, bodies(github)) == (["created", "created", "updated"], ["second", "other"])


def test_our_comment_is_found_on_page_five_behind_copies_by_others(github):
    post(github, "first")
    ours = github.comments.pop()
    for login in ["stranger", "other-app[bot]", None] * 140:
        github.add_comment("issues/1", ours["body"], login)
    github.add_comment("issues/1", f"quoting\n{ours['body']}", "github-actions[bot]")
    github.comments.append(ours)

    assert post(github, "second") == "updated"
    assert (len(github.comments), bodies(github).index("second")) == (422, 421)


def test_a_token_that_cannot_ask_who_it_is_still_keeps_one_comment(github):
    github.faults.append(Fault("GET /user", 403, times=9))
    actions = [post(github, body, token=github.personal_token) for body in ("first", "second")]
    assert (actions, bodies(github)) == (["created", "updated"], ["second"])


@pytest.mark.parametrize(
    ("first", "second", "head", "kept"),
    [
        (OLD, NEW, NEW, "second"),
        (NEW, OLD, NEW, "first"),
        (MIDDLE, OLD, NEW, "first"),
        (OLD, MIDDLE, NEW, "second"),
        pytest.param(NEW, OLD, OLD, "second", id="forced back"),
    ],
)
def test_a_slow_older_run_leaves_a_newer_commits_comment(github, first, second, head, kept):
    github.add_pull(1, head.commit)
    post(github, "first", first)
    assert post(github, "second", second) == {"first": "superseded", "second": "updated"}[kept]
    assert bodies(github) == [kept]


def test_the_order_of_runs_decides_where_the_pull_request_cannot_be_read(github):
    github.faults.append(Fault("GET .*/pulls/", 403, times=9))
    assert [post(github, "report", stamp) for stamp in (MIDDLE, OLD, NEW)] == [
        "created",
        "superseded",
        "updated",
    ]


def test_jobs_that_post_at_once_leave_one_comment(github):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: post(github, "report"), range(4)))
    assert bodies(github) == ["report"]


def test_a_stale_alert_is_cleared_and_no_comment_is_made_for_that(github):
    assert (post(github, "fine", create=False), github.comments) == ("absent", [])
    post(github, "alert")
    assert (post(github, "fine", create=False), bodies(github)) == ("updated", ["fine"])


def test_the_longest_report_fits_beside_its_marker(github):
    assert post(github, "x" * COMMENT_LIMIT, Stamp("c" * 64, 10**19), key="k" * 1000) == "created"


def test_a_whole_job_takes_at_most_five_requests(github):
    for stamp in (OLD, NEW):
        github.add_pull(1, stamp.commit, labels=["perf-ok"], head_repository="fork/kernels")
        github.requests.clear()
        api = api_of(github)
        number = api.find_pull_request(stamp.commit, "fork/kernels", "topic").number
        assert api.pull_request(number).labels == ("perf-ok",)
        upsert(GitHubThread.pull_request(api, number), "suite", "report", stamp)
        assert len(github.requests) <= 5


@pytest.mark.parametrize("verb", ["GET", "POST", "PATCH"])
@pytest.mark.parametrize(("status", "takes_effect"), [(502, False), (502, True), ("drop", True)])
def test_a_passing_fault_is_retried_and_never_gives_two_comments(github, verb, status, takes_effect):
    github.faults.append(Fault(f"{verb} .*comments", status, takes_effect=takes_effect))
    post(github, "first")
    post(github, "second")
    assert (bodies(github), len(github.waits)) == (["second"], 1)


def test_a_post_that_times_out_after_taking_effect_is_not_repeated(github):
    github.faults.append(Fault("POST .*comments", "hang", takes_effect=True))
    upsert(PULL(api_of(github, timeout=1)), "suite", "report", NEW)
    assert bodies(github) == ["report"]


@pytest.mark.parametrize(
    ("fault", "least_wait"),
    [
        (Fault("POST", 403, "Slow down", {"Retry-After": "30"}), 30),
        (Fault("POST", 403, "You have exceeded a secondary rate limit"), 60),
        (Fault("POST", 429), 60),
    ],
)
def test_a_rate_limit_is_waited_out(github, fault, least_wait):
    github.faults.append(fault)
    assert post(github, "report") == "created"
    assert least_wait <= sum(github.waits) <= least_wait + 1


@pytest.mark.parametrize(
    ("fault", "attempts"), [(Fault("GET", 503), ATTEMPTS), (Fault("GET", 429), 2), (Fault("GET", 404), 1)]
)
def test_retries_end(github, fault, attempts):
    fault.times = 99
    github.faults.append(fault)
    with pytest.raises(ServerError, match=f"GitHub answered {fault.status} to GET"):
        post(github, "report")
    assert len(github.requests) == attempts
    assert sum(github.waits) <= MAX_WAIT


def test_the_bound_covers_the_questions_asked_on_the_way(github):
    post(github, "first")
    github.faults.append(Fault("graphql", 503, times=99))
    with pytest.raises(ServerError, match="503"):
        post(github, "second")
    assert len(github.waits) == ATTEMPTS - 1


def test_an_hours_rate_limit_is_said_at_once_and_is_not_a_read_only_token(github):
    headers = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 3600}
    github.faults.append(Fault("GET", 403, "API rate limit exceeded", headers))
    with pytest.raises(ServerError, match="resets in 3") as raised:
        post(github, "report")
    assert not isinstance(raised.value, ReadOnlyTokenError)
    assert github.waits == []


def test_a_read_only_token_is_told_from_a_bad_one(github):
    with pytest.raises(ReadOnlyTokenError):
        post(github, "report", token=github.read_only_token)
    with pytest.raises(ServerError, match=r"401.*Bad credentials") as raised:
        post(github, "report", token="expired")
    assert not isinstance(raised.value, ReadOnlyTokenError)


def test_a_malformed_token_is_refused_without_being_shown(github):
    with pytest.raises(InputError) as raised:
        api_of(github, "sec\nret")
    assert "sec" not in str(raised.value)


def test_an_answer_of_another_shape_is_an_error_of_ours(github):
    github.faults.append(Fault("GET", 200))
    with pytest.raises(ServerError, match="not as documented"):
        post(github, "report")


def test_a_pull_request_is_found_only_by_its_own_head(github):
    github.add_pull(2, OLD.commit, head_repository="fork/kernels")
    api = api_of(github)
    assert api.find_pull_request(OLD.commit, "fork/kernels", "topic").number == 2
    assert api.find_pull_request(NEW.commit, "fork/kernels", "topic") is None
    assert api.find_pull_request(OLD.commit, "fork/another", "topic") is None
