"""Two sides' counts to a forecast: the ratio, its interval, the verdict and the causes."""

import math

from bench.analysis.forecast.analysis import Analysis
from bench.analysis.forecast.causes import explain
from bench.analysis.forecast.counters import CaseCounts
from bench.analysis.forecast.model import LAUNCHING, WAITING, Estimate, total_by
from bench.analysis.profile import Profile
from bench.model import Forecast, Verdict
from bench.stats import verdict

TOLERANCE = 0.05
"""The model does not see a smaller change."""

REPEATABILITY = 0.035
"""On a card, edits that change no counter still move the time by this much."""
TOWARDS_SAME = 0.258
AWAY_FROM_SAME = 0.703
"""The ends of the 90% interval, in logarithms, for sides that have nothing in common. They are the model's
errors on a real card, by `python -m evaluation.forecast_fit`: it mostly understates a change."""

_WHOLLY_NEW = 0.7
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


def novelty(base: Estimate, head: Estimate) -> float:
    """From 0 to 1, how little the sides have in common. Where they spend time alike, the errors cancel."""
    old, new = (
        total_by(((charge.unit, charge.subject), charge.seconds / side.seconds) for charge in side.charges)
        for side in (base, head)
    )
    moved = sum(abs(new[key] - old[key]) for key in sorted({*old, *new})) / 2
    # Where waiting decides, the order of the instructions does, and a driver orders new code its own way.
    waiting = sum(share for (unit, _), share in new.items() if unit == WAITING)
    moved += waiting * min(1, abs(math.log(head.size / base.size)))
    return min(1, (moved + abs(math.log(head.seconds / base.seconds))) / _WHOLLY_NEW)


def _interval(base: Estimate, head: Estimate) -> verdict.Interval:
    ratio, unlike = head.seconds / base.seconds, novelty(base, head)
    margins = (TOWARDS_SAME, AWAY_FROM_SAME) if ratio >= 1 else (AWAY_FROM_SAME, TOWARDS_SAME)
    below, above = (math.exp(REPEATABILITY + margin * unlike) for margin in margins)
    return verdict.Interval(ratio / below, ratio * above)


def describe(
    name: str, head: CaseCounts, profile: Profile, outcome: Verdict, reason: str | None = None
) -> Forecast:
    """What is known of head alone."""
    return _described(name, Analysis(head, profile), outcome).replace(reason=reason)


def forecast(
    name: str, base: CaseCounts, head: CaseCounts, profile: Profile, tolerance: float = 0.0
) -> Forecast:
    old, new = Analysis(base, profile), Analysis(head, profile)
    ratio = new.estimate.seconds / old.estimate.seconds
    interval = _interval(old.estimate, new.estimate)
    tolerance = max(tolerance, TOLERANCE)
    outcome = verdict.decide(verdict.Evidence(ratio, interval, interval), tolerance)
    reason = "the change is within the model's error" if outcome is Verdict.UNCLEAR else None
    if outcome in (Verdict.SAME, Verdict.UNCLEAR) and new.estimate.bottleneck == LAUNCHING:
        reason = "at this size the launch itself takes longest, which can hide a change; is it the real size?"
    if outcome is Verdict.SAME and old.unreached != new.unreached:
        outcome, reason = Verdict.UNCLEAR, "a loop changed that none of the sampled work-groups entered"
    known = _described(name, new, outcome)
    return known.replace(
        ratio=round(ratio, 4),
        low=round(interval.low, 4),
        high=round(interval.high, 4),
        reason=reason,
        causes=explain(old, new) if abs(math.log(ratio)) > math.log1p(TOLERANCE / 2) else (),
        resources={"base": old.main.occupancy.resources, **known.resources},
    )


def _described(name: str, head: Analysis, outcome: Verdict) -> Forecast:
    counters = {
        shown: round(sum(head.totals[name] for name in names)) for shown, names in _STORED_COUNTERS.items()
    }
    return Forecast(
        name=name,
        gpu=head.profile.name,
        verdict=outcome,
        resources={"head": head.main.occupancy.resources},
        bottleneck=None if outcome is Verdict.INCOMPARABLE else head.estimate.bottleneck,
        validated=head.profile.validated,
        counters=dict(counters),
    )
