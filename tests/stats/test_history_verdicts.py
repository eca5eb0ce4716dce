import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench import model
from bench.compact_json import dump
from bench.model import Better, Comparison, Method, Result, Shard, Status, Verdict
from bench.stats.history import against_history
from evaluation.history_noise import suite_history
from tests.support.histories import history, judged, noisy, stored

EPYC = model.Testbed(facts={"cpu": "EPYC"})
XEON = model.Testbed(facts={"cpu": "Xeon"})


def only(run):
    (comparison,) = run.comparisons
    return comparison


def verdicts(run):
    return {comparison.name: comparison.verdict for comparison in run.comparisons}


def test_a_first_run_is_new_and_has_no_baseline():
    run = judged(1.0, [])
    assert (only(run).verdict, run.baseline) == ("new", None)


@pytest.mark.parametrize(
    ("value", "verdict"), [(3.0, "slower"), (1.6, "unclear"), (1.0, "unclear"), (0.3, "faster")]
)
def test_one_stored_run_vouches_for_large_changes_only(value, verdict):
    comparison = only(judged(value, [1.0]))
    assert (comparison.verdict, comparison.ratio) == (verdict, pytest.approx(value))
    assert comparison.low < value < comparison.high


def test_one_stored_run_shows_a_threefold_slowdown_in_a_large_suite():
    before, after = suite_history([[1.0] * 500, [3.0] + [1.0] * 499])
    assert verdicts(against_history(after, [before]))["k0"] == "slower"


def test_each_series_is_held_to_its_own_noise():
    past = zip(
        noisy(60, deviation=0.005), *(noisy(60, deviation=0.2, seed=s) for s in (1, 2, 3)), strict=True
    )
    *window, run = suite_history([*past, [1.15] * 4])
    assert list(verdicts(against_history(run, window)).values()) == ["slower", *["unclear"] * 3]


def test_a_quiet_series_can_be_called_the_same():
    assert only(judged(1.001, noisy(100, deviation=0.002))).verdict == "same"
    assert only(judged(64, [64, 64])).verdict == "same"


def test_a_change_within_the_tolerance_is_not_slower():
    assert only(judged(1.08, noisy(100))).verdict == "slower"
    assert only(judged(1.08, noisy(100), tolerance=0.1)).verdict == "same"


def test_a_fall_is_worse_where_higher_is_better():
    comparison = only(judged(50, noisy(20, 100), better=Better.HIGHER))
    assert (comparison.verdict, comparison.ratio) == ("slower", pytest.approx(2, rel=0.02))


def test_one_lucky_run_does_not_flag_the_next():
    comparison = only(judged(4485, [4455, 5259, 9129], better=Better.HIGHER))
    assert comparison.verdict == "unclear"
    assert comparison.ratio < 1.2


def test_one_freak_run_does_not_blind_a_series():
    assert only(judged(1.2, [*noisy(15), 1000, *noisy(15, seed=1)])).verdict == "slower"


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_coarse_timers_few_values_are_never_a_change():
    values = [1 + at % 3 / 100 for at in range(60)]
    assert {only(judged(values[at], values[:at])).verdict for at in range(1, 60)} <= {"same", "unclear"}


def test_the_baseline_moves_on_after_a_lasting_step():
    values = noisy(30) + noisy(10, 1.5, seed=1)
    after = [only(judged(values[at], values[:at])) for at in range(30, 40)]
    assert [comparison.verdict == "slower" for comparison in after] == [True] + [False] * 9
    assert [comparison.ratio for comparison in after[2:]] == pytest.approx([1] * 8, abs=0.05)
    assert only(judged(1.8, values)).verdict == "slower"


def test_slow_drift_is_reported_but_a_step_or_noise_is_not():
    creeping = [value * 1.002**at for at, value in enumerate(noisy(100))]
    comparison = only(judged(creeping[-1], creeping))
    assert comparison.verdict != "slower"
    assert comparison.drift == pytest.approx(1.002**80, rel=0.02)
    assert only(judged(1.2, noisy(50) + noisy(50, 1.2, seed=1))).drift is None
    assert only(judged(1.0, noisy(100, deviation=0.1))).drift is None


@pytest.mark.parametrize(
    ("value", "past", "verdict", "ratio"),
    [
        (0, [0] * 5, "same", 1),
        (3, [0] * 5, "slower", None),
        (0, [3] * 5, "faster", None),
        (-5, [-10] * 5, "slower", 2),
        (5, [-10] * 5, "slower", None),
        (1, [0, 1, 0, 0, 1, 0, 1, 0, 0, 0], "unclear", None),
    ],
)
def test_zero_and_negative_values(value, past, verdict, ratio):
    comparison = only(judged(value, past))
    assert (comparison.verdict, comparison.ratio) == (verdict, ratio)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=30))
def test_any_finite_numbers_get_a_verdict(values):
    comparison = only(judged(values[-1], values[:-1]))
    assert msgspec.json.decode(dump(comparison), type=Comparison) == comparison


def test_an_unknown_direction_or_a_failed_case_is_not_judged():
    assert judged(9, [1, 1], better=Better.UNKNOWN).comparisons == ()
    window = [stored(1.0, Result(name="k", metric="wall", value=2.0))]
    assert (
        against_history(stored(Result(name="k", status=Status.WRONG, message="no")), window).comparisons == ()
    )


@pytest.mark.parametrize(
    ("before", "now", "reason"),
    [
        ({"workload": "a"}, {"workload": "b"}, "workload changed"),
        ({"unit": "frames"}, {"unit": "tiles"}, "unit changed from frames to tiles"),
        ({"statistic": "min"}, {}, "statistic changed from min to median"),
    ],
)
def test_unlike_results_are_incomparable(before, now, reason):
    comparison = only(against_history(history([9], **now)[0], history([1, 1], **before)))
    assert (comparison.verdict, comparison.reason, comparison.ratio) == ("incomparable", reason, None)


def test_history_starts_again_with_a_new_workload():
    window = history([1] * 9, workload="a") + history([5], workload="b")
    assert only(against_history(history([5], workload="b")[0], window)).trend == (5,)


def test_no_verdict_crosses_known_machines():
    run = stored(9.0, testbed=EPYC)
    for compared in (
        against_history(run, [stored(1.0, testbed=XEON)]),
        against_history(run, [], other_hardware=True),
    ):
        assert (only(compared).verdict, only(compared).reason) == ("incomparable", "other hardware")
        assert compared.baseline is None


def test_an_unknown_machine_is_a_baseline_and_labelled_so():
    run = against_history(stored(9.0, testbed=EPYC), [stored(1.0, sha="a")])
    assert (only(run).verdict, run.baseline.commit.sha, run.baseline.unknown_machine) == ("slower", "a", True)


@pytest.mark.parametrize(("since_seam", "level"), [(0, 2), (3, 2), (12, 1)])
def test_there_is_no_step_where_a_history_of_means_ends(since_seam, level):
    *medians, run = history([1] * (since_seam + 1), mean=2)
    comparison = only(against_history(run, history([2] * 20, statistic="mean") + medians))
    assert (comparison.verdict, comparison.base_value) == ("same", level)


def test_a_single_figure_is_like_the_mean_of_repetitions():
    assert only(against_history(history([1], mean=2)[0], history([2, 2], statistic="reported"))).ratio == 1


def test_a_renamed_case_keeps_its_history():
    run = against_history(stored(Result(name="j", value=3, renamed_from="k")), history([1, 1]))
    assert verdicts(run) == {"j": "slower"}


def test_a_case_that_takes_an_old_name_back_keeps_its_history_in_order():
    window = [stored(Result(name=name, value=value), sha=f"c{value}") for value, name in enumerate("kkjj", 1)]
    run = against_history(stored(Result(name="k", value=4, renamed_from="j")), window)
    assert only(run).trend == (1, 2, 3, 4)


def test_a_rerun_still_shows_its_commits_regression():
    window = [*history(noisy(5)), *(stored(3.0, sha="slow") for _ in range(4))]
    assert only(against_history(stored(3.0, sha="slow"), window)).verdict == "slower"


def test_a_commit_is_its_own_baseline_where_there_is_no_other():
    first = stored(1.0, sha="a")
    assert only(against_history(stored(3.0, sha="a"), [first])).verdict == "slower"
    assert only(against_history(first, [first])).verdict == "new"


def test_removed_is_what_the_newest_commit_had_in_any_shard():
    gone, a, b = (Result(name=name, value=1) for name in ("gone", "a", "b"))
    counter = Result(name="counter", value=1, better=Better.UNKNOWN)
    window = [stored(gone, a, b), stored(b, sha="tip"), stored(a, counter, sha="tip")]
    assert verdicts(against_history(stored(a), window)) == {"a": "same", "b": "removed"}
    for part in ({"partial": True}, {"shard": Shard(index=1, total=2)}):
        assert verdicts(against_history(stored(a, **part), window)) == {"a": "same"}


def test_a_paired_verdict_stands_and_gains_its_history():
    paired = Comparison(name="k", method=Method.PAIRED, verdict=Verdict.SAME, ratio=1.0, base_value=9.0)
    comparison = only(against_history(stored(9.0, comparisons=(paired,)), history([1, 2, 3])))
    assert comparison == paired.replace(history_value=2, trend=(1, 2, 3))
