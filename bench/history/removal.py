"""Removing runs or series from a history for good."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from bench.errors import InputError, counted
from bench.history.store import History
from bench.model import TIME, Run
from bench.rules.pattern import matches
from bench.rules.rule import Rule


@dataclass(frozen=True)
class Selection:
    """All that is given must hold. Without a name or a metric, whole runs are meant."""

    runs: tuple[str, ...] = ()
    commits: tuple[str, ...] = ()
    """Both as ids, or as their beginnings."""
    suite: str | None = None
    testbed: str | None = None
    name: str | None = None
    metric: str | None = None
    """These four as a rule takes them."""

    @property
    def whole_runs(self) -> bool:
        return self.name is None and self.metric is None

    def holds(self, run: Run) -> bool:
        return (
            run.id.startswith(self.runs or "")
            and (run.commit.sha if run.commit else "").startswith(self.commits or "")
            and (self.suite is None or matches(self.suite, run.suite))
            and self._rule.applies_on(run.testbed)
        )

    def series_in(self, run: Run) -> set[tuple[str, str]]:
        rule, keys = self._rule, [result.key for result in run.results]
        keys += [(one.name, TIME) for each in (run.forecasts, run.findings, run.culprits) for one in each]
        return {key for key in keys if rule.select(*key, None) is not None}

    @property
    def _rule(self) -> Rule:
        return Rule("", "*" if self.name is None else self.name, self.metric, self.testbed, {})


class Removal(NamedTuple):
    runs: int
    """How many were removed, or lost some of their series."""
    series: frozenset[tuple[str, str]]

    def __str__(self) -> str:
        runs = counted(self.runs, "run")
        return f"{len(self.series):,} series from {runs}" if self.series else runs


Unexport = Callable[[set[str], Mapping[str, tuple[Run, Run]]], None]
"""Takes the ids of removed runs, and by id the runs that lost series, before and after."""


def remove_selected(history: History, selection: Selection, unexport: Unexport) -> Removal:
    gone: set[str] = set()
    changes: dict[str, tuple[Run, Run]] = {}
    series: set[tuple[str, str]] = set()
    for run in filter(selection.holds, history.runs()):
        if selection.whole_runs:
            gone.add(run.id)
        elif keys := selection.series_in(run):
            series |= keys
            # A long history's runs do not fit in memory, and only the cases that change matter.
            names = {name for name, _ in keys}
            before = tuple(result for result in run.results if result.name in names)
            after = tuple(result for result in before if result.key not in keys)
            changes[run.id] = Run(tool=run.tool, results=before), Run(tool=run.tool, results=after)
            history.remove_series(run, keys)
    if not gone and not changes:
        raise InputError("nothing stored matches; `kernelwatch history export` lists what there is")
    history.remove(gone)
    unexport(gone, changes)
    return Removal(len(gone) + len(changes), frozenset(series))
