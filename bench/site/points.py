"""What the charts keep of a run. One update may handle a million points."""

import zlib
from functools import lru_cache
from typing import NamedTuple, overload

from msgspec import Struct

from bench.model import Comparison, Method, Peak, Result, Run, Verdict, Work

_TEXT_LIMIT = 240

Key = tuple[str, str]
"""A series' name and metric."""


class Machine(NamedTuple):
    fingerprint: str
    hardware: str
    facts: tuple[tuple[str, str], ...]


class RunInfo(NamedTuple):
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
    peak: Peak | None = None

    @property
    def order(self) -> tuple[int, int, str]:
        """By commit first, so that a re-run or a slow job lands beside its commit."""
        return self.date, self.measured, self.id

    @property
    def commit(self) -> str:
        return self.sha or self.id


class Traits(NamedTuple):
    """What seldom changes from one point of a series to the next."""

    unit: str
    better: str
    statistic: str
    workload: str | None = None
    benchmark: str | None = None
    axes: tuple[tuple[str, int | float | str], ...] | None = None
    work: Work | None = None
    muted: bool | None = None
    renamed_from: str | None = None
    unchecked: bool | None = None


_shared_traits = lru_cache(maxsize=1 << 15)(Traits)
"""One copy for all the points of a series."""


class Point(Struct, frozen=True, gc=False):
    traits: Traits
    value: float | None = None
    low: float | None = None
    high: float | None = None
    mean: float | None = None
    verdict: str | None = None
    ratio: float | None = None
    ratio_low: float | None = None
    """The interval is kept for paired comparisons only."""
    ratio_high: float | None = None
    status: str | None = None
    message: str | None = None

    @property
    def paired(self) -> bool:
        return self.ratio_low is not None


class Column(NamedTuple):
    """One run's point in each series."""

    run: RunInfo
    points: dict[Key, Point]


def column(run: Run) -> Column:
    comparisons = {comparison.key: comparison for comparison in run.comparisons}
    points = {result.key: _point(result, comparisons.get(result.key)) for result in run.results}
    return Column(_run_info(run), points)


@overload
def rounded(number: float, digits: int = ...) -> float: ...
@overload
def rounded(number: float | None, digits: int = ...) -> float | None: ...
def rounded(number: float | None, digits: int = 6) -> float | None:
    return None if number is None else float("%.*g" % (digits, number))  # noqa: UP031  It is faster.


def _run_info(run: Run) -> RunInfo:
    testbed, commit = run.testbed, run.commit
    info = RunInfo(
        date=int((commit.date if commit and commit.date else run.measured_at).timestamp()),
        measured=int(run.measured_at.timestamp() * 1000),
        id=f"{zlib.crc32(run.id.encode()):08x}",
        machine=Machine(testbed.fingerprint, testbed.hardware, tuple(sorted(testbed.facts.items()))),
        branch=run.branch,
        base=run.base.sha if run.base else None,
        shard=(run.shard.index, run.shard.total) if run.shard else None,
        partial=run.partial or None,
        peak=run.peak,
    )
    if commit is None:
        return info
    return info._replace(sha=commit.sha, subject=commit.subject[:_TEXT_LIMIT], author=commit.author)


def _point(result: Result, comparison: Comparison | None) -> Point:
    measured = result.value is not None
    traits = _shared_traits(
        result.unit,
        result.better,
        result.statistic,
        result.workload,
        result.benchmark,
        tuple(result.axes.items()) if result.axes else None,
        result.work,
        result.muted or None,
        result.renamed_from,
        bool(measured and result.workload and not result.checked) or None,
    )
    if not measured:
        return Point(traits, status=result.status, message=(result.message or "")[:_TEXT_LIMIT])
    figures = rounded(result.value), rounded(result.low, 5), rounded(result.high, 5), rounded(result.mean)
    return Point(traits, *figures, *(_judgement(comparison) if comparison else ()))


def _judgement(
    comparison: Comparison,
) -> tuple[str | None, float | None, float | None, float | None]:
    """A paired ratio is a measurement of its own; of the others, only a finding is worth its bytes."""
    verdict, ratio = comparison.verdict, rounded(comparison.ratio, 5)
    if comparison.method is Method.PAIRED:
        if verdict is Verdict.UNCHANGED:
            return verdict, 1.0, 1.0, 1.0
        if ratio and comparison.low and comparison.high:
            return verdict, ratio, rounded(comparison.low, 5), rounded(comparison.high, 5)
    if ratio and verdict in (Verdict.SLOWER, Verdict.FASTER):
        return verdict, ratio, None, None
    return None, None, None, None
