"""The interface between the measuring loop and the kinds of case that it measures: prepare, check, sample."""

import math
import pkgutil
import statistics
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from bench.measure.host import host_facts
from bench.measure.job import Job
from bench.measure.protocol import DeviceInfo, Role, Round, SetStage, Unpaired, ignore_stage
from bench.model import Result, Testbed
from bench.processes import Launcher
from bench.stats.paired import TRIMMED_SHARE
from bench.suite.cases import Case, Side
from bench.suite.schema import Benchmark

BACKENDS = {
    "command": "bench.backends.command.backend:CommandBackend",
    "cuda": "bench.backends.cuda.backend:CudaBackend",
    "python": "bench.backends.python.backend:PythonBackend",
    "opencl": "bench.backends.opencl.backend:OpenCLBackend",
}
"""A benchmark goes to the first that takes it. The manager imports them all, so keep their imports light."""

Key = tuple[str, str]
"""A result's name within its case, which is empty for the case itself, and its metric."""


@dataclass(frozen=True)
class Defaults:
    """How a back end's cases are sampled, where the suite does not say."""

    timeout: float = 60.0
    paired_budget: float = 2.0
    unpaired_budget: float = 0.75
    precision: float = 0.02
    longest_round: float = math.inf
    most_pairs: int = 2000
    """In one round."""
    process_per_sample: bool = False
    """Each sample is a process of its own: it counts alone, and a round needs no warm-up."""

    @property
    def trim(self) -> float:
        """A burst of load can cover one side's whole process, and so spoil a round's median."""
        return TRIMMED_SHARE if self.process_per_sample else 0.0


@dataclass(frozen=True)
class Target:
    """Where a back end's cases run. Targets with the same testbed share one Run."""

    backend: str
    testbed: Testbed
    device: DeviceInfo | None = None
    fresh_workers: bool = True
    """False where a new process costs much and changes nothing that `prepare` could not."""
    notes: tuple[str, ...] = ()
    skip_reason: str | None = None
    """Why its cases can be built but not timed."""


@dataclass(frozen=True)
class Context:
    """What a request is answered with, in a worker or in the manager."""

    scratch: Path
    """Lasts as long as the job."""
    sides: Mapping[Role, Side] = field(default_factory=dict)
    target: Target | None = None
    launcher: Launcher = field(default_factory=Launcher)
    compiler_cache: Path | None = None
    stage: SetStage = ignore_stage

    @cached_property
    def backend(self) -> "Backend":
        assert self.target
        return backend_class(self.target.backend)(self)


class Trial(ABC):
    """The sides of one case, ready for one round. A Fault is blamed on the side that was at work."""

    unpaired: Unpaired | None = None
    """Set it by the end of the first checks, and the base is left out from then on."""
    differs: str | None = None
    """How head's output differs from the base's. Such a case is never called faster, or the same."""
    disturbed: str | None = None
    """Why the round should be repeated, such as a throttled clock. Never set it by the times themselves."""

    @abstractmethod
    def check(self, role: Role, *, after_timing: bool) -> None:
        """Raise a Fault where this side is wrong."""

    @abstractmethod
    def sample(self, role: Role) -> Mapping[Key, float]:
        """Execute this side once."""

    def results(self, role: Role, samples: Mapping[Key, list[float]]) -> list[Result]:
        """This side's results for the round, named as in their keys and holding all their samples.

        Head is asked first. The first round's give each result its unit, work and so on. Notes count in
        any round, as do results that failed or were skipped.
        """
        return [
            Result(name=name, metric=metric, value=statistics.median(values), samples=tuple(values))
            for (name, metric), values in samples.items()
        ]


class Backend(ABC):
    """The class answers the manager. An instance lives where the sampling is done, for many rounds."""

    defaults: ClassVar[Defaults] = Defaults()
    in_worker: ClassVar[bool] = True
    """False for one that runs the suite's code only in children of its own, and times them out itself."""
    preloaded: ClassVar[tuple[str, ...]] = ()
    """Modules to import once for all the workers on a device. Importing them must open no driver."""
    peak_suite: ClassVar[str | None] = None
    """The built-in suite that measures the ceilings of its devices."""

    def __init__(self, context: Context) -> None:
        self.context = context

    @classmethod
    @abstractmethod
    def takes(cls, benchmark: Benchmark) -> bool: ...

    @classmethod
    def targets(cls, name: str, job: Job, scratch: Path) -> list[Target]:
        """By default this machine's processor. `name` is the back end's own, in BACKENDS."""
        return [Target(name, Testbed(label=job.label, facts=host_facts()))]

    @classmethod
    def batch(cls, cases: Mapping[Role, Case]) -> Hashable:
        """Cases of one batch take their rounds in turn, and are finished before the next batch begins."""
        return None

    def probe(self) -> dict[str, Any]:
        """The names that a suite may use, such as `device`. Raise a Fault if the target does not work."""
        return {}

    @abstractmethod
    def prepare(self, request: Round) -> AbstractContextManager[Trial]:
        """Build and load both sides. Before working on one, name it to `context.stage`."""


def backend_class(name: str) -> type[Backend]:
    found: type[Backend] = pkgutil.resolve_name(BACKENDS[name])
    return found


def backend_of(benchmark: Benchmark) -> str:
    return next(name for name in BACKENDS if backend_class(name).takes(benchmark))
