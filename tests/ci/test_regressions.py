from bench.ci.regressions import still_open
from bench.model import Commit, Culprit, Status
from tests.support.sample_runs import case, run_of

SLOWER = case("a", "slower", 3.0, comparison={"alert": True})
FAILED = case("a", status=Status.ERROR, message="crashed")


def listed_after(*runs):
    listed = []
    for number, run in enumerate(runs):
        listed = still_open(listed, [run.replace(commit=Commit(sha=str(number) * 40))], lambda _: False)
    return [(one.name, one.description) for one in listed]


def test_a_failure_that_comes_back_slower_is_listed_as_slower():
    assert listed_after(run_of(FAILED), run_of(SLOWER)) == listed_after(run_of(SLOWER))


def test_a_slowdown_outlives_a_failure():
    assert listed_after(run_of(SLOWER), run_of(FAILED), run_of(case("a", "same", 1.0))) == [
        ("a", "3.00× slower")
    ]


def test_a_rename_mends_nothing():
    renamed = run_of(case("b", "same", 1.0, renamed_from="a"))
    assert listed_after(run_of(SLOWER), renamed) == [("b", "3.00× slower")]


def test_a_rule_may_accept_the_commit_that_bisection_blamed():
    bisected = run_of(SLOWER, culprits=(Culprit(name="a", commit="c" * 40, ratio=3),))
    assert listed_after(bisected, run_of(case("a", "same", 1.0, accepted_at="c" * 7))) == []
    assert listed_after(bisected, run_of(case("a", "same", 1.0, accepted_at="d" * 7))) != []
