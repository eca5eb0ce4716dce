"""The regressions that a branch still has, carried from one report to the next."""

import math
from collections.abc import Callable, Iterator, Sequence

from bench.model import Better, Comparison, Method, Record, Result, Run, Verdict
from bench.report.changes import describe_change
from bench.stats.ratios import worse_ratio


class Regression(Record, frozen=True, kw_only=True, omit_defaults=False):
    name: str
    metric: str
    testbed: str
    commit: str
    """Where it was first seen."""
    description: str
    ratio: float | None = None
    """None for a failure, a broken limit, or a change from zero."""
    base: str | None = None
    """The commit that a paired ratio is to."""
    base_value: float | None = None
    culprits: tuple[str, ...] = ()
    """The commits that bisection blames."""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.testbed, self.name, self.metric


def regressions_in(runs: Sequence[Run]) -> Iterator[Regression]:
    """The failures, and the alerts that are neither improvements nor accepted."""
    for run in runs:
        comparisons = {comparison.key: comparison for comparison in run.comparisons}
        sha = run.commit.sha if run.commit else ""
        for result in run.results:
            found = Regression(
                name=result.name, metric=result.metric, testbed=_testbed(run), commit=sha, description=""
            )
            comparison = comparisons.get(result.key)
            accepted = run.accepted or (result.accepted_at and sha.startswith(result.accepted_at))
            if result.status.failed:
                yield found.replace(description=f"failed ({result.status})")
            elif accepted or not comparison or not comparison.alert:
                continue
            elif result.breaks_limit:
                yield found.replace(description="beyond its limit")
            elif comparison.verdict is not Verdict.FASTER:
                yield found.replace(
                    description=describe_change(comparison.ratio, result.unit)
                    if comparison.ratio
                    else "worse",
                    ratio=comparison.ratio,
                    base=run.base.sha if run.base else None,
                    base_value=comparison.base_value,
                    culprits=tuple(one.commit for one in run.culprits if one.name == result.name),
                )


def still_open(
    earlier: Sequence[Regression], runs: Sequence[Run], came_later: Callable[[str], bool]
) -> list[Regression]:
    """The earlier ones that these runs do not show to be mended, and then the new ones.

    A stored regression becomes the baseline, so the absence of an alert says nothing. `came_later`
    holds for the commits after the measured one: an old job that is run again knows nothing of them.
    """
    seen: dict[tuple[str, str, str], tuple[Run, Result | None, Comparison | None]] = {}
    for run in runs:
        comparisons = {comparison.key: comparison for comparison in run.comparisons}
        seen |= {(_testbed(run), *key): (run, None, None) for key in run.ignored}
        seen |= {
            (_testbed(run), *key): (run, None, comparison)
            for key, comparison in comparisons.items()
            if comparison.verdict is Verdict.REMOVED
        }
        seen |= {(_testbed(run), *one.key): (run, one, comparisons.get(one.key)) for one in run.results}
    whole = {_testbed(run) for run in runs if not run.partial and not run.shard and not run.failed}

    names = {(_testbed(run), one.renamed_from, one.metric): one.name for run in runs for one in run.results}

    def mended(old: Regression) -> bool:
        gone = _mended(old, *seen[old.key]) if old.key in seen else old.testbed in whole
        return gone and not came_later(old.commit)

    renamed = (old.replace(name=names.get(old.key, old.name)) for old in earlier)
    kept = {old.key: old for old in renamed if not mended(old)}
    for new in regressions_in(runs):
        old = kept.setdefault(new.key, new)
        # A slowdown stays, for it knows the level to return to.
        if old.base_value is None and old.description != new.description and not came_later(old.commit):
            kept[new.key] = new
    return list(kept.values())


def _testbed(run: Run) -> str:
    """Not the fingerprint: one hosted runner's label hides several kinds of CPU."""
    return run.testbed.label or run.testbed.facts.get("device", "")


def _mended(old: Regression, run: Run, result: Result | None, comparison: Comparison | None) -> bool:
    if result is None or result.muted:
        return True
    if result.accepted_at and any(sha.startswith(result.accepted_at) for sha in (old.commit, *old.culprits)):
        return True
    if result.value is None or result.breaks_limit:
        return False
    if old.base_value is None or result.better is Better.UNKNOWN:
        return True
    if comparison is None or comparison.verdict in (Verdict.SLOWER, Verdict.INCOMPARABLE):
        return False
    if comparison.method is not Method.PAIRED or old.ratio is None:
        left = worse_ratio(result.value, old.base_value, result.better)
    elif run.base and run.base.sha == old.base:
        left = comparison.ratio or 1
    else:
        # Two runners differ by more than a paired verdict can see, so only another such verdict counts.
        left = old.ratio * (comparison.ratio or 1) if comparison.verdict is Verdict.FASTER else old.ratio
    # Mended is nearer to the old level than to the new one.
    return left <= math.sqrt(old.ratio or 1)
