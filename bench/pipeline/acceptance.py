"""Whether a maintainer has accepted a regression, which may have come with a commit that no job measured."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from bench.model import Forecast, Result, Run
from bench.pipeline.lineage import Lineage

_COMMITS_ASKED_ABOUT = 10
_Ruled = TypeVar("_Ruled", Result, Forecast)


def accepted_on_merging(runs: Sequence[Run], lineage: Lineage, labelled: Callable[[str], bool]) -> bool:
    """`labelled` says whether the pull request that brought a commit in has the accepting label."""
    if culprits := dict.fromkeys(culprit.commit for run in runs for culprit in run.culprits):
        return all(map(labelled, culprits))
    commits = dict.fromkeys(sha for run in runs for sha in _judged_commits(run, lineage))
    return any(map(labelled, list(commits)[:_COMMITS_ASKED_ABOUT]))


def with_accepted_levels(run: Run, lineage: Lineage) -> Run:
    """The first run after an accepted commit is the one that shows its level."""
    named = {one.accepted_at for each in (run.results, run.forecasts) for one in each if one.accepted_at}
    commits = _judged_commits(run, lineage) if named else []
    reached = {start for start in named if any(sha.startswith(start) for sha in commits[1:])}

    def moved(items: Sequence[_Ruled]) -> tuple[_Ruled, ...]:
        return tuple(
            one.replace(accepted_at=commits[0]) if one.accepted_at in reached else one for one in items
        )

    return run.replace(results=moved(run.results), forecasts=moved(run.forecasts)) if reached else run


def _judged_commits(run: Run, lineage: Lineage) -> list[str]:
    """Its own, and then those since its base. Under a fixed baseline, those would excuse all to come."""
    base = run.base or (run.baseline and run.baseline.commit)
    if base and lineage.event.branch and not lineage.baseline:
        return lineage.since(base.sha) or [lineage.commit.sha]
    return [lineage.commit.sha]
