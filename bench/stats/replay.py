"""What the action would have said of each stored run, knowing only the runs before it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from bench.limits import MAX_ANCESTORS
from bench.model import Method, Run
from bench.stats.alerts import Thresholds, raise_alerts
from bench.stats.expectation import WINDOW
from bench.stats.history import shards_against_history
from bench.stats.verdict import serves_as_baseline
from bench.stats.window import Summary, Traits


def replay(runs: Iterable[Run], thresholds: Thresholds) -> Iterator[Run]:
    """Judge `runs`, oldest first, afresh. Paired comparisons were measured, so they stand."""
    lineages: defaultdict[tuple[str, str], _Lineage] = defaultdict(_Lineage)
    for run in runs:
        lineage = lineages[run.suite, run.testbed.label]
        lineage.place(run)
        earlier = lineage.ancestors(run)
        nearest = (old for old in earlier if serves_as_baseline(old.run.testbed.fingerprint, run.testbed))
        window = list(islice(nearest, WINDOW * (run.shard.total if run.shard else 1)))[::-1]
        paired = tuple(comparison for comparison in run.comparisons if comparison.method is Method.PAIRED)
        other_hardware = any(lineage.ancestors(run))
        [judged] = shards_against_history(
            [run.replace(comparisons=paired)], window, other_hardware=other_hardware, repeated=False
        )
        yield raise_alerts(judged, thresholds)
        if not run.untimed:
            lineage.add(run)


def _key(run: Run) -> str:
    return run.commit.sha if run.commit else run.id


class _Lineage:
    """The runs of one suite and label so far, with each commit linked to the stored one before it."""

    def __init__(self) -> None:
        self._runs: defaultdict[str, list[Summary]] = defaultdict(list)
        self._traits: dict[tuple[Traits, ...], tuple[Traits, ...]] = {}
        self._previous: dict[str, str | None] = {}
        self._tips: dict[str | None, str] = {}

    def place(self, run: Run) -> None:
        """Link a new commit to a stored parent; failing that, to the last commit stored from its branch."""
        key = _key(run)
        if key not in self._previous:
            parents = run.commit.parents if run.commit else ()
            tip = self._tips.get(run.branch) or self._tips.get(None)
            self._previous[key] = next((parent for parent in parents if parent in self._previous), tip)
            self._tips[run.branch] = key

    def add(self, run: Run) -> None:
        summary = Summary.of(run)
        shared = self._traits.setdefault(summary.traits, summary.traits)
        self._runs[_key(run)].append(summary._replace(traits=shared))

    def ancestors(self, run: Run) -> Iterator[Summary]:
        """The runs of this commit and of those before it, newest first."""
        key: str | None = _key(run)
        for _ in range(MAX_ANCESTORS):
            if key is None:
                return
            yield from reversed(self._runs[key])
            key = self._previous[key]
