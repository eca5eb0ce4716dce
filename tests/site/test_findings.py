"""What the first screen believes, and which series it takes to be current."""

import random

import pytest

from bench.history.baseline import compare_with_history
from bench.history.files import Memory
from bench.history.folder import HistoryFolder
from bench.model import Better, Cause, Comparison, Culprit, Forecast, Method, Result, Shard, Status, Verdict
from bench.rules.rule import Rule, Rules
from bench.site import chunks
from bench.site.build import rebuild
from bench.site.index import BADGE
from evaluation.simulated_project import commit
from tests.support.charted_runs import OPTIONS, case, contents, paired, publish, rows, run, runs_of, wrong

FORECAST = Forecast(name="k", gpu="h100", verdict=Verdict.SLOWER, ratio=4)


def site_of(runs):
    rebuild(files := Memory(), runs, OPTIONS)
    return files.contents


def overview(runs):
    return rows(site_of(runs))


def number_of(sha):
    return sha and next(number for number in range(400) if commit(number).sha == sha)


def regressions(runs):
    """Each as its ratio, its commit, and `stands`, `unconfirmed`, its excuse or the commit that mended it."""
    return [
        (
            change.ratio and round(change.ratio, 2),
            number_of(change.commit),
            number_of(change.mended) or change.excuse or ("unconfirmed" if change.unconfirmed else "stands"),
        )
        for row in overview(runs)
        for change in row.changes
        if change.verdict is Verdict.SLOWER
    ]


def series(values, **fields):
    return runs_of([case("k", value, **fields) for value in values])


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1] * 12 + [2], [(2, 12, "unconfirmed")]),
        ([1] * 12 + [2] * 2, [(2, 12, "unconfirmed")]),
        ([1] * 12 + [2] * 3, [(2, 12, "stands")]),
        ([1] * 12 + [2, 1], [(2, 12, 13)]),
        ([1] * 12 + [2, 2, 1, 1, 1], [(2, 12, 14)]),
        ([1] * 12 + [2] * 8 + [1], [(2, 12, 20)]),
        ([1] * 12 + [2] * 8 + [1, 2], [(2, 12, "stands")]),
        ([1] * 12 + [2] * 8 + [1.6] * 8, [(2, 12, "stands")]),
        ([1] * 12 + [4] * 8 + [2] * 8 + [1] * 8, [(4, 12, 28)]),
        ([1] * 12 + [4] * 8 + [6] * 8 + [1.5] * 8, [(4, 12, 28), (1.5, 20, "stands")]),
        ([1] * 12 + [0.5, 1, 1, 1], []),
    ],
    ids=[
        "one commit",
        "two",
        "three",
        "reverted at once",
        "reverted after two",
        "reverted later",
        "one lucky run",
        "partly taken back",
        "taken back in two steps",
        "the older of two reverted",
        "a lucky run is not followed by a regression",
    ],
)
def test_later_commits_confirm_or_mend_a_jump(values, expected):
    assert regressions(runs_of(values)) == expected


def test_a_regression_stands_however_old_until_it_is_mended(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_RUNS", 16)
    runs = runs_of([1] * 12 + [2] * 20) + runs_of([5] * 130, start=32, driver="2")
    assert regressions(runs) == [(2, 12, "stands")]
    assert regressions(runs + runs_of([2.5] * 3, start=162, driver="2")) == [(2, 12, 162)]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([2], [2], "unconfirmed"),
        ([2], [2, 2], "stands"),
        ([2], [2] * 70, "stands"),
        ([2], [5, 5], "unconfirmed"),
        ([2] * 4, [2] + [1] * 8, 17),
        ([2] * 4, [1] * 9, "stands"),
    ],
    ids=["too soon", "confirmed", "long after", "another level", "reverted at once", "a faster driver"],
)
def test_a_regression_is_followed_past_a_driver_that_keeps_its_level(before, after, expected):
    runs = runs_of([1] * 12 + before) + runs_of(after, start=12 + len(before), driver="2")
    assert regressions(runs) == [(2, 12, expected)]


@pytest.mark.parametrize(
    ("values", "ratio"), [([1, 1, 5], 1), ([5, 1, 1], 1), ([2, 2, 3], 2), ([2, 2, 1], 2)], ids=str
)
def test_a_commit_with_several_runs_is_judged_by_their_median(tmp_path, values, ratio):
    publish(tmp_path, runs_of([1] * 12))
    again = [run(12, float(value), late=late) for late, value in enumerate(values)]
    ancestors = [commit(number).sha for number in range(11, -1, -1)]
    stored = HistoryFolder(tmp_path).history
    (row,) = overview([*stored.runs(), *(compare_with_history(stored, [one], ancestors)[0] for one in again)])
    assert (row.value, row.ratio) == (ratio, ratio)
    assert [change.ratio for change in row.changes] == [ratio] * (ratio > 1)


def test_a_paired_verdict_outlasts_an_unpaired_run_of_its_commit():
    (row,) = overview([run(0, 1.0), paired(1, 1.04, 1.04, "slower"), run(1, 1.04, late=600)])
    assert (row.paired, [change.stands for change in row.changes]) == ("slower", [True])


def test_a_step_within_the_expected_range_is_found_as_a_change_point():
    noise = random.Random(1)
    (row,) = overview(runs_of([(1.06 if n >= 40 else 1) * noise.lognormvariate(0, 0.015) for n in range(60)]))
    (change,) = row.changes
    assert (change.basis, number_of(change.commit), change.ratio) == (
        "step",
        40,
        pytest.approx(1.06, abs=0.02),
    )


def test_a_slow_rise_is_a_drift_and_no_change_point():
    noise = random.Random(1)
    runs = runs_of([1.002**n * noise.lognormvariate(0, 0.01) for n in range(45)])
    (row,) = overview(runs)
    assert {(change.basis, change.verdict) for change in row.changes} == {("drift", "slower")}


def test_a_regression_that_fades_by_small_gains_is_mended_once_the_values_are_back():
    fading = [paired(number, max(1, 1.5 - (number - 12) / 200), 0.996, "same") for number in range(13, 122)]
    runs = [*runs_of([1] * 12), paired(12, 1.5, 1.5, "slower"), *fading]
    assert regressions(runs[:70]) == [(1.5, 12, "stands")]
    assert regressions(runs[:100]) == [(1.5, 12, 88)]
    assert regressions(runs) == []


def test_what_the_comment_called_slower_is_listed_whatever_the_line_holds():
    slower = Comparison(name="k", method=Method.HISTORY, verdict=Verdict.SLOWER, ratio=2, base_value=1)
    runs = [*runs_of([1] * 8, branch="main"), run(8, 2.0, branch="release", comparisons=(slower,))]
    assert regressions(runs) == [(2, 8, "unconfirmed")]


def test_a_verdict_against_history_survives_being_stored(tmp_path):
    runs = [*runs_of([1, 1.01] * 5, branch="main"), run(10, 3.0, branch="release")]
    files = contents(publish(tmp_path, runs))
    assert [change.basis for row in rows(files) for change in row.changes] == ["history"]
    assert b"1 unconfirmed" in files[BADGE]


def test_a_falling_rate_is_a_regression():
    assert regressions(series([8] * 12 + [4] * 4, unit="1/s", better=Better.HIGHER)) == [(2, 12, "stands")]


@pytest.mark.parametrize("exact", [False, True])
def test_a_count_that_rises_from_zero_is_a_regression_until_it_is_zero_again(exact):
    def counts(values):
        return regressions(series(values, unit="allocs", metric="allocations", exact=exact))

    assert counts([0] * 5 + [3]) == [(None, 5, "stands")]
    assert counts([0] * 5 + [3] * 12 + [1] * 4) == [(None, 5, "stands")]
    assert counts([0] * 5 + [3] * 12 + [0]) == [(None, 5, 17)]


def test_an_exact_series_keeps_every_digit_and_every_change():
    (row,) = overview(series([123_456_789, 123_456_790], unit="B", exact=True, tolerance=0))
    assert (row.value, [change.stands for change in row.changes]) == (123_456_790, [True])


@pytest.mark.parametrize(
    "runs",
    [
        runs_of([1] * 8) + runs_of([2] * 8, start=8, driver="2"),
        runs_of([case("k", 1, workload="small")] * 8 + [case("k", 2, workload="large")] * 8),
        runs_of([1] * 8, branch="main") + runs_of([2] * 8, start=8, branch="next"),
        runs_of([case("k", 1, statistic="min")] * 8 + [case("k", 2)] * 8),
        runs_of([case("k", 2, statistic="mean")] * 8, device=None)
        + runs_of([case("k", 1, mean=2)] * 20, start=8),
        runs_of([1] * 9) + [run(8, value, late=late) for late, value in enumerate([1.0, 9.0], 1)],
        [paired(number, 1 + number // 8, 1.0, "same") for number in range(16)],
        series([1] * 8 + [1.1] * 8, tolerance=0.2),
        series([1] * 8 + [2] * 8, better=Better.UNKNOWN),
    ],
    ids=[
        "driver",
        "workload",
        "branch",
        "statistic",
        "seam",
        "re-runs",
        "paired",
        "tolerance",
        "no direction",
    ],
)
def test_these_jumps_are_no_changes(runs):
    assert [change for row in overview(runs) for change in row.changes] == []


def test_imported_history_is_the_baseline_of_the_machine_that_continues_it():
    imported = runs_of([case("k", 2, statistic="mean")] * 12, device=None)
    runs = imported + runs_of([case("k", 1, mean=4)] * 4, start=12, branch="main")
    assert regressions(runs) == [(2, 12, "stands")]
    assert overview(runs)[0].value == 4


def test_a_paired_verdict_counts_at_once_and_is_mended_whichever_runner_comes_next():
    runs = [paired(1, 1.0, 1.04, "slower", device="A"), paired(2, 9.0, 1.0, "same", device="B")]
    assert regressions(runs) == [(1.04, 1, "stands")]
    assert regressions([*runs, paired(3, 5.0, 0.965, "faster", device="C")]) == [(1.04, 1, 3)]


def test_runners_that_take_turns_show_one_regression():
    runs = [run(n, (1 + n % 2) * (3.0 if n >= 24 else 1.0), device="AB"[n % 2]) for n in range(36)]
    assert regressions(runs) == [(3, 24, "stands")]


def test_a_gain_on_one_device_mends_nothing_on_the_device_beside_it():
    runs = runs_of([1] * 12 + [2] * 10, device="GPU") + runs_of([8] * 16 + [4] * 6, device="CPU")
    assert regressions(runs) == [(2, 12, "stands")]
    assert sorted(row.value for row in overview(runs)) == [2, 4]


def test_a_regression_is_accepted_with_its_run_or_by_a_later_rule():
    assert regressions([paired(1, 1.0, 1.5, "slower", accepted=True)]) == [(1.5, 1, "accepted")]
    ruled = run(20, case("k", 6, accepted_at=commit(12).sha[:8]))
    runs = [*runs_of([1] * 12 + [2] * 5 + [6] * 3), ruled]
    assert regressions(runs) == [(2, 12, "accepted"), (3, 17, "stands")]


def test_an_accepted_run_excuses_a_change_point_that_is_found_later():
    noise = random.Random(1)
    values = [(1.06 if n >= 40 else 1) * noise.lognormvariate(0, 0.015) for n in range(60)]
    runs = [run(number, value, accepted=number == 40) for number, value in enumerate(values)]
    assert [outcome for _, _, outcome in regressions(runs)] == ["accepted"]


def test_a_case_that_is_now_skipped_can_have_its_regression_accepted():
    skipped = Result(name="k", status=Status.SKIPPED, message="no GPU", accepted_at=commit(12).sha)
    assert regressions(runs_of([1] * 12 + [2] * 4 + [skipped])) == [(2, 12, "accepted")]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ({"muted": True}, [(1.3, 12, "muted")]),
        ({"alert_threshold": 1.5}, [(1.3, 12, "under its alert threshold")]),
        ({"alert_threshold": 1.2}, [(1.3, 12, "stands")]),
        ({"tolerance": 0.4}, []),
        ({"better": Better.HIGHER}, []),
    ],
)
def test_a_new_rule_applies_to_a_regression_that_stands(rule, expected):
    runs = [*runs_of([1] * 12), paired(12, 1.3, 1.3, "slower"), run(13, case("k", 1.3, **rule))]
    assert regressions(runs) == expected


def test_a_regression_stands_again_once_it_is_no_longer_muted():
    assert regressions([*series([1] * 12 + [2] * 4, muted=True), run(16, 2.0)]) == [(2, 12, "stands")]


@pytest.mark.parametrize(
    "results", [[Result(name="k", status=Status.SKIPPED, message="no GPU")], []], ids=["skipped", "not run"]
)
def test_a_forecast_needs_no_timing_and_stands_until_one_takes_it_back(results):
    def forecast(number, ratio, verdict, **fields):
        made = Forecast(name="k", gpu="h100", verdict=Verdict(verdict), ratio=ratio)
        return run(number, *results, forecasts=(made,), **fields)

    runs = [forecast(0, 4, "slower"), forecast(0, 4, "slower", late=1), forecast(1, 1, "same", device="B")]
    assert regressions(runs) == [(4, 0, "stands")]
    assert regressions([*runs, forecast(2, 0.25, "faster")]) == [(4, 0, 2)]


def test_a_wider_tolerance_withdraws_a_forecast():
    foreseen = run(0, 1.0, forecasts=(FORECAST.replace(ratio=1.3),))
    assert regressions([foreseen, run(1, case("k", tolerance=0.2))]) == [(1.3, 0, "stands")]
    assert regressions([foreseen, run(1, case("k", tolerance=0.5))]) == []


def test_rules_reach_a_case_that_is_only_forecast():
    def standing(name, **settings):
        rules = Rules((Rule("", name, None, None, settings),))
        later = run(1, forecasts=(Forecast(name=name, gpu="h100", verdict=Verdict.SAME, ratio=1),))
        return regressions([run(0, forecasts=(FORECAST,)), rules.apply(later)])

    assert standing("j", renamed_from="k") == standing("k", muted=False) == [(4, 0, "stands")]
    assert standing("k", accepted_at=run(0).commit.sha[:7]) == [(4, 0, "accepted")]


def test_a_job_that_only_forecasts_hides_no_timing():
    found = overview([run(0, 2.0), run(1, device=None, forecasts=(FORECAST,))])
    assert [(row.metric, row.value) for row in found] == [("forecast", None), ("time", 2)]


def test_a_measured_regression_keeps_its_causes():
    cause = Cause(kind="coalescing", base=4, head=32)
    slower = paired(1, 1.0, 2, "slower")
    (row,) = overview([slower.replace(comparisons=(slower.comparisons[0].replace(causes=(cause,)),))])
    assert row.changes[0].causes == (cause,)


def test_a_certain_culprit_confirms_a_regression():
    culprit = Culprit(name="k", commit="ab" * 20, ratio=2)
    (row,) = overview([*runs_of([1] * 12), run(12, 2.0, culprits=(culprit,))])
    assert [(change.culprits, change.unconfirmed) for change in row.changes] == [((culprit,), None)]


def test_counters_are_one_series_on_every_runner_and_outlast_runs_without_a_forecast():
    def counted(sectors):
        return (Forecast(name="k", gpu="h100", verdict=Verdict.SAME, counters={"sectors": sectors}),)

    runs = [run(0, 1.0, forecasts=counted(4)), run(1, 1.0, device="B", forecasts=counted(32)), run(2, 1.0)]
    counter, _ = overview(runs)
    assert (counter.metric, counter.gpu, counter.value) == ("sectors (H100)", "H100", 32)
    assert len(counter.spark) == 2


def test_a_commits_value_is_the_median_of_its_runs_and_a_late_run_of_an_old_one_is_not_the_latest():
    again = [run(2, value, late=late) for late, value in enumerate([1.4, 1.45, 5.33])]
    (row,) = overview([*runs_of([1, 2]), *again, run(0, 9.0, late=10**4)])
    assert row.value == 1.45


def test_a_renamed_series_keeps_its_past():
    (row,) = overview(runs_of([1] * 8 + [case("new", 2, renamed_from="k")] * 4))
    assert (row.name, len(row.spark), row.changes[0].stands) == ("new", 12, True)


@pytest.mark.parametrize(
    ("later", "names"),
    [
        ([run(1, case("a"))], "a"),
        ([run(1, case("a"), partial=True)], "abc"),
        ([run(1, case("a"), shard=Shard(index=1, total=2))], "abc"),
        (
            [run(1, case(name), shard=Shard(index=index, total=2)) for index, name in ((1, "a"), (2, "b"))],
            "ab",
        ),
        ([run(1, case("a")), run(1, case("b"), late=1)], "ab"),
    ],
    ids=["removed", "filtered", "one shard", "every shard", "two jobs"],
)
def test_a_series_retires_only_when_a_whole_run_lacks_it(later, names):
    assert "".join(row.name for row in overview([run(0, *map(case, "abc")), *later])) == names


def test_a_failing_case_keeps_its_other_metrics():
    found = overview([run(0, 1.0, case("k", metric="wall")), run(1, wrong("k"))])
    assert [(row.metric, row.status) for row in found] == [("time", "wrong"), ("wall", None)]


@pytest.mark.parametrize(
    ("runs", "message"),
    [
        ([], "no data"),
        (runs_of([1] * 12), "no regressions"),
        (runs_of([1] * 12 + [2]), "1 unconfirmed"),
        (runs_of([1] * 12 + [2] * 4), "1 slower"),
        (series([1] * 12 + [2] * 4, muted=True), "no regressions"),
        ([run(0, 1.0, forecasts=(FORECAST,))], "no regressions"),
        ([run(0, wrong("k"), wrong("l"))], "2 failing"),
        (series([3], limit=2.0), "1 failing"),
        ([run(0, wrong("k"), label="scrapped"), run(200, 1.0)], "no regressions"),
        ([run(0, wrong("k"), branch="abandoned"), run(200, 1.0, branch="main")], "no regressions"),
    ],
)
def test_the_badge_says_what_is_wrong(runs, message):
    assert f">{message}</text>" in site_of(runs)[BADGE].decode()
