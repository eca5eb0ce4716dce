"""What comparisons of identical code say about a runner: its false alarms, and what it can see."""

import random
from collections.abc import Sequence

from scipy.special import betaincinv

from bench.model import Verdict
from bench.stats.paired import PairedTest

POWER = 0.9
CHANGES = (0.002, 0.003, 0.005, 0.0075, 0.01, 0.015, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.5, 1.0)
_REPLAYS = 100


def binomial_interval(hits: int, trials: int) -> tuple[float, float]:
    """Clopper and Pearson's 95% interval."""
    low = float(betaincinv(hits, trials - hits + 1, 0.025)) if hits else 0.0
    high = float(betaincinv(hits + 1, trials - hits, 0.975)) if hits < trials else 1.0
    return low, high


def smallest_visible(
    noise: Sequence[float], tolerance: float, family: int, rounds: int, trim: float = 0.0
) -> float | None:
    """The least slowdown that would be found, were it added to these rounds' ratios of identical code."""
    generator = random.Random(0)

    def found(change: float) -> bool:
        test = PairedTest(tolerance, family, trim=trim)
        while test.needs_round:
            test.add(generator.choice(noise) * (1 + change))
            if test.rounds == rounds:
                test.end_budget()
        return test.verdict is Verdict.SLOWER

    worth_trying = (change for change in CHANGES if change > tolerance)
    return next((c for c in worth_trying if sum(found(c) for _ in range(_REPLAYS)) >= POWER * _REPLAYS), None)
