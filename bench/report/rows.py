"""A result beside its comparison, with the figures that the terminal, the comment and the CSV all show."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from bench.model import TIME, Comparison, Method, Result, Run, Status, Verdict
from bench.report.changes import format_change
from bench.report.efficiency import Bound, roofline, speedup
from bench.report.quantities import (
    format_number,
    format_percent,
    format_quantity,
    format_ratios,
    sparkline,
)
from bench.stats.alerts import history_ratios
from bench.stats.ratios import storable

_SPARKLINE_POINTS = 10
_NAMED_IN_A_REMARK = 3


class Importance(IntEnum):
    """What a reader needs first, and what is cut last."""

    FAILED = 0
    WORSE = 1
    BETTER = 2
    DRIFTING = 3
    UNDECIDED = 4
    OTHER = 5
    QUIET = 6


_IMPORTANCE = {
    Verdict.UNCLEAR: Importance.UNDECIDED,
    Verdict.INCOMPARABLE: Importance.UNDECIDED,
    Verdict.SAME: Importance.QUIET,
    Verdict.UNCHANGED: Importance.QUIET,
}


@dataclass(frozen=True)
class Row:
    """Each text is plain, and empty where the row has nothing to say."""

    run: Run
    name: str
    metric: str
    result: Result | None
    """None for a removed case."""
    comparison: Comparison | None

    @property
    def verdict(self) -> Verdict | None:
        return self.comparison.verdict if self.comparison else None

    @property
    def status(self) -> Status:
        return self.result.status if self.result else Status.OK

    @property
    def muted(self) -> bool:
        return bool(self.result and self.result.muted)

    @property
    def alert(self) -> bool:
        return bool(self.comparison and (self.comparison.alert or self.comparison.fails))

    @property
    def alert_without_base(self) -> bool:
        """Pairing gave no ratio, so a threshold was held against the history."""
        paired = self.comparison and self.comparison.method is Method.PAIRED
        return bool(self.alert and paired and self.verdict in (Verdict.NEW, Verdict.INCOMPARABLE))

    @property
    def _factor(self) -> float | None:
        """The ratio that the row's change stands for."""
        if self.comparison and self.alert_without_base:
            return next(map(storable, history_ratios(self.comparison, self.result)), None)
        return self.comparison.ratio if self.comparison else None

    @property
    def unchecked(self) -> bool:
        """A kernel with no `expect`. Other harnesses' results are not ours to check."""
        result = self.result
        if result is None or self.run.tool != "kernelwatch":
            return False
        return result.status is Status.OK and result.workload is not None and not result.checked

    @cached_property
    def importance(self) -> Importance:
        if self.status.failed:
            return Importance.FAILED
        # A threshold below 100% raises alerts on gains too.
        gained = (self._factor or 1) < 1
        if (self.alert and not gained) or (self.verdict is Verdict.SLOWER and not self.muted):
            return Importance.WORSE
        if self.muted or self.comparison is None:
            return Importance.OTHER
        if self.verdict is Verdict.FASTER:
            return Importance.BETTER
        if (self.comparison.drift or 1) > 1:
            return Importance.DRIFTING
        return _IMPORTANCE.get(self.comparison.verdict, Importance.OTHER)

    @cached_property
    def rank(self) -> tuple[Importance, bool, float]:
        """Sorts the most important first: alerts before the rest, then large changes before small."""
        importance, ratio = self.importance, self._factor
        if importance not in (Importance.WORSE, Importance.BETTER):
            return importance, False, 0.0
        return importance, not self.alert, -abs(math.log(ratio)) if ratio and ratio > 0 else -math.inf

    @property
    def value(self) -> str:
        return self._quantity(self.result.value) if self.result else ""

    @property
    def spread(self) -> str:
        """Half the range around the value, as a share of it."""
        result = self.result
        if result is None or not result.value or result.low is None or result.high is None:
            return ""
        return "±" + format_percent(abs((result.high - result.low) / 2 / result.value))

    @property
    def base_value(self) -> str:
        return self._quantity(self.comparison.base_value) if self.comparison else ""

    @property
    def history_value(self) -> str:
        return self._quantity(self.comparison.history_value) if self.comparison else ""

    @property
    def trend(self) -> str:
        """The stored values, and this run's as the last bar."""
        if not (self.comparison and self.comparison.trend and self.result) or self.result.value is None:
            return ""
        return sparkline((*self.comparison.trend, self.result.value)[-_SPARKLINE_POINTS:])

    @property
    def drift(self) -> str:
        drift = self.comparison and self.comparison.drift
        return self._change(drift) if drift else ""

    @property
    def change(self) -> str:
        """`5.2% slower` where there is a change to speak of, or else the verdict's own word."""
        if self.comparison is None:
            return ""
        changed = self.alert or self.verdict in (Verdict.SLOWER, Verdict.FASTER)
        if not changed:
            return self.comparison.verdict
        if (factor := self._factor) is None:
            return self._direction(worse=self.verdict is not Verdict.FASTER)
        return self._change(factor)

    @property
    def ratio(self) -> str:
        """With its interval, where it has one: `1.052 (1.041–1.063)`."""
        comparison = self.comparison
        if comparison is None or comparison.ratio is None:
            return ""
        if comparison.low is None or comparison.high is None:
            return format_ratios(comparison.ratio)[0]
        return "{} ({}–{})".format(*format_ratios(comparison.ratio, comparison.low, comparison.high))

    @property
    def peak(self) -> str:
        """`81% of memory peak`, `50% of compute peak` or `in cache`."""
        place = roofline(self.result, self.run.peak) if self.result else None
        if place is None:
            return ""
        return "in cache" if place.share is None else f"{format_percent(place.share)} of {place.bound} peak"

    @property
    def rate(self) -> str:
        """The rate that bounds the case, or else the one that it states."""
        if self.result is None:
            return ""
        place = roofline(self.result, self.run.peak)
        bandwidth, flop_rate = self.result.bandwidth, self.result.flop_rate
        if flop_rate and (not bandwidth or (place and place.bound is Bound.COMPUTE)):
            return format_quantity(flop_rate, "FLOP/s")
        return format_quantity(bandwidth, "B/s") if bandwidth else ""

    @property
    def speedup(self) -> str:
        factor = self.result and speedup(self.result)
        return f"{format_number(factor)}×" if factor else ""

    @property
    def reason(self) -> str:
        """Why there is no value, or no verdict."""
        if self.result and self.result.status is not Status.OK:
            return self.result.message or ""
        return (self.comparison and self.comparison.reason) or ""

    def _quantity(self, value: float | None) -> str:
        return "" if value is None or self.result is None else format_quantity(value, self.result.unit)

    def _change(self, ratio: float) -> str:
        return f"{format_change(ratio)} {self._direction(worse=ratio >= 1)}"

    def _direction(self, *, worse: bool) -> str:
        unit = self.result.unit if self.result else ""
        if self.metric == TIME or unit == "s" or unit.endswith("/s"):
            return "slower" if worse else "faster"
        return "worse" if worse else "better"


def rows_of(run: Run) -> list[Row]:
    """The results in the suite's order, then the removed cases."""
    comparisons = {comparison.key: comparison for comparison in run.comparisons}
    measured = [Row(run, *result.key, result, comparisons.pop(result.key, None)) for result in run.results]
    return measured + [Row(run, *key, None, comparison) for key, comparison in comparisons.items()]


@dataclass(frozen=True)
class Remark:
    """A note or a reason, with the first few cases that it is about."""

    text: str
    names: list[str]
    more: int


def remarks_on(rows: Iterable[Row]) -> list[Remark]:
    """Each sentence once. A failure's message is not among them, since it is shown in its own right."""
    cases: dict[str, dict[str, None]] = defaultdict(dict)
    for row in rows:
        notes = row.result.notes if row.result else ()
        for text in filter(None, ("" if row.status.failed else row.reason, *notes)):
            cases[text][row.name] = None
    return [
        Remark(text, list(names)[:_NAMED_IN_A_REMARK], max(len(names) - _NAMED_IN_A_REMARK, 0))
        for text, names in cases.items()
    ]
