"""Verdicts from stored runs, for all that cannot be paired. docs/verdicts.md gives the method."""

import math
from collections.abc import Iterable, Iterator, Sequence

from bench.model import (
    UNKNOWN_FINGERPRINT,
    Baseline,
    Better,
    Comparison,
    Method,
    Result,
    Run,
    Testbed,
    Verdict,
)
from bench.stats.noise import Forecast, forecast
from bench.stats.ratios import is_same, same_band, storable, worse_ratio
from bench.stats.series import Series, Stored, earlier_results, index_results, like_series, removed_from

WINDOW = 100
"""How many stored runs of a series a verdict looks back on."""

_CONTEXT = ("history_value", "trend", "history_of_means", "drift")
_TREND_RUNS = 20
_LARGEST_EXPONENT = 700


def against_history(
    run: Run, window: Sequence[Run], *, other_hardware: bool = False, repeated: bool = False
) -> Run:
    """Judge the results that have no comparison yet, and show the others their history.

    `window` holds stored runs of the run's ancestors, oldest first. `other_hardware` says that the suite has
    stored runs, but none from this machine. `repeated` says that measuring a commit again is the point, as
    in a nightly run, so that its own earlier runs count.
    """
    [judged] = shards_against_history([run], window, other_hardware=other_hardware, repeated=repeated)
    return judged


def shards_against_history(
    runs: Sequence[Run], window: Sequence[Run], *, other_hardware: bool, repeated: bool
) -> Iterator[Run]:
    """Like `against_history`, for runs that share a window: it is sorted into series only once."""
    indexed: list[Run] = []
    stored: Stored = {}
    for run in runs:
        usable = [old for old in window if may_compare(run.testbed, old.testbed)]
        elsewhere = other_hardware or len(usable) < len(window)
        usable = _without_itself(run, usable) if repeated else _without_own_commit(run, usable)
        if usable != indexed:
            indexed, stored = usable, index_results(usable)
        yield _judged(run, usable, _compare(run, stored, elsewhere and not usable))


def _judged(run: Run, usable: Sequence[Run], from_history: Iterable[Comparison]) -> Run:
    found = {comparison.key: comparison for comparison in run.comparisons}
    comparisons = dict(found)
    for comparison in from_history:
        if kept := found.get(comparison.key):
            comparison = kept.replace(**{field: getattr(comparison, field) for field in _CONTEXT})
        comparisons[comparison.key] = comparison
    for comparison in _removed(run, usable):
        comparisons.setdefault(comparison.key, comparison)

    order = {result.key: place for place, result in enumerate(run.results)}
    ordered = sorted(comparisons.values(), key=lambda comparison: order.get(comparison.key, len(order)))
    return run.replace(comparisons=tuple(ordered), baseline=_baseline(usable))


def expected_ranges(
    pasts: Sequence[Sequence[float]], results: Sequence[Result]
) -> list[tuple[float, float, float]]:
    """For each result, given its earlier values: their level, and the range in which it is no change.

    Give all the series of a suite and testbed at once, because each learns from the others.
    """
    all_series = [
        Series(result, result.value or 0, past[-WINDOW:], result.statistic)
        for past, result in zip(pasts, results, strict=True)
    ]
    forecasts = forecast([series.scores(series.past) for series in all_series], max(len(all_series), 1))
    ranges = []
    for series, expected in zip(all_series, forecasts, strict=True):
        reach = max(expected.margin, math.log1p(series.result.tolerance))
        low, high = sorted(series.value_at(expected.level + side * reach) for side in (-1, 1))
        ranges.append((series.value_at(expected.level), low, high))
    return ranges


def may_compare(one: Testbed, other: Testbed) -> bool:
    """No verdict crosses two known fingerprints."""
    return one.fingerprint == other.fingerprint or UNKNOWN_FINGERPRINT in (one.fingerprint, other.fingerprint)


def _sha(run: Run) -> str | None:
    return run.commit.sha if run.commit else None


def _without_itself(run: Run, window: Sequence[Run]) -> list[Run]:
    """The id alone would also match last night's run, where a harness gave the very same values."""
    return [old for old in window if (old.id, old.measured_at) != (run.id, run.measured_at)]


def _without_own_commit(run: Run, window: Sequence[Run]) -> list[Run]:
    """A re-run must not find its regression already in the baseline; its commit is the last resort."""
    others = [old for old in window if old.id != run.id]
    return [old for old in others if _sha(old) != _sha(run)] or others


def _compare(run: Run, stored: Stored, other_hardware: bool) -> Iterator[Comparison]:
    comparable = []
    for result in run.results:
        if result.value is None or result.better is Better.UNKNOWN:
            continue
        if other_hardware:
            yield _unjudged(result, Verdict.INCOMPARABLE, "other hardware")
        elif not (earlier := earlier_results(result, stored)):
            yield _unjudged(result, Verdict.NEW)
        elif isinstance(series := like_series(result, earlier[-WINDOW:]), str):
            yield _unjudged(result, Verdict.INCOMPARABLE, series)
        else:
            comparable.append(series)

    family = sum(not series.result.muted for series in comparable) * (run.shard.total if run.shard else 1)
    forecasts = forecast([series.scores(series.past) for series in comparable], max(family, 1))
    for series, expected in zip(comparable, forecasts, strict=True):
        yield _judge(series, expected)


def _unjudged(result: Result, verdict: Verdict, reason: str | None = None) -> Comparison:
    return Comparison(
        name=result.name, metric=result.metric, method=Method.HISTORY, verdict=verdict, reason=reason
    )


def _judge(series: Series, expected: Forecast) -> Comparison:
    result = series.result
    level = series.value_at(expected.level)
    margin = expected.margin
    low = high = reason = drift = None

    if len(series.past) > 1 and set(series.past) == {series.value}:
        ratio = low = high = 1.0
    else:
        ratio = worse_ratio(series.value, level, result.better)
        if series.logarithmic:
            spread = math.exp(min(expected.spread, _LARGEST_EXPONENT))
            low, high = storable(ratio / spread), storable(ratio * spread)

    score, previous = series.scores([series.value, series.past[-1]])
    direction = math.copysign(1, score - expected.level)
    if abs(score - expected.level) <= margin or 1 / (1 + result.tolerance) <= ratio <= 1 + result.tolerance:
        verdict = Verdict.SAME if is_same(low, high, result.tolerance) else Verdict.UNCLEAR
    elif direction * (score - previous) <= margin:
        verdict, reason = Verdict.UNCLEAR, "the previous run had already moved this way"
    else:
        verdict = Verdict.SLOWER if direction > 0 else Verdict.FASTER

    if storable(ratio) is None:
        reason = "no ratio: the change meets or crosses zero"
    elif series.value != result.value:
        reason = reason or "means compared, as the history holds means"
    if (
        series.logarithmic
        and max(margin, same_band(result.tolerance)) < abs(expected.creep) < _LARGEST_EXPONENT
    ):
        drift = math.exp(expected.creep)

    return Comparison(
        name=result.name,
        metric=result.metric,
        method=Method.HISTORY,
        verdict=verdict,
        ratio=storable(ratio),
        low=low,
        high=high,
        reason=reason,
        base_value=level,
        history_value=level,
        trend=tuple(series.past[-_TREND_RUNS:]),
        history_of_means=series.value != result.value,
        drift=drift,
    )


def _removed(run: Run, window: Sequence[Run]) -> Iterator[Comparison]:
    """What the newest stored commit measured and this run lacks. A paired run has its base to tell it."""
    if window and not run.base:
        newest = (result for old in window if _sha(old) == _sha(window[-1]) for result in old.results)
        for result in removed_from(run, newest):
            yield _unjudged(result, Verdict.REMOVED)


def _baseline(window: Sequence[Run]) -> Baseline | None:
    if not window or (commit := window[-1].commit) is None:
        return None
    return Baseline(
        commit=commit,
        measured_at=window[-1].measured_at,
        runs=len(window),
        unknown_machine=window[-1].testbed.fingerprint == UNKNOWN_FINGERPRINT,
    )
