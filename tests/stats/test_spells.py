"""The programs' test, on seeded simulated spells of load."""

import math
import random

import pytest

from bench.model import Verdict
from bench.stats.spells import LongTurnsTest


def decide(head, base, count=100):
    found = []
    for _ in range(count):
        test = LongTurnsTest(0.01, 1)
        while not test.settled:
            ours, theirs = head(), base()
            test.add_turns(ours / theirs, math.log(ours * theirs) / 2)
        found.append(test.conclude("case", "time", 1.0))
    return found


def share(found, verdict):
    return sum(comparison.verdict is verdict for comparison in found) / len(found)


def machine(loaded, slowdown):
    rng = random.Random(6)
    return lambda: rng.lognormvariate(0, 0.01) * (rng.uniform(*slowdown) if rng.random() < loaded else 1)


@pytest.mark.parametrize(
    ("loaded", "slowdown"),
    [(0.08, (2.1, 2.3)), (0.35, (1.3, 2.3)), (0.95, (2.1, 2.3))],
    ids=["rare spells", "many spells", "rare lulls"],
)
def test_spells_of_load_neither_hide_nor_make_a_change(loaded, slowdown):
    run = machine(loaded, slowdown)
    unchanged, slower = decide(run, run), decide(lambda: 1.1 * run(), run)
    assert share(unchanged, Verdict.SLOWER) <= 0.01
    assert share(slower, Verdict.SLOWER) >= 0.93
    assert sum(one.low <= 1.1 <= one.high for one in slower) >= 0.93 * len(slower)


def test_unchanged_code_is_the_same_despite_many_spells():
    run = machine(0.35, (1.3, 2.3))
    assert share(decide(run, run), Verdict.SAME) >= 0.9


def test_a_slowdown_in_half_of_the_runs_is_not_taken_for_load():
    found = decide(machine(0.5, (1.5, 1.5)), machine(0, ()))
    assert share(found, Verdict.SLOWER) >= 0.9
