"""Take a suite through each back end and each of its targets, alone or against a base."""

import logging
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench.errors import UnavailableError
from bench.measure.backend import BACKENDS, Context, Target, backend_class, backend_of
from bench.measure.cases import CaseFilter, Expand, Selection
from bench.measure.host import Neighbours, turn_at
from bench.measure.job import Job, Pairing
from bench.measure.loop import Loop
from bench.measure.measurement import Measurement
from bench.measure.peak import CEILINGS, peak_from, recall_peak, remember_peak
from bench.measure.protocol import Role, Unpaired
from bench.measure.sides import open_sides
from bench.measure.workers import InProcess, WorkerError, Workers
from bench.model import Comparison, Method, Peak, Result, Run, Status, Verdict
from bench.suite.cases import Case
from bench.suite.schema import Mistake

_log = logging.getLogger(__name__)


def run_suite(job: Job) -> list[Run]:
    """One run for each testbed."""
    with open_session(job) as session:
        return session.measure()


def compare_suite(job: Job, pairing: Pairing) -> list[Run]:
    """Head's runs, with their paired comparisons."""
    with open_session(job, pairing) as session:
        return session.measure()


@contextmanager
def open_session(job: Job, pairing: Pairing | None = None) -> Iterator["Session"]:
    """Load both sides' suites and run their `setup`. A Mistake raised inside gets its file and line."""
    with job.launcher.scratch() as scratch:
        session = Session(job, pairing and pairing.resolved(), scratch)
        try:
            yield session
        except Mistake as mistake:
            raise session.sides.file.explain(mistake) from None


class Session:
    def __init__(self, job: Job, pairing: Pairing | None, scratch: Path) -> None:
        self.job = job
        self.pairing = pairing
        self.scratch = scratch
        self.filter = CaseFilter(job)
        self.sides = open_sides(job, pairing, scratch)
        self._names: dict[str, list[str]] = {}
        # Pinning changes times, so a run that has only its times to show keeps to one way.
        self._neighbours = Neighbours() if pairing else None

    def workers(self, target: Target | None = None) -> Workers:
        return Workers(self._context(target), self._neighbours)

    def select(
        self,
        workers: Workers,
        backends: Collection[str],
        names: Mapping[str, Any] | None = None,
        dealt: int | None = 0,
    ) -> Selection:
        """The job's cases on these back ends. With `names`, such as `device`, the workers need no target."""

        def cases(role: Role) -> list[Case]:
            return workers.ask(Expand(role, self._benchmarks(role, backends), names), list[Case])

        try:
            ours = cases("head")
        except WorkerError as error:
            if error.role is None and names is None:
                raise UnavailableError(str(error)) from None
            raise Mistake(error.failure.mistake_at or ("benchmarks",), str(error)) from None
        try:
            theirs = cases("base") if "base" in self.sides.by_role else self.sides.no_base
        except WorkerError as error:
            theirs = Unpaired(Verdict.INCOMPARABLE, f"base broken: {error}")
        return self.filter.select(self.sides.by_role["head"], ours, theirs, dealt)

    def measure(self) -> list[Run]:
        """One run for each testbed, the devices' first."""
        targets = {name: self._targets(name) for name in self._backends()}
        count = sum(map(len, targets.values()))
        runs: dict[str, Run] = {}
        for found in targets.values():
            for run in self._on_targets(found, count):
                runs[run.testbed.id] = _joined(runs[run.testbed.id], run) if run.testbed.id in runs else run
        self.filter.require_a_match([name for names in self._names.values() for name in names])
        ordered = sorted(runs.values(), key=lambda run: "device" not in run.testbed.facts)
        return [run for run in ordered if run.results or run.comparisons] or ordered[:1]

    def _targets(self, backend: str) -> list[Target]:
        known = self.job.shared.targets if self.job.shared else {}
        if backend not in known:
            known[backend] = backend_class(backend).targets(backend, self.job, self.scratch)
        return known[backend]

    def _backends(self) -> list[str]:
        """One that only the base uses is asked what was removed, unless that would need a device."""
        return [
            name
            for name in BACKENDS
            if self._benchmarks("head", [name])
            or (self._benchmarks("base", [name]) and not backend_class(name).in_worker)
        ]

    def _benchmarks(self, role: Role, backends: Collection[str]) -> list[str]:
        side = self.sides.by_role.get(role)
        benchmarks = side.suite.benchmarks if side else {}
        return [name for name, benchmark in benchmarks.items() if backend_of(benchmark) in backends]

    def _on_targets(self, targets: list[Target], count: int) -> list[Run]:
        """A device that does not work costs only its own run, as long as another does."""
        runs, faults = [], []
        for target in targets:
            device = target.device
            try:
                with turn_at(f"{device.name} {device.index}" if device and device.kind != "cpu" else "cpu"):
                    neighbours = Neighbours()
                    run = self._on_target(target, count)
                    runs.append(run.replace(peak=self._peak(target, run, neighbours)))
            except UnavailableError as error:
                faults.append(
                    f"{device.name} ({device.platform}) does not work: {error}" if device else str(error)
                )
                runs.append(
                    self._run(target, [Result(name="device", status=Status.ERROR, message=faults[-1])])
                )
        if faults and len(faults) == len(targets):
            raise UnavailableError("\n".join([*faults, "`kernelwatch devices` says what to install."]))
        return runs

    def _on_target(self, target: Target, count: int) -> Run:
        job = replace(self.job, rules=self.job.rules.on(target.testbed))
        backend, head = backend_class(target.backend), self.sides.by_role["head"]
        earlier = [name for other, names in self._names.items() if other != target.backend for name in names]
        with self.workers(target) as workers:
            job.progress(f"trying {target.testbed.hardware}", 0, 1)
            selection = self.select(workers, [target.backend], dealt=sum(map(self.filter.passes, earlier)))
            self._names[target.backend] = [
                *dict.fromkeys([*self._names.get(target.backend, ()), *selection.names])
            ]
            measurements = [
                Measurement(case, base, head.benchmark(case), backend.defaults, job, self.pairing)
                for case, base in selection.pairs
            ]
            batches: dict[Hashable, list[Measurement]] = defaultdict(list)
            for measurement in measurements:
                batches[backend.batch(measurement.cases)].append(measurement)
            runner = workers if backend.in_worker else InProcess(self._context(target))
            siblings = count * (job.shard.total if job.shard else 1)
            Loop(runner, job.progress, siblings, job.most_rounds).run(list(batches.values()))
        unpinned = self._neighbours and self._neighbours.seen and target.testbed.facts.get("pinned") == "yes"
        if unpinned and not self.job.shared:  # A series of jobs would say so again and again.
            _log.info("Other processes were busy, so PoCL's threads were not pinned.")
        comparisons = [comparison for one in measurements for comparison in one.comparisons()]
        comparisons += [
            Comparison(name=case.name, method=Method.PAIRED, verdict=Verdict.REMOVED)
            for case in selection.removed
        ]
        results = [result for one in measurements for result in one.results()]
        return self._run(target, results).replace(comparisons=tuple(comparisons))

    def _peak(self, target: Target, run: Run, neighbours: Neighbours) -> Peak | None:
        """A share of the roofline is an extra, so failing to find the ceilings costs nothing else."""
        suite, device = backend_class(target.backend).peak_suite, target.device
        if not suite or not device:
            return None

        def remember(ceilings: Run) -> Peak:
            disturbed = device.kind == "cpu" and neighbours.look()
            return remember_peak(run.testbed, peak_from(ceilings.results, device.cache), disturbed=disturbed)

        try:
            if self.job.suite == suite and not (run.partial or run.shard):
                return remember(run)
            if not self.job.peak or not any(result.work for result in run.results):
                return None
            if known := recall_peak(run.testbed):
                return known
            job = Job(suite, filter=CEILINGS, budget=0.6, most_rounds=2)
            job = replace(job, launcher=self.job.launcher, progress=self.job.progress)
            return remember(Session(job, None, self.scratch)._on_target(target, 1))
        except UnavailableError as error:
            _log.warning("No share of peak is shown: %s", error)
            return None

    def _context(self, target: Target | None) -> Context:
        compiled = self.job.shared.compiler_cache if self.job.shared else None
        return Context(self.scratch, self.sides.by_role, target, self.job.launcher, compiled)

    def _run(self, target: Target, results: list[Result]) -> Run:
        return Run(
            suite=self.job.name,
            testbed=target.testbed,
            shard=self.job.shard,
            partial=bool(self.job.filter),
            results=tuple(results),
            base=self.pairing.base_commit if self.pairing else None,
            notes=target.notes,
        )


def _joined(one: Run, other: Run) -> Run:
    return one.replace(
        results=one.results + other.results,
        comparisons=one.comparisons + other.comparisons,
        notes=one.notes + other.notes,
    )
