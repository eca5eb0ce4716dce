from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench import model
from bench.model import Run, Shard, Status
from bench.report.merge import Merged, merge
from bench.report.outcome import Outcome
from tests.support.sample_runs import NOW, case, run_of

WRONG = case("a", status=Status.WRONG, message="y[3]")
LATER = NOW + timedelta(hours=1)


def shard(index, total, *cases, **fields):
    return run_of(*cases or [case(f"k{index}", "same", 1.0)], shard=Shard(index=index, total=total), **fields)


def names(legs):
    return [str(leg) for leg in legs]


legs = st.tuples(st.sampled_from(["amd", "intel"]), st.integers(1, 4), st.integers(1, 3))


@given(st.dictionaries(legs, st.sampled_from(["Zen", "Xeon"])), st.randoms())
def test_each_leg_counts_once_with_its_last_attempt_in_any_order(arrived, random):
    runs = [
        shard(index, 4, case(f"k{index}", "same", value=attempt), label=label, device=cpu, attempt=attempt)
        for (label, index, attempt), cpu in arrived.items()
    ]
    jumbled = runs + runs[::2]
    random.shuffle(jumbled)
    merged = merge(jumbled, ["amd", "intel"])

    last = {(label, f"k{index}"): attempt for label, index, attempt in sorted(arrived)}
    found = [((run.testbed.label, each.name), each.value) for run in merged.runs for each in run.results]
    assert sorted(found) == sorted(last.items())
    assert sum(len(run.comparisons) for run in merged.runs) == len(last)
    assert len({run.testbed.id for run in merged.runs}) == len(merged.runs)
    assert bool(merged.missing) == (len(last) < 8)
    assert len(merged.parts) == len(runs)
    assert merged == merge(runs, ["amd", "intel"])


def test_missing_shards_and_testbeds_are_named():
    merged = merge([shard(2, 6, label="amd"), shard(6, 6, label="amd")], ["amd", "nvidia"])
    assert names(merged.missing) == ["nvidia", "amd, shard 1/6", "amd, shards 3–5/6"]
    assert merged.runs[0].partial
    assert Outcome.of(merged).verdict == "incomplete"


def test_an_absurd_number_of_shards_costs_nothing():
    assert names(merge([shard(1, 10**15)]).missing) == [f"shards 2–{10**15}/{10**15}"]


def test_a_failed_leg_is_named_until_its_re_run_passes():
    first = [shard(1, 2, WRONG, label="amd"), shard(2, 2, label="amd")]
    assert names(merge(first).failed) == ["amd, shard 1/2"]

    merged = merge([*first, shard(1, 2, case("a", "same", 1.0), label="amd", measured_at=LATER)])
    assert (merged.failed, Outcome.of(merged).verdict) == ((), "same")


def test_shards_that_fail_alike_are_all_named():
    assert names(merge([shard(1, 2, WRONG), shard(2, 2, WRONG)]).failed) == ["shard 1/2", "shard 2/2"]


def test_a_re_run_replaces_a_leg_that_could_not_even_start():
    error, _ = case("suite", status=Status.ERROR, message="no device")
    unstarted = Run(testbed=model.Testbed(label="amd"), results=(error,), partial=True, attempt=1)
    merged = merge([unstarted, run_of(case("a", "same", 1.0), label="amd", attempt=2)])
    assert Outcome.of(merged).verdict == "same"


@pytest.mark.parametrize(("trouble", "verdict"), [(WRONG, "failed"), (case("a", "slower", 2.0), "slower")])
def test_of_two_legs_without_labels_neither_hides_the_other(trouble, verdict):
    passed = case("a", "same", 1.0)
    twins = [run_of(trouble, attempt=1), run_of(passed, attempt=1, measured_at=LATER)]
    strangers = [run_of(trouble, attempt=1), run_of(passed, attempt=2, device="GPU")]
    assert Outcome.of(merge(twins)).verdict == Outcome.of(merge(strangers)).verdict == verdict


def test_legs_with_different_filters_add_up_when_one_is_run_again():
    first, second = (run_of(case(name), label="amd", leg=name, attempt=1) for name in "ab")
    [run] = merge([first, second, run_of(case("b"), label="amd", leg="b", attempt=2)]).runs
    assert [result.name for result in run.results] == ["a", "b"]


@pytest.mark.parametrize("device", ["GPU", "Test CPU"])
def test_a_re_run_replaces_only_its_own_leg(device):
    other = run_of(WRONG, label="linux", device=device, leg="gpu", attempt=1)
    again = run_of(case("a", "same", 1.0), label="linux", leg="cpu", attempt=2)
    assert Outcome.of(merge([other, again])).verdict == "failed"
    assert Outcome.of(merge([other, again.replace(leg="gpu")])).verdict == "same"


def test_a_case_that_another_shard_measured_is_not_removed():
    [run] = merge([shard(1, 2, case("a"), (None, case("b", "removed")[1])), shard(2, 2, case("b"))]).runs
    assert (run.comparisons, run.partial, run.shard) == ((), False, None)


@pytest.mark.parametrize(
    ("cases", "verdict"),
    [
        ([WRONG, case("b", "slower", 2.0)], "failed"),
        ([case("a", "faster", 0.5), case("b", "slower", 2.0)], "slower"),
        ([case("a", "unclear", 2.0, comparison={"alert": True})], "slower"),
        ([case("a", "faster", 0.5, comparison={"alert": True})], "faster"),
        ([case("a", "slower", 2.0, muted=True), case("b", "same", 1.0)], "same"),
        ([case("a", "unclear", 1.0), case("b", "same", 1.0)], "unclear"),
        ([case("a", "incomparable"), case("b", "unchanged")], "incomparable"),
        ([case("a", "new"), case("b")], "new"),
        ([case("a", status=Status.SKIPPED, message="no fp64")], "empty"),
    ],
)
def test_the_overall_verdict_is_the_weightiest(cases, verdict):
    assert Outcome.of(Merged((run_of(*cases),))).verdict == verdict


def test_no_results_at_all_is_not_a_pass():
    assert Outcome.of(merge([])).verdict == "incomplete"
