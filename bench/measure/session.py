"""Take a suite through its programs and each chosen device, alone or against a base."""

import logging
from dataclasses import replace
from pathlib import Path

from bench.backends.command import measure_programs
from bench.errors import UnavailableError
from bench.measure.devices import find_devices, launch_floor, testbed_of
from bench.measure.host import Neighbours, turn_at
from bench.measure.job import Job, Pairing
from bench.measure.peak import CEILINGS, PEAK_SUITE, peak_from
from bench.measure.peak_cache import recall_peak, remember_peak
from bench.measure.protocol import Assignment, DeviceInfo
from bench.measure.roster import Lineup, Roster
from bench.measure.schedule import Schedule
from bench.measure.selection import select
from bench.measure.sides import open_sides
from bench.measure.tally import Tally, Unpaired
from bench.measure.workers import Workers
from bench.model import Comparison, Method, Peak, Result, Run, Status, Testbed, Verdict
from bench.suite.cases import Case
from bench.suite.schema import Mistake

_CEILINGS = Job(PEAK_SUITE, filter=CEILINGS, budget=0.6, most_rounds=2)

_log = logging.getLogger(__name__)


def run_suite(job: Job) -> list[Run]:
    """One run for each testbed."""
    return _measure(job, None)


def compare_suite(job: Job, pairing: Pairing) -> list[Run]:
    """Head's runs, with their paired comparisons."""
    bench_on = pairing.bench_on and pairing.bench_on.resolve()
    return _measure(
        job, replace(pairing, head=pairing.head.resolve(), base=pairing.base.resolve(), bench_on=bench_on)
    )


def _measure(job: Job, pairing: Pairing | None) -> list[Run]:
    with job.launcher.scratch() as scratch:
        session = _Session(job, pairing, scratch)
        try:
            return session.runs()
        except Mistake as mistake:
            raise session.sides.file.explain(mistake) from None


class _Session:
    def __init__(self, job: Job, pairing: Pairing | None, scratch: Path) -> None:
        self.sides = open_sides(job, pairing)
        self._job = job
        self._pairing = pairing
        self._scratch = scratch
        self._roster = Roster(job, self.sides)
        # Pinning changes times, so a run that has only its times to show keeps to one way.
        self._neighbours = Neighbours() if pairing else None

    def runs(self) -> list[Run]:
        programs = Lineup()
        if any(b.command for side in self.sides.by_role.values() for b in side.suite.benchmarks.values()):
            with self._workers(None) as workers:
                programs = self._roster.line_up(workers, programs=True)
        runs = []
        if not all(benchmark.command for benchmark in self.sides.file.suite.benchmarks.values()):
            runs = self._on_devices(len(programs.cases))
        self._roster.require_a_match()
        if programs.cases or programs.removed or not runs:
            runs.append(self._programs(programs, kernels=sum(len(run.comparisons) for run in runs)))
        return runs

    def _on_devices(self, programs: int) -> list[Run]:
        found = find_devices(self._job.launcher, self._scratch)
        devices, notices = select(self._job.device, found)
        runs, faults = [], []
        for device in devices:
            testbed = testbed_of(device, found.devices, self._job.label)
            try:
                with turn_at("cpu" if device.kind == "cpu" else f"{device.name} {device.index}"):
                    neighbours = Neighbours()
                    run = self._on_device(device, testbed, len(devices), programs)
                    run = run.replace(peak=self._peak(device, run, neighbours))
            except UnavailableError as error:
                faults.append(str(error))
                run = self._run(testbed, [Result(name="device", status=Status.ERROR, message=str(error))], [])
            runs.append(run.replace(notes=tuple(notices)))
        if len(faults) == len(devices):
            raise UnavailableError("\n".join([*faults, "`kernelwatch devices` says what to install."]))
        return runs

    def _on_device(self, device: DeviceInfo, testbed: Testbed, devices: int, programs: int) -> Run:
        job, pairing, head = self._job, self._pairing, self.sides.by_role["head"]
        with self._workers(device.index) as workers:
            job.progress(f"trying {device.name}", 0, 1)
            floor = launch_floor(workers, device)
            lineup = self._roster.line_up(workers, programs=False)
            tallies = [Tally(case, self._roster.terms(head, case), base) for case, base in lineup.cases]
            Schedule(
                workers,
                job.progress,
                skip_unchanged=bool(pairing and not pairing.measure_all),
                time_unchanged=bool(pairing and pairing.time_unchanged),
                siblings=devices * (job.shard.total if job.shard else 1),
                programs=programs,
                most_rounds=job.most_rounds,
            ).play(tallies)
        results = [result for tally in tallies for result in tally.results(floor)]
        comparisons = [comparison for tally in tallies for comparison in tally.comparisons()]
        comparisons += [
            Comparison(name=case.name, method=Method.PAIRED, verdict=Verdict.REMOVED)
            for case in lineup.removed
        ]
        if self._neighbours and self._neighbours.seen and testbed.facts.get("pinned") == "yes":
            _log.info("Other processes were busy, so PoCL's threads were not pinned.")
        return self._run(testbed, results, comparisons)

    def _peak(self, device: DeviceInfo, run: Run, neighbours: Neighbours) -> Peak | None:
        """A share of the roofline is an extra, so failing to find the ceilings costs nothing else."""

        def remember(ceilings: Run) -> Peak:
            disturbed = device.kind == "cpu" and neighbours.look()
            return remember_peak(run.testbed, peak_from(ceilings.results, device.cache), disturbed=disturbed)

        try:
            if self._job.suite == PEAK_SUITE and not (run.partial or run.shard):
                return remember(run)
            if not self._job.peak or not any(result.work for result in run.results):
                return None
            if known := recall_peak(run.testbed):
                return known
            job = replace(_CEILINGS, launcher=self._job.launcher, progress=self._job.progress)
            return remember(_Session(job, None, self._scratch)._on_device(device, run.testbed, 1, 0))
        except UnavailableError as error:
            _log.warning("No share of peak is shown: %s", error)
            return None

    def _programs(self, lineup: Lineup, kernels: int) -> Run:
        runnable = [(case, base) for case, base in lineup.cases if not case.skipped]
        head = [self._roster.program("head", case) for case, _ in runnable]
        theirs = [*(base for _, base in runnable if isinstance(base, Case)), *lineup.removed]
        with turn_at("cpu"):
            base = [self._roster.program("base", case) for case in theirs]
            run = measure_programs(head, base, self._job, self._pairing, kernels)
        skipped = [
            Result(name=case.name, status=Status.SKIPPED, message=case.skipped)
            for case, _ in lineup.cases
            if case.skipped
        ]
        comparisons = run.comparisons
        # A base whose suite is broken has no programs, which does not make head's new.
        if broken := next((b for _, b in runnable if isinstance(b, Unpaired) and b.reason), None):
            comparisons = tuple(c.replace(verdict=broken.verdict, reason=broken.reason) for c in comparisons)
        return run.replace(results=(*run.results, *skipped), comparisons=comparisons)

    def _workers(self, device: int | None) -> Workers:
        return Workers(
            self._job.launcher, Assignment(self._scratch, device, self.sides.by_role), self._neighbours
        )

    def _run(self, testbed: Testbed, results: list[Result], comparisons: list[Comparison]) -> Run:
        return Run(
            suite=self._job.name,
            testbed=testbed,
            shard=self._job.shard,
            partial=bool(self._job.filter),
            results=tuple(results),
            base=self._pairing.base_commit if self._pairing else None,
            comparisons=tuple(comparisons),
        )
