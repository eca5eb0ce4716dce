"""Forecasts for a job's kernel cases. Each is made in a worker, so a crash or a hang costs only that one."""

import math
import time
from collections.abc import Container
from dataclasses import dataclass

from bench.analysis.compilers.assembler import require_assembler
from bench.analysis.compilers.clang import find_clang
from bench.analysis.compilers.nvvm import require_nvvm
from bench.analysis.device import device_facts
from bench.analysis.forecast.counters import CaseCounts
from bench.analysis.forecast.counting import Counting
from bench.analysis.forecast.verdict import describe, forecast
from bench.analysis.profile import Profile
from bench.analysis.ptx.syntax import CannotEmulate
from bench.measure.backend import Context
from bench.measure.job import Job, Pairing
from bench.measure.protocol import Fault, Unpaired
from bench.measure.session import Session, open_session
from bench.measure.workers import WorkerError
from bench.model import WORKLOAD_CHANGED, Forecast, Result, Run, Status, Testbed, Verdict
from bench.suite.cases import Case
from bench.suite.rules import percentage
from bench.suite.schema import Mistake

_BACKENDS = ("opencl", "cuda")
_OUT_OF_TIME = "the job's time for analysis had run out"
_SECONDS_A_STAGE = 120.0
"""Only a backstop: the emulator's budgets end a long kernel sooner, and at the same point on any machine."""


@dataclass(frozen=True)
class _Request:
    head: Case
    base: Case | Unpaired | None
    profile: Profile
    tolerance: float
    count_unchanged: bool

    def answer(self, context: Context) -> Forecast:
        try:
            return self._forecast(context)
        except CannotEmulate as error:
            return _without_counts(self.head, self.profile, Verdict.INCOMPARABLE, str(error))

    def _forecast(self, context: Context) -> Forecast:
        name, profile, base = self.head.name, self.profile, self.base or Unpaired(Verdict.NEW)
        context.stage("building", "head")
        head = Counting(self.head, context.sides["head"], profile, context.scratch)
        head.plan.inputs  # noqa: B018 - a mistake in them is head's, not the base's
        theirs = base if isinstance(base, Unpaired) else self._count_base(base, head, context)
        if theirs == Unpaired(Verdict.UNCHANGED) and not self.count_unchanged:
            return _without_counts(self.head, profile, Verdict.UNCHANGED)
        context.stage("emulating", "head")
        ours = head.count()
        if isinstance(theirs, Unpaired):
            return describe(name, ours, profile, theirs.verdict, theirs.reason)
        return forecast(name, theirs, ours, profile, self.tolerance)

    def _count_base(self, case: Case, head: Counting, context: Context) -> CaseCounts | Unpaired:
        context.stage("emulating the base", "base")
        try:
            base = Counting(case, context.sides["base"], self.profile, context.scratch)
            if head.plan.does_the_same_as(base.plan):
                return Unpaired(Verdict.UNCHANGED)
            if difference := head.plan.workload.difference(base.plan.workload):
                return Unpaired(Verdict.INCOMPARABLE, f"{WORKLOAD_CHANGED}: {difference}")
            return base.count()
        except (Fault, Mistake) as error:
            return Unpaired(
                Verdict.INCOMPARABLE, f"base broken: {error.summary if isinstance(error, Fault) else error}"
            )


def _without_counts(case: Case, profile: Profile, verdict: Verdict, reason: str | None = None) -> Forecast:
    return Forecast(
        name=case.name, gpu=profile.name, verdict=verdict, reason=reason, validated=profile.validated
    )


@dataclass(frozen=True)
class Outlook:
    forecasts: tuple[Forecast, ...]
    failures: tuple[Result, ...]
    """The cases that head could not build. Their forecasts say so too."""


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
        names = {"device": device_facts(profile)}
        selection = session.select(workers, _BACKENDS, names, dealt=0 if only is None else None)
        pairs = [
            (case, base)
            for case, base in selection.pairs
            if not case.skipped and head.benchmark(case).source and (only is None or case.name in only)
        ]
        if pairs:
            require_assembler()
        if not all(head.benchmark(case).is_cuda for case, _ in pairs):
            find_clang()
            require_nvvm()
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
                answer = workers.ask(request, Forecast, _SECONDS_A_STAGE)
            except WorkerError as error:
                failure = error.failure
                if failure.mistake_at is not None and only is None:
                    raise Mistake(failure.mistake_at, failure.message) from None
                answer = _without_counts(
                    case, profile, Verdict.INCOMPARABLE, failure.summary or failure.message
                )
                if failure.message.startswith("the build"):
                    failures.append(Result(name=case.name, status=Status.ERROR, message=failure.message))
            forecasts.append(answer.replace(muted=not head.benchmark(case).alert))
    return Outlook(tuple(forecasts), tuple(failures))


def forecast_suite(job: Job, pairing: Pairing, profile: Profile) -> Run:
    """A run that timed nothing. Its only results are the cases that do not build."""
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
    )
