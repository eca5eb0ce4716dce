"""The keys of a suite file. scripts/write-schema puts the docstrings in the JSON Schema and the manual.

These are plain dataclasses, which the manager validates with pydantic, so that a worker can use
them without the time that importing pydantic takes.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

Expression = bool | int | float | str
Extent = Expression | list[Expression]
FaultKind = Literal["race", "out-of-bounds", "uninitialised", "divergent-barrier"]
Where = tuple[str | int, ...]
"""The keys and indices that lead to a place in a suite file."""


def key_of(attribute: str) -> str:
    return attribute.rstrip("_").replace("_", "-")


class Section:
    __pydantic_config__: ClassVar[Any] = {
        "extra": "forbid",
        "alias_generator": key_of,
        "use_attribute_docstrings": True,
    }


@dataclass(frozen=True)
class Call(Section):
    call: str
    """A function in the hooks file."""


@dataclass(frozen=True)
class Origin(Section):
    file: str | None = None
    """A .npy file, or a .npz file of one array."""
    call: str | None = None
    """A function in the hooks file."""


@dataclass(frozen=True)
class Expectation(Origin):
    got: str | None = None
    """An expression over the buffers after the launch; by default the buffer that the key names."""
    want: Extent | None = None
    """An expression over the values before the launch."""
    rtol: Expression | None = None
    """The relative tolerance; by default by the buffer's type."""
    atol: Expression | None = None
    """The absolute tolerance; by default `rtol` times the median size of the expected values."""


@dataclass(frozen=True)
class Argument(Section):
    type: str | None = None
    """An OpenCL C type, a typedef or one of `types`; by default what the kernel's signature says."""
    shape: Extent | None = None
    """A number of elements, or a list of extents."""
    init: Extent | Origin | None = None
    """uniform, normal, zeros, ones or an expression. Without it the buffer is a poisoned output."""
    like: str | None = None
    """Take the type and shape of an earlier buffer."""
    image: Literal["r", "rg", "rgba", "bgra", "argb", "a", "ra", "intensity", "luminance"] | None = None
    """An image with these channels; its shape is width, [height, width] or [depth, height, width]."""
    normalized: bool = False
    """The image's 8- or 16-bit integers are read and written as floats; a sampler's coordinates run to 1."""
    local: str | None = None
    """Local memory of this type."""
    value: Extent | dict[str, Any] | None = None
    """A scalar, a vector's components or a struct's fields, passed by value."""
    sampler: Literal["nearest", "linear"] | None = None
    """A sampler with this filter."""
    address: Literal["clamp-to-edge", "clamp", "repeat", "mirrored-repeat", "none"] = "clamp-to-edge"
    """What a sampler does with coordinates outside the image."""
    layered: bool = False
    """The image is an array of images, along its first axis; by default what the kernel's signature says."""
    within: str | None = None
    """A sub-buffer of this buffer: `shape` elements of it, or all the rest, from `offset` on."""
    offset: Expression = 0
    """Where a sub-buffer starts, in elements."""
    nullptr: bool = False
    """A null pointer, for a buffer that the kernel does not use."""


Arguments = dict[str, Extent | Argument]


@dataclass(frozen=True)
class Source(Section):
    files: list[str]
    """Joined in this order."""
    extract: Literal["cpp-raw-string", "c-string", "python-string"] | None = None
    """Keep only what stands inside string literals. Without `name`, every raw string of C++."""
    name: str | None = None
    """Keep only one literal: the one in this variable or macro, or the one that defines this kernel."""


@dataclass(frozen=True)
class Launch(Section):
    kernel: str | None = None
    """The kernel to launch. In CUDA it may be a template's instance."""
    global_: Extent | None = None
    """Work-items in each dimension."""
    cover: Extent | None = None
    """Like `global`, but rounded up to a multiple of `local`."""
    groups: Extent | None = None
    """Work-groups in each dimension."""
    local: Extent | None = None
    """The work-group's size; without it the driver chooses."""
    args: Arguments = field(default_factory=dict)
    """The kernel's arguments, by name."""
    grid: Extent | None = None
    """CUDA's name for `groups`."""
    block: Extent | None = None
    """CUDA's name for `local`."""
    shared: Expression = 0
    """Bytes of dynamic shared memory for each block of a CUDA kernel."""
    offset: Extent | None = None
    """OpenCL's global offset: the first work-item's id in each dimension."""


@dataclass(frozen=True)
class Step(Launch):
    repeat: Expression | None = None
    """Run the steps this many times."""
    while_: str | None = None
    """Repeat the steps for as long as this holds; it is tested after each pass."""
    limit: Expression = 1000
    """The most passes that a `while` may take."""
    index: str | None = None
    """A name for the number of the pass, from 0."""
    steps: list[Step] = field(default_factory=list)
    """What `repeat` or `while` runs."""
    swap: tuple[str, str] | None = None
    """Exchange two buffers' names. `expect` uses the names as they end up."""
    fill: dict[str, Expression] | None = None
    """Set every element of these buffers."""
    upload: str | None = None
    """Send this buffer's `init` from the host. Until then the buffer is poisoned."""
    download: str | None = None
    """Fetch this buffer to the host. The checks see what arrived."""
    pinned: bool = False
    """Transfer from or to page-locked host memory."""


@dataclass(frozen=True)
class Work(Section):
    bytes: Expression | None = None
    """Read and written."""
    flops: Expression | None = None
    """Floating-point operations."""


@dataclass(frozen=True)
class Benchmark(Launch):
    params: dict[str, Extent] = field(default_factory=dict)
    """Named values. They may use the axes and earlier params."""
    matrix: dict[str, Expression | list[Extent]] = field(default_factory=dict)
    """Axes, each a list or one expression such as `2**arange(10, 20)`. Each combination is a case."""
    where: Expression | list[str] = True
    """Only the combinations for which this holds are cases. With none, the benchmark is skipped."""

    source: str | list[str | Source] | Source | None = None
    """A file, a mapping that takes the code out of a host's strings, or a list of either to join."""
    include: str | list[str] = field(default_factory=list)
    """Folders to search for headers, after the source's own."""
    defines: dict[str, Expression | None] = field(default_factory=dict)
    """Macros. A value that uses the case's names is evaluated; any other is left to the compiler."""
    options: str | list[str] = field(default_factory=list)
    """For the OpenCL compiler, or for NVRTC."""
    requires: list[str] = field(default_factory=list)
    """fp64, fp16, images or an extension's name; the case is skipped on a device without them."""

    data: Arguments = field(default_factory=dict)
    """Buffers and values that the steps share."""
    inputs: Call | None = None
    """A hook that returns more `data`, as a dict of arrays and numbers."""
    steps: list[Step] = field(default_factory=list)
    """Launches, loops and transfers that are timed as one, in place of `kernel`."""
    host: Call | None = None
    """A hook that launches the kernels itself, in place of `steps`."""
    cache: Literal["warm", "cold"] = "warm"
    """cold reads 4 times the cache, at least 256 MiB, before each sample."""

    expect: dict[str, Extent | Expectation] = field(default_factory=dict)
    """The right values of the outputs, by name."""
    work: Work | None = None
    """What one execution moves and computes, for GB/s, GFLOP/s and the share of peak."""
    baseline: str | Call | None = None
    """An expression or a hook that does the same job on the host, for a speed-up."""
    allow: FaultKind | list[FaultKind] = field(default_factory=list)
    """Kinds of the sanitiser's findings that are intended. They are still shown, but fail nothing."""

    build: str | None = None
    """A shell command that builds the program, once for each side."""
    command: str | None = None
    """A shell command to benchmark, in place of a kernel."""
    tool: str | None = None
    """The format that the command writes to {output}; without it the command itself is timed."""
    trace: bool = False
    """Also give each OpenCL kernel that the command launches a result of its own."""

    python: str | None = None
    """FILE.py:FUNCTION. The function gets the params that it names, and returns the callable to time."""
    interpreter: str | None = None
    """The Python that runs it; by default the `python` on PATH."""

    timeout: float | None = None
    """Seconds for one execution or hook: by default 60, 120 for `python` and 600 for a `command`."""
    budget: float | None = None
    """Seconds of sampling for each case: 0.75, or in pairs 2 (3 for `python`); 10 and 60 for a `command`."""
    precision: str | None = None
    """Unpaired sampling stops once the standard error is under this percentage; by default 2%."""
    tolerance: str | None = None
    """Changes under this percentage are not called slower or faster; by default 1%."""
    alert: bool = True
    """false mutes a flaky benchmark."""
    renamed_from: str | None = None
    """The benchmark's earlier name, whose history and base it takes over."""

    @property
    def sources(self) -> list[Source]:
        return [part if isinstance(part, Source) else Source([part]) for part in listed(self.source or [])]

    @property
    def is_cuda(self) -> bool:
        return any(file.lower().endswith((".cu", ".cuh")) for part in self.sources for file in part.files)

    def walk(self, at: Where) -> Iterator[tuple[Where, Step]]:
        """Every step, however deeply nested, with its place."""
        return _walk(self.steps, at)

    def launches(self, at: Where) -> list[tuple[Where, Launch]]:
        return [(at, self)] if self.kernel else [pair for pair in self.walk(at) if pair[1].kernel]


def _walk(steps: list[Step], at: Where) -> Iterator[tuple[Where, Step]]:
    for number, step in enumerate(steps):
        yield (*at, "steps", number), step
        yield from _walk(step.steps, (*at, "steps", number))


@dataclass(frozen=True)
class Rule(Section):
    """Settings for the results that it selects, whatever measured them."""

    match: str = "*"
    """A result's or a benchmark's name, in which * stands for any text and ? for one character."""
    metric: str | None = None
    """Only this metric, such as time or allocations. It may hold wildcards."""
    testbed: str | None = None
    """Only the testbeds with this label, device or CPU. It may hold wildcards."""

    alert: bool | None = None
    """false mutes: the result is shown and stored, but never alerts or fails the job."""
    ignore: bool | None = None
    """true leaves the result out of the report and the history."""
    tolerance: str | None = None
    """Changes under this percentage are not called slower or faster."""
    alert_threshold: str | None = None
    """Alert above this percentage of the baseline, such as 150%."""
    fail_threshold: str | None = None
    """In a job that fails on alerts, fail only above this percentage of the baseline."""
    limit: float | str | None = None
    """The worst value that is allowed, such as 2 MB. A bare number is in the result's base unit."""
    better: Literal["lower", "higher"] | None = None
    """The direction of an improvement."""
    renamed_from: str | None = None
    """The earlier name, whose history goes on. Each * takes the text of the same * in `match`."""
    exact: bool | None = None
    """true for a count or a size, in which any change is real."""
    alert_on_improvement: bool | None = None
    """true alerts on a gain too, as where it may mean that work was skipped."""
    accept: str | None = None
    """A merged commit's hash, or its first 7 digits or more: the level that it brought is accepted."""


@dataclass(frozen=True)
class Suite(Section):
    """A Kernelwatch suite. Paths are relative to this file."""

    benchmarks: dict[str, Benchmark] = field(default_factory=dict)
    """The benchmarks, by name."""
    rules: list[Rule] | None = None
    """Later rules win. A file may hold rules alone."""
    version: Literal[1] = 1
    """The format's version."""
    hooks: str | None = None
    """A Python file; `call: f` names a function in it."""
    setup: str | None = None
    """A shell command to run first, once for each side, such as one that generates headers."""
    types: dict[str, dict[str, str]] = field(default_factory=dict)
    """Structs, each as its fields' names and types, such as `{position: float4, bins: 'int[8]'}`."""


def listed(value: Any) -> list[Any]:
    """The items of a key that takes either one value or a list."""
    return list(value) if isinstance(value, list | tuple) else [value]


class Mistake(Exception):
    """Something wrong in a suite. Whoever holds the file turns the place into a line number."""

    def __init__(self, at: Where, message: str) -> None:
        super().__init__(message)
        self.at = at
