"""One side of a case through the sanitiser, launch by launch."""

from collections import Counter
from collections.abc import Hashable
from pathlib import Path

from bench.analysis.device import EmulatedDevice, cpu_device
from bench.analysis.emulator.batch import Launch
from bench.analysis.emulator.execution import OverBudget
from bench.analysis.emulator.memory import Region
from bench.analysis.profile import Profile
from bench.analysis.ptx.parser import Module
from bench.analysis.ptx.syntax import CannotEmulate, Kernel
from bench.analysis.sanitiser.defects import Defect, Defects
from bench.analysis.sanitiser.sampling import LaunchCheck
from bench.backends.kernel.device import Device
from bench.backends.kernel.plan import Plan
from bench.backends.kernel.trial import Trial
from bench.measure.protocol import Fault
from bench.model import FindingKind
from bench.suite.cases import Case, Side

LAUNCH_STEPS = 130_000
"""The work for a kernel's first launch, about a second."""
REPEAT_STEPS = 250_000
"""The work for all launches of kernels that were launched before."""


class CaseCheck:
    def __init__(self, case: Case, side: Side, profile: Profile, scratch: Path) -> None:
        """Builds the code, and raises a Fault where that fails."""
        self.launches = 0
        """Those that were checked."""
        self.gaps: list[str] = []
        """What was left unchecked, and why."""
        self._scratch = scratch
        self._device = EmulatedDevice(profile, side.code, scratch, self._inspect, self._cpu, as_written=True)
        self.plan = plan = Plan(case, side, self._device, scratch)
        sources = [name for source in plan.benchmark.sources for name in source.files]
        self._defects = Defects(is_cuda=plan.code.is_cuda, source=sources[-1] if sources else "")
        self._seen: set[Hashable] = set()
        self._times: Counter[Kernel] = Counter()
        self._repeats_left: float = REPEAT_STEPS

    def run(self) -> list[Defect]:
        trial = Trial(self.plan)
        self._device.track_outputs(one.memory for one in trial.buffers.values() if one.initial is None)
        try:
            trial.run_once()
        except CannotEmulate as error:
            self._leave(str(error))
        except Fault as fault:
            if not (self.launches or fault.status == "skipped"):
                raise
            self._leave(fault.summary)
        return self._defects.found

    def _inspect(self, launch: Launch, _: Module) -> None:
        buffers = [one.whole for one in launch.arguments if isinstance(one, Region)]
        unwritten = self._device.unwritten
        identity = self._device.identity(launch), *((buffers.index(one), one in unwritten) for one in buffers)
        if identity in self._seen:
            return
        self._seen.add(identity)
        self._times[launch.kernel] += 1
        times = self._times[launch.kernel]
        # Once half the work is spent, the rest is spread over launches ever further apart.
        if times > 1 and self._repeats_left < (0 if times.bit_count() == 1 else REPEAT_STEPS / 2):
            return
        check = LaunchCheck(launch, self._defects, unwritten)
        try:
            check.run(LAUNCH_STEPS, widen=times == 1)
        except OverBudget as error:
            self._leave(f"{error}; only its beginning was checked")
        self.launches += 1
        self._repeats_left -= check.spent * (times > 1)

    def _leave(self, gap: str) -> None:
        if gap not in self.gaps:
            self.gaps.append(gap)

    def _cpu(self) -> Device | None:
        """Such a kernel could crash the worker there, and the findings would be lost."""
        fatal = (FindingKind.OUT_OF_BOUNDS, FindingKind.DIVERGENT_BARRIER)
        return None if any(one.kind in fatal for one in self._defects.found) else cpu_device(self._scratch)
