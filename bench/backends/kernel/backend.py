"""Kernel cases in the measuring loop, on any Device."""

import statistics
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bench.measure.backend import Backend, Key, Trial
from bench.measure.protocol import BUILD_GRACE, Role, Round, Unpaired
from bench.model import TIME, WORKLOAD_CHANGED, Result, Verdict, Work

if TYPE_CHECKING:
    from bench.backends.kernel.device import Device
    from bench.backends.kernel.plan import Plan
    from bench.backends.kernel.trial import Trial as SideTrial

WALL_TIME = "wall_time"
_HOST_CLOCK = "timed by the host, because the device's clock disagrees with it"


class KernelBackend(Backend):
    """The manager imports this too, so NumPy and the drivers wait until a worker needs them."""

    @abstractmethod
    def open_device(self) -> "Device": ...

    @abstractmethod
    def time_empty_launch(self) -> float: ...

    @cached_property
    def device(self) -> "Device":
        return self.open_device()

    @cached_property
    def launch_floor(self) -> float:
        self.context.stage("building a trivial kernel", grace=BUILD_GRACE)
        return self.time_empty_launch()

    def probe(self) -> dict[str, Any]:
        """A driver can list a device that it can't build for, so a launch comes before any trust in it."""
        _ = self.launch_floor
        return {"device": self.device.facts}

    @contextmanager
    def prepare(self, request: Round) -> Iterator[Trial]:
        floor = self.launch_floor if request.number == 0 else 0.0
        plans = {role: self._plan(role, request) for role in request.cases}
        trial = KernelTrial(plans, request, floor)
        if request.number == 0 and "base" in plans:
            if request.skip_unchanged and plans["head"].does_the_same_as(plans["base"]):
                trial.unpaired = Unpaired(Verdict.UNCHANGED)
            elif difference := plans["head"].workload.difference(plans["base"].workload):
                trial.unpaired = Unpaired(Verdict.INCOMPARABLE, f"{WORKLOAD_CHANGED}: {difference}")
            if trial.unpaired:
                del plans["base"]
        yield trial

    def _plan(self, role: Role, request: Round) -> "Plan":
        from bench.backends.kernel.plan import Plan

        def stage(activity: str, grace: float) -> None:
            self.context.stage(activity, role, grace)

        plan = Plan(request.cases[role], self.context.sides[role], self.device, self.context.scratch, stage)
        _ = plan.checks  # A mistake in them is this side's, and so must show now.
        return plan


class KernelTrial(Trial):
    def __init__(self, plans: dict[Role, "Plan"], request: Round, launch_floor: float) -> None:
        self._plans = plans
        self._request = request
        self._launch_floor = launch_floor
        self._sides: dict[Role, SideTrial] = {}
        self._host_clock = any(_HOST_CLOCK in result.notes for result in request.described)

    def check(self, role: Role, *, after_timing: bool) -> None:
        from bench.backends.kernel.trial import Trial as SideTrial

        if role not in self._sides:
            self._sides[role] = SideTrial(self._plans[role], next(iter(self._sides.values()), None))
        self._sides[role].check(after_timing=after_timing)

    def sample(self, role: Role) -> dict[Key, float]:
        on_device, wall = self._sides[role].sample()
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
        return self._described(results) if first else results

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
