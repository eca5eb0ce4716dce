"""One side of a case through the emulator, launch by launch."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from bench.analysis.compilers.assembler import Usage, assemble, read_usage
from bench.analysis.device import EmulatedDevice, cpu_device
from bench.analysis.emulator.batch import Launch
from bench.analysis.emulator.execution import Budget
from bench.analysis.forecast.counters import CaseCounts, LaunchCounts, count_launch
from bench.analysis.forecast.model import total_by
from bench.analysis.forecast.occupancy import occupancy
from bench.analysis.forecast.sampling import SAMPLE_STEPS, take_sample
from bench.analysis.forecast.trace import Setting
from bench.analysis.profile import Profile
from bench.analysis.ptx.parser import Module
from bench.analysis.ptx.syntax import CannotEmulate, Kernel
from bench.backends.kernel.plan import Plan
from bench.backends.kernel.problem import Problems
from bench.backends.kernel.trial import Trial
from bench.measure.protocol import Fault
from bench.model import Resources
from bench.suite.cases import Case, Side

BUDGET_STEPS = 4e6
"""The work that all samples of one side may take together: about 20 s."""

_THINNING = 1 + 1 / 16
_MOST_REGISTERS = re.compile(r"maxrregcount[= ](\d+)")
_PROXY_ARCHITECTURE = "sm_80"
"""Whose assembler counts the registers for a card of another maker."""


class Counting:
    def __init__(
        self, case: Case, side: Side, profile: Profile, scratch: Path, other: "Counting | None" = None
    ) -> None:
        """Inputs and references that `other` has made are not made again."""
        self.device = EmulatedDevice(profile, side.code, scratch, self._inspect, lambda: cpu_device(scratch))
        self._problems: Problems = other._problems if other else Problems(self.device)
        self.plan = Plan(case, side, self.device, scratch, problems=self._problems)
        self.last_launch: Launch | None = None
        self.resources: Resources | None = None
        """The last launch's. They are known even where it can't be emulated."""
        self._profile = profile
        self._setting = Setting(profile, Budget(BUDGET_STEPS), self.plan.code.is_cuda)
        self._launches: list[LaunchCounts] = []
        self._times: Counter[int] = Counter()
        self._known: dict[Hashable, int] = {}
        """The place in `_launches` of what stands for each launch."""
        self._variety: Counter[Kernel] = Counter()
        self._latest: dict[Kernel, tuple[int, int]] = {}
        """For each kernel's last sampled launch, its place and the variety then."""

    @cached_property
    def trial(self) -> Trial:
        return Trial(self.plan)

    def written(self) -> dict[str, float]:
        """The bytes that the counted launches store in each buffer."""
        launches = enumerate(self._launches)
        return total_by(
            (name, size * self._times[n]) for n, one in launches for name, size in one.written.items()
        )

    def count(self) -> CaseCounts:
        plan = self.plan
        if any(step.upload or step.download for _, step in plan.benchmark.walk(())):
            raise CannotEmulate("transfers between host and device are not forecast")
        self.trial.run_once()
        if not self._launches:
            raise CannotEmulate("it launches no kernel")
        launches = [(counts, self._times[place]) for place, counts in enumerate(self._launches)]
        root = plan.side.code.root or plan.side.code.folder
        files = {place.file for counts, _ in launches for place in counts.lines if place}
        sources = {
            name: (root / name).read_text("utf-8-sig", "replace").split("\n")
            for name in files
            if (root / name).is_file()
        }
        return CaseCounts(
            launches,
            len(self.device.filled),
            sum(self.device.filled),
            plan.benchmark.cache == "cold",
            plan.code.is_cuda,
            sources,
        )

    def _inspect(self, launch: Launch, module: Module) -> None:
        self.last_launch, kernel = launch, launch.kernel
        if (key := self.device.identity(launch)) not in self._known:
            self._variety[kernel] += 1
            # Of hundreds of launches that differ, each that is sampled stands for a sixteenth more.
            if self._variety[kernel] >= self._latest.get(kernel, (0, 0))[1] * _THINNING:
                self._latest[kernel] = len(self._launches), self._variety[kernel]
                self._launches.append(self._sample(launch, module))
            self._known[key] = self._latest[kernel][0]
        self._times[self._known[key]] += 1

    def _sample(self, launch: Launch, module: Module) -> LaunchCounts:
        profile, usage = self._profile, self._usage(launch, module)
        room = occupancy(launch, usage, profile)
        self.resources = room.resources
        if not room.groups:
            raise Fault(f"the launch would fail: a work-group needs more {room.limit} than the card has")
        # The more different launches a case has, the less each one's error matters.
        steps = SAMPLE_STEPS / (1 + len(self._launches))
        sample = take_sample(launch, self._setting, room.groups * profile.multiprocessors, steps)
        return count_launch(launch, sample, usage, room, profile)

    def _usage(self, launch: Launch, module: Module) -> Usage:
        name, profile = launch.kernel.name, self._profile
        if self.plan.code.is_cuda:
            return read_usage(self.device.reports[name], name)
        target = profile.architecture if profile.architecture.startswith("sm_") else _PROXY_ARCHITECTURE
        asked = _MOST_REGISTERS.search(" ".join(self.plan.code.options))
        usage = assemble(module.text, name, target, int(asked[1]) if asked else None)
        room = occupancy(launch, usage, profile)
        if not room.groups and room.limit == "registers":
            # The driver's own compiler may need fewer than ours, so this is no reason to refuse.
            usage = assemble(module.text, name, target, profile.limits.registers // launch.width // 8 * 8)
        # The driver leaves an array with a varying index on the stack, where this assembler may not.
        arrays = sum(one.size for one in launch.kernel.variables.values() if one.space == "local")
        return replace(usage, stack_bytes=max(usage.stack_bytes, arrays))
