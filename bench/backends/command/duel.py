"""Two sides of one case, run in alternation until each of its series is decided."""

import math
import random
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from bench.backends.command.contender import Contender, Key, Reading, qualified
from bench.backends.command.provenance import LeakError
from bench.model import WORKLOAD_CHANGED, Better, Comparison, Method, Result, Status, Verdict
from bench.stats.paired import CONFIRMING_ROUNDS, LOOKS
from bench.stats.ratios import storable, worse_ratio
from bench.stats.spells import LongTurnsTest

_ROUND_SECONDS = 0.5
_MOST_PAIRS_IN_A_ROUND = 8
_STRETCHES = 20


class Turns(NamedTuple):
    """What one run of each side gave."""

    head: float
    base: float
    better: Better

    @property
    def ratio(self) -> float:
        return worse_ratio(*self)

    @property
    def level(self) -> float:
        """Higher where the machine was in a worse state."""
        if not (self.head and self.base):
            return 0.0
        size = (math.log(abs(self.head)) + math.log(abs(self.base))) / 2
        return size if (self.better is Better.LOWER) == (self.head > 0) else -size


@dataclass
class Series:
    """One benchmark's metric. A count may be zero on one side, which gives no ratio to test."""

    test: LongTurnsTest
    rounds: int = 0
    crossings: list[float] = field(default_factory=list)

    def add(self, pairs: list[Turns]) -> None:
        self.rounds += 1
        ratios = [turns.ratio for turns in pairs]
        if all(map(storable, ratios)):
            ratio = math.exp(statistics.median(map(math.log, ratios)))
            self.test.add_turns(ratio, statistics.median(turns.level for turns in pairs))
        else:
            self.crossings.append(ratios[0] if len(set(ratios)) == 1 else 1.0)

    @property
    def settled(self) -> bool:
        return self.rounds >= LOOKS[0] + CONFIRMING_ROUNDS if self.crossings else self.test.settled

    @property
    def confirming(self) -> bool:
        return not self.settled and (bool(self.crossings) or self.test.confirming)

    def conclude(self, result: Result, base_values: list[float]) -> Comparison:
        if not self.crossings:
            return self.test.conclude(*result.key, result.value or 0.0, result.better)
        verdict = Verdict.UNCLEAR
        if self.settled and self.crossings == self.crossings[:1] * self.rounds:
            verdict = {math.inf: Verdict.SLOWER, 0.0: Verdict.FASTER}.get(self.crossings[0], verdict)
        comparison = without_ratio(*result.key, verdict, "no ratio: the change meets or crosses zero")
        return comparison.replace(base_value=statistics.median(base_values))


@dataclass
class Duel:
    head: Contender
    base: Contender
    cases: int
    """Each case of the suite has an equal share of its false alarms, which the case's series divide."""
    series: dict[Key, Series] = field(default_factory=dict)
    orders: Iterator[bool] = field(default_factory=lambda: balanced_orders(random.Random()))

    def fight(self, budget: float, seconds_for_a_pair: float) -> None:
        deadline = time.monotonic() + budget
        # A short program runs several times in a round, so that one interruption doesn't spoil the round.
        pairs = int(min(_ROUND_SECONDS, budget / LOOKS[-1]) / seconds_for_a_pair)
        pairs = max(1, min(pairs - pairs % 2, _MOST_PAIRS_IN_A_ROUND))
        for played in range(1, LOOKS[-1] + 1):
            self._play(pairs)
            spent = played >= LOOKS[0] and time.monotonic() >= deadline
            if spent or self._broken or all(series.settled for series in self.series.values()):
                break
        for series in self.series.values():
            series.test.look()
        for _ in range(CONFIRMING_ROUNDS):
            if not self._broken and any(series.confirming for series in self.series.values()):
                self._play(pairs)

    def comparisons(self) -> Iterator[Comparison]:
        for key, result in self.head.results().items():
            if result.status is Status.OK and result.better is not Better.UNKNOWN:
                yield self._compare(key, result)
        if not self._broken:
            for name, metric in self.base.rows:
                if not self.head.row((name, metric)):
                    yield without_ratio(qualified(self.head.program.name, name), metric, Verdict.REMOVED)

    @property
    def _broken(self) -> bool:
        return bool(self.head.failure or self.base.failure)

    def _play(self, pairs: int) -> None:
        readings = [self._pair(head_first=next(self.orders)) for _ in range(pairs)]
        if not self.series:
            keys = [key for key in self.head.rows if any(_turns(key, *pair) for pair in readings)]
            tolerance, family = self.head.program.tolerance, self.cases * len(keys)
            self.series = {key: Series(LongTurnsTest(tolerance, family)) for key in keys}
        for key, series in self.series.items():
            if found := [turns for pair in readings if (turns := _turns(key, *pair))]:
                series.add(found)

    def _pair(self, *, head_first: bool) -> tuple[Reading, Reading]:
        if head_first:
            return self.head.sample(), self.base.sample()
        base = self.base.sample()
        return self.head.sample(), base

    def _compare(self, key: Key, result: Result) -> Comparison:
        theirs = self.base.row(key)
        if not theirs and not self.base.failure:
            return without_ratio(*result.key, Verdict.NEW)
        if reason := self._obstacle(result, theirs):
            return without_ratio(*result.key, Verdict.INCOMPARABLE, reason)
        if key not in self.series:
            return without_ratio(*result.key, Verdict.UNCLEAR)
        return self.series[key].conclude(result, self.base.values(key))

    def _obstacle(self, ours: Result, theirs: Result | None) -> str | None:
        if isinstance(self.base.failure, LeakError):
            return str(self.base.failure)
        if self.base.failure:
            return f"base broken: {self.base.failure.summary}"
        if theirs and theirs.status is not Status.OK:
            return f"base {'broken' if theirs.status.failed else 'skipped'}: {theirs.message}"
        return None if theirs and _alike(ours, theirs) else f"{WORKLOAD_CHANGED}: another unit or statistic"


def balanced_orders(generator: random.Random) -> Iterator[bool]:
    """Whether head goes first: once in every two pairs, at random."""
    while True:
        yield from generator.sample([True, False], 2)


def without_ratio(name: str, metric: str, verdict: Verdict, reason: str | None = None) -> Comparison:
    return Comparison(name=name, metric=metric, method=Method.PAIRED, verdict=verdict, reason=reason)


def _alike(ours: Result, theirs: Result) -> bool:
    return all(getattr(ours, name) == getattr(theirs, name) for name in ("unit", "better", "statistic"))


def _turns(key: Key, head: Reading, base: Reading) -> Turns | None:
    ours, theirs = head.get(key), base.get(key)
    if not ours or not theirs or ours.value is None or theirs.value is None:
        return None
    if ours.better is Better.UNKNOWN or not _alike(ours, theirs):
        return None
    if ours.samples and theirs.samples:
        return Turns(_undisturbed(ours), _undisturbed(theirs), ours.better)
    return Turns(ours.value, theirs.value, ours.better)


def _undisturbed(result: Result) -> float:
    """The median of a run's best stretch of samples. Neighbours slow whole stretches, and speed up none."""
    samples, length = result.samples, max(1, len(result.samples) // _STRETCHES)
    medians = (statistics.median(samples[at : at + length]) for at in range(len(samples) - length + 1))
    return min(medians) if result.better is Better.LOWER else max(medians)
