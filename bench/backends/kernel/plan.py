"""One side of a case, made ready on the host: its code, inputs and references."""

import re
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from bench.backends.kernel.arrays import Inputs
from bench.backends.kernel.binding import check_given, check_names
from bench.backends.kernel.checks import Check, make_checks
from bench.backends.kernel.device import Device, Kind, Parameter
from bench.backends.kernel.hooks import hooks_of
from bench.backends.kernel.inputs import InputMaker
from bench.backends.kernel.kernels import Kernels
from bench.backends.kernel.needs import skip_unless_supported, uses_double
from bench.backends.kernel.problem import Problem, Problems
from bench.backends.kernel.workload import KernelWorkload
from bench.measure.protocol import BUILD_GRACE, FIRST_USE_GRACE
from bench.measure.worker.memo import remember
from bench.suite.cases import Case, Side
from bench.suite.expansion import case_scope
from bench.suite.expressions import Scope, identifier
from bench.suite.schema import Argument, Call, Launch, Mistake, Step
from bench.suite.sources import read_code

_BASELINE_SECONDS = 0.1
_BASELINE_REPEATS = 100


@dataclass(frozen=True)
class Description:
    """What a case's first round learns about it."""

    workload: str
    checked: bool
    several_steps: bool
    footprint: int
    double: bool
    transfer: bool
    bytes: float | None
    flops: float | None
    host_time: float | None


class Plan:
    """The code is built at once; inputs and references are made when they are first needed."""

    def __init__(
        self,
        case: Case,
        side: Side,
        device: Device,
        scratch: Path,
        stage: Callable[[str, float], None] = lambda activity, grace: None,
        problems: Problems | None = None,
    ) -> None:
        """`stage` is told of each slow activity, and of the seconds that it may take beyond the time-out."""
        self.case = case
        self.side = side
        self.device = device
        self.benchmark = benchmark = side.benchmark(case)
        self._scratch = scratch
        self._stage = stage
        self._problems = problems or Problems(device)

        stage("building", BUILD_GRACE)
        self._settings = case_scope(benchmark, case.axes, {"device": device.facts}, case.at)
        skip_unless_supported(benchmark, self._settings, device.facts, case.at)
        self.code = read_code(benchmark, self._settings, side, case.at)
        launched = [
            self._settings.text(launch.kernel or "", at) for at, launch in benchmark.launches(case.at)
        ]
        self.kernels = Kernels(device, self.code, side.suite, launched)
        self.variables = dict(self.kernels.build().variables) if launched or benchmark.host else {}
        self._parameters = self._find_parameters()

    @cached_property
    def problem(self) -> Problem:
        self._stage("making the inputs", FIRST_USE_GRACE)
        maker = InputMaker(self.side, self.case, self._settings, self.kernels, self.device.limits)
        key = self._inputs_key
        problem = self._problems.get(
            key, lambda: remember(self._scratch, key, lambda: maker.make(self._parameters), _input_bytes)
        )
        if self.benchmark.kernel:  # Or else `expect` would be blamed for the missing name.
            known = [*problem.inputs.arrays, *problem.inputs.values, *self._settings.values]
            required = [one for name, one in self._parameters.items() if name not in self.variables]
            check_given(required, known, self.case.at)
        return problem

    @property
    def inputs(self) -> Inputs:
        return self.problem.inputs

    @cached_property
    def checks(self) -> list[Check]:
        made, expect = self.problem.checks, self.benchmark.expect
        key = repr((self._inputs_key, self.case.at, self._key_of(expect, expect.values())))
        if key not in made:
            self._stage("making the references", FIRST_USE_GRACE)
            made[key] = remember(
                self._scratch,
                key,
                lambda: make_checks(self.side, self.case, self._settings, self.inputs),
                lambda checks: sum(check.want.nbytes for check in checks),
            )
        return made[key]

    @cached_property
    def scope(self) -> Scope:
        return self._settings | self.inputs.before_launch()

    @property
    def several_steps(self) -> bool:
        return bool(self.benchmark.host) or len(list(self.benchmark.walk(()))) > 1

    @cached_property
    def workload(self) -> KernelWorkload:
        by_value = [name for name, parameter in self._parameters.items() if parameter.kind is Kind.VALUE]
        known = self.scope.values
        passed = {name: known[identifier(name)] for name in by_value if identifier(name) in known}
        passed = self.inputs.values if self.benchmark.host else passed | self._values_in_steps()
        return KernelWorkload(self.problem.checksums, passed, lambda: self.checks, self.benchmark.cache)

    def does_the_same_as(self, other: "Plan") -> bool:
        """Whether both would give the driver the same commands. In doubt, they don't."""
        known = self.code.digest and not self.benchmark.host
        return bool(known) and self._behaviour() == other._behaviour()

    def describe(self) -> Description:
        work, at = self.benchmark.work, (*self.case.at, "work")
        amounts = {"bytes": work and work.bytes, "flops": work and work.flops}
        moved, flops = (
            None if amount is None else self.scope.number(amount, (*at, key))
            for key, amount in amounts.items()
        )
        arrays = self.inputs.arrays.values()
        return Description(
            workload=str(self.workload.summary()),
            checked=bool(self.checks),
            several_steps=self.several_steps,
            footprint=self.problem.footprint,
            double=uses_double(self.benchmark, self._settings, at)
            or any(array.type.element == "f8" for array in arrays),
            transfer=any(step.upload or step.download for _, step in self.benchmark.walk(at)),
            bytes=moved,
            flops=flops,
            host_time=self._host_time(),
        )

    def _values_in_steps(self) -> dict[str, Any]:
        """Counts of passes and the numbers that steps pass, but for those that follow a loop's index."""
        steps = list(self.benchmark.walk(self.case.at))
        varying = {*map(identifier, self.inputs.arrays), *(step.index for _, step in steps)}
        found: dict[str, list[Any]] = defaultdict(list)
        for at, step in steps:
            for name, given in {"repeat": step.repeat, **step.args}.items():
                value = given.value if isinstance(given, Argument) else given
                if value is not None and not (self.scope | self.inputs.arrays).names(value) & varying:
                    found[name].append(self.scope.evaluate(value, (*at, "args", name)))
        return {name: values if values[1:] else values[0] for name, values in found.items()}

    def _find_parameters(self) -> dict[str, Parameter]:
        """The kernels' parameters, by the name of the value that each takes."""
        found: dict[str, Parameter] = {}
        for at, launch in self.benchmark.launches(self.case.at):
            parameters = self.kernels.find(self._settings.text(launch.kernel or "", at), at).parameters
            is_step = isinstance(launch, Step)
            check_names(
                [name for name in launch.args if is_step or name not in self.variables], parameters, at
            )
            for parameter in parameters:
                given = launch.args.get(parameter.name) if is_step else None
                if given is None or isinstance(given, str):
                    found.setdefault(given or parameter.name, parameter)
        # An argument hides a variable of its name, as in C.
        self.variables = {name: one for name, one in self.variables.items() if name not in found}
        return found | self.variables

    @cached_property
    def _inputs_key(self) -> str:
        """All that the inputs are made from. A typedef may mean one thing in head and another in the base."""
        ours = self.benchmark
        declared = {
            name: item for name, item in (ours.data | ours.args).items() if isinstance(item, Argument)
        }
        origins = [ours.inputs, *(item.init for item in declared.values())]
        types = [self._type_of(item, self._parameters.get(name)) for name, item in declared.items()]
        return repr((self._key_of((ours.inputs, ours.data, ours.args), origins), types))

    def _key_of(self, declarations: object, origins: Iterable[object]) -> object:
        """Hooks and files belong to a side, and a hook may take any setting; expressions name theirs."""
        is_external = any(getattr(one, "call", None) or getattr(one, "file", None) for one in origins)
        words = set(map(identifier, re.findall(r"\w+", repr(declarations))))
        settings = {
            name: value for name, value in self._settings.values.items() if is_external or name in words
        }
        place = (self.side.data, self.side.suite.hooks) if is_external else None
        return declarations, settings | {"device": self.device.facts.name}, self.code.is_cuda, place

    def _type_of(self, item: Argument, parameter: Parameter | None) -> object:
        name = item.type or item.local
        if (
            not name
            and parameter
            and parameter.kind is not Kind.IMAGE
            and (item.shape or item.init) is not None
        ):
            name = parameter.type_name
        with suppress(Mistake):  # Making the inputs will find it again, at its place.
            kind = name and self.kernels.data_type(self._settings.text(name, ()), ())
            return kind, parameter and parameter.type_name
        return None

    def _behaviour(self) -> object:
        ours = self.benchmark
        launches = [getattr(ours, key.name) for key in fields(Launch)], ours.offset, ours.steps, ours.cache
        arrays = {name: replace(array, initial=None) for name, array in self.inputs.arrays.items()}
        values = {**self._settings.values, **self.inputs.values, "device": None}
        declared = ours.args, ours.data, self.side.suite.types
        return self.code.digest, launches, declared, arrays, self.workload.data, repr(values)

    def _host_time(self) -> float | None:
        baseline, at = self.benchmark.baseline, (*self.case.at, "baseline")
        if baseline is None:
            return None
        times: list[float] = []
        while sum(times) < _BASELINE_SECONDS and len(times) < _BASELINE_REPEATS:
            self._stage("timing the host baseline", 0.0)
            job: Callable[[], Any]
            setting: AbstractContextManager[None]
            if isinstance(baseline, Call):
                hooks = hooks_of(self.side, at)
                job, setting = hooks.bind(baseline.call, self.scope, at), hooks.running(f"{baseline.call}()")
            else:
                job, setting = self.scope.prepare(baseline, at), nullcontext()
            with setting:
                start = time.perf_counter()
                job()
                times.append(time.perf_counter() - start)
        return statistics.median(times)


def _input_bytes(inputs: Inputs) -> int:
    return sum(array.nbytes for array in inputs.arrays.values())
