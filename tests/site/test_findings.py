"""What the first screen believes, and which series it takes to be current."""

import pytest

from bench.model import Better, Comparison, Method, Shard, Verdict
from evaluation.simulated_project import commit
from tests.support.charted_runs import build, case, paired, rows, run, runs_of, wrong


@pytest.fixture
def overview(tmp_path):
    return lambda runs: rows(build(tmp_path, runs))


def findings(row):
    return [(ratio, evidence, before) for ratio, evidence, before, _ in row.changes or []]


def test_a_step_is_a_regression_with_its_commit_range(overview):
    (row,) = overview(runs_of([1] * 60 + [1.5] * 10))
    assert findings(row) == [(1.5, "step", commit(59).sha)]
    assert row.slower


def test_a_falling_rate_is_a_regression(overview):
    (row,) = overview(
        runs_of([case("k", value, unit="1/s", better=Better.HIGHER) for value in [8] * 8 + [4] * 8])
    )
    assert findings(row) == [(2, "step", commit(7).sha)]


def test_a_reverted_regression_is_listed_but_no_longer_stands(overview):
    (row,) = overview(runs_of([1] * 8 + [2] * 8 + [1] * 8))
    assert [ratio for ratio, *_ in findings(row)] == [2, 0.5]
    assert not row.slower


def test_a_muted_series_is_listed_but_raises_no_alarm(overview):
    (row,) = overview(runs_of([case("k", value, muted=True) for value in [1] * 8 + [2] * 8]))
    assert row.changes
    assert not row.slower


@pytest.mark.parametrize(
    "runs",
    [
        runs_of([1] * 8) + runs_of([2] * 8, start=8, driver="2"),
        runs_of([case("k", 1, workload="small")] * 8 + [case("k", 2, workload="large")] * 8),
        runs_of([1] * 8, branch="main") + runs_of([2] * 8, start=8, branch="next"),
        runs_of([case("k", 1, statistic="min")] * 8 + [case("k", 2)] * 8),
        runs_of([case("k", 2, statistic="mean")] * 8, device=None)
        + runs_of([case("k", 1, mean=2)] * 8, start=8),
        runs_of([1] * 8) + [run(8, 2.0, late=late) for late in range(5)],
        [paired(number, 1 + number // 8, 1.0, "same") for number in range(16)],
        runs_of([1] * 8 + [2] * 40),
    ],
    ids=["driver", "workload", "branch", "statistic", "seam", "re-runs", "paired says same", "long ago"],
)
def test_these_jumps_are_not_recent_changes(overview, runs):
    assert {row.changes for row in overview(runs)} == {None}


def test_imported_history_is_the_baseline_of_the_machine_that_continues_it(overview):
    imported = runs_of([case("k", 2, statistic="mean")] * 8, device=None)
    (row,) = overview(imported + runs_of([case("k", 1, mean=3)] * 4, start=8, branch="main"))
    assert findings(row) == [(1.5, "step", commit(7).sha)]


def test_a_paired_verdict_counts_at_once_and_whichever_runner_came_next(overview):
    (row,) = overview([paired(1, 1.0, 1.04, "slower", device="A"), paired(2, 9.0, 1.0, "same", device="B")])
    assert findings(row) == [(1.04, "paired", commit(0).sha)]


def test_a_verdict_against_history_counts_until_it_is_a_step(overview):
    slower = [Comparison(name="k", method=Method.HISTORY, verdict=Verdict.SLOWER, ratio=2)]
    for after, evidence in ((2, "history"), (4, "step")):
        (row,) = overview(runs_of([1] * 8) + runs_of([2] * after, start=8, comparisons=slower))
        assert findings(row) == [(2, evidence, commit(7).sha)]


def test_a_late_re_run_of_an_old_commit_is_not_the_latest_value(overview):
    (row,) = overview([*runs_of([1, 2, 3]), run(0, 9.0, late=10**6)])
    assert row.value == 3


def test_a_renamed_series_keeps_its_past(overview):
    (row,) = overview(runs_of([1] * 8 + [case("new", 2, renamed_from="k")] * 4))
    assert (row.name, len(row.spark), row.slower) == ("new", 12, True)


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
def test_a_series_retires_only_when_a_whole_run_lacks_it(overview, later, names):
    assert "".join(row.name for row in overview([run(0, *map(case, "abc")), *later])) == names


def test_a_failing_case_keeps_its_other_metrics(overview):
    found = overview([run(0, 1.0, case("k", metric="wall")), run(1, wrong("k"))])
    assert [(row.metric, row.status) for row in found] == [("time", "wrong"), ("wall", None)]


def test_devices_that_measure_one_commit_each_get_a_row(overview):
    assert sorted(row.value for row in overview([run(0, 1.0, device="CPU"), run(0, 2.0, device="GPU")])) == [
        1,
        2,
    ]
