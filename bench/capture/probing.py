"""Run a recorded launch again, to learn which of its data matters and which of its outputs repeat."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from bench.backends.kernel.arrays import Bytes, Part, same_bytes
from bench.backends.kernel.buffers import Buffer
from bench.backends.kernel.device import Argument, Device, Grid, Kernel
from bench.backends.kernel.mismatch import mismatch
from bench.capture.arguments import Arguments

_REPEATS = 3
_LOOSE_RTOL = 1e-3
"""For floats that are added in any order, as by atomics."""
_NO_POISON = -1


@dataclass(frozen=True)
class Output:
    rtol: float | None = None
    problem: str | None = None
    """How a replay differed from the recording."""


class Probe:
    def __init__(self, device: Device, kernel: Kernel, grid: Grid, arguments: Arguments) -> None:
        self._device = device
        self._kernel = kernel
        self._grid = grid
        self._values = arguments.values
        self.memories = dict(arguments.memories)
        self._buffers = {
            name: Buffer(device, one.array, one.before, lambda _: None) for name, one in self.memories.items()
        }
        self.outputs = {
            name: Output() for name, one in self.memories.items() if not same_bytes(one.before, one.after)
        }

    def repeat(self) -> None:
        """Find the outputs that come out differently each time, such as a queue that atomics fill."""
        for _ in range(_REPEATS):
            got = self._run({})
            for name, contents in self.memories.items():
                if self._difference(name, got[name], contents.after):
                    self.outputs[name] = Output(
                        _LOOSE_RTOL if contents.array.type.element.kind == "f" else None
                    )
                    if problem := self._difference(name, got[name], contents.after):
                        self.outputs[name] = Output(problem=problem)

    def clear(self, name: str) -> None:
        """Start this buffer with zeros, if the kernel only writes it.

        What it held is then stale: not worth storing, and perhaps the very results that a check should find.
        """
        contents = self.memories[name]
        if not contents.before.any() or self.outputs.get(name, Output()).problem:
            return
        zeros = np.zeros_like(contents.before)
        got = self._run({name: zeros})
        step = contents.array.type.element.itemsize
        before, after, now = (raw.reshape(-1, step) for raw in (contents.before, contents.after, got[name]))
        untouched = (before == after).all(axis=1) & ~now.any(axis=1)
        wanted = {key: one.after for key, one in self.memories.items()}
        wanted[name] = np.where(untouched[:, None], 0, after).reshape(-1)
        if now.any() and not any(self._difference(key, got[key], wanted[key]) for key in wanted):
            self.memories[name] = replace(contents, before=zeros, after=wanted[name])
            self.outputs.setdefault(name, Output())

    def _difference(self, name: str, got: Bytes, want: Bytes) -> str | None:
        array, output = self.memories[name].array, self.outputs.get(name, Output())
        if output.problem or same_bytes(got, want):
            return None
        return mismatch(name, array.view(got), array.view(want), output.rtol, None, _NO_POISON)

    def _run(self, changes: Mapping[str, Bytes]) -> dict[str, Bytes]:
        for name, buffer in self._buffers.items():
            buffer.memory.write(changes.get(name, self.memories[name].before))
        arguments = [self._argument(parameter.name) for parameter in self._kernel.parameters]
        self._device.launch(self._kernel, arguments, self._grid)
        self._device.finish()
        got = {name: np.empty(buffer.nbytes, np.uint8) for name, buffer in self._buffers.items()}
        for name, buffer in self._buffers.items():
            buffer.memory.read(got[name])
        return got

    def _argument(self, name: str) -> Argument:
        if name in self._buffers:
            return self._buffers[name].memory
        value = self._values[name]
        if not isinstance(value, Part):
            return value
        size = self.memories[value.parent].array.type.size
        return self._buffers[value.parent].memory.region(value.start * size, (value.count or 0) * size)
