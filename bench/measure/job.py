"""What a front end asks of the engine."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from bench.model import DEFAULT_SUITE_NAME, Commit, Shard
from bench.processes import Launcher

if TYPE_CHECKING:
    from bench.measure.backend import Target
    from bench.rules import Rules

Progress = Callable[[str, int, int], None]
"""Called with what is going on, the steps done and the steps expected, which may grow."""


def _no_rules() -> "Rules":
    from bench.rules import Rules  # Slow to import, and every worker imports this module.

    return Rules()


@dataclass(frozen=True)
class Shared:
    """What a series of jobs on the same devices need not do twice."""

    compiler_cache: Path
    targets: "dict[str, list[Target]]" = field(default_factory=dict)
    """By back end, as the first job found them."""


@dataclass(frozen=True)
class Job:
    suite: str
    """A YAML file, or `builtin:NAME`."""
    name: str = DEFAULT_SUITE_NAME
    label: str = ""
    filter: str | None = None
    device: str | None = None
    shard: Shard | None = None
    budget: float | None = None
    """Seconds of sampling for each case, in place of the suite's own."""
    budget_factor: float = 1
    """Multiplies whichever budget applies."""
    tolerance: float | None = None
    """For the benchmarks that set none."""
    peak: bool = True
    """Measure the device's ceilings where a case states its work."""
    most_rounds: int | None = None
    """For a rough figure, from fewer processes than a result needs."""
    shared: Shared | None = None
    rules: "Rules" = field(default_factory=_no_rules)
    launcher: Launcher = field(default_factory=Launcher)
    progress: Progress = lambda _activity, _done, _total: None


@dataclass(frozen=True)
class Pairing:
    """The two trees of a paired comparison. Neither lies inside the other; to calibrate, they are one."""

    head: Path
    """The root of the working tree."""
    base: Path
    """A copy of the base commit's tree, which children may write to."""
    base_commit: Commit
    bench_on: Path | None = None
    """The root of a tree whose suite, hooks and data serve both sides; it may be `head` or `base`."""
    measure_all: bool = False
    """Compare even the cases whose code and workload are the same on both sides."""
    time_unchanged: bool = False
    """Sample an unchanged case fully, because the run will be stored."""
    base_packages: Path | None = None
    """The base's own `extra-packages`, for its `setup`, builds and commands."""
    checkout: Path | None = None
    """The working tree, where it is neither side. Paths into it are led into each side's own."""
    cache: Path | None = None
    """A folder that keeps the base's built tree from one job to the next, if `base` has the same path."""

    def resolved(self) -> "Pairing":
        bench_on = self.bench_on and self.bench_on.resolve()
        return replace(self, head=self.head.resolve(), base=self.base.resolve(), bench_on=bench_on)
