"""A whole report in one word and a few counts, for the gate and the action's outputs."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain
from typing import Self

from bench.model import Status, Verdict
from bench.report.importance import Importance
from bench.report.merge import Merged

_PRECEDENCE = (
    Verdict.SLOWER,
    Verdict.FASTER,
    Verdict.UNCLEAR,
    Verdict.SAME,
    Verdict.INCOMPARABLE,
    Verdict.UNCHANGED,
)


@dataclass(frozen=True)
class Outcome:
    counts: Counter[Verdict]
    """Of the results that neither failed nor are muted. One that raised an alert counts as slower."""
    statuses: Counter[Status]
    alerts: int
    fails: int
    """Comparisons and forecasts that close the gate."""
    incomplete: bool = False

    @classmethod
    def of(cls, merged: Merged) -> Self:
        counts: Counter[Verdict] = Counter()
        statuses: Counter[Status] = Counter()
        alerts = 0
        fails = sum(forecast.fails for run in merged.runs for forecast in run.forecasts)
        for row in chain.from_iterable(merged.tables):
            if row.result:
                statuses[row.status] += 1
            if row.comparison is None:
                continue
            alerts += row.comparison.alert
            fails += row.comparison.fails
            if row.importance is Importance.WORSE:
                counts[Verdict.SLOWER] += 1
            elif row.status is Status.OK and not row.muted:
                counts[row.comparison.verdict] += 1
        return cls(counts, statuses, alerts, fails, merged.incomplete)

    @property
    def cases(self) -> int:
        return self.statuses.total()

    @property
    def failures(self) -> int:
        """Results that are wrong, crashed or timed out."""
        return sum(count for status, count in self.statuses.items() if status.failed)

    @property
    def verdict(self) -> str:
        """`failed`, `incomplete`, the weightiest verdict, `new` without any, or `empty` without a value."""
        if self.failures:
            return "failed"
        if self.incomplete:
            return "incomplete"
        otherwise = Verdict.NEW.value if self.statuses[Status.OK] else "empty"
        return next((verdict.value for verdict in _PRECEDENCE if self.counts[verdict]), otherwise)
