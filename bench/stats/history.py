"""Verdicts from stored runs, for all that cannot be paired. docs/method/history.md gives the method."""

import math
from collections.abc import Iterable, Iterator, Sequence

from bench.model import UNKNOWN_FINGERPRINT, Baseline, Better, Comparison, Method, Result, Run, Verdict
from bench.stats.expectation import Expectation, expect
from bench.stats.ratios import same_band, storable, worse_ratio
from bench.stats.series import Series, like_series, removed_from
from bench.stats.verdict import Evidence, Interval, judge, serves_as_baseline, unjudged
from bench.stats.window import Summary, Window

_CONTEXT = ("history_value", "trend", "history_of_means", "drift")
_TREND_RUNS = 20


def against_history(
    run: Run, window: Sequence[Run], *, other_hardware: bool = False, repeated: bool = False
) -> Run:
    """Judge the results that have no comparison yet, and show the others their history.

    `window` holds stored runs of the run's ancestors, oldest first. `other_hardware` says that the suite has
    stored runs, but none from this machine. `repeated` says that measuring a commit again is the point, as
    in a nightly run, so that its own earlier runs count.
    """
    stored = [Summary.of(old) for old in window]
    [judged] = shards_against_history([run], stored, other_hardware=other_hardware, repeated=repeated)
    return judged


def shards_against_history(
    runs: Sequence[Run], stored: Sequence[Summary], *, other_hardware: bool, repeated: bool
) -> Iterator[Run]:
    """Like `against_history`, for runs that share a window: it is sorted into series only once."""
    windows: dict[tuple[str, ...], Window] = {}
    for run in runs:
        usable = [old for old in stored if serves_as_baseline(old.run.testbed.fingerprint, run.testbed)]
        elsewhere = other_hardware or len(usable) < len(stored)
        usable = _without_itself(run, usable) if repeated else _without_own_commit(run, usable)
        if (ids := tuple(old.run.id for old in usable)) not in windows:
            windows = {ids: Window(usable)}
        yield _judged(run, usable, _compare(run, windows[ids], elsewhere and not usable))


def _judged(run: Run, usable: Sequence[Summary], from_history: Iterable[Comparison]) -> Run:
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


def _sha(run: Run) -> str | None:
    return run.commit.sha if run.commit else None


def _without_itself(run: Run, stored: Sequence[Summary]) -> list[Summary]:
    """The id alone would also match last night's run, where a harness gave the very same values."""
    return [old for old in stored if (old.run.id, old.run.measured_at) != (run.id, run.measured_at)]


def _without_own_commit(run: Run, stored: Sequence[Summary]) -> list[Summary]:
    """A re-run must not find its regression already in the baseline; its commit is the last resort."""
    others = [old for old in stored if old.run.id != run.id]
    return [old for old in others if _sha(old.run) != _sha(run)] or others


def _compare(run: Run, window: Window, other_hardware: bool) -> Iterator[Comparison]:
    comparable = []
    for result in run.results:
        if result.value is None or result.better is Better.UNKNOWN:
            continue
        if other_hardware:
            yield unjudged(result, Method.HISTORY, Verdict.INCOMPARABLE, "other hardware")
        elif (series := like_series(result, window)) is None:
            yield unjudged(result, Method.HISTORY, Verdict.NEW)
        elif isinstance(series, str):
            yield unjudged(result, Method.HISTORY, Verdict.INCOMPARABLE, series)
        else:
            comparable.append(series)

    pasts, values = [series.past for series in comparable], [series.value for series in comparable]
    results = [series.result for series in comparable]
    yield from map(_judge, comparable, expect(pasts, values, results, run.shard.total if run.shard else 1))


def _judge(series: Series, expected: Expectation) -> Comparison:
    result, value = series.result, series.value
    trend = tuple(series.past[-_TREND_RUNS:].tolist())
    base, reason = expected.level, None
    if _had_moved(expected, trend[-1], value):
        base, reason = trend[-1], "against the previous run, which had already moved this way"
    elif value != result.value:
        reason = "means compared, as the history holds means"
    never_changed = len(trend) > 1 and set(trend) == {value}
    comparison = judge(result, Method.HISTORY, _evidence(series, base, expected, never_changed))
    return comparison.replace(
        reason=comparison.reason or reason,
        base_value=base,
        history_value=expected.level,
        trend=trend,
        history_of_means=value != result.value,
        drift=_drift(expected, result),
    )


def _had_moved(expected: Expectation, previous: float, value: float) -> bool:
    """Whether a change was there before this run, so that a lasting step is reported only once."""
    whole, last = expected.distance(value, expected.level), expected.distance(value, previous)
    own_share = last * math.copysign(1, whole)
    return abs(whole) > expected.likely_margin and own_share <= min(expected.margin, abs(whole) / 2)


def _evidence(series: Series, base: float, expected: Expectation, never_changed: bool) -> Evidence:
    ratio = worse_ratio(series.value, base, series.result.better)
    certain = Interval(ratio, ratio)
    if expected.exact or never_changed:
        return Evidence(ratio, certain, certain)
    if expected.size:
        changed = abs(expected.distance(series.value, base)) > expected.margin
        return Evidence(ratio, None, certain if changed else None)

    def around(distance: float) -> Interval:
        return Interval(expected.moved(ratio, -distance), expected.moved(ratio, distance))

    # One series in twenty is outside its 95% interval by chance. That must not make it a likely change.
    interval = around(expected.spread)
    if interval.direction(series.result.tolerance):
        interval = around(expected.likely_margin)
    return Evidence(ratio, interval, around(expected.margin))


def _drift(expected: Expectation, result: Result) -> float | None:
    if expected.size or abs(expected.drift) <= max(expected.margin, same_band(result.tolerance)):
        return None
    return storable(expected.moved(1, -expected.drift if result.better is Better.HIGHER else expected.drift))


def _removed(run: Run, stored: Sequence[Summary]) -> Iterator[Comparison]:
    """What the newest stored commit measured and this run lacks. A paired run has its base to tell it."""
    if stored and not run.base:
        newest = (traits for old in stored if _sha(old.run) == _sha(stored[-1].run) for traits in old.traits)
        for traits in removed_from(run, newest):
            yield unjudged(traits.result(0), Method.HISTORY, Verdict.REMOVED)


def _baseline(stored: Sequence[Summary]) -> Baseline | None:
    if not stored or (newest := stored[-1].run).commit is None:
        return None
    return Baseline(
        commit=newest.commit,
        measured_at=newest.measured_at,
        runs=len(stored),
        unknown_machine=newest.testbed.fingerprint == UNKNOWN_FINGERPRINT,
    )
