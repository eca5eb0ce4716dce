"""Forecasts for a job's kernel cases. Each is made in a worker, so a crash or a hang costs only that one."""

import math
import time
from collections.abc import Container
from dataclasses import dataclass

from bench.analysis.cases import SECONDS_A_STAGE, kernel_cases
from bench.analysis.compilers.assembler import require_assembler
from bench.analysis.forecast.counters import CaseCounts
from bench.analysis.forecast.counting import Counting
from bench.analysis.forecast.spot_check import wrong_output
from bench.analysis.forecast.verdict import describe, forecast
from bench.analysis.profile import Profile
from bench.analysis.ptx.syntax import CannotEmulate
from bench.measure.backend import Context
from bench.measure.job import Job, Pairing
from bench.measure.protocol import Fault, Unpaired
from bench.measure.session import Session, open_session
from bench.measure.workers import WorkerError
from bench.model import WORKLOAD_CHANGED, Forecast, Resources, Result, Run, Status, Testbed, Verdict
from bench.suite.cases import Case
from bench.suite.rules import percentage
from bench.suite.schema import Mistake

_OUT_OF_TIME = "the job's time for analysis had run out"
_REMOVED = "Only the base has {}. If a case was renamed, `renamed-from` pairs it with its old name."


@dataclass(frozen=True)
class _Request:
    head: Case
    base: Case | Unpaired | None
    profile: Profile
    tolerance: float
    count_unchanged: bool

    def answer(self, context: Context) -> Forecast:
        try:
            context.stage("building", "head")
            head = Counting(self.head, context.sides["head"], self.profile, context.scratch)
            head.plan.inputs  # noqa: B018 - a mistake in them is head's, not the base's
        except CannotEmulate as error:
            return _without_counts(self.head, self.profile, Verdict.INCOMPARABLE, str(error))
        base = self._pair(head, context)
        if base == Unpaired(Verdict.UNCHANGED) and not self.count_unchanged:
            return _without_counts(self.head, self.profile, Verdict.UNCHANGED)
        context.stage("emulating the base", "base")
        theirs = base if isinstance(base, Unpaired) else _count_base(base)
        context.stage("emulating", "head")
        try:
            ours = head.count()
        except CannotEmulate as error:
            verdict = Verdict.UNCHANGED if theirs == Unpaired(Verdict.UNCHANGED) else Verdict.INCOMPARABLE
            found = _without_counts(self.head, self.profile, verdict, str(error))
            return found.replace(resources=_resources(base, head))
        if isinstance(base, Unpaired) or isinstance(theirs, Unpaired):
            assert isinstance(theirs, Unpaired)
            found = describe(self.head.name, ours, self.profile, theirs.verdict, theirs.reason)
            return found.replace(resources=_resources(base, head) | found.resources)
        found = forecast(self.head.name, theirs, ours, self.profile, self.tolerance)
        context.stage("checking the output", "head")
        may_be_faster = found.verdict is not Verdict.SAME and (found.ratio or 1) < 1
        if may_be_faster and (fault := wrong_output(head, base)):
            reason = f"it does less work, but its output is wrong: {fault}"
            found = describe(self.head.name, ours, self.profile, Verdict.INCOMPARABLE, reason)
            return found.replace(wrong_output=True)
        return found

    def _pair(self, head: Counting, context: Context) -> Counting | Unpaired:
        if not isinstance(self.base, Case):
            return self.base or Unpaired(Verdict.NEW)
        context.stage("building the base", "base")
        try:
            base = Counting(self.base, context.sides["base"], self.profile, context.scratch, head)
            if head.plan.does_the_same_as(base.plan):
                return Unpaired(Verdict.UNCHANGED)
            if difference := head.plan.workload.difference(base.plan.workload):
                return Unpaired(Verdict.INCOMPARABLE, f"{WORKLOAD_CHANGED}: {difference}")
        except (CannotEmulate, Fault, Mistake) as error:
            return _failed(error)
        return base


def _count_base(base: Counting) -> CaseCounts | Unpaired:
    try:
        return base.count()
    except (CannotEmulate, Fault, Mistake) as error:
        return _failed(error)


def _failed(error: Exception) -> Unpaired:
    lead = "in the base" if isinstance(error, CannotEmulate) else "base broken"
    return Unpaired(Verdict.INCOMPARABLE, f"{lead}: {error.summary if isinstance(error, Fault) else error}")


def _resources(base: Counting | Unpaired, head: Counting) -> dict[str, Resources]:
    sides = {"base": base, "head": head}.items()
    return {role: side.resources for role, side in sides if isinstance(side, Counting) and side.resources}


def _without_counts(case: Case, profile: Profile, verdict: Verdict, reason: str | None = None) -> Forecast:
    return Forecast(
        name=case.name, gpu=profile.name, verdict=verdict, reason=reason, validated=profile.validated
    )


@dataclass(frozen=True)
class Outlook:
    forecasts: tuple[Forecast, ...]
    failures: tuple[Result, ...]
    """The cases that head could not build or launch. Their forecasts say so too."""
    removed: tuple[str, ...]


def forecast_session(
    session: Session,
    profile: Profile,
    only: Container[str] | None = None,
    *,
    count_unchanged: bool = False,
    deadline: float = math.inf,
) -> Outlook:
    """`only` names the cases wanted, in place of the job's shard. None is begun after the `deadline`.

    Raises UnavailableError, with the cure, where a tool is missing.
    """
    head, job = session.sides.by_role["head"], session.job
    forecasts, failures = [], []
    with session.workers() as workers:
        selection = kernel_cases(session, workers, profile, only)
        if pairs := selection.pairs:
            require_assembler()
        for done, (case, base) in enumerate(pairs):
            if time.monotonic() > deadline:
                forecasts.append(_without_counts(case, profile, Verdict.INCOMPARABLE, _OUT_OF_TIME))
                continue
            job.progress(f"forecasting {case.name}", done, len(pairs))
            own = head.benchmark(case).tolerance
            request = _Request(
                case, base, profile, percentage(own) if own else job.tolerance or 0.0, count_unchanged
            )
            try:
                answer = workers.ask(request, Forecast, SECONDS_A_STAGE)
            except WorkerError as error:
                failure = error.failure
                if failure.mistake_at is not None and only is None:
                    raise Mistake(failure.mistake_at, failure.message) from None
                answer = _without_counts(
                    case, profile, Verdict.INCOMPARABLE, failure.summary or failure.message
                )
                if failure.summary:  # The kernel's own fault, and no crash or time-out of ours.
                    failures.append(Result(name=case.name, status=Status.ERROR, message=failure.message))
            forecasts.append(answer.replace(muted=not head.benchmark(case).alert))
    return Outlook(tuple(forecasts), tuple(failures), tuple(case.name for case in selection.removed))


def forecast_suite(job: Job, pairing: Pairing, profile: Profile) -> Run:
    """A run that timed nothing. Its only results are the cases that do not build or launch."""
    with open_session(job, pairing) as session:
        outlook = forecast_session(session, profile)
    return Run(
        suite=job.name,
        testbed=Testbed(label=job.label),
        shard=job.shard,
        partial=bool(job.filter),
        base=pairing.base_commit,
        results=outlook.failures,
        forecasts=outlook.forecasts,
        notes=(_REMOVED.format(", ".join(outlook.removed)),) if outlook.removed else (),
    )
