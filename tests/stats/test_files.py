import json
import random

import pytest

from bench import model
from bench.formats.results import to_results
from bench.formats.rows import Row
from bench.model import Result, Run, Status
from bench.stats.files import compare_files

QUIET = (0.998, 0.999, 1.0, 1.001, 1.002)


def measured(*samples, name="a", unit="s", **fields):
    return to_results(Row(name, sample, unit, **fields) for sample in samples)[0]


def scaled(factor, **fields):
    return measured(*(factor * sample for sample in QUIET), **fields)


def compare(old, new):
    return compare_files([Run(results=old)], [Run(results=new)])[0].comparisons


def on(cpu, *results):
    return Run(testbed=model.Testbed(facts={"cpu": cpu} if cpu else {}), results=results)


@pytest.mark.parametrize(
    ("factor", "unit", "verdict", "ratio"),
    [
        (1.1, "s", "slower", 1.1),
        (0.9, "s", "faster", 0.9),
        (1.008, "s", "same", 1.008),
        (0.8, "ops/s", "slower", 1.25),
        (1.25, "ops/s", "faster", 0.8),
    ],
)
def test_samples_decide_and_a_ratio_above_one_is_worse(factor, unit, verdict, ratio):
    [found] = compare([scaled(1, unit=unit)], [scaled(factor, unit=unit)])
    assert (found.method, found.verdict, found.ratio) == ("files", verdict, pytest.approx(ratio))
    assert found.low < found.ratio < found.high


@pytest.mark.parametrize(("unit", "slow"), [("s", 2.0), ("ops/s", 0.1)])
def test_a_changed_tail_is_reported_as_a_change_of_the_mean(unit, slow):
    [found] = compare([measured(*QUIET * 40, unit=unit)], [measured(*QUIET * 34, *[slow] * 30, unit=unit)])
    assert (found.verdict, found.ratio) == ("unclear", pytest.approx(1, abs=0.001))
    assert (found.mean.verdict, found.mean.ratio) == ("slower", pytest.approx(1.15, abs=0.01))


def test_a_change_within_the_noise_is_unclear():
    [found] = compare([measured(1.0, 1.4, 0.7)], [measured(1.1, 0.8, 1.5)])
    assert found.verdict == "unclear"
    assert found.low < 1 < found.high


def test_an_interruption_does_not_hide_a_change():
    [found] = compare([measured(*QUIET, *QUIET, 40)], [measured(*(1.05 * sample for sample in QUIET * 2))])
    assert found.verdict == "slower"


def test_without_samples_even_a_large_ratio_is_unclear():
    [found] = compare([measured(1.0)], [measured(3.0)])
    assert (found.verdict, found.ratio, found.low) == ("unclear", 3, None)
    assert "no samples" in found.reason


def test_a_mean_is_held_against_the_mean_beside_a_median():
    [found] = compare([measured(2.0)], [measured(1.0, 1.0, 4.0)])
    assert found.ratio == pytest.approx(1)


@pytest.mark.parametrize(("after", "verdict"), [(0, "same"), (2, "slower")])
def test_counts_of_zero_are_judged(after, verdict):
    [found] = compare([measured(0, 0, 0, unit="allocs")], [measured(after, after, after, unit="allocs")])
    assert found.verdict == verdict


@pytest.mark.parametrize(
    ("old", "reason"),
    [
        (scaled(1, workload="other"), "workload changed"),
        (measured(1.0, statistic="estimate"), "statistic changed from estimate to median"),
        (Result(name="a", status=Status.ERROR, message="no device"), "base broken: no device"),
    ],
)
def test_unlike_results_are_incomparable(old, reason):
    [found] = compare([old], [scaled(2, workload="ours")])
    assert (found.verdict, found.reason, found.ratio) == ("incomparable", reason, None)


def test_cases_come_and_go_but_a_failed_one_is_not_removed_and_a_counter_is_not_judged():
    old = [measured(1, name="gone"), measured(1, name="broken"), scaled(1, unit="tiles")]
    new = [
        measured(1, name="fresh"),
        Result(name="broken", status=Status.ERROR, message="x"),
        scaled(2, unit="tiles"),
    ]
    assert [(one.name, one.verdict) for one in compare(old, new)] == [("fresh", "new"), ("gone", "removed")]


def test_each_machine_is_held_against_itself_and_no_other():
    old = [on("A", scaled(1)), on("B", scaled(5))]
    runs = compare_files(old, [on("B", scaled(5)), on("A", scaled(2)), on("C", scaled(1))])
    assert [run.comparisons[0].verdict for run in runs] == ["same", "slower", "incomparable"]


def test_a_file_that_names_no_machine_serves_as_a_base():
    assert compare_files([on(None, scaled(1))], [on("A", scaled(2))])[0].comparisons[0].verdict == "slower"


@pytest.mark.parametrize("count", [3, 10])
def test_false_alarms_are_rare_over_a_whole_suite(count):
    generator = random.Random(count)

    def suite():
        def time():
            return generator.lognormvariate(0, 0.1) * (2 if generator.random() < 0.03 else 1)

        return [measured(*(time() for _ in range(count)), name=str(case)) for case in range(20)]

    # Uncorrected, at 1% for each case, about 18 of these suites would have an alarm.
    alarms = sum(any(one.verdict == "slower" for one in compare(suite(), suite())) for _ in range(100))
    assert alarms <= 3


def test_diff_reports_a_regression_without_failing(kernelwatch, tmp_path):
    for name, factor in (("old.txt", 100), ("new.txt", 150)):
        (tmp_path / name).write_text("".join(f"BenchmarkA-4 9 {factor * one} ns/op\n" for one in QUIET))
    done = kernelwatch("diff", "old.txt", "new.txt", "--json", "out.json")
    [found] = json.loads((tmp_path / "out.json").read_text())["comparisons"]
    assert (done.returncode, found["verdict"], found["ratio"]) == (0, "slower", pytest.approx(1.5))
