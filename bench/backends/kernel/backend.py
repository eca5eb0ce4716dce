"""Kernel cases in the measuring loop, on any Device."""

import statistics
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from operator import attrgetter
from time import monotonic
from typing import TYPE_CHECKING, Any, cast

from bench.errors import UnavailableError
from bench.measure.backend import Backend, Context, Key, Target, Trial
from bench.measure.host import host_facts
from bench.measure.protocol import BUILD_GRACE, DeviceInfo, DeviceList, Request, Role, Round, Unpaired
from bench.measure.workers import WorkerError, Workers, pocl_settings
from bench.model import TIME, WORKLOAD_CHANGED, Result, Testbed, Verdict, Work

if TYPE_CHECKING:
    from bench.backends.kernel.device import Device
    from bench.backends.kernel.nvml import Monitor
    from bench.backends.kernel.outputs import Outputs
    from bench.backends.kernel.plan import Plan
    from bench.backends.kernel.problem import Problems
    from bench.backends.kernel.trial import Trial as SideTrial

WALL_TIME = "wall_time"
_LOOK_EVERY = 0.02
"""Seconds between two readings of a GPU's throttle reasons."""
_SHARED = "another process was using the GPU"
_HOST_CLOCK = "timed by the host, because the device's clock disagrees with it"


class KernelBackend(Backend):
    """The manager imports this too, so NumPy and the drivers wait until a worker needs them."""

    @abstractmethod
    def open_device(self) -> "Device": ...

    @cached_property
    def device(self) -> "Device":
        return self.open_device()

    @cached_property
    def launch_floor(self) -> float:
        self.context.stage("building a trivial kernel", grace=BUILD_GRACE)
        return self.device.launch_floor()

    def probe(self) -> dict[str, Any]:
        """A driver can list a device that it can't build for, so a launch comes before any trust in it."""
        _ = self.launch_floor
        return {"device": self.device.facts}

    @contextmanager
    def prepare(self, request: Round) -> Iterator[Trial]:
        floor = self.launch_floor if request.number == 0 else 0.0
        self._problems.trim()
        plans = {}
        for role in request.cases:
            plans[role] = self.plan(role, request)
            _ = plans[role].checks  # A mistake in them is this side's, and so must show now.
        trial = KernelTrial(plans, request, floor, self._monitor)
        if request.number == 0 and "base" in plans:
            if request.skip_unchanged and plans["head"].does_the_same_as(plans["base"]):
                trial.unpaired = Unpaired(Verdict.UNCHANGED)
            elif difference := plans["head"].workload.difference(plans["base"].workload):
                trial.unpaired = Unpaired(Verdict.INCOMPARABLE, f"{WORKLOAD_CHANGED}: {difference}")
            if trial.unpaired:
                del plans["base"]
        yield trial

    def plan(self, role: Role, request: Round) -> "Plan":
        from bench.backends.kernel.plan import Plan

        def stage(activity: str, grace: float) -> None:
            self.context.stage(activity, role, grace)

        side, scratch = self.context.sides[role], self.context.scratch
        return Plan(request.cases[role], side, self.device, scratch, stage, self._problems)

    @cached_property
    def _problems(self) -> "Problems":
        from bench.backends.kernel.problem import Problems

        return Problems(self.device)

    @cached_property
    def _monitor(self) -> "Monitor | None":
        if not self.device.nvidia_pci:
            return None
        from bench.backends.kernel.nvml import Monitor

        return Monitor(*self.device.nvidia_pci)


class TryDevice:
    """Build, run and check a trivial kernel. The answer is its time."""

    def answer(self, context: Context) -> float:
        return cast("KernelBackend", context.backend).launch_floor


def list_in_worker(request: Request, language: str, context: Context) -> DeviceList:
    """A driver may crash as it loads, and a process that has loaded one must not fork."""
    with Workers(context) as workers:
        try:
            return workers.ask(request, DeviceList)
        except WorkerError as error:
            raise UnavailableError(f"the {language} devices could not be listed: {error}") from None


def device_target(backend: str, device: DeviceInfo, present: Sequence[DeviceInfo], label: str) -> Target:
    facts = {"device": device.board or device.name, "driver": f"{device.platform} {device.driver}"}
    if device.board:
        facts["architecture"] = device.name
    if device.kind == "cpu":
        facts = host_facts() | facts | {"threads": str(device.compute_units)}
        if device.platform == "Portable Computing Language":
            facts["pinned"] = "yes" if pocl_settings()["POCL_AFFINITY"] == "1" else "no"
    product = attrgetter("name", "board", "platform")
    if place := [other for other in present if product(other) == product(device)].index(device):
        facts["instance"] = str(place + 1)
    # A GPU's context takes longer to make than a round, and each round has new buffers anyway.
    return Target(backend, Testbed(label=label, facts=facts), device, fresh_workers=device.kind != "gpu")


class KernelTrial(Trial):
    def __init__(
        self, plans: dict[Role, "Plan"], request: Round, launch_floor: float, monitor: "Monitor | None"
    ) -> None:
        self._plans = plans
        self._request = request
        self._launch_floor = launch_floor
        self._monitor = monitor
        self._next_look = 0.0
        self._sides: dict[Role, SideTrial] = {}
        self._outputs: dict[Role, Outputs] = {}
        self._host_clock = any(_HOST_CLOCK in result.notes for result in request.described)

    def check(self, role: Role, *, after_timing: bool) -> None:
        from bench.backends.kernel.trial import Trial as SideTrial

        if role not in self._sides:
            self._sides[role] = SideTrial(self._plans[role], next(iter(self._sides.values()), None))
        self._sides[role].check(after_timing=after_timing)
        is_first = not after_timing and not self._request.number
        if is_first and "base" in self._plans and not self._plans["head"].checks:
            self._outputs[role] = self._sides[role].outputs()
            if len(self._outputs) == 2:
                self.differs = self._difference(self._outputs.pop("head"), self._outputs.pop("base"))

    def sample(self, role: Role) -> dict[Key, float]:
        on_device, wall = self._sides[role].sample()
        if self._monitor and not self.disturbed and monotonic() > self._next_look:
            self.disturbed = self._monitor.throttling()
            self._next_look = monotonic() + _LOOK_EVERY
        return {("", TIME): on_device, ("", WALL_TIME): wall}

    def results(self, role: Role, samples: Mapping[Key, list[float]]) -> list[Result]:
        self._sides.clear()  # The host baseline needs the memory.
        on_device, wall = samples["", TIME], samples["", WALL_TIME]
        first, several_steps = not self._request.number and role == "head", self._plans["head"].several_steps
        if first:
            self._host_clock = not clocks_agree(on_device, wall, several_steps)
        # A coarse clock may not tick during a launch.
        times = {("", TIME): [max(time, 1e-9) for time in (wall if self._host_clock else on_device)]}
        results = super().results(role, times | ({("", WALL_TIME): wall} if several_steps else {}))
        results = self._described(results) if first else results
        if role == "head" and self._monitor and self._monitor.other_processes():
            results[0] = results[0].replace(notes=(*results[0].notes, _SHARED))
        return results

    def _difference(self, head: "Outputs", base: "Outputs") -> str | None:
        from bench.backends.kernel.outputs import differences

        if not (found := differences(head, base)):
            return None
        # A base that can't repeat its own output is no reference for values, but it does write them.
        self._sides["base"].run_once()
        unsteady = differences(self._sides["base"].outputs(), base)
        kept = (text for name, text in found.items() if name not in unsteady or not head.has_results(name))
        return next((f"the output differs from the base's: {text}" for text in kept), None)

    def _described(self, results: list[Result]) -> list[Result]:
        plan = self._plans["head"]
        about, notes = plan.describe(), [_HOST_CLOCK] if self._host_clock else []
        time, *others = (result.replace(checked=about.checked, workload=about.workload) for result in results)
        if statistics.median(time.samples) < 2 * self._launch_floor:
            notes.append("near the time of an empty launch, so mostly overhead")
        work = Work(
            bytes=about.bytes,
            flops=about.flops,
            double=about.double,
            transfer=about.transfer,
            footprint=None if plan.benchmark.cache == "cold" else about.footprint,
        )
        stated = about.bytes or about.flops
        return [
            time.replace(work=work if stated else None, host_time=about.host_time, notes=tuple(notes)),
            *others,
        ]


def clocks_agree(on_device: list[float], wall: list[float], several_steps: bool) -> bool:
    """Events can't outlast the wait for them, and one long launch fills most of its wait at least once."""
    shares = [inner / outer for inner, outer in zip(on_device, wall, strict=True)]
    too_short = not several_steps and len(shares) > 4 and min(wall) > 0.005 and max(shares) < 0.1
    return 0 < statistics.median(shares) < 1.1 and not too_short
