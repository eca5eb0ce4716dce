"""Compares any two commits, each in a temporary copy, by measuring or by forecast."""

import logging
import math
import re
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import chdir
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.errors import InputError
from bench.git.checkout import Checkout
from bench.measure.job import Job, Pairing
from bench.model import Commit, Comparison, Forecast, Run, Verdict
from bench.pipeline.bisect.search import Effort, OutOfTime, Step
from bench.stats.paired import LOOKS

_THOROUGH_FACTOR = 4
"""Halves the interval."""

_log = logging.getLogger(__name__)

Examine = Callable[[Job, Pairing], list[Run]]


@dataclass(frozen=True)
class Subject:
    """The result whose culprit is sought."""

    testbed: str
    name: str
    metric: str | None
    """None for a forecast."""

    def step_in(self, runs: list[Run]) -> Step | None:
        steps = (_step(row) for run in runs for subject, row in verdicts(run) if subject == self)
        return next(filter(None, steps), None)


def verdicts(run: Run) -> Iterator[tuple[Subject, Comparison | Forecast]]:
    for forecast in run.forecasts:
        yield Subject(run.testbed.id, forecast.name, None), forecast
    for comparison in run.comparisons:
        yield Subject(run.testbed.id, *comparison.key), comparison


@dataclass
class Comparer:
    job: Job
    """Its suite is relative to the repository's root."""
    checkout: Checkout
    scratch: Path
    examine: Examine
    deadline: float = math.inf
    bench_on: Path | None = None
    out_of_time: bool = False
    _commits: dict[str, Commit] = field(default_factory=dict)
    _known: dict[tuple[str, str, Effort], list[Run]] = field(default_factory=dict)
    _last_took: float = 0.0

    def tree(self, sha: str) -> Path:
        folder = self.scratch / sha
        if sha not in self._commits:
            self._commits[sha] = self.checkout.export(sha, folder)
            self.job.launcher.hand_over(folder)
        return folder

    def runs(self, base: str, head: str, effort: Effort, name: str | None = None) -> list[Run]:
        """Of the case that gives the result of this name, or else of all the job's cases."""
        started = time.monotonic()
        # The first is always made. A later one is not begun where the one before it would no longer fit.
        if self._last_took and started + self._last_took > self.deadline:
            self.out_of_time = True
            raise OutOfTime
        job = replace(
            self.job,
            peak=False,
            most_rounds=LOOKS[0] if effort is Effort.QUICK else None,
            budget_factor=_THOROUGH_FACTOR if effort is Effort.THOROUGH else 1,
        )
        trees = self.tree(head), self.tree(base)
        pairing = Pairing(*trees, self._commits[base], self.bench_on, checkout=self.checkout.root)
        with chdir(pairing.head):
            runs = self.examine(only(job, [name]) if name else job, pairing)
        self._last_took = time.monotonic() - started
        return [run.replace(commit=self._commits[head]) for run in runs]

    def step(self, subject: Subject, base: str, head: str, effort: Effort) -> Step | None:
        effort = effort if subject.metric else Effort.FULL  # A forecast comes out the same every time.
        # One run of a harness gives the steps of all its benchmarks.
        known = self._known.setdefault((base, head, effort), [])
        if step := subject.step_in(known):
            return step
        try:
            known += self.runs(base, head, effort, subject.name)
        except InputError as error:
            _log.info("%.7s has no usable suite: %s", head, error)
        step = subject.step_in(known)
        outcome = f"{step.ratio:.3f} times {base:.7}" if step else "cannot be measured, and is stepped over"
        _log.info("%s at %.7s: %s", subject.name, head, outcome)
        return step


def only(job: Job, names: Collection[str]) -> Job:
    """The job for the cases that give these results. A harness's are named CASE/BENCHMARK."""
    cases = (name[: end.start()] for name in names for end in re.finditer("/|$", name))
    return replace(job, filter=f"^(?:{'|'.join(map(re.escape, dict.fromkeys(cases)))})$", shard=None)


def _step(row: Comparison | Forecast) -> Step | None:
    if row.verdict is Verdict.UNCHANGED:
        return Step(row.verdict)
    if row.ratio is None:
        return None
    # A forecast's interval is the model's error, which more effort would not narrow.
    if isinstance(row, Forecast) or row.low is None or row.high is None:
        return Step(row.verdict, row.ratio, row.ratio, row.ratio)
    return Step(row.verdict, row.ratio, row.low, row.high)
