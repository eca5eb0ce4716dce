"""The vocabulary that every folder shares: results, runs, testbeds and comparisons."""

import hashlib
import json
import math
import sys
import uuid
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any, Self

from msgspec import Meta, Struct, field, structs

DEFAULT_SUITE_NAME = "Benchmark"
DEFAULT_TOLERANCE = 0.01
TIME = "time"
UNKNOWN_FINGERPRINT = "unknown"
WORKLOAD_CHANGED = "workload changed"
"""How an `incomparable` verdict's reason begins where the two sides did different jobs."""

Finite = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
Moment = Annotated[datetime, Meta(tz=True)]


class Record(Struct, frozen=True, omit_defaults=True):
    """Immutable, and tolerant of fields that a later release adds.

    A report may hold a million, so types are checked only where one is read from JSON.
    """

    def replace(self, **changes: Any) -> Self:
        return structs.replace(self, **changes)


class Status(StrEnum):
    OK = "ok"
    WRONG = "wrong"
    ERROR = "error"
    TIMEOUT = "timeout"
    SKIPPED = "skipped"

    @property
    def failed(self) -> bool:
        return self not in (Status.OK, Status.SKIPPED)


class Better(StrEnum):
    LOWER = "lower"
    HIGHER = "higher"
    UNKNOWN = "unknown"
    """Charted, but never judged."""


class Method(StrEnum):
    PAIRED = "paired"
    HISTORY = "history"
    FILES = "files"


class Verdict(StrEnum):
    SLOWER = "slower"
    FASTER = "faster"
    SAME = "same"
    UNCLEAR = "unclear"
    UNCHANGED = "unchanged"
    INCOMPARABLE = "incomparable"
    NEW = "new"
    REMOVED = "removed"


class Testbed(Record, frozen=True, kw_only=True, dict=True):
    """The user's label for a machine, and the stable facts that identify its hardware."""

    label: str = ""
    facts: dict[str, str] = {}
    """Such as `device`, `driver`, `cpu` and `threads`; never a host name or a clock."""

    @cached_property
    def fingerprint(self) -> str:
        if not self.facts:
            return UNKNOWN_FINGERPRINT
        return hashlib.sha256(json.dumps(self.facts, sort_keys=True).encode()).hexdigest()[:10]

    @property
    def id(self) -> str:
        return f"{self.label}@{self.fingerprint}" if self.label else self.fingerprint

    @property
    def hardware(self) -> str:
        """What a person would call this machine."""
        return self.facts.get("device") or self.facts.get("cpu") or "unknown machine"

    @property
    def name(self) -> str:
        return self.label or self.hardware


class Commit(Record, frozen=True, kw_only=True):
    sha: str
    subject: str = ""
    author: str = ""
    """A name, never an e-mail address: Pages sites are public."""
    username: str | None = None
    """The author's account on the code's host."""
    date: Moment | None = None
    parents: tuple[str, ...] = ()


class Work(Record, frozen=True, kw_only=True):
    """What one execution of a case has to do."""

    bytes: Finite | None = None
    flops: Finite | None = None
    double: bool = False
    """Whether the flops are fp64."""
    transfer: bool = False
    """Whether the bytes cross between host and device, where the roofline does not apply."""
    footprint: int | None = None
    """Bytes in the case's buffers; None where the cache was flushed or the size is unknown."""


class Peak(Record, frozen=True, kw_only=True):
    """A device's measured ceilings, in B/s and FLOP/s."""

    bandwidth: Finite
    fp32: Finite
    fp64: Finite | None = None
    cache: int = 0
    """The last-level cache's size in bytes, as the driver reports it."""
    cache_bandwidth: Finite | None = None
    """The best rate for data that stays in cache."""
    cache_levels: tuple[tuple[int, Finite], ...] = ()
    """Sizes in bytes that stay in cache, smallest first, each with the rate at which it is read."""


class Result(Record, frozen=True, kw_only=True):
    """One metric of one case, in base units."""

    name: str
    metric: str = TIME
    value: Finite | None = None
    unit: str = "s"
    better: Better = Better.LOWER
    status: Status = Status.OK
    checked: bool = False
    statistic: str = "median"
    message: str | None = None

    low: Finite | None = None
    high: Finite | None = None
    """The spread around `value`: quartiles where there are samples, else the source's own range."""
    samples: tuple[Finite, ...] = ()
    """One median for each process, or a harness's repetitions."""
    mean: Finite | None = None
    """Beside a median, so that a history of means is compared like with like."""
    printed_unit: str | None = None
    """The harness's own unit for a case's main figure, in which data.js goes on."""
    printed_range: str | None = None
    extra: str | None = None
    """Free text that github-action-benchmark shows beside a value, as its `range` and `extra`."""

    workload: str | None = None
    """Checksums of the inputs, for bench.stats.workload. No verdict crosses two known workloads."""
    benchmark: str | None = None
    axes: dict[str, int | Finite | str] = {}
    """The benchmark that this case belongs to, and its place in that benchmark's matrix."""
    work: Work | None = None
    host_time: Finite | None = None
    """Seconds that the suite's `baseline` takes for the same job on the host."""
    notes: tuple[str, ...] = ()

    tolerance: Finite = DEFAULT_TOLERANCE
    muted: bool = False
    renamed_from: str | None = None
    """The full name that this case had before."""
    exact: bool = False
    """A count or a size: it has no noise, so any change is real."""
    limit: Finite | None = None
    """The worst value that is allowed, whatever the baseline: a floor where higher is better."""
    alert_threshold: Finite | None = None
    fail_threshold: Finite | None = None
    """Ratios that take the place of the job's thresholds."""
    alert_on_improvement: bool = False
    accepted_at: str | None = None
    """A commit's hash, or its beginning: the level that it brought is accepted."""

    def __post_init__(self) -> None:
        if self.status is not Status.OK:
            if self.value is not None or not self.message:
                raise ValueError(f"a result with status '{self.status}' needs a message and no value")
        elif self.value is None:
            raise ValueError("a result with status 'ok' needs a value")
        # JSON has no word for infinity, so such a run could be stored but never read.
        elif not all(map(math.isfinite, (self.value, self.low or 0, self.high or 0, *self.samples))):
            raise ValueError(f"'{self.name}' has a figure that is out of range")

    @property
    def key(self) -> tuple[str, str]:
        return self.name, self.metric

    @property
    def breaks_limit(self) -> bool:
        if self.limit is None or self.value is None:
            return False
        return self.value < self.limit if self.better is Better.HIGHER else self.value > self.limit

    @property
    def bandwidth(self) -> float | None:
        """B/s, where the case states its work."""
        return self.work.bytes / self.value if self.work and self.work.bytes and self.value else None

    @property
    def flop_rate(self) -> float | None:
        """FLOP/s, where the case states its work."""
        return self.work.flops / self.value if self.work and self.work.flops and self.value else None


class MeanChange(Record, frozen=True, kw_only=True):
    """The mean moved where the typical value did not, as when one run in four takes twice as long."""

    verdict: Verdict
    ratio: Finite
    low: Finite
    high: Finite


class Cause(Record, frozen=True, kw_only=True):
    """One reason why a kernel's cost on a GPU changed."""

    kind: str
    file: str | None = None
    """Relative to the repository's root; with `line`, a place in head's source."""
    line: int | None = None
    base: Finite
    head: Finite
    message: str = ""
    """What follows the place in a sentence, such as "reads 32 sectors a request, was 4"."""
    share: Finite | None = None
    """The part of the forecast change that its kind accounts for. Only the kind's first line has it."""


class Comparison(Record, frozen=True, kw_only=True):
    """A verdict on one result. A ratio above 1 always means worse."""

    name: str
    metric: str = TIME
    method: Method
    verdict: Verdict
    ratio: Finite | None = None
    low: Finite | None = None
    high: Finite | None = None
    reason: str | None = None
    ratios: tuple[Finite, ...] = ()
    """Each round's own ratio, for a paired verdict."""
    base_value: Finite | None = None
    """What the result was held against: the base side, the history's level or the old file."""
    likely: Verdict | None = None
    """For an `unclear` result that would be `slower` or `faster` if it were the suite's only one."""
    mean: MeanChange | None = None
    causes: tuple[Cause, ...] = ()
    """Why a kernel that has no forecast got slower, as the emulator counts it. Largest first."""

    history_value: Finite | None = None
    trend: tuple[Finite, ...] = ()
    """The series' recent stored values, oldest first."""
    history_of_means: bool = False
    """`history_value` and `trend` are to be held against the result's `mean`, not its `value`."""
    drift: Finite | None = None
    """A slow change over the stored window that no single commit caused, as a ratio."""

    alert: bool = False
    """Over `alert-threshold`, or `slower` where there is none; never for a muted case."""
    fails: bool = False
    """Over `fail-threshold`, and not accepted by a maintainer."""

    @property
    def key(self) -> tuple[str, str]:
        return self.name, self.metric


class Resources(Record, frozen=True, kw_only=True):
    """What a kernel takes of a GPU, as its compiler reports. Of several kernels, the costliest one's."""

    registers: int
    spill_bytes: int
    stack_bytes: int
    shared_bytes: int
    occupancy: Finite
    """The share of a multiprocessor's warps that these leave room for."""


class Forecast(Record, frozen=True, kw_only=True):
    """What a model expects a change to do on a GPU. Nothing here was timed. Above 1 means slower."""

    name: str
    gpu: str
    verdict: Verdict
    ratio: Finite | None = None
    low: Finite | None = None
    high: Finite | None = None
    reason: str | None = None
    causes: tuple[Cause, ...] = ()
    """Largest first."""
    resources: dict[str, Resources] = {}
    """By side: `base` and `head`."""
    bottleneck: str | None = None
    """What limits head, such as "memory bandwidth"."""
    validated: bool = True
    """False where the GPU's profile was not held against the real card."""
    counters: dict[str, Finite] = {}
    """Head's counts for one execution. They are exact, so their series have no noise."""
    wrong_output: bool = False
    """The work-groups that were emulated in full wrote wrong values."""
    fails: bool = False
    """Slower or wrong, and the user asked to gate on forecasts."""
    muted: bool = False
    renamed_from: str | None = None
    accepted_at: str | None = None
    """These three as a rule sets them, since a case that is only forecast has no result to carry them."""


class FindingKind(StrEnum):
    RACE = "race"
    OUT_OF_BOUNDS = "out-of-bounds"
    UNINITIALISED = "uninitialised"
    DIVERGENT_BARRIER = "divergent-barrier"


class Finding(Record, frozen=True, kw_only=True):
    """A fault that the sanitiser saw in a case's kernel."""

    name: str
    kind: FindingKind
    file: str
    line: int
    message: str
    in_base: bool = False
    """The base has it too."""
    allowed: bool = False
    """The benchmark allows this kind."""
    fails: bool = False
    """Neither of those, and the user asked to gate on findings."""


class Culprit(Record, frozen=True, kw_only=True):
    """A commit that bisection found to have made a case slower."""

    name: str
    commit: str
    ratio: Finite
    low: Finite | None = None
    high: Finite | None = None
    subject: str = ""
    pull_request: int | None = None
    certain: bool = True
    """Confirmed against its parent. Where it is not, `reason` says what else may be to blame."""
    reason: str | None = None
    gpu: str | None = None
    """Where the ratio is a forecast, the GPU that it is for."""


class Baseline(Record, frozen=True, kw_only=True):
    """The newest stored run that a run was compared with."""

    commit: Commit
    measured_at: Moment
    runs: int = 1
    unknown_machine: bool = False


class Shard(Record, frozen=True, kw_only=True):
    index: Annotated[int, Meta(ge=1)]
    total: Annotated[int, Meta(ge=1)]

    def __str__(self) -> str:
        return f"{self.index}/{self.total}"


class Run(Record, frozen=True, kw_only=True):
    """One suite, measured or read once, on one testbed."""

    id: Annotated[str, Meta(pattern=r"^[0-9a-f]{32}\Z")] = field(default_factory=lambda: uuid.uuid4().hex)
    suite: str = DEFAULT_SUITE_NAME
    testbed: Testbed = Testbed()
    measured_at: Moment = field(default_factory=lambda: datetime.now(UTC))
    tool: str = "kernelwatch"
    commit: Commit | None = None
    branch: str | None = None
    shard: Shard | None = None
    attempt: int | None = None
    """Which attempt of a workflow run measured it, so that a job's re-run can take its place in a report."""
    leg: str | None = None
    """A digest of the step's inputs that tell a matrix's jobs apart. A re-run replaces only its own leg."""
    partial: bool = False
    """A filter chose the cases, so an absent one was not removed."""
    peak: Peak | None = None
    results: tuple[Result, ...] = ()
    ignored: tuple[tuple[str, str], ...] = ()
    """The name and metric of each result that a rule left out."""
    accepted: bool = False
    """A maintainer accepted this run's regressions, so they fail nothing."""

    base: Commit | None = None
    """The other side of the paired comparisons."""
    baseline: Baseline | None = None
    comparisons: tuple[Comparison, ...] = ()
    forecasts: tuple[Forecast, ...] = ()
    findings: tuple[Finding, ...] = ()
    culprits: tuple[Culprit, ...] = ()
    notes: tuple[str, ...] = ()
    """Sentences for the report, such as why the base could not be had."""
    loosened: tuple[str, ...] = ()
    """A sentence for each way in which the change loosens the rules."""

    @property
    def failed(self) -> bool:
        return any(result.status.failed for result in self.results)

    @property
    def untimed(self) -> bool:
        """It has forecasts, findings or culprits, and no value. So it is no baseline, and lacks no result."""
        analysed = self.forecasts or self.findings or self.culprits
        return bool(analysed) and all(result.value is None for result in self.results)
