"""A whole bisection: compare its two ends, and seek the culprits of each result that is slower."""

import re
import time
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.errors import InputError
from bench.git.checkout import Checkout
from bench.measure.job import Job
from bench.measure.session import compare_suite
from bench.model import DEFAULT_TOLERANCE, Culprit, Run, Verdict
from bench.pipeline.bisect.commits import CommitGraph
from bench.pipeline.bisect.comparer import THOROUGH_FACTOR, Comparer, Examine, Subject, case_pattern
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

    `names` are the results to look at. No comparison begins after `seconds`. With `gpu`, a profile's
    name or file, the forecast decides and nothing is timed.
    """
    deadline = time.monotonic() + (float("inf") if seconds is None else seconds)
    examine = _forecaster(gpu) if gpu else compare_suite
    good, bad = checkout.commit(good).sha, checkout.commit(bad).sha
    if good == bad:
        raise InputError(f"the good and the bad commit are the same, {good:.7}")
    graph = CommitGraph(checkout, good, bad)
    job = replace(job, suite=_within(checkout, job.suite))
    if names:
        job = replace(job, filter=case_pattern(list(names)), shard=None)
    with job.launcher.scratch() as scratch:
        comparer = Comparer(job, checkout, scratch, examine, deadline)
        # A suite that is younger than the regression serves all commits.
        if not (comparer.tree(bad) / job.suite).is_file():
            comparer.bench_on = checkout.root
        elif not (comparer.tree(good) / job.suite).is_file():
            comparer.bench_on = comparer.tree(bad)
        runs = comparer.runs(good, bad, job)
        if any(row.verdict is Verdict.UNCLEAR for run in runs for row in run.comparisons) and not _slower(
            runs
        ):
            runs = comparer.runs(good, bad, replace(job, budget_factor=THOROUGH_FACTOR))
        bisection = _Bisection(comparer, graph)
        return [bisection.explain(job.rules.apply(run), names) for run in runs]


def _forecaster(gpu: str) -> Examine:
    from bench.analysis.forecast.suite import forecast_suite
    from bench.analysis.profile import load_profile

    profile = load_profile(gpu)
    return lambda job, pairing: [forecast_suite(job, pairing, profile)]


def _slower(runs: list[Run]) -> bool:
    return any(row.verdict is Verdict.SLOWER for run in runs for row in run.comparisons)


def _within(checkout: Checkout, suite: str) -> str:
    if suite.startswith(BUILTIN):
        raise InputError(f"{suite} is the same at every commit, so there is nothing to bisect")
    path = Path(suite).absolute()
    path = path.parent.resolve() / path.name
    if not path.is_relative_to(checkout.root):
        raise InputError(f"{suite} is not in the repository at {checkout.root}")
    return path.relative_to(checkout.root).as_posix()


class _Bisection:
    def __init__(self, comparer: Comparer, graph: CommitGraph) -> None:
        self._comparer = comparer
        self._graph = graph
        self._suspects: list[str] = []

    def explain(self, run: Run, names: Collection[str] | None) -> Run:
        culprits, notes = [], []
        gpus = {forecast.name: forecast.gpu for forecast in run.forecasts}
        tolerances = {result.name: result.tolerance for result in run.results}
        subjects = [subject for subject in _subjects(run) if not names or subject.name in names]
        for subject in subjects:
            if not (whole := subject.step_in([run])):
                notes.append(
                    f"{subject.name} is worse, but its change from or to zero has no ratio to follow."
                )
                continue
            for found, merge in self._find(subject, whole, tolerances.get(subject.name, DEFAULT_TOLERANCE)):
                if found.gradual:
                    notes.append(_gradual(subject, found))
                else:
                    culprits.append(self._culprit(subject, found, merge).replace(gpu=gpus.get(subject.name)))
        if not subjects:
            line = self._graph.line
            notes.append(f"Nothing was found to be slower at {line[-1]:.7} than at {line[0]:.7}.")
        return run.replace(culprits=tuple(culprits), notes=(*run.notes, *notes))

    def _find(self, subject: Subject, whole: Step, tolerance: float) -> Iterator[tuple[Found, str]]:
        """Each finding, with the commit by which it came to the main line."""
        compare = partial(self._comparer.step, subject)
        for found in Search(self._graph.line, compare, tolerance, tuple(self._suspects)).run(whole):
            inner = []
            if not (found.doubt or found.gradual):
                self._suspects.append(found.bad)
                if branch := self._graph.branch(found.bad, found.good):
                    try:
                        step = compare(branch[0], branch[-1], Effort.FULL)
                    except OutOfTime:
                        step = None
                    if step and step.verdict is Verdict.SLOWER:
                        inner = Search(branch, compare, tolerance).run(step)
            # A merge that is certain says more than one of its commits that is not.
            certain = inner and not any(one.doubt or one.gradual for one in inner)
            for one in inner if certain else [found]:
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
            certain=found.doubt is None,
            reason=found.doubt,
        )


def _gradual(subject: Subject, found: Found) -> str:
    return (
        f"{subject.name} became {found.step.ratio - 1:.1%} slower gradually, from {found.good:.7} to "
        f"{found.bad:.7}: the change shrank with the range, and no one commit was found to blame."
    )


def _subjects(run: Run) -> list[Subject]:
    """One metric for each name: its others mostly move with it."""
    metrics: dict[str, str | None] = {
        row.name: None for row in run.forecasts if row.verdict is Verdict.SLOWER
    }
    for row in run.comparisons:
        if row.verdict is Verdict.SLOWER:
            metrics.setdefault(row.name, row.metric)
    return [Subject(run.testbed.id, name, metric) for name, metric in metrics.items()]
