"""What a report should say about the rules themselves: which do nothing, and which a change has loosened."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches

from bench.model import DEFAULT_TOLERANCE, TIME, Better, Run, Verdict
from bench.rules.rule import IGNORE, Rule, Rules, Settings
from bench.stats.alerts import Thresholds

log = logging.getLogger(__name__)

_NAMES_SHOWN = 3
_NAMES_SEARCHED = 2000
_Series = tuple[str, str, str | None]
"""A name, a metric and, where it is known, a unit."""


def unmatched(rules: Rules, runs: Sequence[Run]) -> list[str]:
    """A warning for each rule that does nothing in these runs. A part of a suite cannot tell."""
    shards = {run.shard for run in runs if run.shard}
    if any(run.partial for run in runs) or any(shard.total > len(shards) for shard in shards):
        return []
    return [warning for rule in rules.rules if runs and (warning := _why_idle(rule, runs))]


def loosened(base: Rules, head: Rules, runs: Sequence[Run], job: Thresholds) -> list[str]:
    """A sentence for each way in which `head` lets more pass than `base` did.

    Rules are compared by their effect on these runs, so it does not matter how they are ordered or split.
    """
    names: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for run in runs:
        before, after = base.on(run.testbed), head.on(run.testbed)
        higher = {result.key for result in run.results if result.better is Better.HIGHER}
        for name, metric, unit in _series(run):
            old, new = _old_and_new(before, after, (name, metric, unit))
            for change in _changes(old, new, job, unit or "", floor=(name, metric) in higher):
                names[change][name if metric == TIME else f"{name} ({metric})"] = None
    return [
        f"This change loosens the rules for {_listed(list(found))}: {how}." for how, found in names.items()
    ]


def idle_renames(rules: Rules, judged: Run) -> list[str]:
    """A warning for each `renamed-from` that found no earlier self, while some other result has gone."""
    gone = list(dict.fromkeys(one.name for one in judged.comparisons if one.verdict is Verdict.REMOVED))
    new = (one for one in judged.comparisons if gone and one.verdict is Verdict.NEW)
    rules = rules.on(judged.testbed)
    formers = {one.name: former for one in new if (former := rules.settings(*one.key).get("renamed_from"))}
    return [
        f"The rules say that '{name}' was '{former}', but nothing had that name. Gone: {_listed(gone)}."
        for name, former in list(formers.items())[:_NAMES_SHOWN]
    ]


def _old_and_new(base: Rules, head: Rules, series: _Series) -> tuple[Settings, Settings]:
    """A series' settings on both sides. One that this change renames had those of its earlier name."""
    old, new = _in_force(base, *series), _in_force(head, *series)
    earlier = series[0]
    if new.get("renamed_from") not in (None, old.get("renamed_from")):
        earlier = new["renamed_from"]
        old = _in_force(base, earlier, *series[1:])
    # A benchmark that is added may set what it likes for itself.
    return old, new if _benchmark(base, earlier) else head.settings(*series)


def _in_force(rules: Rules, name: str, metric: str, unit: str | None) -> Settings:
    benchmark = _benchmark(rules, name)
    own = dict(rules.benchmarks.get(benchmark, {}))
    if "renamed_from" in own:
        own["renamed_from"] += name.removeprefix(benchmark)
    return own | rules.settings(name, metric, unit)


def _benchmark(rules: Rules, name: str) -> str:
    """The suite's benchmark that a result such as `app[n=4]/sort` is from; empty where there is none."""
    starts = (name[: end.start()] for end in re.finditer(r"[\[/]|$", name))
    return max((start for start in starts if start in rules.benchmarks), key=len, default="")


def _series(run: Run) -> Iterator[_Series]:
    yield from ((result.name, result.metric, result.unit) for result in run.results)
    yield from ((name, metric, None) for name, metric in run.ignored)
    yield from ((forecast.name, TIME, "s") for forecast in run.forecasts)


def _why_idle(rule: Rule, runs: Sequence[Run]) -> str | None:
    there = [run for run in runs if rule.applies_on(run.testbed)]
    if not there:
        # Each job of a matrix may report for itself, and the rule may be for another.
        log.warning("%s: no testbed of this job matches '%s'.", rule.origin, rule.testbed)
        return None
    selected = []
    for name, metric, unit in (series for run in there for series in _series(run)):
        if (settings := rule.select(name, metric, unit)) is not None:
            if len(settings) == len(rule.settings):
                return None
            selected.append((name, unit))
    if selected:
        # Only its limit was of no use, which is no fault where the result is ignored.
        unlike = [f"{name} is in {unit}" for name, unit in selected if unit is not None]
        return f"{rule.origin}: the limit is in {rule.limit_unit}, but {unlike[0]}." if unlike else None
    within = f" with the metric '{rule.metric}'" if rule.metric else ""
    return f"{rule.origin}: the rule for '{rule.match}'{within} matches nothing{_hint(rule, there)}."


def _hint(rule: Rule, runs: Sequence[Run]) -> str:
    """The metrics that its names have, or else a name that is like its pattern."""
    series = [(name, metric) for run in runs for name, metric, _ in _series(run)]
    any_metric = replace(rule, metric=None)
    if metrics := {key[1]: None for key in series if any_metric.select(*key, None) is not None}:
        return f"; the metrics are {_listed(list(metrics))}"
    names, text = list(dict.fromkeys(name for name, _ in series)), rule.match.strip("*").casefold()
    like = [name for name in names if text in name.casefold()]
    like = like or get_close_matches(rule.match, names[:_NAMES_SEARCHED], n=1, cutoff=0.8)
    return f"; there is '{like[0]}'" if like else ""


def _changes(old: Settings, new: Settings, job: Thresholds, unit: str, *, floor: bool) -> Iterator[str]:
    if old == new or old.get(IGNORE):
        return
    if new.get(IGNORE):
        yield "ignored"
        return
    if old.get("muted"):
        return
    if new.get("muted"):
        yield "muted"
    if old.get("exact") and not new.get("exact"):
        yield "no longer exact"
    elif (now := _tolerance(new)) > (was := _tolerance(old)):
        yield f"tolerance {_percent(now)}, was {_percent(was)}"
    for key in ("alert_threshold", "fail_threshold"):
        earlier, later = _threshold(key, old, job), _threshold(key, new, job)
        if old.get(key) != new.get(key) and later is not None and (earlier is None or later > earlier):
            before = "not set" if earlier is None else _percent(earlier)
            yield f"{key.replace('_', '-')} {_percent(later)}, was {before}"
    if "limit" in old and "limit" not in new:
        yield "no limit any more"
    elif "limit" in old and (new["limit"] < old["limit"] if floor else new["limit"] > old["limit"]):
        yield f"limit {_amount(new['limit'], unit)}, was {_amount(old['limit'], unit)}"
    if old.get("better") != new.get("better"):
        yield f"{new['better']} is now better" if "better" in new else "its direction is no longer set"
    if new.get("accepted_at") not in (None, old.get("accepted_at")):
        yield f"the level of {new['accepted_at']:.7} is accepted"
    if old.get("alert_on_improvement") and not new.get("alert_on_improvement"):
        yield "no alert on an improvement any more"


def _threshold(key: str, settings: Settings, job: Thresholds) -> float | None:
    """The one in force: a rule's, else the job's. Without a fail threshold, every alert fails."""
    alert: float | None = settings.get("alert_threshold", job.alert)
    fail: float | None = settings.get("fail_threshold", job.fail)
    return fail if key == "fail_threshold" and fail is not None else alert


def _tolerance(settings: Settings) -> float:
    return float(settings.get("tolerance", 0 if settings.get("exact") else DEFAULT_TOLERANCE))


def _percent(share: float) -> str:
    return f"{100 * share:.6g}%"


def _amount(value: float, unit: str) -> str:
    return f"{value:,.12g} {unit}".strip()


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
