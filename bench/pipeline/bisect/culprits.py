"""A whole bisection: compare its two ends, and seek the culprits of each result that is slower."""

import math
import re
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.errors import InputError
from bench.git.checkout import Checkout
from bench.measure.job import Job, Shared
from bench.measure.session import compare_suite
from bench.model import DEFAULT_TOLERANCE, TIME, WORKLOAD_CHANGED, Comparison, Culprit, Forecast, Run, Verdict
from bench.pipeline.bisect.commits import CommitGraph
from bench.pipeline.bisect.comparer import Comparer, Examine, Subject, only, verdicts
from bench.pipeline.bisect.search import Effort, Found, OutOfTime, Search, Step
from bench.suite.load import BUILTIN

_PULL_REQUEST = re.compile(r"^Merge pull request #(\d{1,9})\b|\(#(\d{1,9})\)$")


def bisect(
    job: Job,
    checkout: Checkout,
    good: str,
    bad: str = "HEAD",
    *,
    names: Collection[str] | None = None,
    seconds: float | None = None,
    gpu: str | None = None,
) -> list[Run]:
    """The bad commit's runs against the good one, with their culprits and notes.

    `names` are the results to look at. No comparison but the first begins that would end after `seconds`.
    With `gpu`, a profile's name or file, the forecast decides and nothing is timed.
    """
    deadline = time.monotonic() + (math.inf if seconds is None else seconds)
    examine = _forecaster(gpu) if gpu else compare_suite
    good, bad = checkout.commit(good).sha, checkout.commit(bad).sha
    if good == bad:
        raise InputError(f"the good and the bad commit are the same, {good:.7}")
    graph = CommitGraph(checkout, good, bad)
    job = replace(job, suite=_within(checkout, job.suite))
    with job.launcher.scratch() as scratch:
        job = replace(job, shared=Shared(scratch))
        comparer = Comparer(only(job, names) if names else job, checkout, scratch, examine, deadline)
        bisection = _Bisection(comparer, graph, names)
        return [bisection.explain(run) for run in bisection.compare_ends()]


def _forecaster(gpu: str) -> Examine:
    from bench.analysis.forecast.suite import forecast_suite
    from bench.analysis.profile import load_profile

    profile = load_profile(gpu)
    return lambda job, pairing: [forecast_suite(job, pairing, profile)]


def _within(checkout: Checkout, suite: str) -> str:
    if suite.startswith(BUILTIN):
        raise InputError(f"{suite} is the same at every commit, so there is nothing to bisect")
    path = Path(suite).absolute()
    path = path.parent.resolve() / path.name
    if not path.is_relative_to(checkout.root):
        raise InputError(f"{suite} is not in the repository at {checkout.root}")
    return path.relative_to(checkout.root).as_posix()


class _Bisection:
    def __init__(self, comparer: Comparer, graph: CommitGraph, names: Collection[str] | None) -> None:
        self._comparer = comparer
        self._graph = graph
        self._names = names
        self._good, self._bad = graph.line[0], graph.line[-1]
        self._suspects: list[str] = []

    def compare_ends(self) -> list[Run]:
        """Where the good commit lacks a case, or gives it other work, a later suite serves all commits."""
        comparer = self._comparer
        if not (comparer.tree(self._bad) / comparer.job.suite).is_file():
            comparer.bench_on = comparer.checkout.root
        elif not (comparer.tree(self._good) / comparer.job.suite).is_file():
            comparer.bench_on = comparer.tree(self._bad)
        runs = self._ends(Effort.FULL)
        with suppress(OutOfTime):
            if not comparer.bench_on and self._hidden_by(_other_suite, runs):
                comparer.bench_on = comparer.tree(self._bad)
                runs = self._ends(Effort.FULL)
            if self._hidden_by(_noise, runs):
                runs = self._ends(Effort.THOROUGH)
        rows = [row for run in runs for _, row in self._verdicts(run)]
        if rows and all(row.verdict is Verdict.INCOMPARABLE for row in rows) and not runs[0].failed:
            ends = f"{self._bad:.7} cannot be compared with {self._good:.7}"
            raise InputError(f"{ends}: {rows[0].name}: {rows[0].reason}")
        return runs

    def explain(self, run: Run) -> Run:
        culprits, notes = [], []
        gpus = {forecast.name: forecast.gpu for forecast in run.forecasts}
        tolerances = {result.key: result.tolerance for result in run.results}
        for subject in (subjects := self._slower(run)):
            if not (whole := subject.step_in([run])):
                notes.append(f"{subject.name} is worse, but a change from or to zero has no ratio to follow.")
                continue
            tolerance = tolerances.get((subject.name, subject.metric or TIME), DEFAULT_TOLERANCE)
            for found, merge in self._find(subject, whole, tolerance):
                if found.gradual:
                    notes.append(_gradual(subject, found))
                else:
                    culprits.append(self._culprit(subject, found, merge).replace(gpu=gpus.get(subject.name)))
        if self._comparer.out_of_time:
            notes.append("The bisection ran out of time, so other commits may be to blame too.")
        if not subjects:
            notes.append(f"Nothing was found to be slower at {self._bad:.7} than at {self._good:.7}.")
        return run.replace(culprits=tuple(culprits), notes=(*run.notes, *notes))

    def _ends(self, effort: Effort) -> list[Run]:
        return list(map(self._comparer.job.rules.apply, self._comparer.runs(self._good, self._bad, effort)))

    def _verdicts(self, run: Run) -> list[tuple[Subject, Comparison | Forecast]]:
        return [
            (subject, row) for subject, row in verdicts(run) if not self._names or row.name in self._names
        ]

    def _slower(self, run: Run) -> list[Subject]:
        """One metric for each name: its others mostly move with it."""
        subjects: dict[str, Subject] = {}
        for subject, row in self._verdicts(run):
            if row.verdict is Verdict.SLOWER:
                subjects.setdefault(subject.name, subject)
        return list(subjects.values())

    def _hidden_by(self, cause: Callable[[Comparison | Forecast], bool], runs: list[Run]) -> bool:
        """Whether nothing is slower, and this may be why."""
        rows = (row for run in runs for _, row in self._verdicts(run))
        return not any(map(self._slower, runs)) and any(map(cause, rows))

    def _find(self, subject: Subject, whole: Step, tolerance: float) -> Iterator[tuple[Found, str]]:
        """Each finding, with the commit by which it came to the main line."""
        compare = partial(self._comparer.step, subject)
        for found in Search(self._graph.line, compare, tolerance, tuple(self._suspects)).run(whole):
            inner = []
            if found.certain:
                self._suspects.append(found.bad)
                inner = Search(self._graph.branch(found.bad, found.good), compare, tolerance).run()
            # A merge that is certain says more than one of its commits that is not.
            for one in inner if inner and all(one.certain for one in inner) else [found]:
                yield one, found.bad

    def _culprit(self, subject: Subject, found: Found, merge: str) -> Culprit:
        commit, merged = (self._comparer.checkout.commit(sha) for sha in (found.bad, merge))
        number, step = _PULL_REQUEST.search(merged.subject), found.step
        has_interval = step.low < step.high
        return Culprit(
            name=subject.name,
            commit=commit.sha,
            ratio=step.ratio,
            low=step.low if has_interval else None,
            high=step.high if has_interval else None,
            subject=commit.subject,
            pull_request=int(number[1] or number[2]) if number else None,
            certain=found.certain,
            reason=found.doubt,
        )


def _gradual(subject: Subject, found: Found) -> str:
    return (
        f"{subject.name} became {found.step.ratio - 1:.1%} slower gradually, from {found.good:.7} to "
        f"{found.bad:.7}: no one commit was found to hold half of that."
    )


def _other_suite(row: Comparison | Forecast) -> bool:
    return row.verdict is Verdict.NEW or (row.reason or "").startswith(WORKLOAD_CHANGED)


def _noise(row: Comparison | Forecast) -> bool:
    return isinstance(row, Comparison) and row.verdict is Verdict.UNCLEAR
