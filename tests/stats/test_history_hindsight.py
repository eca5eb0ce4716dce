"""The yardstick that the history rule is held against."""

from itertools import product

import numpy as np
import pytest

from evaluation.history_hindsight import Margins, rises
from evaluation.history_noise import suite_history


def test_a_lasting_step_rises_once_and_a_first_run_never():
    runs = suite_history([[1.0]] * 10 + [[2.0]] * 3)
    assert np.exp(rises(runs)[:, 0]) == pytest.approx([0] + [1] * 9 + [2, 1, 1])
    assert np.exp(rises(runs, 1.5)[[5, 12], 0]) == pytest.approx([1.5, 1.5])


@pytest.mark.parametrize("seed", range(3))
def test_the_margins_are_as_good_as_the_best_of_all_choices(seed):
    real = np.random.default_rng(seed).exponential(0.2, (10, 3))
    planted = real + 0.15
    choices = [((real > own).any(axis=1).mean(), (planted > own).mean()) for own in product(*real.T)]
    margins = Margins(real, [planted])
    assert margins.keenest(0, 0.25).found == pytest.approx([max(b for a, b in choices if a <= 0.25)])
    assert margins.quietest([0.45]).flagged == pytest.approx(min(a for a, b in choices if b >= 0.45))
