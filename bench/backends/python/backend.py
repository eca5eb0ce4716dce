"""The back end for Python callables. The worker directs one process of the user's Python for each side."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from bench.measure.backend import Backend, Context, Defaults, Target, Trial
from bench.measure.host import host_facts
from bench.measure.job import Job
from bench.measure.protocol import BUILD_GRACE, Fault, Role, Round
from bench.model import Testbed
from bench.suite.schema import Benchmark

if TYPE_CHECKING:
    from bench.backends.python.interpreter import Interpreter
    from bench.backends.python.side import PythonSide


class PythonBackend(Backend):
    # The first call may compile and autotune. Rounds are long, since new processes cost more than samples.
    defaults = Defaults(timeout=120.0, paired_budget=3.0)

    def __init__(self, context: Context) -> None:
        from bench.backends.python.trial import Knowledge

        super().__init__(context)
        self._interpreters: dict[Role, Interpreter] = {}
        self._known: dict[str, Knowledge] = defaultdict(Knowledge)

    @classmethod
    def takes(cls, benchmark: Benchmark) -> bool:
        return bool(benchmark.python)

    @classmethod
    def targets(cls, name: str, job: Job, scratch: Path) -> list[Target]:
        """Which callables use the GPU shows only when they run, so it belongs to the testbed of all."""
        testbed = Testbed(label=job.label, facts=host_facts() | _gpu_facts())
        return [Target(name, testbed, fresh_workers=False)]

    @contextmanager
    def prepare(self, request: Round) -> Iterator[Trial]:
        from bench.backends.python.trial import PythonTrial

        name = request.cases["head"].name
        known = self._known[name]
        if known.needs_fresh_processes and self._has_served(name):
            self._end_interpreters()
        try:
            sides = self._load(request)
            checks = not all(name in side.interpreter.served for side in sides.values())
            with ExitStack() as life:
                yield PythonTrial(sides, known, checks, life)
        except Fault as fault:
            if fault.status != "skipped":
                self._end_interpreters()
            raise
        for role, side in sides.items():
            self.context.stage("releasing its memory", role)
            side.interpreter.served.add(name)
            side.interpreter.ask("release")
        if "base" in sides and (package := sides["base"].interpreter.copied_package()):
            self.context.stage("importing", "base")
            raise Fault(f"it imported a copy of head's '{package}'; install that with pip -e")

    def _load(self, request: Round) -> dict[Role, "PythonSide"]:
        """The sides start at the same time, since importing a framework takes seconds."""
        from bench.backends.python.side import PythonSide

        sides, faults = {}, {}
        for role, case in request.cases.items():
            self.context.stage("starting Python", role)
            declared = self.context.sides[role]
            interpreter = self._interpreter(role, declared.benchmark(case).interpreter)
            sides[role] = PythonSide(declared, case, interpreter, self.context.scratch)
            sides[role].begin_loading()
        for role, side in sides.items():
            self.context.stage("importing", role, BUILD_GRACE)
            try:
                side.interpreter.receive()
            except Fault as fault:  # The other's answer must still be taken, since a skip keeps both.
                faults[role] = fault
        if faults:
            self.context.stage("importing", max(faults))
            raise faults[max(faults)]
        return sides

    def _interpreter(self, role: Role, program: str | None) -> "Interpreter":
        from bench.backends.python.interpreter import Interpreter

        if role in self._interpreters and self._interpreters[role].program != program:
            self._interpreters.pop(role).close()
        if role not in self._interpreters:
            self._interpreters[role] = Interpreter(self.context, role, program)
        return self._interpreters[role]

    def _has_served(self, case: str) -> bool:
        return any(case in interpreter.served for interpreter in self._interpreters.values())

    def _end_interpreters(self) -> None:
        while self._interpreters:
            self._interpreters.popitem()[1].close()


def _gpu_facts() -> dict[str, str]:
    import pynvml

    with suppress(pynvml.NVMLError):
        pynvml.nvmlInit()
        cards = map(pynvml.nvmlDeviceGetHandleByIndex, range(pynvml.nvmlDeviceGetCount()))
        if names := sorted(set(map(pynvml.nvmlDeviceGetName, cards))):
            return {"device": ", ".join(names), "driver": pynvml.nvmlSystemGetDriverVersion()}
    return {}
