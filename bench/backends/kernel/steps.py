"""Run a case's `steps`."""

import itertools
from collections.abc import Iterator

from bench.backends.kernel.binding import Binder, Bound
from bench.backends.kernel.commands import Commands
from bench.backends.kernel.inputs import declared_value
from bench.backends.kernel.kernels import Kernels
from bench.measure.protocol import Fault
from bench.suite.expressions import Scope, identifier
from bench.suite.schema import Launch, Step, Where

Indices = tuple[tuple[str, int], ...]


class Steps:
    def __init__(self, commands: Commands, binder: Binder, kernels: Kernels, scope: Scope) -> None:
        self._commands = commands
        self._binder = binder
        self._kernels = kernels
        self._scope = scope
        # Evaluated once, so that the wall time is the driver's and not our own.
        self._bound: dict[tuple[Where, Indices], Bound] = {}

    def run(self, steps: list[Step], within: Where, indices: Indices = ()) -> None:
        for number, step in enumerate(steps):
            at = (*within, "steps", number)
            if step.kernel:
                self.launch(step, at, indices)
            elif step.swap:
                self._commands.swap(*step.swap, at)
            elif step.upload:
                self._commands.upload(step.upload, step.pinned, at)
            elif step.download:
                self._commands.download(step.download, step.pinned, at)
            elif step.fill is not None:
                for name, value in step.fill.items():
                    self._commands.fill(name, (self._scope | dict(indices)).evaluate(value, at), at)
            else:
                for index in self._passes(step, at, self._scope | dict(indices)):
                    self.run(step.steps, at, (*indices, (step.index, index)) if step.index else indices)

    def launch(self, launch: Launch, at: Where, indices: Indices = ()) -> None:
        if (at, indices) not in self._bound:
            scope = self._scope | dict(indices)
            given = {
                name: value
                if isinstance(value, str) and value in self._commands.bound
                else declared_value(value, scope, self._kernels, (*at, "args", name))
                for name, value in (launch.args.items() if isinstance(launch, Step) else ())
            }
            self._bound[at, indices] = self._binder.bind(launch, given, scope, at)
        self._commands.launch(self._bound[at, indices])

    def _passes(self, loop: Step, at: Where, scope: Scope) -> Iterator[int]:
        if loop.while_ is None:
            if scope.number(loop.repeat, (*at, "repeat")):
                yield from range(scope.extent(loop.repeat, (*at, "repeat"))[0])
            return
        limit = scope.extent(loop.limit, (*at, "limit"))[0]
        names = (scope | self._commands.bound).names(loop.while_)
        watched = [name for name in self._commands.bound if identifier(name) in names]
        for index in itertools.count():
            yield index
            now = {name: self._commands.read(name, at) for name in watched}
            if not (scope | now | {loop.index or "_": index}).holds(loop.while_, (*at, "while")):
                return
            if index + 1 >= limit:
                raise Fault(f"`{loop.while_}` still holds after the limit of {limit} passes")
