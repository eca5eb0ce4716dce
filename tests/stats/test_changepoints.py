import numpy as np
import pytest

from bench.stats.changepoints import Step, steps_in_each
from evaluation.history_noise import NOISES
from tests.support.histories import noisy


def places(values):
    return [step.index for step in steps_in_each([values])[0]]


@pytest.mark.parametrize("values", [[], [1], [1, 2], [0] * 50, [1] * 20 + [9] + [1] * 20, [1] * 20 + [9]])
def test_short_flat_or_spiked_series_have_no_step(values):
    assert steps_in_each([values]) == [[]]


@pytest.mark.parametrize(("before", "after"), [(1, 2), (0, 5), (-3, 4), (2e-9, 1e-9)])
@pytest.mark.parametrize("length", [3, 30])
def test_a_step_has_its_place_and_both_levels(before, after, length):
    assert steps_in_each([[before] * length + [after] * 3]) == [[Step(length, before, after)]]


def test_a_step_is_not_placed_early_while_it_awaits_its_third_value():
    assert places([1] * 8 + [2] * 2) == places([2] * 2 + [1] * 8) == []


def test_a_brief_plateau_in_a_long_series_is_found():
    assert places(noisy(2000) + noisy(6, 1.1, seed=1) + noisy(2000, seed=2)) == [2000, 2006]


def test_a_step_under_the_default_tolerance_is_left_out():
    assert places([1000] * 50 + [1001] * 50) == []


@pytest.mark.parametrize("noise", ["normal", "heavy tails", "two modes"])
def test_noise_seldom_makes_a_step_and_seldom_hides_one(noise):
    series = np.exp(NOISES[noise](np.random.default_rng(0), (100, 100))).T
    assert np.mean([bool(places(values)) for values in series]) <= 0.05
    series[:, 60:] *= 1.3
    assert np.mean([any(abs(at - 60) <= 2 for at in places(values)) for values in series]) >= 0.95


def test_a_ramp_is_gradual_and_a_step_after_it_is_not():
    values = np.concatenate([np.linspace(1, 1.3, 100), [1.3] * 30, [1.5] * 30]) * noisy(160)
    *ramp, step = steps_in_each([values.tolist()])[0]
    assert {one.gradual for one in ramp} == {True}
    assert (step.index, step.gradual) == (130, False)


def test_each_of_many_series_keeps_its_own_steps():
    places_of_steps = [None if number % 3 else 3 + number % 10 for number in range(200)]
    series = [
        [number - 100.5] * (at or 3) + [number - 100.5 + bool(at) * 50] * (17 + number % 2 - (at or 3))
        for number, at in enumerate(places_of_steps)
    ]
    found = [[step.index for step in steps] for steps in steps_in_each([[], *series])]
    assert found == [[], *([at] if at else [] for at in places_of_steps)]
