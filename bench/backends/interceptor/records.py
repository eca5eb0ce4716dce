"""What the interceptor wrote: each launch's device time, and the launches that it recorded whole."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec

from bench.errors import UnavailableError

Span = tuple[int, int]
"""An offset and a size in the data file."""


class Launch(msgspec.Struct, tag=True, frozen=True):
    kernel: str
    shape: int
    """Equal for launches of one build of a kernel with the same geometry and sizes of buffers."""
    build: int
    """Equal for equal sources and options."""
    ns: int


class Passed(msgspec.Struct, frozen=True):
    """An argument of a recorded launch. The numbers are OpenCL's own constants."""

    kind: Literal["unset", "value", "local", "memory", "sampler", "shared-virtual"]
    size: int
    value: str
    """In hexadecimal."""
    memory_type: int
    flags: int
    allocation: int
    """Equal for a buffer and its sub-buffers."""
    origin: int
    region: tuple[int, int, int]
    format: tuple[int, int]
    """An image's channel order and channel type."""
    sampler: tuple[int, int, int]
    """Whether coordinates are normalised, the addressing mode, and the filter."""
    before: Span = (0, 0)
    after: Span = (0, 0)


class Snapshot(msgspec.Struct, tag=True, frozen=True):
    kernel: str
    shape: int
    build: int
    ns: int
    offset: tuple[int, ...]
    global_size: tuple[int, ...]
    local_size: tuple[int, ...]
    arguments: tuple[Passed, ...]
    problem: Literal["", "full", "gated", "unreadable", "unwritable"]
    source: Span = (0, 0)
    options: Span = (0, 0)
    folder: Span = (0, 0)
    """The program's working folder at the time of the build."""
    device: Span = (0, 0)


class Recording:
    """The files of one run of a program. They start empty."""

    def __init__(self, folder: Path) -> None:
        self.log = folder / "launches.jsonl"
        self.data = folder / "launches.data"
        self.clear()

    def clear(self) -> None:
        self.log.write_bytes(b"")
        self.data.write_bytes(b"")

    def records(self) -> Iterator[Launch | Snapshot]:
        decoder: msgspec.json.Decoder[Launch | Snapshot] = msgspec.json.Decoder(Launch | Snapshot)
        with self.log.open("rb") as lines:
            try:
                # A process that is killed, or still running, may leave the last line unfinished.
                yield from (decoder.decode(line) for line in lines if line.endswith(b"\n"))
            except msgspec.DecodeError as error:
                message = f"the log of the program's launches is damaged, as by a full disk: {error}"
                raise UnavailableError(message) from None

    def device_times(self) -> dict[str, float]:
        """The seconds of all its launches, for each kernel."""
        totals: dict[str, float] = defaultdict(float)
        for record in self.records():
            if isinstance(record, Launch):
                totals[as_written(record.kernel)] += record.ns / 1e9
        return dict(totals)

    def changed(self, snapshot: Snapshot) -> frozenset[int]:
        """The arguments whose contents the launch changed."""
        arguments = enumerate(() if snapshot.problem else snapshot.arguments)
        return frozenset(index for index, one in arguments if self.read(one.before) != self.read(one.after))

    def read(self, span: Span) -> bytes:
        with self.data.open("rb") as stream:
            stream.seek(span[0])
            return stream.read(span[1])

    def text(self, span: Span) -> str:
        return self.read(span).decode(errors="replace")


def as_written(kernel: str) -> str:
    """PoCL renames OpenCL's functions by macros, and so any kernel called `dot`."""
    return kernel.removeprefix("_cl_")
