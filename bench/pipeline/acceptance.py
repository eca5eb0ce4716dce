"""Whether a maintainer has accepted a regression, which may have come with a commit that no job measured."""

from collections.abc import Callable, Sequence

from bench.model import Run
from bench.pipeline.lineage import Lineage

_COMMITS_ASKED_ABOUT = 10


def accepted_on_merging(runs: Sequence[Run], lineage: Lineage, labelled: Callable[[str], bool]) -> bool:
    """`labelled` says whether the pull request that brought a commit in has the accepting label."""
    if culprits := dict.fromkeys(culprit.commit for run in runs for culprit in run.culprits):
        return all(map(labelled, culprits))
    commits = dict.fromkeys(sha for run in runs for sha in _judged_commits(run, lineage))
    return any(map(labelled, list(commits)[:_COMMITS_ASKED_ABOUT]))


def with_accepted_levels(run: Run, lineage: Lineage) -> Run:
    """The first run after an accepted commit is the one that shows its level."""
    named = {result.accepted_at for result in run.results if result.accepted_at}
    commits = _judged_commits(run, lineage) if named else []
    reached = {start for start in named if any(sha.startswith(start) for sha in commits[1:])}
    results = (
        result.replace(accepted_at=commits[0]) if result.accepted_at in reached else result
        for result in run.results
    )
    return run.replace(results=tuple(results)) if reached else run


def _judged_commits(run: Run, lineage: Lineage) -> list[str]:
    """Its own, and then those since its base. Under a fixed baseline, those would excuse all to come."""
    base = run.base or (run.baseline and run.baseline.commit)
    if base and lineage.event.branch and not lineage.baseline:
        return lineage.since(base.sha) or [lineage.commit.sha]
    return [lineage.commit.sha]
