"""The sanitiser on a job's kernel cases. Each runs in a worker, so a crash or a hang costs only that one."""

import math
import time
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bench.analysis.cases import SECONDS_A_STAGE, kernel_cases
from bench.analysis.profile import DEFAULT_GPU, Profile, load_profile
from bench.analysis.ptx.syntax import CannotEmulate
from bench.analysis.sanitiser.case import CaseCheck
from bench.analysis.sanitiser.defects import Defect
from bench.analysis.sanitiser.inheritance import inherited
from bench.errors import counted
from bench.measure.backend import Context
from bench.measure.protocol import Fault, Unpaired
from bench.measure.session import Session
from bench.measure.workers import WorkerError
from bench.model import Finding, Result, Status
from bench.suite.cases import Case, Side
from bench.suite.schema import Mistake, listed


@dataclass(frozen=True)
class Inspection:
    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    """A sentence for each case that was not checked, or only in part."""
    failures: tuple[Result, ...] = ()
    """The cases that do not build."""
    checked: tuple[str, ...] = ()

    def __add__(self, other: "Inspection") -> "Inspection":
        return Inspection(
            self.findings + other.findings,
            self.notes + other.notes,
            self.failures + other.failures,
            self.checked + other.checked,
        )


@dataclass(frozen=True)
class _Request:
    head: Case
    base: Case | Unpaired | None
    profile: Profile
    changed_only: bool

    def answer(self, context: Context) -> Inspection:
        try:
            return self._check(context)
        except CannotEmulate as error:
            return _unchecked(self.head, str(error))

    def _check(self, context: Context) -> Inspection:
        name, side = self.head.name, context.sides["head"]
        context.stage("building", "head")
        head = CaseCheck(self.head, side, self.profile, context.scratch)
        head.plan.inputs  # noqa: B018 - a mistake in them is head's, not the base's
        base = self._base(context) if self.changed_only else None
        with suppress(Fault, Mistake):
            if base and head.plan.does_the_same_as(base.plan):
                return Inspection()
        context.stage("checking", "head")
        defects, old = head.run(), set[Defect]()
        if not (head.launches or defects):
            return _unchecked(self.head, head.gaps[0]) if head.gaps else Inspection()
        if defects and (base := base or self._base(context)):
            context.stage("checking the base", "base")
            with suppress(Fault, Mistake):
                old = inherited(defects, base.run(), _root(side), _root(base.plan.side))
        findings = (
            Finding(
                name=name,
                kind=defect.kind,
                file=defect.place.file,
                line=defect.place.line,
                message=defect.message,
                in_base=defect in old,
                allowed=defect.kind in listed(head.plan.benchmark.allow),
            )
            for defect in defects
        )
        notes = (f"The sanitiser checked {name} in part: {gap}." for gap in head.gaps)
        return Inspection(tuple(findings), tuple(notes), checked=(name,))

    def _base(self, context: Context) -> CaseCheck | None:
        """A base that is broken excuses nothing."""
        if isinstance(self.base, Case):
            context.stage("building the base", "base")
            with suppress(Fault, Mistake, CannotEmulate):
                return CaseCheck(self.base, context.sides["base"], self.profile, context.scratch)
        return None


def check_session(
    session: Session,
    only: Container[str] | None = None,
    *,
    changed_only: bool = True,
    profile: Profile | None = None,
    deadline: float = math.inf,
) -> Inspection:
    """Of the cases that `kernel_cases` chooses. None is begun after the `deadline`."""
    profile, found = profile or load_profile(DEFAULT_GPU), Inspection()
    with session.workers() as workers:
        pairs = kernel_cases(session, workers, profile, only).pairs
        for done, (case, base) in enumerate(pairs):
            if time.monotonic() > deadline:
                late = f"The sanitiser ran out of time with {counted(len(pairs) - done, 'case')} left."
                return found + Inspection(notes=(late,))
            session.job.progress(f"checking {case.name}", done, len(pairs))
            try:
                found += workers.ask(_Request(case, base, profile, changed_only), Inspection, SECONDS_A_STAGE)
            except WorkerError as error:
                failure = error.failure
                if failure.mistake_at is not None and only is None:
                    raise Mistake(failure.mistake_at, failure.message) from None
                found += _unchecked(case, failure.summary or failure.message)
                if failure.message.startswith("the build"):
                    result = Result(name=case.name, status=Status.ERROR, message=failure.message)
                    found += Inspection(failures=(result,))
    return found


def _unchecked(case: Case, reason: str) -> Inspection:
    return Inspection(notes=(f"The sanitiser could not check {case.name}: {reason.rstrip('.')}.",))


def _root(side: Side) -> Path:
    return side.code.root or side.code.folder
