"""Each series as it is now: the first screen's rows, and the cases for the scaling plots and the roofline."""

import string
from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from bench.model import TIME, Better, Status, Verdict
from bench.report.efficiency import roofline
from bench.site.changes import Change
from bench.site.ledger import Ledger
from bench.site.lines import Line
from bench.site.points import Key, Point, RunInfo, Traits, rounded
from bench.site.series import Review, Series
from bench.site.storage import Compact, packed
from bench.stats.ratios import storable, worse_ratio

DORMANT_AFTER_MS = 90 * 24 * 3600 * 1000
"""What stopped reporting this long before the rest is no longer news."""
RECENT_COMMITS = 30
_SPARK_HEIGHTS = string.ascii_lowercase
_SPARK_EDGES = [(2 * step + 1) / (len(_SPARK_HEIGHTS) - 1) - 1 for step in range(len(_SPARK_HEIGHTS) - 1)]
"""Where each height ends, on a scale of -1 to 1."""
_SPARK_LEAST_RANGE = 0.2
"""Of the value, so that a steady series looks steady."""


class Row(Compact):
    name: str
    metric: str
    unit: str
    better: Better
    run: int
    """The number of the run that measured it last."""
    value: float | None = None
    spark: str | None = None
    """A letter for each recent commit, from `a` for the lowest value to `z`, and a space between lines."""
    ratio: float | None = None
    """Against its paired base, or else against the level of the commits before it. Above 1 is worse."""
    paired: Verdict | None = None
    changes: list[Sequence[object]] | None = None
    """The recent ones, and the regressions that stand."""
    unchecked: bool | None = None
    gpu: str | None = None
    muted: bool | None = None
    broken_limit: float | None = None
    status: Status | None = None
    message: str | None = None


class Case(Compact):
    name: str
    run: int
    value: float | None
    benchmark: str | None
    axes: tuple[tuple[str, int | float | str], ...] | None = None
    bandwidth: float | None = None
    flop_rate: float | None = None
    bound: str | None = None
    share: float | None = None
    speedup: float | None = None


class Current(NamedTuple):
    """A series that is still measured, on one of the machines that measured it last."""

    series: Series
    line: Line
    changes: list[Change]

    @property
    def breaks_limit(self) -> bool:
        traits, value = self.line.traits, self.line.last.commit_value
        return traits.limit is not None and value is not None and traits.result(value).breaks_limit

    @property
    def failing(self) -> bool:
        status = self.line.last.status
        return status.failed if status else self.breaks_limit and not self.line.traits.muted

    @property
    def regressions(self) -> list[Change]:
        """Those that stand and were measured."""
        return [change for change in self.changes if change.stands and not change.gpu]


def current_series(ledger: Ledger, reviews: Mapping[Key, Review]) -> Iterator[Current]:
    newest = max(run.measured for run in ledger.runs.values())
    ends = {run.branch: run.measured for run in sorted(ledger.runs.values(), key=lambda run: run.measured)}
    awake = {branch for branch, end in ends.items() if newest - end < DORMANT_AFTER_MS}

    def is_current(line: Line) -> bool:
        return line.branch in awake and line.last_run >= ledger.complete.get(line.branch, 0)

    tips = {key: _tips(ledger.series[key].lines, ledger.runs) for key in sorted(ledger.series)}
    cases = [(name, line) for (name, _), lines in tips.items() for line in lines if is_current(line)]
    present = {(name, line.branch) for name, line in cases}
    unmeasured = {(name, line.branch) for name, line in cases if line.last.status}
    recent = _first_recent_runs(ledger.runs)
    for key, lines in tips.items():
        changes = [change for change in reviews[key].open if change.verdict] if key in reviews else []
        news = [c for c in changes if c.stands or (c.mended_by or c.run) >= recent[ledger.runs[c.run].branch]]
        for line in lines:
            # A case that fails reports no other metrics, and one that is unchanged has no new counters.
            if is_current(line) or (key[0], line.branch) in (present if line.traits.gpu else unmeasured):
                own = [change for change in news if _heir(change, lines, ledger.runs) is line]
                yield Current(ledger.series[key], line, own)


def _tips(lines: Sequence[Line], runs: Mapping[int, RunInfo]) -> Sequence[Line]:
    """On each branch, a line for each machine that measured the series' newest commit."""
    if len(lines) == 1:
        return lines
    commits = {line.branch: runs[line.last_run].commit for line in lines}
    newest = [line for line in lines if runs[line.last_run].commit == commits[line.branch]]
    return list({(line.branch, line.fingerprint): line for line in newest}.values())


def _first_recent_runs(runs: Mapping[int, RunInfo]) -> dict[str | None, int]:
    starts: dict[str | None, dict[str, int]] = {}
    for number, run in runs.items():
        for branch in {run.branch, None}:
            starts.setdefault(branch, {}).setdefault(run.commit, number)
    return {branch: list(own.values())[-RECENT_COMMITS:][0] for branch, own in starts.items()}


def _heir(change: Change, tips: Sequence[Line], runs: Mapping[int, RunInfo]) -> Line | None:
    """The row that shows a change. It outlives its line, as where the driver is updated."""
    run = runs[change.run]

    def kinship(line: Line) -> tuple[bool, bool]:
        return line.id == change.line, runs[line.last_run].machine.hardware == run.machine.hardware

    return max((line for line in tips if run.branch in (line.branch, None)), key=kinship, default=None)


def row(current: Current) -> Row:
    series, line, changes = current
    traits, point = line.traits, line.last
    judgement = None if point.status else line.judgement
    return Row(
        series.name,
        series.metric,
        unit=traits.unit,
        better=traits.better,
        run=line.last_run,
        value=point.commit_value,
        spark=_spark(series, line),
        ratio=judgement.ratio if judgement else _against_level(line),
        paired=judgement.verdict if judgement and judgement.paired else None,
        changes=list(map(packed, changes)) or None,
        unchecked=traits.unchecked,
        gpu=traits.gpu,
        muted=traits.muted,
        broken_limit=traits.limit if current.breaks_limit else None,
        status=point.status,
        message=point.message,
    )


def case(name: str, number: int, run: RunInfo, traits: Traits, point: Point) -> Case:
    result = traits.result(point.commit_value)
    place = roofline(result, run.peak)
    return Case(
        name,
        number,
        result.value,
        traits.benchmark,
        traits.axes,
        rounded(result.bandwidth),
        rounded(result.flop_rate),
        place.bound if place else None,
        rounded(place.share, 3) if place else None,
    )


def is_plottable(metric: str, traits: Traits, point: Point) -> bool:
    return metric == TIME and bool(point.commit_value and (traits.axes or traits.work))


def _against_level(line: Line) -> float | None:
    value, expected = line.last.commit_value, line.last.expected
    if value is None or len(line.values) < 2:
        return None
    better = Better.HIGHER if line.traits.better is Better.HIGHER else Better.LOWER
    return rounded(storable(worse_ratio(value, expected[0] if expected else line.values[-2], better)), 5)


def _spark(series: Series, line: Line) -> str | None:
    """A young line is shown after the one that it replaced, with a gap between them."""
    values = line.values[-RECENT_COMMITS:]
    if not values:
        return None
    room = RECENT_COMMITS - len(values)
    replaced = [
        other
        for other in series.lines
        if other.last_run < line.id and other.branch == line.branch and other.traits.unit == line.traits.unit
    ]
    earlier = replaced[-1].values[-room:] if room and replaced else []
    letters = _heights(earlier + values)
    return f"{letters[: len(earlier)]} {letters[len(earlier) :]}".lstrip()


def _heights(values: Sequence[float]) -> str:
    # The scale is set without lone spikes, which would flatten a lasting step.
    threes = zip(values, values[1:], values[2:], strict=False)
    calm = [values[0], *[sorted(three)[1] for three in threes], values[-1]]
    middle = min(calm) / 2 + max(calm) / 2
    reach = max(1.25 * (max(calm) - middle), abs(middle) * _SPARK_LEAST_RANGE / 2) or 1
    return "".join([_SPARK_HEIGHTS[bisect(_SPARK_EDGES, (value - middle) / reach)] for value in values])
