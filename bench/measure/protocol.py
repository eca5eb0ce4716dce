"""What the manager and a worker say to each other.

Requests go down as pickles. A worker runs the suite's code, so what comes back is JSON, one
message a line, which the manager validates.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from bench.suite.cases import Case, Side
from bench.suite.schema import Where

Role = Literal["head", "base"]
FaultStatus = Literal["wrong", "error", "timeout", "skipped"]

NURSERY = "--nursery"
"""The argument of a worker that can be renewed."""
HEARTBEAT = 0.25
"""Seconds between a sampling worker's signs of life."""
BUILD_GRACE = 120.0
FIRST_USE_GRACE = 5.0
"""Probing a typedef builds a program, and PoCL generates code at the first launch."""


@dataclass(frozen=True)
class Assignment:
    """A worker's first message."""

    scratch: Path
    device: int | None = None
    sides: dict[Role, Side] = field(default_factory=dict)


@dataclass(frozen=True)
class Renew:
    """Give way to a fresh worker from the same nursery, which answers once this one is gone."""


@dataclass(frozen=True)
class ListDevices:
    pass


@dataclass(frozen=True)
class DeviceInfo:
    index: int
    name: str
    kind: str
    platform: str
    driver: str
    compute_units: int
    memory: int
    cache: int
    fp64: bool


@dataclass(frozen=True)
class DeviceList:
    devices: list[DeviceInfo]
    drivers: str
    """Where the loader looked for drivers, and what it found."""


@dataclass(frozen=True)
class TryDevice:
    """Build, run and check a trivial kernel. The answer is its time: the launch floor."""


@dataclass(frozen=True)
class Expand:
    role: Role
    programs: bool


@dataclass(frozen=True)
class Round:
    """Check each side, sample them in alternation, and check them again."""

    cases: dict[Role, Case]
    number: int
    seconds: float
    skip_unchanged: bool = False
    brief: float = 0.0
    """In place of `seconds`, for a case that turns out to be unchanged."""


@dataclass(frozen=True)
class Samples:
    device: list[float]
    wall: list[float]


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


@dataclass(frozen=True)
class Measured:
    samples: dict[Role, Samples]
    description: Description | None = None
    unchanged: bool = False
    other_workload: str | None = None
    """How the base's workload differs, where it does."""


@dataclass(frozen=True)
class Stage:
    """What a worker is about to do. It restarts the deadline, and says whom to blame for a crash."""

    activity: str
    role: Role | None = None
    grace: float = 0.0
    """Seconds beyond the case's time-out, for the compiler's work."""


@dataclass(frozen=True)
class Failure:
    status: FaultStatus
    message: str
    mistake_at: Where | None = None
    """The place in the suite, where the suite itself is at fault."""


class Fault(Exception):
    """Costs one case its result."""

    def __init__(self, message: str, status: FaultStatus = "error") -> None:
        super().__init__(message)
        self.status = status
