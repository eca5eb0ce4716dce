"""The measuring loop, over a back end whose samples are scripted so that the noise is known."""

import random
from contextlib import contextmanager
from pathlib import Path

import pytest

from bench.measure import backend
from bench.measure.backend import Backend, Context, Defaults, Target, Trial
from bench.measure.job import Job
from bench.measure.loop import Loop
from bench.measure.measurement import Measurement
from bench.measure.workers import InProcess
from bench.model import Testbed as Machine
from bench.model import Verdict
from bench.suite.cases import Case
from bench.suite.schema import Benchmark

SCRIPTS = {}


class ScriptedTrial(Trial):
    def __init__(self, request):
        self.script, self.number = SCRIPTS[request.cases["head"].name], request.number
        self.heads = self.script(self)

    def check(self, role, *, after_timing):
        pass

    def sample(self, role):
        return {("", metric): value if role == "head" else 1.0 for metric, value in self.heads.items()}


class Scripted(Backend):
    defaults = Defaults(most_pairs=16, process_per_sample=True)

    @classmethod
    def takes(cls, benchmark):
        return True

    @contextmanager
    def prepare(self, request):
        yield ScriptedTrial(request)


@pytest.fixture
def measure(monkeypatch):
    """A script gives head's values for one round, by metric. The base's are 1."""
    monkeypatch.setitem(backend.BACKENDS, "scripted", f"{__name__}:Scripted")

    def run(*scripts, budget=1.0):
        SCRIPTS.update({str(place): script for place, script in enumerate(scripts)})
        cases = [Case(str(place), "case", {}) for place in range(len(scripts))]
        job = Job("", budget=budget)
        measurements = [Measurement(case, case, Benchmark(), Scripted.defaults, job) for case in cases]
        Loop(InProcess(Context(Path(), target=Target("scripted", Machine()))), job.progress).run(
            [measurements]
        )
        return measurements

    return run


def noisy(ratio, noise):
    generator = random.Random(0)
    return lambda _: {"time": ratio * generator.lognormvariate(0, noise)}


def test_what_a_decided_case_leaves_goes_to_an_undecided_one(measure):
    [alone] = measure(noisy(1, 0.1))
    decided, helped = measure(noisy(1, 1e-4), noisy(1, 0.1))
    assert (decided.rounds, alone.rounds, helped.rounds) == (4, 20, 36)


def test_verdict_ratio_and_interval_come_from_the_same_rounds(measure):
    other = noisy(1, 0.1)
    [case] = measure(lambda trial: other(trial) | {"memory": 1.5 if trial.number < 7 else 1.0}, budget=3)
    _, memory = case.comparisons()
    assert len(memory.ratios) == case.rounds == 36
    assert (memory.ratio, memory.low, memory.high) == (1, 1, 1)
    assert memory.verdict is not Verdict.SLOWER


def test_a_small_budget_does_not_pass_a_rare_slowdown_as_the_same(measure):
    [case] = measure(lambda trial: {"time": 2.0 if trial.number in (5, 6) else 1.0}, budget=1e-9)
    [comparison] = case.comparisons()
    assert comparison.verdict is Verdict.UNCLEAR


def test_a_disturbed_round_is_repeated_and_noted_only_if_that_persists(measure):
    attempts = iter(range(99))

    def once(trial):
        trial.disturbed = "the clock was throttled" if next(attempts) == 1 else None
        return {"time": 5.0 if trial.disturbed else 1.0}

    def always(trial):
        trial.disturbed = "the clock was throttled"
        return {"time": 1.0}

    [passing], [lasting] = (case.results() for case in measure(once, always))
    assert (set(passing.samples), passing.notes) == ({1.0}, ())
    assert lasting.notes == ("the clock was throttled, even when the round was repeated",)


@pytest.mark.parametrize(("ratio", "verdict"), [(0.1, Verdict.INCOMPARABLE), (2, Verdict.SLOWER)])
def test_another_output_is_reported_in_place_of_a_speed_up(measure, ratio, verdict):
    def differing(trial):
        trial.differs = "y differs from the base's"
        return {"time": ratio}

    [comparison] = measure(differing)[0].comparisons()
    assert (comparison.verdict, comparison.reason) == (verdict, "y differs from the base's")
