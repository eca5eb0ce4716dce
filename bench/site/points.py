"""What the charts keep of a run. One update may handle a million points."""

import math
import zlib
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, overload

from msgspec.structs import asdict

from bench.model import (
    TIME,
    Better,
    Cause,
    Comparison,
    Culprit,
    Forecast,
    Method,
    Peak,
    Result,
    Run,
    Status,
    Verdict,
    Work,
)
from bench.report.devices import device_name, gpu_name
from bench.site.storage import Compact, Frozen

MOVED = (Verdict.SLOWER, Verdict.FASTER)
_TEXT_LIMIT = 240
_MOST_CAUSES = 3
_UNTIMED = "forecast"
"""The metric of a case that was only forecast. Another job may be timing it."""

Key = tuple[str, str]
"""A series' name and metric."""
Order = tuple[int, int, str]


class Machine(Frozen, frozen=True):
    fingerprint: str
    device: str
    """As the comment names it."""
    hardware: str
    facts: tuple[tuple[str, str], ...]


class RunInfo(Frozen, frozen=True):
    date: int
    """The commit's date, or else the measurement's, in seconds."""
    measured: int
    """In milliseconds."""
    id: str
    """Shortened: it only has to tell apart runs that were measured at the same moment."""
    machine: Machine
    sha: str | None = None
    subject: str | None = None
    author: str | None = None
    branch: str | None = None
    base: str | None = None
    shard: tuple[int, int] | None = None
    partial: bool | None = None
    accepted: bool | None = None
    peak: Peak | None = None

    @property
    def order(self) -> Order:
        """By commit first, so that a re-run or a slow job lands beside its commit."""
        return self.date, self.measured, self.id

    @property
    def commit(self) -> str:
        return self.sha or self.id


class Traits(Frozen, frozen=True):
    """What seldom changes from one point of a series to the next."""

    unit: str
    better: Better
    statistic: str
    tolerance: float
    workload: str | None = None
    benchmark: str | None = None
    axes: tuple[tuple[str, int | float | str], ...] | None = None
    work: Work | None = None
    unchecked: bool | None = None
    exact: bool | None = None
    gpu: str | None = None
    """For a counter, the GPU that it was worked out for. Nothing of such a series was measured."""
    muted: bool | None = None
    limit: float | None = None
    accepted_at: str | None = None
    renamed_from: str | None = None
    threshold: float | None = None
    """The ratio above which a rule wants an alert."""

    def result(self, value: float | None, mean: float | None = None) -> Result:
        """A value as the verdicts' code takes it."""
        return Result(
            name="",
            value=value,
            mean=mean,
            unit=self.unit,
            better=self.better,
            statistic=self.statistic,
            tolerance=self.tolerance,
            workload=self.workload,
            work=self.work,
            muted=bool(self.muted),
            limit=self.limit,
        )


_shared_traits = lru_cache(maxsize=1 << 15)(Traits)
"""One copy for all the points of a series."""


class Judgement(Frozen, frozen=True):
    """A stored verdict. Only a paired one has an interval."""

    verdict: Verdict
    ratio: float | None = None
    low: float | None = None
    high: float | None = None
    base: float | None = None
    """What a verdict against history held the value against."""
    causes: tuple[Cause, ...] | None = None

    @property
    def paired(self) -> bool:
        return self.low is not None

    @property
    def unbounded_ratio(self) -> float:
        """Infinite or 0 for a change that meets zero, which has no ratio to store."""
        return self.ratio or (math.inf if self.verdict is Verdict.SLOWER else 0)


class Point(Compact):
    """One run's result in one series. `Ledger.add` works out `line`, `expected` and `shown`."""

    position: int = 0
    """Of the run in its chunk."""
    line: int = 0
    value: float | None = None
    expected: tuple[float, float, float] | None = None
    """The level of the commits before, and the range around it in which a value is no change."""
    low: float | None = None
    high: float | None = None
    mean: float | None = None
    judgement: Judgement | None = None
    shown: float | None = None
    """The commit's value, where that is not `value`: the median of several runs, or a mean."""
    status: Status | None = None
    message: str | None = None
    forecasts: tuple[Forecast, ...] | None = None
    culprits: tuple[Culprit, ...] | None = None

    @property
    def commit_value(self) -> float | None:
        return self.value if self.shown is None else self.shown


class Column(NamedTuple):
    """One run's point in each series."""

    run: RunInfo
    points: dict[Key, tuple[Traits, Point]]


def column(run: Run) -> Column:
    comparisons = {comparison.key: comparison for comparison in run.comparisons}
    points = {r.key: (_traits(r), _point(r, comparisons.get(r.key))) for r in run.results}
    for forecast in run.forecasts:
        key = forecast.name, TIME
        traits, point = points.get(key) or points.setdefault((forecast.name, _UNTIMED), _untimed(forecast))
        points.update(_counters(forecast, traits))
        if forecast.verdict in MOVED and forecast.ratio:
            brief = forecast.replace(causes=forecast.causes[:_MOST_CAUSES], resources={}, counters={})
            point.forecasts = (*(point.forecasts or ()), brief.replace(gpu=gpu_name(forecast.gpu)))
    for culprit in run.culprits:
        own = [key for key in points if key[0] == culprit.name]
        if own:
            _, point = points.get((culprit.name, TIME)) or points[own[0]]
            named = culprit.replace(gpu=culprit.gpu and gpu_name(culprit.gpu))
            point.culprits = (*(point.culprits or ()), named)
    return Column(run_info(run), points)


@overload
def rounded(number: float, digits: int = ...) -> float: ...
@overload
def rounded(number: float | None, digits: int = ...) -> float | None: ...
def rounded(number: float | None, digits: int = 6) -> float | None:
    """A whole number keeps every digit: it may be a count."""
    if number is None:
        return None
    return float("%.*g" % (digits, number) if number % 1 else number)  # noqa: UP031  It is faster.


def run_info(run: Run) -> RunInfo:
    testbed, commit = run.testbed, run.commit
    facts = tuple(sorted(testbed.facts.items()))
    only_analysed = run.untimed and all(result.status.failed for result in run.results)
    return RunInfo(
        date=int((commit.date if commit and commit.date else run.measured_at).timestamp()),
        measured=int(run.measured_at.timestamp() * 1000),
        id=f"{zlib.crc32(run.id.encode()):08x}",
        machine=Machine(testbed.fingerprint, device_name(testbed), testbed.hardware, facts),
        sha=commit.sha if commit else None,
        subject=commit.subject[:_TEXT_LIMIT] if commit else None,
        author=commit.author if commit else None,
        branch=run.branch,
        base=run.base.sha if run.base else None,
        shard=(run.shard.index, run.shard.total) if run.shard else None,
        partial=run.partial or only_analysed or None,
        accepted=run.accepted or None,
        peak=run.peak,
    )


def _traits(result: Result) -> Traits:
    return _shared_traits(
        result.unit,
        result.better,
        result.statistic,
        float(result.tolerance),
        result.workload,
        result.benchmark,
        tuple(result.axes.items()) if result.axes else None,
        result.work,
        bool(result.value is not None and result.workload and not result.checked) or None,
        result.exact or None,
        None,
        result.muted or None,
        result.limit,
        result.accepted_at,
        result.renamed_from,
        result.alert_threshold,
    )


def _point(result: Result, comparison: Comparison | None) -> Point:
    if result.value is None:
        return Point(status=result.status, message=(result.message or "")[:_TEXT_LIMIT])
    return Point(
        value=float(result.value) if result.exact else rounded(result.value),
        low=rounded(result.low, 5),
        high=rounded(result.high, 5),
        mean=rounded(result.mean),
        judgement=_judgement(comparison) if comparison else None,
    )


def _judgement(comparison: Comparison) -> Judgement | None:
    """A paired ratio is a measurement of its own; of the others, only a change is worth its bytes."""
    verdict, ratio, base = comparison.verdict, rounded(comparison.ratio), rounded(comparison.base_value)
    if comparison.method is Method.PAIRED:
        if verdict is Verdict.UNCHANGED:
            return Judgement(verdict, 1.0, 1.0, 1.0)
        if ratio and comparison.low and comparison.high:
            low, high = rounded(comparison.low, 5), rounded(comparison.high, 5)
            return Judgement(verdict, ratio, low, high, causes=comparison.causes[:_MOST_CAUSES] or None)
    return Judgement(verdict, ratio, base=base) if verdict in MOVED else None


def _untimed(forecast: Forecast) -> tuple[Traits, Point]:
    result = Result(
        name="",
        status=Status.SKIPPED,
        message="forecast, not timed",
        muted=forecast.muted,
        renamed_from=forecast.renamed_from,
        accepted_at=forecast.accepted_at,
    )
    return _traits(result), _point(result, None)


def _counters(forecast: Forecast, case: Traits) -> Iterator[tuple[Key, tuple[Traits, Point]]]:
    """They have no direction: a count that moves off the critical path is no regression."""
    gpu, head = gpu_name(forecast.gpu), forecast.resources.get("head")
    for name, count in (forecast.counters | (asdict(head) if head else {})).items():
        traits = Traits(
            unit="B" if name.endswith("bytes") else "",
            better=Better.UNKNOWN,
            statistic="count",
            tolerance=0.0,
            workload=case.workload,
            exact=True,
            gpu=gpu,
            renamed_from=case.renamed_from,
        )
        yield (forecast.name, f"{name.replace('_', ' ')} ({gpu})"), (traits, Point(value=float(count)))
