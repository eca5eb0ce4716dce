"""A whole report in one word and a few counts, for the action's outputs and the comment's headline."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Self

from bench.model import Status, Verdict
from bench.report.merge import Merged
from bench.report.rows import Importance, Row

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
    muted: int
    unjudged: int
    """Results with a value and no verdict."""
    alerts: int
    fails: int
    """Comparisons over the fail threshold."""
    incomplete: bool = False

    @classmethod
    def of(cls, merged: Merged) -> Self:
        return cls.of_rows(chain.from_iterable(merged.tables), incomplete=merged.incomplete)

    @classmethod
    def of_rows(cls, rows: Iterable[Row], *, incomplete: bool = False) -> Self:
        counts: Counter[Verdict] = Counter()
        statuses: Counter[Status] = Counter()
        muted = unjudged = alerts = fails = 0
        for row in rows:
            status = row.status
            if row.result:
                statuses[status] += 1
            if row.comparison:
                alerts += row.comparison.alert
                fails += row.comparison.fails
            if row.importance is Importance.WORSE:
                counts[Verdict.SLOWER] += 1
            elif status is not Status.OK:
                continue
            elif row.muted:
                muted += 1
            elif verdict := row.verdict:
                counts[verdict] += 1
            else:
                unjudged += 1
        return cls(counts, statuses, muted, unjudged, alerts, fails, incomplete)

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
