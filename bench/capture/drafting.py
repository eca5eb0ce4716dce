"""From one recorded launch to a benchmark that has been seen to run. A worker does this, as it may crash."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from bench.backends.interceptor.records import Recording, Snapshot, as_written
from bench.backends.kernel.device import Device, Grid
from bench.backends.kernel.kernels import Kernels
from bench.backends.kernel.plan import Plan
from bench.backends.kernel.trial import Trial
from bench.capture.arguments import ArgumentReader, Arguments, Contents, spelled, type_name
from bench.capture.probing import Probe
from bench.capture.store import Store
from bench.measure.backend import Context
from bench.measure.protocol import BUILD_GRACE, FIRST_USE_GRACE, Fault
from bench.suite.cases import Case, Side, Tree
from bench.suite.expressions import Scope
from bench.suite.load import validate_suite
from bench.suite.sources import read_code

if TYPE_CHECKING:
    from bench.backends.kernel.backend import KernelBackend

_LONGEST_LIST = 16
_SECONDS_TO_COMPRESS = 600.0
_NAME = "case"


@dataclass(frozen=True)
class Draft:
    benchmark: dict[str, Any]
    types: dict[str, dict[str, str]]
    notes: list[str]
    sizes: dict[str, int]
    """Of the store's data files, with this benchmark's."""


@dataclass(frozen=True)
class MakeDraft:
    recording: Recording
    snapshot: Snapshot
    build: dict[str, Any]
    store: Store
    written: frozenset[int] | None
    """The arguments that any launch of this size changed. None leaves stale contents as they are."""

    def answer(self, context: Context) -> Draft:
        device, snapshot = cast("KernelBackend", context.backend).device, self.snapshot
        context.stage("building", grace=BUILD_GRACE)
        grid = Grid(snapshot.global_size, snapshot.local_size or None, offset=snapshot.offset or None)
        benchmark: dict[str, Any] = self.build | {"kernel": as_written(snapshot.kernel)} | _geometry(snapshot)
        side = self._side(benchmark, {})
        kernels = Kernels(device, read_code(side.suite.benchmarks[_NAME], Scope({}), side, ()), side.suite)
        kernel = kernels.find(benchmark["kernel"], ())
        names = [parameter.name for parameter in kernel.parameters]
        arguments = ArgumentReader(self.recording, kernels).read(snapshot, kernel.parameters)

        context.stage("replaying", grace=FIRST_USE_GRACE)
        probe = Probe(device, kernel, grid, arguments)
        probe.repeat()
        for name in self._maybe_stale(probe, names):
            context.stage("replaying")
            probe.clear(name)

        context.stage("compressing", grace=_SECONDS_TO_COMPRESS)
        benchmark |= self._declarations(probe, arguments, names)
        notes = [
            f"'{name}' is not checked, since a replay gave other values: {output.problem}"
            for name, output in probe.outputs.items()
            if output.problem
        ]
        notes += [] if probe.outputs else ["it is unchecked, since the launch changed no buffer"]
        notes += _failure(self._side(benchmark, arguments.types), device, context)
        return Draft(benchmark, arguments.types, notes, self.store.sizes)

    def _maybe_stale(self, probe: Probe, names: list[str]) -> list[str]:
        """A launch that repeats an earlier one changes nothing, and then any buffer may be its output."""
        if self.written is None:
            return []
        written = {names[index] for index in self.written} | probe.outputs.keys()
        return [
            name for name, one in probe.memories.items() if (name in written if written else one.writable)
        ]

    def _declarations(self, probe: Probe, arguments: Arguments, names: list[str]) -> dict[str, Any]:
        declared = arguments.declared | {name: self._memory(one) for name, one in probe.memories.items()}
        expect = {}
        for name, output in probe.outputs.items():
            if not output.problem:
                contents = probe.memories[name]
                want = self._values(contents.array.view(contents.after))
                loose = (want if isinstance(want, dict) else {"want": want}) | {"rtol": output.rtol}
                expect[name] = loose if output.rtol else want
        sections = {
            "data": {name: item for name, item in declared.items() if name not in names},
            "args": {name: declared[name] for name in names},
            "expect": expect,
        }
        return {key: section for key, section in sections.items() if section}

    def _memory(self, contents: Contents) -> dict[str, Any]:
        array = contents.array
        name = type_name(array.type)
        declared = {
            "image": array.image,
            "type": name.rstrip("0123456789") if name and array.image else name,
            "normalized": array.normalized,
            "shape": list(array.shape),
        }
        initial = self._values(array.view(contents.before)) if contents.before.any() else "zeros"
        return {key: value for key, value in declared.items() if value} | {"init": initial}

    def _values(self, values: NDArray[Any]) -> Any:
        """A number, an expression or a list where that is exact and short, and else a file."""
        flat = values.reshape(-1)
        if not flat.dtype.names and -(2**53) < float(flat.min()) <= float(flat.max()) < 2**53:
            if (flat == flat[0]).all():
                return spelled(flat[:1])[0]
            if flat.size <= _LONGEST_LIST:
                return spelled(flat)
            if flat[-1] == np.float64(flat.size - 1) and (flat == np.arange(flat.size)).all():
                return f"arange({flat.size})"
        return {"file": self.store.array(flat)}

    def _side(self, benchmark: dict[str, Any], types: dict[str, dict[str, str]]) -> Side:
        tree = Tree(self.store.suite_folder)
        return Side(validate_suite({"benchmarks": {_NAME: benchmark}, "types": types}), tree, tree)


def _geometry(snapshot: Snapshot) -> dict[str, list[int]]:
    offset = snapshot.offset if any(snapshot.offset) else ()
    sizes = {"global": snapshot.global_size, "local": snapshot.local_size, "offset": offset}
    return {key: list(size) for key, size in sizes.items() if size}


def _failure(side: Side, device: Device, context: Context) -> list[str]:
    """A kernel that writes out of bounds keeps its case, so that `check` can find the line."""
    plan = Plan(
        Case(_NAME, _NAME, {}),
        side,
        device,
        context.scratch,
        lambda activity, grace: context.stage(activity, grace=grace),
    )
    trial = Trial(plan)
    try:
        trial.check(after_timing=False)
        trial.check(after_timing=True)
    except Fault as fault:
        if fault.status != "wrong":
            raise
        return [f"it fails as it is: {fault}; `kernelwatch check` may find the line"]
    return []
