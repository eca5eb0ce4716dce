"""Counts and sizes that no rule calls exact."""

import numpy as np
import pytest

from bench.model import Better, Result
from bench.stats.expectation import expected_ranges
from bench.stats.history import against_history
from evaluation.history_noise import slower_counts, suite_history
from tests.support.histories import history, judged, noisy


@pytest.mark.parametrize(
    ("counts", "slower"),
    [
        ([512] * 10 + [527, 527], [10]),
        ([512] * 4 + [400, 512], [5]),
        ([512] * 10 + [515], []),
        ([10**6 + number % 3 * 100 for number in range(10)] + [1_030_000], [10]),
        ([round(700 * 1.02**number) for number in range(25)], list(range(3, 25))),
        ([700] * 10 + [round(700 * 1.02**number) for number in range(1, 25)], list(range(10, 34))),
    ],
)
def test_steps_drifts_and_undone_gains_are_found(counts, slower):
    assert slower_counts(counts) == slower


def test_a_count_that_flickers_is_noise():
    assert max(slower_counts([3, 3, 3, 4] * 10)) < 10


def test_two_old_reverts_do_not_hide_a_step():
    counts = [512, 600, 512, 512, 700] + [512] * 10 + [527]
    assert slower_counts(counts)[-1] == len(counts) - 1


def test_a_count_that_flickers_seldom_is_noise_too():
    assert max(slower_counts([3, 4, 3, 3, 4] + ([3] * 12 + [4]) * 3), default=0) < 5


def test_noisy_times_beside_a_count_do_not_blind_it():
    times = history(noisy(11, deviation=0.3))
    counts = [Result(name="k", metric="allocations", unit="allocs", value=n) for n in [100] * 10 + [103]]
    *window, run = (run.replace(results=(*run.results, n)) for run, n in zip(times, counts, strict=True))
    assert against_history(run, window).comparisons[1].verdict == "slower"


@pytest.mark.parametrize("deviation", [0.003, 0.02])
@pytest.mark.parametrize("stored", [3, 5, 20])
def test_noisy_counts_are_not_taken_for_exact(deviation, stored):
    alarms = 0
    for seed in range(30):
        counts = 1e9 * np.exp(np.random.default_rng(seed).normal(0, deviation, (stored + 1, 50)))
        *window, run = suite_history(counts.tolist(), unit="cycles")
        alarms += any(one.verdict == "slower" for one in against_history(run, window).comparisons)
    assert alarms <= 1


def test_a_coarse_clock_among_noisy_ones_is_not_exact():
    *window, run = suite_history(zip([100] * 10 + [103], noisy(11), strict=True))
    assert against_history(run, window).comparisons[0].verdict == "unclear"


@pytest.mark.parametrize("fields", [{}, {"better": Better.HIGHER}, {"tolerance": 0.5}, {"exact": True}])
def test_a_charts_expected_range_ends_where_the_verdict_changes(fields):
    past = noisy(30)
    [(_, low, high)] = expected_ranges([past], [Result(name="k", value=1, **fields)])
    values = (low * 0.999, low * 1.001, high * 0.999, high * 1.001)
    changed = [
        judged(value, past, **fields).comparisons[0].verdict in ("slower", "faster") for value in values
    ]
    assert changed == [True, False, False, True]
