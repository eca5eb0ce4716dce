"""Compare a suite with itself, again and again, to learn what this runner's verdicts are worth."""

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from bench.measure.backend import Defaults, backend_class, backend_of
from bench.measure.job import Job, Pairing
from bench.measure.measurement import affordable_rounds
from bench.measure.session import compare_suite
from bench.model import TIME, Commit, Comparison, Result, Run, Verdict
from bench.stats.sensitivity import binomial_interval, smallest_visible
from bench.suite.load import find_suite, load_suite


@dataclass(frozen=True)
class Sensitivity:
    name: str
    metric: str
    testbed: str
    false_alarms: int
    same: int
    noise: float
    """The standard deviation of one round's ratio."""
    smallest_visible: float | None


@dataclass(frozen=True)
class Calibration:
    runs: int
    false_alarms: int
    """Runs in which any case was called slower."""
    false_alarm_interval: tuple[float, float]
    cases: list[Sensitivity]
    failed: dict[str, str]


def calibrate(job: Job, repeats: int) -> Calibration:
    here = Path.cwd()
    pairing = Pairing(here, here, Commit(sha="working tree"), measure_all=True)

    def numbered(repeat: int) -> Job:
        def progress(activity: str, _done: int, _total: int) -> None:
            job.progress(activity, repeat, repeats)

        return replace(job, peak=False, progress=progress)

    trials = [compare_suite(numbered(repeat), pairing) for repeat in range(repeats)]
    alarms = sum(any(c.verdict is Verdict.SLOWER for run in runs for c in run.comparisons) for runs in trials)
    runs = [run for runs in trials for run in runs]
    failed = {row.name: row.message or "" for run in runs for row in run.results if row.status.failed}
    return Calibration(repeats, alarms, binomial_interval(alarms, repeats), _cases(runs, job), failed)


def _cases(runs: list[Run], job: Job) -> list[Sensitivity]:
    series: dict[tuple[str, str, str], list[tuple[Result, Comparison]]] = defaultdict(list)
    for run in runs:
        results = {result.key: result for result in run.results}
        for comparison in run.comparisons:
            if comparison.ratios[1:]:
                series[*comparison.key, run.testbed.id].append((results[comparison.key], comparison))
    cases, benchmarks = [], load_suite(find_suite(job.suite), job.suite).suite.benchmarks
    for key, pairs in series.items():
        result, verdicts = pairs[0][0], [comparison.verdict for _, comparison in pairs]
        noise = [ratio for _, comparison in pairs for ratio in comparison.ratios]
        declared = benchmarks.get(result.benchmark or "") or benchmarks.get(result.name.partition("/")[0])
        defaults = backend_class(backend_of(declared)).defaults if declared else Defaults()
        budget = job.budget or (declared and declared.budget) or defaults.paired_budget
        rounds = affordable_rounds(defaults, budget, (result.metric == TIME and result.value) or 0)
        visible = smallest_visible(noise, result.tolerance, len(series), rounds, defaults.trim)
        counts = verdicts.count(Verdict.SLOWER), verdicts.count(Verdict.SAME)
        cases.append(Sensitivity(*key, *counts, statistics.stdev(map(math.log, noise)), visible))
    return cases
