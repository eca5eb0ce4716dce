from bench import model
from bench.model import Comparison, Method, Verdict
from bench.stats.alerts import Thresholds
from bench.stats.replay import replay
from tests.support.histories import history, noisy, stored


def verdicts(runs):
    return [run.comparisons[0].verdict for run in replay(runs, Thresholds())]


def baselines(runs):
    return [run.baseline and run.baseline.commit.sha for run in replay(runs, Thresholds())]


def test_later_runs_change_no_verdict():
    runs = history(noisy(20) + noisy(20, 2, seed=1))
    assert list(replay(runs[:21], Thresholds())) == list(replay(runs, Thresholds()))[:21]
    assert [at for at, verdict in enumerate(verdicts(runs)) if verdict == "slower"] == [20]


def test_a_run_is_held_against_its_ancestors_not_the_last_run():
    runs = [
        stored(1.0, sha="a"),
        stored(5.0, sha="side", parents=("a",)),
        stored(1.0, sha="b", parents=("a",)),
        stored(1.0, sha="a"),
        stored(1.0, sha="c", parents=("b",)),
    ]
    assert baselines(runs) == [None, "a", "a", "a", "b"]


def test_where_a_parent_was_not_stored_the_branch_gives_the_order():
    runs = [
        stored(1.0, sha="a", branch="main"),
        stored(1.0, sha="r", parents=("a",), branch="release"),
        stored(1.0, sha="b", parents=("unstored",), branch="main"),
    ]
    assert baselines(runs) == [None, "a", "a"]


def test_suites_labels_and_machines_stay_apart():
    runs = [
        stored(1.0, testbed=model.Testbed(facts={"cpu": "EPYC"})),
        stored(9.0, suite="other"),
        stored(9.0, testbed=model.Testbed(label="arm")),
        stored(9.0, testbed=model.Testbed(facts={"cpu": "Xeon"})),
    ]
    assert verdicts(runs) == ["new", "new", "new", "incomparable"]


def test_stored_verdicts_are_made_afresh_unless_they_were_paired():
    def again(method):
        old = Comparison(
            name="k", method=Method(method), verdict=Verdict.SLOWER, ratio=1.05, alert=True, fails=True
        )
        *_, run = replay([stored(1.0), stored(1.0, comparisons=(old,))], Thresholds(alert=1.1))
        return run.comparisons[0].verdict, run.comparisons[0].alert

    assert again("history") == ("unclear", False)
    assert again("paired") == ("slower", False)
