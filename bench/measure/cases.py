"""Which cases a job takes, and which case of the base each is compared with."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from bench.errors import InputError, suggestion
from bench.measure.backend import Context
from bench.measure.job import Job
from bench.measure.protocol import Role, Unpaired
from bench.model import TIME, Verdict
from bench.suite.cases import Case, Side
from bench.suite.expansion import case_scope, expand
from bench.suite.schema import Mistake
from bench.suite.sources import read_code


@dataclass(frozen=True)
class Expand:
    """Ask a worker for the cases of some of one side's benchmarks, since that evaluates the suite's code."""

    role: Role
    benchmarks: Collection[str]
    names: Mapping[str, Any] | None = None
    """What the suite may use, such as `device`; by default what the target's back end gives."""

    def answer(self, context: Context) -> list[Case]:
        names = context.backend.probe() if self.names is None else self.names
        context.stage("reading the suite", self.role)
        side = context.sides[self.role]
        chosen = {name: one for name, one in side.suite.benchmarks.items() if name in self.benchmarks}
        cases = expand(replace(side.suite, benchmarks=chosen), names)
        if self.role == "head":
            _find_files(side, cases, names)
        return cases


def _find_files(side: Side, cases: list[Case], names: Mapping[str, Any]) -> None:
    """A missing file should stop the run now, rather than after the cases before it."""
    for case in {case.benchmark: case for case in cases if not case.skipped}.values():
        benchmark = side.benchmark(case)
        if benchmark.source:
            if side.suite.hooks:
                side.data.find(side.suite.hooks, ("hooks",))
            read_code(benchmark, case_scope(benchmark, case.axes, names, case.at), side, case.at)


@dataclass(frozen=True)
class Selection:
    pairs: list[tuple[Case, Case | Unpaired | None]]
    """Head's chosen cases, each with the base's; None outside a paired run."""
    removed: list[Case]
    names: list[str]
    """Of all head's cases, chosen or not."""


class CaseFilter:
    """A job's `filter` and `shard`."""

    def __init__(self, job: Job) -> None:
        self._filter, self._shard = job.filter, job.shard
        self._rules = job.rules
        try:
            self._pattern = re.compile(job.filter or "")
        except re.error as error:
            raise InputError(f"the filter '{job.filter}' is not a regular expression: {error}") from None

    def passes(self, name: str) -> bool:
        # A name pasted whole has brackets that the pattern would read as a set.
        return name == self._filter or bool(self._pattern.search(name))

    def select(
        self, head: Side, ours: list[Case], theirs: list[Case] | Unpaired | None, dealt: int | None
    ) -> Selection:
        """`dealt` cases have already been dealt to the shards. With None, those of every shard are taken."""
        chosen, shard = [case for case in ours if self.passes(case.name)], self._shard
        if shard and dealt is not None:
            chosen = chosen[(shard.index - 1 - dealt) % shard.total :: shard.total]
        names = [case.name for case in ours]
        if not isinstance(theirs, list):
            return Selection([(case, theirs) for case in chosen], [], names)
        left = {case.name: case for case in theirs if not case.skipped}
        partners = {
            case.name: left.pop(case.name, None) or left.pop(self._earlier_name(head, case), None)
            for case in ours
        }
        removed = [case for case in left.values() if self.passes(case.name)]
        pairs: list[tuple[Case, Case | Unpaired | None]] = [
            (case, partners[case.name] or Unpaired(Verdict.NEW)) for case in chosen
        ]
        return Selection(pairs, [] if shard and shard.index > 1 else removed, names)

    def _earlier_name(self, head: Side, case: Case) -> str:
        by_rule = self._rules.settings(case.name, TIME).get("renamed_from")
        return by_rule or case.renamed(head.benchmark(case).renamed_from) or ""

    def require_a_match(self, names: list[str]) -> None:
        if names and not any(map(self.passes, names)):
            benchmarks = dict.fromkeys(name.partition("[")[0] for name in names)
            advice = suggestion(self._pattern.pattern, names if "[" in self._pattern.pattern else benchmarks)
            raise Mistake(("benchmarks",), f"the filter '{self._filter}' matches no case; {advice}")
