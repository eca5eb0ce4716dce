"""A result beside its comparison, with the figures that the terminal, the comment and the CSV all show."""

import re
from dataclasses import dataclass
from functools import cached_property

from bench.model import TIME, Better, Cause, Comparison, MeanChange, Method, Result, Run, Status, Verdict
from bench.report.changes import describe_change, describe_interval, direction
from bench.report.efficiency import Bound, roofline, speedup
from bench.report.importance import Importance, Rank, leaning, rank_of
from bench.report.quantities import format_in_full, format_number, format_percent, format_quantity, sparkline
from bench.stats.alerts import history_ratios
from bench.stats.ratios import storable

_SPARKLINE_POINTS = 10
_SHORT_HISTORY = 9
"""Under this many runs, the interval is mostly an allowance for noise that has not been seen yet."""
_SIZE = re.compile(r"(?<![a-z])size(?![a-z=\d/_:-])", re.IGNORECASE)
"""In `binary size`, but not in `sort[size=8]`."""

_IMPORTANCE: dict[Verdict | None, Importance] = {
    Verdict.UNCLEAR: Importance.UNDECIDED,
    Verdict.INCOMPARABLE: Importance.UNDECIDED,
    Verdict.SAME: Importance.QUIET,
    Verdict.UNCHANGED: Importance.QUIET,
}


@dataclass(frozen=True, eq=False)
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
        """Equal values are the same to a reader, however little is known of their noise."""
        if self.comparison is None:
            return None
        return Verdict.SAME if self._equal else self.comparison.verdict

    @property
    def _equal(self) -> bool:
        return bool(self.comparison and self.comparison.verdict is Verdict.UNCLEAR and self._factor == 1)

    @property
    def label(self) -> str:
        """The metric's name for people. Whatever is in bytes is stored as memory, a file's size too."""
        is_size = (self.result and self.result.exact) or _SIZE.search(self.name)
        return "size" if self.metric == "memory" and is_size else self.metric

    @property
    def status(self) -> Status:
        return self.result.status if self.result else Status.OK

    @property
    def muted(self) -> bool:
        return bool(self.result and self.result.muted)

    @property
    def alert(self) -> bool:
        return self.fails or bool(self.comparison and self.comparison.alert)

    @property
    def fails(self) -> bool:
        return bool(self.comparison and self.comparison.fails)

    @property
    def alert_without_base(self) -> bool:
        """Pairing gave no ratio, so a threshold was held against the history."""
        if self.comparison is None or self.comparison.method is not Method.PAIRED:
            return False
        return self.alert and self.comparison.verdict in (Verdict.NEW, Verdict.INCOMPARABLE)

    @property
    def against_history(self) -> bool:
        return self.alert_without_base or bool(self.comparison and self.comparison.method is Method.HISTORY)

    @property
    def _mean(self) -> MeanChange | None:
        """Where a changed mean is all that the row has to tell."""
        comparison = self.comparison
        if comparison is None or comparison.likely or comparison.verdict in (Verdict.SLOWER, Verdict.FASTER):
            return None
        return comparison.mean

    @property
    def only_on_average(self) -> bool:
        return self._mean is not None

    @property
    def _factor(self) -> float | None:
        """The ratio that the row's change stands for."""
        if self._mean:
            return self._mean.ratio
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
        if self.muted or self.comparison is None:
            return Importance.OTHER
        if self.verdict is Verdict.SLOWER or self.broken_limit or (self.alert and self._over_tolerance):
            return Importance.WORSE
        # A rule can ask for an alert on a gain.
        if self.verdict is Verdict.FASTER or (self.alert and (self._factor or 1) < 1 / (1 + self._tolerance)):
            return Importance.BETTER
        if likely := self._leaning:
            return likely
        if (self.comparison.drift or 1) > 1:
            return Importance.DRIFTING
        return _IMPORTANCE.get(self.verdict, Importance.OTHER)

    @property
    def _over_tolerance(self) -> bool:
        if self._factor is None:
            return self.verdict is not Verdict.FASTER
        return self.verdict not in (Verdict.SAME, Verdict.UNCHANGED) and self._factor > 1 + self._tolerance

    @property
    def _tolerance(self) -> float:
        return self.result.tolerance if self.result else 0.0

    @property
    def _leaning(self) -> Importance | None:
        comparison = self.comparison
        if comparison is None:
            return None
        if way := comparison.likely or (comparison.mean and comparison.mean.verdict):
            return Importance.LIKELY_WORSE if way is Verdict.SLOWER else Importance.LIKELY_BETTER
        if comparison.verdict is not Verdict.UNCLEAR:
            return None
        return self._if_its_own(leaning(comparison.ratio, comparison.low, comparison.high, self._tolerance))

    def _if_its_own(self, way: Importance | None) -> Importance | None:
        """The level lags behind a step that an earlier commit made, which is not this one's doing."""
        stored = history_ratios(self.comparison, self.result) if self.comparison else []
        return way if all(leaning(ratio, None, None, 0) is way for ratio in stored[1:]) else None

    @property
    def suspect(self) -> bool:
        """Far worse than before, but with too much noise to call that likely."""
        if self.importance is not Importance.UNDECIDED or self.verdict is not Verdict.UNCLEAR:
            return False
        return self._if_its_own(leaning(self._factor, None, None, 0)) is Importance.LIKELY_WORSE

    @property
    def too_few_runs(self) -> int:
        """The length of the history, where its shortness leaves the verdict unclear; otherwise 0."""
        if self.comparison is None or self.comparison.method is not Method.HISTORY:
            return 0
        undecided = self.verdict is Verdict.UNCLEAR and self.importance is Importance.UNDECIDED
        runs = len(self.comparison.trend)
        return runs if undecided and runs < _SHORT_HISTORY else 0

    @cached_property
    def rank(self) -> Rank:
        return rank_of(self.importance, self._factor, alert=self.alert)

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
    def values(self) -> str:
        """`1.00 ms → 1.25 ms`, or the one value that there is."""
        before = self.history_value if self.alert_without_base else self.base_value
        return " → ".join(filter(None, (before, self.value)))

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
        return describe_change(drift, self._kind) if drift else ""

    @property
    def change(self) -> str:
        """`5.2% slower` where there is a change to speak of, or else the verdict's own word."""
        if self.status is not Status.OK:
            return self.status
        if self.broken_limit:
            moved = self.size and self.verdict in (Verdict.SLOWER, Verdict.FASTER)
            return f"{self.size}, {self.broken_limit}" if moved else self.broken_limit
        if not self._changed:
            return self.verdict or ""
        if self.importance in (Importance.LIKELY_WORSE, Importance.LIKELY_BETTER):
            return f"{self.size} on average" if self._mean else f"likely {self.size}"
        return self.size or direction(self._kind, worse=self.verdict is not Verdict.FASTER)

    @property
    def broken_limit(self) -> str:
        if self.result is None or not self.result.breaks_limit:
            return ""
        side = "under" if self.result.better is Better.HIGHER else "over"
        return f"{side} its limit of {self._quantity(self.result.limit)}"

    @property
    def size(self) -> str:
        """Empty for a change from or to zero."""
        return "" if self._factor is None else describe_change(self._factor, self._kind, exact=self._exact)

    @property
    def _exact(self) -> bool:
        return bool(self.result and self.result.exact)

    @property
    def _changed(self) -> bool:
        moved = self.verdict in (Verdict.SLOWER, Verdict.FASTER)
        return moved or (self.importance.is_change and self.importance is not Importance.DRIFTING)

    @property
    def interval(self) -> str:
        """How large the change may be."""
        comparison = self._mean or self.comparison
        if comparison is None or comparison.ratio is None or comparison.ratio == 1 or self.broken_limit:
            return ""
        if self.too_few_runs:
            return ""
        if comparison.low is None or comparison.high is None:
            return "" if self._changed else describe_change(comparison.ratio, self._kind)
        bounds = (comparison.ratio, comparison.low, comparison.high)
        return describe_interval(*bounds, self._kind, alone=not self._changed)

    @property
    def peak(self) -> str:
        """`81% of memory peak`, or `in cache` where the cache's ceiling is unknown."""
        place = roofline(self.result, self.run.peak) if self.result else None
        if place is None:
            return ""
        if place.share is None:
            return "in cache" if place.bound is Bound.CACHE else "above the measured peak"
        return f"{format_percent(place.share)} of {place.bound} peak"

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
        return "" if self.comparison is None or self._equal else self.comparison.reason or ""

    @property
    def causes(self) -> tuple[Cause, ...]:
        return self.comparison.causes if self.comparison and not self.muted else ()

    @property
    def notes(self) -> tuple[str, ...]:
        return self.result.notes if self.result else ()

    def _quantity(self, value: float | None) -> str:
        if value is None or self.result is None:
            return ""
        unit = self.result.unit
        return format_in_full(value, unit) if self._needs_every_digit else format_quantity(value, unit)

    @cached_property
    def _needs_every_digit(self) -> bool:
        """Whether rounding would make the value look like the one that it has passed."""
        result = self.result
        if result is None or result.value is None:
            return False
        base = self.comparison.base_value if self.comparison and result.exact else None
        passed = [other for other in (base, result.limit if result.breaks_limit else None) if other]
        rounded = format_quantity(result.value, result.unit) if passed else ""
        return any(
            other != result.value and format_quantity(other, result.unit) == rounded for other in passed
        )

    @property
    def _kind(self) -> str:
        """The unit that decides between "slower" and "worse"."""
        return "s" if self.metric == TIME or self.result is None else self.result.unit


def rows_of(run: Run) -> list[Row]:
    """The results in the suite's order, then the removed cases."""
    comparisons = {comparison.key: comparison for comparison in run.comparisons}
    measured = [Row(run, *result.key, result, comparisons.pop(result.key, None)) for result in run.results]
    return measured + [Row(run, *key, None, comparison) for key, comparison in comparisons.items()]
