"""The peers of the paired verdict: two separate runs, judged as other tools judge them."""

import statistics

from scipy.stats import mannwhitneyu

from bench.backends.opencl.backend import OpenCLBackend
from bench.measure.job import Job
from bench.measure.protocol import Measured, Round
from bench.measure.session import open_session

# asv's defaults: two processes, up to ten samples in each, a sample being the mean over about 10 ms.
_PROCESSES, _SAMPLES, _SECONDS = 2, 10, 0.1
_ASV_FACTOR, _ASV_LEVEL = 1.1, 0.002

Timings = dict[str, list[float]]


def separate_run(job: Job) -> Timings:
    timings: Timings = {}
    with open_session(job) as session:
        [target] = OpenCLBackend.targets("opencl", job, session.scratch)
        for _ in range(_PROCESSES):
            with session.workers(target) as workers:
                for case, _ in session.select(workers, ["opencl"]).pairs:
                    times = (
                        workers.ask(Round({"head": case}, 1, _SECONDS), Measured).results["head"][0].samples
                    )
                    step = max(1, len(times) // _SAMPLES)
                    means = [
                        statistics.fmean(times[start : start + step]) for start in range(0, len(times), step)
                    ]
                    timings.setdefault(case.name, []).extend(means[:_SAMPLES])
    return timings


def previous_run_rule(before: list[float], after: list[float], threshold: float) -> bool:
    return statistics.median(after) / statistics.median(before) > threshold


def asv_rule(before: list[float], after: list[float]) -> bool:
    return previous_run_rule(before, after, _ASV_FACTOR) and bool(
        mannwhitneyu(before, after).pvalue < _ASV_LEVEL
    )
