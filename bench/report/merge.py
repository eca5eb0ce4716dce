"""The runs of a job matrix as one report: shards joined, re-runs in place of what they repeat, gaps named."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from bench.model import Run, Verdict
from bench.report.rows import Row, rows_of

_Age = tuple[int, float, str, str]


@dataclass(frozen=True)
class Leg:
    """Part of a matrix: a testbed's label, and a range of its shards where it is split."""

    testbed: str
    first: int = 1
    last: int = 1
    total: int | None = None

    def __str__(self) -> str:
        if self.total is None:
            return self.testbed
        shards = f"shard {self.first}" if self.first == self.last else f"shards {self.first}–{self.last}"
        return ", ".join(filter(None, (self.testbed, f"{shards}/{self.total}")))


@dataclass(frozen=True)
class Merged:
    runs: tuple[Run, ...]
    """One for each suite and testbed."""
    missing: tuple[Leg, ...] = ()
    failed: tuple[Leg, ...] = ()
    """The legs with a wrong, crashed or timed-out case."""
    parts: tuple[Run, ...] = ()
    """Each distinct run as it was measured, earlier attempts included."""

    @cached_property
    def tables(self) -> list[list[Row]]:
        """The rows of each of `runs`, weighed once for all the reports that show them."""
        return [rows_of(run) for run in self.runs]

    @property
    def incomplete(self) -> bool:
        return bool(self.missing) or not self.runs


def merge(runs: Iterable[Run], expected_testbeds: Sequence[str] = ()) -> Merged:
    """The result depends neither on the order of `runs` nor on how often one is given."""
    parts = sorted({_age(run): run for run in runs}.values(), key=lambda run: (*_place(run), *_age(run)))
    legs = _not_run_again(parts)
    current = list(_without_repeats(legs))
    failures = {failure for run in current for failure in _failures(run)}
    by_testbed: dict[tuple[str, str], list[Run]] = defaultdict(list)
    for run in current:
        by_testbed[run.suite, run.testbed.id].append(run)
    present = {name for run in parts for name in (run.testbed.label, run.testbed.id)}
    absent = [Leg(name) for name in dict.fromkeys(expected_testbeds) if name not in present]
    return Merged(
        runs=tuple(_join(group) for group in by_testbed.values()),
        missing=(*absent, *_missing_shards(parts)),
        failed=tuple(dict.fromkeys(_leg(run) for run in legs if _failures(run) & failures)),
        parts=tuple(parts),
    )


def _place(run: Run) -> tuple[str, str, int, str]:
    return run.suite, run.testbed.label, run.shard.index if run.shard else 0, run.leg or ""


def _age(run: Run) -> _Age:
    return run.attempt or 0, run.measured_at.timestamp(), run.id, run.leg or ""


def _leg(run: Run) -> Leg:
    if run.shard:
        return Leg(run.testbed.label, run.shard.index, run.shard.index, run.shard.total)
    return Leg(run.testbed.name)


def _failures(run: Run) -> set[tuple[str, str, str]]:
    return {(run.suite, run.testbed.id, result.name) for result in run.results if result.status.failed}


def _not_run_again(parts: Sequence[Run]) -> list[Run]:
    """Without the earlier attempts of each leg."""
    last_attempt: Counter[object] = Counter()
    for run in parts:
        for key in (_place(run), (_place(run), run.testbed.id)):
            last_attempt[key] = max(last_attempt[key], run.attempt or 0)

    def replaced(run: Run) -> bool:
        # A leg that could not start does not know its hardware.
        unstarted = run.failed and run.partial and not run.testbed.facts
        # Without a label or a shard, other hardware may as well be another job with the same inputs.
        anywhere = unstarted or run.testbed.label or run.shard
        return last_attempt[_place(run) if anywhere else (_place(run), run.testbed.id)] > (run.attempt or 0)

    return [run for run in parts if not replaced(run)]


def _without_repeats(runs: Sequence[Run]) -> Iterator[Run]:
    """Each run less the cases that another on its testbed has too, unless that leaves nothing of it."""
    chosen: dict[tuple[str, str, str], tuple[int, _Age]] = {}
    described = [(run, run.testbed.id, _age(run), _severities(run)) for run in runs]
    for run, testbed, age, severities in described:
        for name, severity in severities.items():
            # Two jobs' runs of a case are two legs by now, and neither may hide what the other found.
            claim = (severity if run.attempt else 0, age)
            case = (run.suite, testbed, name)
            chosen[case] = max(claim, chosen.get(case, claim))

    for run, testbed, age, severities in described:
        lost = {name for name in severities if chosen[run.suite, testbed, name][-1] != age}
        results = tuple(result for result in run.results if result.name not in lost)
        comparisons = tuple(entry for entry in run.comparisons if entry.name not in lost)
        if results or not run.results:
            yield run.replace(
                results=results,
                comparisons=comparisons,
                forecasts=tuple(entry for entry in run.forecasts if entry.name not in lost),
                findings=tuple(entry for entry in run.findings if entry.name not in lost),
            )


def _severities(run: Run) -> dict[str, int]:
    """Each case's name, with 2 where it failed, 1 where it got worse, and 0 otherwise."""
    return (
        {result.name: 0 for result in run.results}
        | {entry.name: 1 for entry in run.comparisons if entry.alert or entry.verdict is Verdict.SLOWER}
        | {entry.name: 1 for entry in run.forecasts if entry.verdict is Verdict.SLOWER}
        | {entry.name: 1 for entry in run.findings if not entry.in_base}
        | {result.name: 2 for result in run.results if result.status.failed}
    )


def _join(group: Sequence[Run]) -> Run:
    if len(group) == 1:
        return group[0]
    results = tuple(result for run in group for result in run.results)
    measured = {result.key for result in results}
    comparisons = {
        entry.key: entry
        for run in group
        for entry in run.comparisons
        if not (entry.verdict is Verdict.REMOVED and entry.key in measured)
    }
    return max(group, key=_age).replace(
        id=hashlib.sha256("".join(run.id for run in group).encode()).hexdigest()[:32],
        shard=None,
        leg=None,
        partial=any(run.partial for run in group) or any(_missing_shards(group)),
        peak=next((run.peak for run in group if run.peak), None),
        base=next((run.base for run in group if run.base), None),
        baseline=next((run.baseline for run in group if run.baseline), None),
        results=results,
        comparisons=tuple(comparisons.values()),
        forecasts=tuple({(each.name, each.gpu): each for run in group for each in run.forecasts}.values()),
        ignored=tuple(dict.fromkeys(key for run in group for key in run.ignored)),
        loosened=tuple(dict.fromkeys(sentence for run in group for sentence in run.loosened)),
        findings=tuple(dict.fromkeys(finding for run in group for finding in run.findings)),
        culprits=tuple(dict.fromkeys(culprit for run in group for culprit in run.culprits)),
        notes=tuple(dict.fromkeys(note for run in group for note in run.notes)),
    )


def _missing_shards(runs: Sequence[Run]) -> Iterator[Leg]:
    """By label and not by hardware: hosted runners of one kind have several kinds of CPU."""
    arrived: dict[tuple[str, str, int], set[int]] = defaultdict(set)
    for run in runs:
        if run.shard:
            arrived[run.suite, run.testbed.label, run.shard.total].add(run.shard.index)
    for (_, label, total), indices in arrived.items():
        for before, after in pairwise(sorted({0, *indices, total + 1})):
            if before + 1 < after <= total + 1:
                yield Leg(label, before + 1, after - 1, total)
