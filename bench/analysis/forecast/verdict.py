"""Two sides' counts to a forecast: the ratio, its interval, the verdict and the causes."""

import math
from dataclasses import dataclass

from bench.analysis.forecast.causes import Evidence, explain
from bench.analysis.forecast.counters import CaseCounts
from bench.analysis.forecast.model import Estimate, estimate, total_by
from bench.analysis.profile import Profile
from bench.model import Forecast, Verdict
from bench.stats import verdict

TOLERANCE = 0.05
"""The model does not see a smaller change."""

_STORED_COUNTERS = {
    "instructions": ("instructions",),
    "fp64 instructions": ("fp64",),
    "special functions": ("special",),
    "divisions": ("divisions",),
    "divergent branches": ("divergent_branches",),
    "global requests": ("load_requests", "store_requests"),
    "global sectors": ("load_sectors", "store_sectors"),
    "shared requests": ("shared_requests",),
    "bank conflicts": ("bank_conflicts",),
    "stack requests": ("stack_requests",),
    "atomic updates": ("atomic_operations", "shared_atomic_turns"),
    "barriers": ("barriers",),
}


@dataclass(frozen=True)
class Spread:
    """The half-width of a 90% interval for the ratio's logarithm, from the model's errors on real cards."""

    least: float = 0.02
    per_change: float = 0.3
    per_shift: float = 0.1

    def width(self, base: Estimate, head: Estimate) -> float:
        return (
            self.least
            + self.per_change * abs(math.log(head.seconds / base.seconds))
            + self.per_shift * shift(base, head)
        )


SPREAD = Spread()


def shift(base: Estimate, head: Estimate) -> float:
    """How much work moved between the card's units, be it off the critical path, as a part of the time."""
    old, new = (total_by((charge.unit, charge.seconds) for charge in side.work) for side in (base, head))
    moved = sum(abs(new[unit] - old[unit]) for unit in sorted({*old, *new})) / max(base.seconds, head.seconds)
    return min(1.0, moved + abs(math.log(head.crowding / base.crowding)))


def describe(
    name: str, head: CaseCounts, profile: Profile, outcome: Verdict, reason: str | None = None
) -> Forecast:
    """What is known of head alone."""
    return _described(name, Evidence(head, estimate(head, profile), profile), outcome).replace(reason=reason)


def forecast(
    name: str, base: CaseCounts, head: CaseCounts, profile: Profile, tolerance: float = 0.0
) -> Forecast:
    old, new = (Evidence(counts, estimate(counts, profile), profile) for counts in (base, head))
    ratio = new.estimate.seconds / old.estimate.seconds
    margin = math.exp(SPREAD.width(old.estimate, new.estimate))
    interval = verdict.Interval(ratio / margin, ratio * margin)
    tolerance = max(tolerance, TOLERANCE)
    outcome = verdict.decide(verdict.Evidence(ratio, interval, interval), tolerance)
    known = _described(name, new, outcome)
    return known.replace(
        ratio=round(ratio, 4),
        low=round(interval.low, 4),
        high=round(interval.high, 4),
        reason="the change is within the model's error" if outcome is Verdict.UNCLEAR else None,
        causes=explain(old, new) if abs(math.log(ratio)) > math.log1p(TOLERANCE / 2) else (),
        resources={"base": old.main.occupancy.resources, **known.resources},
    )


def _described(name: str, head: Evidence, outcome: Verdict) -> Forecast:
    counters = {
        shown: round(sum(head.totals[name] for name in names)) for shown, names in _STORED_COUNTERS.items()
    }
    return Forecast(
        name=name,
        gpu=head.profile.name,
        verdict=outcome,
        resources={"head": head.main.occupancy.resources},
        bottleneck=head.estimate.bottleneck,
        validated=head.profile.validated,
        counters=dict(counters),
    )
