"""Error rates on seeded noise."""

import numpy as np
import pytest

from bench.model import Shard
from bench.stats.alerts import Thresholds
from bench.stats.expectation import WINDOW
from bench.stats.history import against_history
from bench.stats.replay import replay
from evaluation.history_noise import NOISES, false_alarm, suite_history


def slower(run):
    return [comparison.verdict == "slower" for comparison in run.comparisons]


def simulated(noise, runs, series, seed=0):
    return np.exp(NOISES[noise](np.random.default_rng(seed), (runs, series)))


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("series", [4, 30])
def test_few_runs_raise_a_false_alarm_whatever_the_suites_size(noise, series):
    runs = replay(suite_history(simulated(noise, 120, series)), Thresholds())
    assert np.mean([any(slower(run)) for run in runs]) <= 0.1


@pytest.mark.parametrize("stored", [1, 2, 3, 5, 10])
def test_a_short_noisy_history_raises_few_false_alarms(stored):
    alarms = []
    for seed in range(100):
        *window, run = suite_history(np.exp(np.random.default_rng(seed).normal(0, 0.1, (stored + 1, 10))))
        alarms.append(any(slower(against_history(run, window))))
    assert np.mean(alarms) <= 0.1


@pytest.mark.parametrize(
    ("noise", "slowdown"), [("normal", 1.3), ("heavy tails", 1.4), ("two modes", 2), ("drift", 1.2)]
)
def test_real_slowdowns_are_found(noise, slowdown):
    times = simulated(noise, WINDOW + 1, 100)
    times[-1] *= slowdown
    *window, run = suite_history(times)
    assert np.mean(slower(against_history(run, window))) >= 0.9


@pytest.mark.parametrize("noise", NOISES)
def test_the_interval_covers_the_true_ratio(noise):
    *window, run = suite_history(simulated(noise, 51, 400))
    assert np.mean([c.low <= 1 <= c.high for c in against_history(run, window).comparisons]) >= 0.93


@pytest.mark.parametrize("stored", [5, 20])
def test_a_second_mode_that_the_suite_has_shown_is_no_news_in_a_series_that_has_not(stored):
    assert sum(false_alarm("two modes", stored, 30, seed) for seed in range(100)) <= 5


def test_a_large_suite_with_heavy_tails_widens_its_margins():
    runs = suite_history(simulated("heavy tails", 60, 300))
    assert np.mean([any(slower(against_history(run, runs[:30]))) for run in runs[30:]]) <= 0.15


def test_shards_share_the_suites_allowance():
    times = simulated("normal", 51, 50)
    times[-1] *= 1.2
    *window, run = suite_history(times)
    shard = run.replace(shard=Shard(index=1, total=100))
    assert sum(slower(against_history(shard, window))) < sum(slower(against_history(run, window)))


def test_a_noisy_series_in_a_quiet_suite_is_not_blind():
    deviations = [0.05] + [0.002] * 9
    times = np.exp(np.random.default_rng(0).normal(0, deviations, (51, 10)))
    times[-1, 0] = 1.75
    *window, run = suite_history(times)
    assert slower(against_history(run, window)) == [True] + [False] * 9


def test_a_large_suite_with_a_short_history_raises_few_false_alarms():
    assert sum(false_alarm(noise, 20, 200, seed) for noise in NOISES for seed in range(20)) <= 4
