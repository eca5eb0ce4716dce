"""Takes each program through its build, a first run that is thrown away, and its samples."""

import logging
import math
import statistics
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.backends.command.contender import Contender
from bench.backends.command.duel import Duel, without_ratio
from bench.backends.command.provenance import audited, kept_from_head
from bench.backends.command.workplace import ProgramError, Workplace, workplace
from bench.measure.host import host_facts
from bench.measure.job import Job, Pairing
from bench.model import TIME, Better, Comparison, Result, Run, Status, Testbed, Verdict
from bench.suite.cases import Program

_log = logging.getLogger(__name__)

_PAIRED_BUDGET = 60.0
_UNPAIRED_BUDGET = 10.0
_FEWEST_SAMPLES = 5
_MOST_SAMPLES = 30
_PRECISION = 0.01


@dataclass
class Builder:
    """Runs each build command of one side once, and remembers how it failed."""

    place: Workplace
    is_base: bool = False
    failures: dict[tuple[Path, str], ProgramError | None] = field(default_factory=dict)

    def contender(self, program: Program) -> Contender:
        if not program.build:
            return Contender(program, self.place)
        key = program.folder, program.build
        if key not in self.failures:
            self.failures[key] = self._build(program.build, program)
            self.place = self.place.refreshed()
        return Contender(program, self.place, self.failures[key])

    def _build(self, command: str, program: Program) -> ProgramError | None:
        trees = self.place.relocation
        try:
            with kept_from_head(trees) if trees and self.is_base else nullcontext():
                self.place.execute("build", command, program.folder, program.timeout)
        except ProgramError as error:
            return error
        return None


def measure_programs(
    head: Sequence[Program],
    base: Sequence[Program] | None,
    job: Job,
    pairing: Pairing | None,
    kernels: int = 0,
) -> Run:
    """`kernels` is the number of other cases that share the suite's false-alarm rate."""
    results: dict[str, list[Result]] = {}
    comparisons: list[Comparison] = []
    unmatched = {program.name: program for program in base or ()}
    cases = (len(head) + kernels) * (job.shard.total if job.shard else 1)
    roots = (pairing.head, pairing.base) if pairing else ()
    with workplace(job.launcher, *roots) as place:
        ours = Builder(place)
        theirs = Builder(place.opposite(), is_base=True) if place.relocation else ours
        for done, program in enumerate(_by_build(head)):
            job.progress(program.name, done, len(head))
            earlier = unmatched.pop(program.name, None) or unmatched.pop(program.renamed_from or "", None)
            budget = job.budget or program.budget
            if pairing and earlier:
                # Head builds last, so that an environment that both install into is left with head.
                rival = theirs.contender(_inside(earlier, pairing.base, pairing))
                contender = ours.contender(_inside(program, pairing.head, pairing))
                comparisons += _compare(Duel(contender, rival, cases), budget)
            else:
                contender = ours.contender(_inside(program, pairing.head, pairing) if pairing else program)
                contender.warm_up()
                _sample_alone(contender, budget)
                comparisons += _new(contender) if pairing else []
            results[program.name] = list(contender.results().values())
        job.progress("", len(head), len(head))
    comparisons += [without_ratio(name, TIME, Verdict.REMOVED) for name in unmatched]
    return Run(
        suite=job.name,
        testbed=Testbed(label=job.label, facts=host_facts()),
        shard=job.shard,
        partial=bool(job.filter),
        results=tuple(result for program in head for result in results[program.name]),
        base=pairing.base_commit if pairing else None,
        comparisons=tuple(comparisons),
    )


def _by_build(programs: Sequence[Program]) -> list[Program]:
    """Cases run straight after their build, since the next build may overwrite what it made."""
    groups: dict[tuple[Path, str | None], list[Program]] = {}
    for program in programs:
        groups.setdefault((program.folder, program.build), []).append(program)
    return [program for group in groups.values() for program in group]


def _inside(program: Program, root: Path, pairing: Pairing) -> Program:
    """With `bench-on` the commands come from one tree, but each side still runs them in its own."""
    if pairing.bench_on and program.folder.is_relative_to(pairing.bench_on):
        return replace(program, folder=root / program.folder.relative_to(pairing.bench_on))
    return program


def _compare(duel: Duel, budget: float | None) -> list[Comparison]:
    head, base = duel.head, duel.base
    if not head.failure:
        # Before head's own first run, since the audit empties both sides' bytecode.
        base.warm_up(audited(base.place, base.program, head.program))
    seconds = head.warm_up()
    if head.failure:
        return []
    if not base.failure:
        duel.fight(budget or _PAIRED_BUDGET, 2 * seconds)
    if base.failure:
        _log.warning("%s cannot be compared with the base: %s", head.program.name, base.failure)
    if base.failure or not duel.series:
        _sample_alone(head, budget)
    return list(duel.comparisons())


def _new(contender: Contender) -> list[Comparison]:
    results = contender.results().values()
    judged = (row for row in results if row.status is Status.OK and row.better is not Better.UNKNOWN)
    return [without_ratio(*result.key, Verdict.NEW) for result in judged]


def _sample_alone(contender: Contender, budget: float | None) -> None:
    deadline = time.monotonic() + (budget or _UNPAIRED_BUDGET)
    for taken in range(1, _MOST_SAMPLES + 1):
        contender.sample()
        precise = taken >= _FEWEST_SAMPLES and all(
            _precise(contender.values(key)) for key in contender.samples
        )
        if precise or contender.failure or time.monotonic() >= deadline:
            return


def _precise(values: Sequence[float]) -> bool:
    return statistics.pstdev(values) / math.sqrt(len(values)) <= _PRECISION * abs(statistics.fmean(values))
