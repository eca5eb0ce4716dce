"""Which cases a job takes, and which case of the base each is compared with."""

import re
from dataclasses import dataclass, field

from bench.errors import InputError, suggestion
from bench.measure.job import Job
from bench.measure.protocol import Expand, Role
from bench.measure.sides import Sides
from bench.measure.tally import Terms, Unpaired
from bench.measure.workers import DEFAULT_TIMEOUT, WorkerError, Workers
from bench.model import DEFAULT_TOLERANCE, Verdict
from bench.suite.cases import Case, Program, Side
from bench.suite.rules import percentage
from bench.suite.schema import Mistake

_DEFAULT_PRECISION = "2%"


@dataclass(frozen=True)
class Lineup:
    cases: list[tuple[Case, Case | Unpaired | None]] = field(default_factory=list)
    """Head's cases, each with its base; None outside a paired run."""
    removed: list[Case] = field(default_factory=list)


class Roster:
    def __init__(self, job: Job, sides: Sides) -> None:
        self._job = job
        self._sides = sides
        self._names: list[str] = []
        self._programs = 0
        try:
            self._pattern = re.compile(job.filter or "")
        except re.error as error:
            raise InputError(f"the filter '{job.filter}' is not a regular expression: {error}") from None

    def line_up(self, workers: Workers, *, programs: bool) -> Lineup:
        """Programs go first: shards deal the kernels on from where the programs ended."""
        try:
            everything = _expand(workers, "head", programs)
        except WorkerError as error:
            raise Mistake(error.failure.mistake_at or ("benchmarks",), str(error)) from None
        self._names += [case.name for case in everything]
        chosen = self._share([case for case in everything if self._passes(case.name)], programs)
        if "base" not in self._sides.by_role:
            return Lineup([(case, self._sides.no_base) for case in chosen])
        try:
            theirs = {case.name: case for case in _expand(workers, "base", programs) if not case.skipped}
        except WorkerError as error:
            broken = Unpaired(Verdict.INCOMPARABLE, f"base broken: {error}")
            return Lineup([(case, broken) for case in chosen])
        head = self._sides.by_role["head"]
        partners = {
            case.name: theirs.pop(case.name, None)
            or theirs.pop(case.renamed(head.benchmark(case).renamed_from) or "", None)
            for case in everything
        }
        is_first = not self._job.shard or self._job.shard.index == 1
        return Lineup(
            [(case, partners[case.name] or Unpaired(Verdict.NEW)) for case in chosen],
            [case for case in theirs.values() if is_first and self._passes(case.name)],
        )

    def require_a_match(self) -> None:
        if self._names and not any(map(self._passes, self._names)):
            names = dict.fromkeys(name.partition("[")[0] for name in self._names)
            advice = suggestion(self._pattern.pattern, self._names if "[" in self._pattern.pattern else names)
            raise Mistake(("benchmarks",), f"the filter '{self._job.filter}' matches no case; {advice}")

    def terms(self, side: Side, case: Case, timeout: float = DEFAULT_TIMEOUT) -> Terms:
        benchmark = side.benchmark(case)
        tolerance = percentage(benchmark.tolerance) if benchmark.tolerance else self._job.tolerance
        return Terms(
            timeout=benchmark.timeout or timeout,
            budget=self._job.budget or benchmark.budget,
            precision=percentage(benchmark.precision or _DEFAULT_PRECISION),
            tolerance=tolerance or DEFAULT_TOLERANCE,
            muted=not benchmark.alert,
            renamed_from=case.renamed(benchmark.renamed_from),
            cold=benchmark.cache == "cold",
        )

    def program(self, role: Role, case: Case) -> Program:
        side = self._sides.by_role[role]
        terms = self.terms(side, case, Program.timeout)
        return Program(
            name=case.name,
            benchmark=case.benchmark,
            folder=side.code.folder,
            command=case.commands["command"],
            axes=case.labels,
            build=case.commands.get("build"),
            tool=side.benchmark(case).tool,
            timeout=terms.timeout,
            budget=terms.budget,
            tolerance=terms.tolerance,
            muted=terms.muted,
            renamed_from=terms.renamed_from,
        )

    def _passes(self, name: str) -> bool:
        # A name pasted whole has brackets that the pattern would read as a set.
        return name == self._job.filter or bool(self._pattern.search(name))

    def _share(self, cases: list[Case], programs: bool) -> list[Case]:
        dealt, shard = 0 if programs else self._programs, self._job.shard
        if programs:
            self._programs = len(cases)
        return cases[(shard.index - 1 - dealt) % shard.total :: shard.total] if shard else cases


def _expand(workers: Workers, role: Role, programs: bool) -> list[Case]:
    return workers.ask(Expand(role, programs), list[Case])
