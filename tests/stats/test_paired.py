"""The paired test's error rates, on seeded simulated noise."""

import itertools
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.model import Method, Result, Verdict
from bench.stats.paired import TRIMMED_SHARE, PairedTest, round_ratio
from bench.stats.sensitivity import binomial_interval, smallest_visible
from bench.stats.verdict import Evidence, Interval, judge

NOISES = {
    "normal": lambda rng, _: rng.gauss(0, 1),
    "heavy tails": lambda rng, _: rng.gauss(0, 0.6) / math.sqrt(rng.gammavariate(1.5, 2) / 3),
    "two modes": lambda rng, _: rng.choice((-0.9, 0.9)) + rng.gauss(0, 0.4),
    "growing": lambda rng, round: rng.gauss(0, 0.5 + round / 10),
}


def decide(rng, noise, size, true_ratio, family=8, rounds=20):
    test = PairedTest(0.01, family)
    while test.needs_round:
        test.add(true_ratio * math.exp(size * NOISES[noise](rng, test.rounds)))
        if test.rounds == rounds:
            test.end_budget()
    return test.conclude(Result(name="case", value=1.0))


@pytest.mark.parametrize("noise", NOISES)
def test_a_suite_of_unchanged_cases_seldom_raises_any_alarm_however_noisy(noise):
    rng = random.Random(1)
    suites = [[decide(rng, noise, 0.08, 1).verdict for _ in range(8)] for _ in range(100)]
    assert sum(Verdict.SLOWER in verdicts for verdicts in suites) <= 1


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize(
    ("true_ratio", "verdict", "least"),
    [
        (1, Verdict.SAME, 0.95),
        (1.05, Verdict.SLOWER, 0.98),
        (1.02, Verdict.SLOWER, 0.85),
        (0.95, Verdict.FASTER, 0.98),
    ],
)
def test_changes_are_found_and_the_interval_covers_them(noise, true_ratio, verdict, least):
    rng = random.Random(2)
    found = [decide(rng, noise, 0.01, true_ratio) for _ in range(300)]
    assert sum(c.verdict is verdict for c in found) >= least * 300
    assert sum(c.low <= true_ratio <= c.high for c in found) >= 0.93 * 300


def test_a_significant_change_within_the_tolerance_is_the_same():
    assert decide(random.Random(3), "normal", 0.0001, 1.005).verdict is Verdict.SAME


def test_too_much_noise_is_unclear_with_its_bounds():
    found = decide(random.Random(4), "normal", 0.2, 1.02)
    assert (found.verdict, found.low < 0.97, found.high > 1.03) == (Verdict.UNCLEAR, True, True)


def test_a_slowdown_that_fresh_rounds_do_not_repeat_is_not_confirmed():
    test = PairedTest(0.01, 1)
    for ratio in (1.1, 1.101, 1.099, 1.1):
        test.add(ratio)
    assert test.confirming
    for _ in range(3):
        test.add(1)
    assert (test.confirming, test.verdict) == (False, Verdict.UNCLEAR)


def test_a_rounds_ratio_ignores_interruptions_and_drift():
    base = [1 + launch / 10 for launch in range(12)]
    head = [1.05 * time for time in base]
    head[3], head[4], base[7] = 50, 60, 40
    assert round_ratio(head, base) == pytest.approx(1.05)


def test_a_noisier_runner_sees_less():
    rng = random.Random(5)
    quiet, loud = ([math.exp(rng.gauss(0, size)) for _ in range(200)] for size in (0.002, 0.05))
    assert smallest_visible(quiet, 0.01, 8, 20) == 0.015
    assert smallest_visible(loud, 0.01, 8, 20) in (0.05, 0.075)


def test_the_binomial_interval_is_the_exact_one():
    assert binomial_interval(0, 100) == pytest.approx((0, 1 - 0.025**0.01))
    assert binomial_interval(5, 10) == pytest.approx((0.187086, 0.812914), abs=1e-6)


def program_verdicts(head, base, pairs=1, count=100):
    found = []
    for _ in range(count):
        test = PairedTest(0.01, trim=TRIMMED_SHARE)
        while test.needs_round:
            ours, theirs = ([side() for _ in range(pairs)] for side in (head, base))
            test.add(round_ratio(ours, theirs), sum(ours) / sum(theirs), pairs)
        found.append(test.conclude(Result(name="case", value=1.0)))
    return found


def runs(share, factor, seed):
    rng = random.Random(seed)
    return lambda: rng.lognormvariate(0, 0.01) * (factor if rng.random() < share else 1)


def test_bursts_of_load_neither_hide_nor_make_a_change():
    run = runs(0.08, 2.2, seed=6)
    unchanged = [one.verdict for one in program_verdicts(run, run)]
    assert unchanged.count(Verdict.SLOWER) + unchanged.count(Verdict.FASTER) <= 2
    assert unchanged.count(Verdict.SAME) > 50
    assert sum(one.verdict is Verdict.SLOWER for one in program_verdicts(lambda: 1.1 * run(), run)) >= 95


@pytest.mark.parametrize("pairs", [1, 8])
def test_a_change_that_doubles_one_run_in_four_is_reported_as_one_of_the_mean(pairs):
    found = program_verdicts(runs(0.25, 2, seed=7), runs(0, 1, seed=8), pairs)
    assert sum(one.verdict is Verdict.SAME for one in found) <= 5
    means = [one.mean for one in found if one.mean]
    assert len(means) >= 50
    assert all(mean.verdict is Verdict.SLOWER and mean.low < mean.ratio < mean.high for mean in means)


def test_the_same_from_few_runs_says_what_it_could_miss():
    test = PairedTest(0.01)
    for _ in range(4):
        test.add(1, pairs=1)
    found = test.conclude(Result(name="case", value=1.0))
    assert (found.verdict, found.reason[:20]) == (Verdict.SAME, "from 4 pairs of runs")


@given(
    st.lists(st.sampled_from([0, math.inf, 1, 1.1, 2, 1e-300, 1e300]), min_size=1, max_size=40),
    st.sampled_from([0, TRIMMED_SHARE]),
)
def test_any_rounds_give_a_ratio_within_its_interval(ratios, trim):
    test = PairedTest(0.01, trim=trim)
    for ratio in ratios:
        test.add(ratio)
    found = test.conclude(Result(name="case", value=1.0))
    assert found.low is None or found.low <= found.ratio <= found.high


@pytest.mark.parametrize(
    ("lowest", "verdict", "likely"), [(1.2, Verdict.SLOWER, None), (0.8, Verdict.UNCLEAR, Verdict.SLOWER)]
)
def test_a_wide_interval_far_above_one_is_a_slowdown_or_a_likely_one(lowest, verdict, likely):
    evidence = Evidence(3.7, Interval(1.9, 7.4), Interval(lowest, 17), confirmed=False)
    found = judge(Result(name="case", value=1.0), Method.PAIRED, evidence)
    assert (found.verdict, found.likely) == (verdict, likely)


def test_a_likely_change_gets_rounds_beyond_the_budget():
    test = PairedTest(0.01, 8)
    for ratio in itertools.cycle((2.8, 3.3, 4.2, 4.9)):
        test.add(ratio)
        if test.rounds == 4:
            test.end_budget()
        if not test.needs_round:
            break
    assert test.verdict is Verdict.SLOWER


@pytest.mark.parametrize("size", [0.01, 0.05, 0.3])
def test_an_interval_clear_of_the_tolerance_is_never_undecided(size):
    rng = random.Random(9)
    found = [decide(rng, "normal", size, math.exp(rng.gauss(0, 2 * size)), rounds=4) for _ in range(300)]
    undecided = [one for one in found if one.verdict in (Verdict.UNCLEAR, Verdict.SAME)]
    assert all(one.low <= 1.01 and one.high >= 1 / 1.01 for one in undecided)
    assert any(one.likely for one in undecided) or size == 0.01
