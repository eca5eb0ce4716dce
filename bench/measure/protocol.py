"""What the manager and a worker say to each other.

Requests go down as pickles. A worker runs the suite's code, so what comes back is JSON, one
message a line, which the manager validates.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol

from bench.model import Result, Verdict
from bench.suite.cases import Case
from bench.suite.schema import Where

if TYPE_CHECKING:
    from bench.measure.backend import Context

Role = Literal["head", "base"]
FaultStatus = Literal["wrong", "error", "timeout", "skipped"]

FORK_SERVER = "--fork-server"
"""The argument of a worker that can be renewed. The modules to import beforehand follow it."""
HEARTBEAT = 0.25
"""Seconds between a sampling worker's signs of life."""
BUILD_GRACE = 120.0
FIRST_USE_GRACE = 5.0
"""Probing a typedef builds a program, and PoCL generates code at the first launch."""


class Request(Protocol):
    """Any object that can be pickled and answers itself, with what msgspec can turn into JSON."""

    def answer(self, context: "Context", /) -> object: ...


class SetStage(Protocol):
    def __call__(self, activity: str, role: Role | None = None, grace: float = 0.0) -> None: ...


def ignore_stage(activity: str, role: Role | None = None, grace: float = 0.0) -> None:
    pass


@dataclass(frozen=True)
class Stage:
    """What a worker is about to do. It restarts the deadline, and says whom to blame for a crash."""

    activity: str
    role: Role | None = None
    grace: float = 0.0
    """Seconds beyond the case's time-out, for the compiler's work."""


@dataclass(frozen=True)
class Round:
    """Check each side, sample them in alternation, and check them again."""

    cases: dict[Role, Case]
    """In the order in which they go first, which is drawn at random."""
    number: int
    seconds: float
    skip_unchanged: bool = False
    seconds_if_unchanged: float = 0.0
    described: tuple[Result, ...] = ()
    """Head's results of the first round, without their samples."""

    def answer(self, context: "Context") -> "Measured":
        from bench.measure.sampling import play

        return play(self, context)


@dataclass(frozen=True)
class Unpaired:
    """Why a case of a paired run has no ratio."""

    verdict: Verdict
    reason: str | None = None


@dataclass(frozen=True)
class Measured:
    """One round's results, and what its Trial had to say."""

    results: dict[Role, list[Result]]
    seconds: float
    unpaired: Unpaired | None = None
    differs: str | None = None
    disturbed: str | None = None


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
    board: str = ""
    """The product, where `name` is only an architecture such as gfx1100."""


@dataclass(frozen=True)
class DeviceList:
    devices: list[DeviceInfo]
    drivers: str
    """Where the loader looked for drivers, and what it found."""


@dataclass(frozen=True)
class Failure:
    status: FaultStatus
    message: str
    mistake_at: Where | None = None
    """The place in the suite, where the suite itself is at fault."""
    summary: str | None = None


class Fault(Exception):
    """Costs one case its result."""

    def __init__(self, message: str, status: FaultStatus = "error", summary: str | None = None) -> None:
        """`summary` is the cause in one line, where the message's first two lines would not give it."""
        super().__init__(message)
        self.status = status
        self.summary = summary or " ".join(message.splitlines()[:2])[:300]

    @property
    def failure(self) -> Failure:
        return Failure(self.status, str(self), summary=self.summary)
