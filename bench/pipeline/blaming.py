"""A branch got slower over several commits: which of them is to blame?"""

import logging
import time
from collections.abc import Sequence

from bench.errors import KernelwatchError
from bench.git.checkout import Checkout
from bench.measure.job import Job
from bench.model import Run, Verdict

logger = logging.getLogger(__name__)


def with_culprits(runs: list[Run], job: Job, checkout: Checkout, gpu: str, seconds: float) -> list[Run]:
    """What is only forecast to be slower is sought by the forecast for `gpu`. A fault costs no run."""
    base = runs[0].base
    measured, forecast = _slower([job.rules.apply(run) for run in runs])
    if not base or not (measured or forecast) or checkout.commit("HEAD").parents == (base.sha,):
        return runs
    from bench.pipeline.bisect import bisect

    logger.info("Seeking the commit to blame, for up to %g s.", seconds)
    deadline = time.monotonic() + seconds
    for names, judge in ((measured, None), (forecast - measured, gpu)):
        if names and (left := deadline - time.monotonic()) > 0:
            try:
                found = bisect(job, checkout, base.sha, names=names, seconds=left, gpu=judge)
            except Exception as error:
                foreseen = isinstance(error, KernelwatchError)
                logger.warning("The commit to blame was not sought: %s", error, exc_info=not foreseen)
            else:
                runs = [_with_findings_of(found, run) for run in runs]
    return runs


def _slower(runs: Sequence[Run]) -> tuple[set[str], set[str]]:
    """The names that were measured to be slower, and those that are forecast to be."""
    muted = {result.key for run in runs for result in run.results if result.muted}
    comparisons = (one for run in runs for one in run.comparisons if one.key not in muted)
    forecasts = (one for run in runs for one in run.forecasts if not one.muted)
    return (
        {one.name for one in comparisons if one.verdict is Verdict.SLOWER},
        {one.name for one in forecasts if one.verdict is Verdict.SLOWER},
    )


def _with_findings_of(bisected: Sequence[Run], run: Run) -> Run:
    """A bisection by forecast has no testbed, and belongs to the run that holds those forecasts."""
    forecast = {one.name for one in run.forecasts}
    for other in bisected:
        if other.testbed == run.testbed or any(one.name in forecast for one in other.forecasts):
            notes = tuple(dict.fromkeys((*run.notes, *other.notes)))
            run = run.replace(culprits=(*run.culprits, *other.culprits), notes=notes)
    return run
