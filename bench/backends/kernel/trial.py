"""One side of a case on the device: execute it, check it, time it."""

import time
from contextlib import ExitStack

from bench.backends.kernel.binding import Binder
from bench.backends.kernel.buffers import POISONS, Buffer, allocate
from bench.backends.kernel.commands import Commands
from bench.backends.kernel.hooks import hooks_of
from bench.backends.kernel.host import Host
from bench.backends.kernel.outputs import Outputs
from bench.backends.kernel.plan import Plan
from bench.backends.kernel.steps import Steps
from bench.backends.kernel.variables import set_variables
from bench.measure.protocol import Fault


class Trial:
    def __init__(self, plan: Plan, other: "Trial | None" = None) -> None:
        """`other` is the other side, whose buffers are shared."""
        self._plan = plan
        self._device = device = plan.device
        arrays = plan.inputs.arrays
        uploaded = {step.upload for _, step in plan.benchmark.walk(()) if step.upload}
        self._binder = Binder(device.limits, plan.kernels, arrays)
        variables, theirs = set_variables(plan, self._binder), other.buffers if other else {}
        self.buffers: dict[str, Buffer] = allocate(device, plan.problem, uploaded, variables, theirs)
        self._commands = Commands(device, arrays, self.buffers)
        self._steps = Steps(self._commands, self._binder, plan.kernels, plan.scope)

    def run_once(self) -> None:
        """Execute from a fresh start, and check nothing."""
        for buffer in self.buffers.values():
            buffer.reset(POISONS[0])
        self._execute()

    def check(self, *, after_timing: bool) -> None:
        """Execute from a fresh start, and raise a Fault where the outcome is wrong."""
        poison = POISONS[after_timing]
        for buffer in self.buffers.values():
            # After timing, an input that a late launch spoiled must stay spoiled, so that it shows.
            if buffer.written or not after_timing:
                buffer.reset(poison)
            buffer.post_guards(-1 if after_timing else 1)
        for arrived in self._commands.downloaded.values():
            arrived[:] = poison
        self._execute()
        if problem := self._stray_write() or self.mismatch(poison):
            raise Fault(f"after timing, {problem}" if after_timing else problem, "wrong")
        if not after_timing:
            for buffer in self.buffers.values():
                buffer.notice_writes()

    def outputs(self) -> Outputs:
        """A copy of what the first check, or `run_once`, has left."""
        commands, at = self._commands, self._plan.case.at
        contents = {name: commands.read(name, at) for name, (_, one) in commands.bound.items() if one.written}
        arrays = {name: array for name, (array, _) in commands.bound.items()}
        return Outputs(contents, arrays, commands.launched, self._plan.code, POISONS[0])

    def sample(self) -> tuple[float, float]:
        """One execution's time on the device and on the host's clock."""
        for buffer in self.buffers.values():
            if buffer.written:
                buffer.reset(POISONS[0])
        if self._plan.benchmark.cache == "cold":
            self._device.flush_cache()
        return self._execute()

    def _execute(self) -> tuple[float, float]:
        benchmark, at = self._plan.benchmark, self._plan.case.at
        self._device.finish()
        self._commands.begin()
        with ExitStack() as setting:
            if benchmark.host:
                at = (*at, "host")
                hooks, host = (
                    hooks_of(self._plan.side, at),
                    Host(self._commands, self._binder, self._plan.scope, at),
                )
                loop = hooks.bind(benchmark.host.call, self._plan.scope | {"host": host}, at)
                setting.enter_context(hooks.running(f"{benchmark.host.call}()"))
            start = time.perf_counter()
            if benchmark.host:
                loop()
            elif benchmark.kernel:
                self._steps.launch(benchmark, at)
            else:
                self._steps.run(benchmark.steps, at)
            self._device.finish()
            wall = time.perf_counter() - start
        return self._commands.device_time(), wall

    def _stray_write(self) -> str | None:
        for name, buffer in self.buffers.items():
            if (offset := buffer.stray_write()) is not None:
                size = self._plan.inputs.arrays[name].type.size
                return f"{name}[{offset // size}] was written, outside its {buffer.nbytes // size} elements"
        return None

    def mismatch(self, poison: int = POISONS[0]) -> str | None:
        """How the last execution's outputs differ from `expect`."""
        problem, commands = self._plan.problem, self._commands
        for check in self._plan.checks:
            outputs = {name: commands.bound[name][1].memory for name in check.reads}
            on_device = commands.downloaded.keys().isdisjoint(outputs)
            if on_device and problem.was_accepted(check, outputs):
                continue
            with ExitStack() as mappings:
                after_launch = {}
                for name, memory in outputs.items():
                    arrived = commands.downloaded.get(name)
                    raw = mappings.enter_context(memory.mapped()) if arrived is None else arrived
                    after_launch[name] = commands.bound[name][0].view(raw)
                if found := check.mismatch(self._plan.scope | after_launch, poison):
                    return found
            if on_device:
                problem.accept(check, outputs)
        return None
