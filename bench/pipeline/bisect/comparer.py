"""Compares any two commits, each in a temporary copy, by measuring or by forecast."""

import logging
import re
import time
from collections.abc import Callable
from contextlib import chdir
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.errors import InputError
from bench.git.checkout import Checkout
from bench.measure.job import Job, Pairing
from bench.model import Commit, Comparison, Forecast, Run, Verdict
from bench.pipeline.bisect.search import Effort, OutOfTime, Step
from bench.stats.paired import LOOKS

THOROUGH_FACTOR = 4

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
        for run in runs:
            rows: list[Comparison | Forecast] = [one for one in run.comparisons if one.metric == self.metric]
            for row in (rows if self.metric else run.forecasts) if run.testbed.id == self.testbed else ():
                if row.name == self.name:
                    return _step(row)
        return None


@dataclass
class Comparer:
    job: Job
    """Its suite is relative to the repository's root."""
    checkout: Checkout
    scratch: Path
    examine: Examine
    deadline: float = float("inf")
    bench_on: Path | None = None
    _commits: dict[str, Commit] = field(default_factory=dict)
    _runs: dict[tuple[str, str, Effort, str], list[Run]] = field(default_factory=dict)

    def tree(self, sha: str) -> Path:
        folder = self.scratch / sha
        if sha not in self._commits:
            self._commits[sha] = self.checkout.export(sha, folder)
            self.job.launcher.hand_over(folder)
        return folder

    def runs(self, base: str, head: str, job: Job) -> list[Run]:
        trees = self.tree(head), self.tree(base)
        pairing = Pairing(*trees, self._commits[base], self.bench_on, checkout=self.checkout.root)
        with chdir(pairing.head):
            runs = self.examine(replace(job, peak=False, compiler_cache=self.scratch), pairing)
        return [run.replace(commit=self._commits[head]) for run in runs]

    def step(self, subject: Subject, base: str, head: str, effort: Effort) -> Step | None:
        effort = effort if subject.metric else Effort.FULL  # A forecast comes out the same every time.
        key = base, head, effort, subject.name
        if key not in self._runs:
            if time.monotonic() > self.deadline:
                raise OutOfTime
            job = replace(
                self.job,
                filter=case_pattern([subject.name]),
                shard=None,
                most_rounds=LOOKS[0] if effort is Effort.QUICK else None,
                budget_factor=THOROUGH_FACTOR if effort is Effort.THOROUGH else 1,
            )
            try:
                self._runs[key] = self.runs(base, head, job)
            except InputError as error:
                _log.info("%.7s has no usable suite: %s", head, error)
                self._runs[key] = []
            step = subject.step_in(self._runs[key])
            outcome = (
                f"{step.ratio:.3f} times {base:.7}" if step else "cannot be measured, and is stepped over"
            )
            _log.info("%s at %.7s: %s", subject.name, head, outcome)
        return subject.step_in(self._runs[key])


def case_pattern(names: list[str]) -> str:
    """A filter for the cases that give these results. A harness's are named CASE/BENCHMARK."""
    ends = ((name, end.start()) for name in names for end in re.finditer("/|$", name))
    return "^(?:" + "|".join(dict.fromkeys(re.escape(name[:end]) for name, end in ends)) + ")$"


def _step(row: Comparison | Forecast) -> Step | None:
    if row.verdict is Verdict.UNCHANGED:
        return Step(row.verdict)
    if row.ratio is None:
        return None
    # A forecast's interval is the model's error, which more effort would not narrow.
    if isinstance(row, Forecast) or row.low is None or row.high is None:
        return Step(row.verdict, row.ratio, row.ratio, row.ratio)
    return Step(row.verdict, row.ratio, row.low, row.high)
