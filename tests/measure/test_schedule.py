"""How the rounds are dealt out, with a stand-in for the worker so that the noise is known."""

import random

from bench.measure.protocol import Description, Measured, Samples
from bench.measure.schedule import Schedule
from bench.measure.tally import Tally, Terms
from bench.suite.cases import Case


class SimulatedWorkers:
    def __init__(self):
        self.random = random.Random(0)

    def ask(self, request, *_):
        seconds, noise = request.cases["head"].axes.values()
        ours = seconds * self.random.lognormvariate(0, noise)
        samples = {"head": Samples([ours] * 2, [ours] * 2), "base": Samples([seconds] * 2, [seconds] * 2)}
        return Measured(samples, Description("w", True, False, 0, False, False, None, None, None))

    def renew(self):
        pass


def rounds_of(*kinds):
    cases = [Case("case", "case", {"seconds": seconds, "noise": noise}) for seconds, noise in kinds]
    tallies = [Tally(case, Terms(60, 1.0, 0.02, 0.01, False, None, False), case) for case in cases]
    Schedule(SimulatedWorkers(), lambda *_: None).play(tallies)
    return [tally.rounds for tally in tallies]


def test_what_a_decided_case_leaves_goes_to_an_undecided_one():
    assert rounds_of((1e-3, 0.1)) == [9]
    assert rounds_of((1e-3, 1e-4), (1e-3, 0.1)) == [4, 11]


def test_a_slow_case_does_not_use_up_the_others_budget():
    assert rounds_of((10, 0.1), (1e-3, 0.1)) == [4, 9]
