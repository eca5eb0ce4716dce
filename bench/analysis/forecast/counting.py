"""One side of a case through the emulator, launch by launch."""

import os
import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from functools import cache
from pathlib import Path

from bench.analysis.compilers.assembler import Usage, assemble, read_usage
from bench.analysis.device import EmulatedDevice
from bench.analysis.emulator.batch import Launch
from bench.analysis.emulator.execution import Budget
from bench.analysis.emulator.memory import Region
from bench.analysis.forecast.counters import CaseCounts, LaunchCounts, count_launch
from bench.analysis.forecast.occupancy import occupancy
from bench.analysis.forecast.sampling import SAMPLE_STEPS, take_sample
from bench.analysis.profile import Profile
from bench.analysis.ptx.flow import flow_of
from bench.analysis.ptx.parser import Module
from bench.analysis.ptx.syntax import CannotEmulate
from bench.backends.kernel.device import Device
from bench.backends.kernel.plan import Plan
from bench.backends.kernel.trial import Trial
from bench.suite.cases import Case, Side

BUDGET_STEPS = 4e6
"""The work that all samples of one side may take together: about 20 s."""

_MOST_REGISTERS = re.compile(r"maxrregcount[= ](\d+)")
_PROXY_ARCHITECTURE = "sm_80"
"""Whose assembler counts the registers for a card of another maker."""


class Counting:
    def __init__(self, case: Case, side: Side, profile: Profile, scratch: Path) -> None:
        self._profile = profile
        self.device = EmulatedDevice(profile, side.code, scratch, self._inspect, lambda: _cpu(scratch))
        self.plan = Plan(case, side, self.device, scratch)
        self._budget = Budget(BUDGET_STEPS)
        self._launches: dict[Hashable, LaunchCounts] = {}
        self._times: Counter[Hashable] = Counter()

    def count(self) -> CaseCounts:
        plan = self.plan
        if any(step.upload or step.download for _, step in plan.benchmark.walk(())):
            raise CannotEmulate("transfers between host and device are not forecast")
        self.trial = Trial(plan)
        self.trial.run_once()
        launches = [(counts, self._times[key]) for key, counts in self._launches.items()]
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
        key = self._identity(launch)
        self._times[key] += 1
        if key in self._launches:
            return
        profile = self._profile
        usage = self._usage(launch, module)
        room = occupancy(launch, usage, profile)
        if not room.groups:
            raise CannotEmulate(
                f"the launch would fail: a work-group needs more {room.limit} than the card has"
            )
        # The more different launches a case has, the less each one's error matters.
        steps = SAMPLE_STEPS / (1 + len(self._launches))
        sample = take_sample(launch, profile, room.groups * profile.multiprocessors, self._budget, steps)
        self._launches[key] = count_launch(launch, sample, usage, room, profile)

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

    def _identity(self, launch: Launch) -> Hashable:
        """Equal for launches that are sure to do the same. Buffers that don't steer may have been swapped."""
        flow = flow_of(launch.kernel)
        read = {name for instruction in flow.steering for name in instruction.reads}
        arguments: list[Hashable] = []
        for parameter, argument in zip(launch.kernel.parameters, launch.arguments, strict=True):
            if isinstance(argument, bytes | int):
                arguments.append(argument if parameter.name in read else None)
            else:
                region = argument if isinstance(argument, Region) else argument.region
                steers = parameter.name in flow.steered_by
                arguments.append((region, self.device.writes[region.whole]) if steers else region.size)
        symbols = [
            self.device.writes[region] for name, region in launch.symbols.items() if name in flow.steered_by
        ]
        shape = launch.groups, launch.group_size, launch.offset, launch.dynamic_shared
        return launch.kernel, shape, tuple(arguments), tuple(symbols)


@cache
def _cpu(scratch: Path) -> Device | None:
    # On one thread, atomic operations come in the same order every time.
    os.environ.update(POCL_MAX_PTHREAD_COUNT="1", POCL_CPU_MAX_CU_COUNT="1")
    from bench.backends.opencl.device import OpenCLDevice
    from bench.backends.opencl.drivers import all_devices, device_kind

    kinds = [device_kind(device) for device in all_devices(scratch)]
    return OpenCLDevice(kinds.index("cpu"), scratch) if "cpu" in kinds else None
