"""One case in the measuring loop: what its rounds have shown so far, and whether it needs another."""

import random
import statistics
from collections.abc import Iterator
from itertools import accumulate

from bench.measure.backend import Defaults, Key
from bench.measure.job import Job, Pairing
from bench.measure.labels import Labels
from bench.measure.protocol import Failure, Measured, Role, Round, Unpaired
from bench.measure.series import Series
from bench.model import TIME, Better, Comparison, Method, Result, Status, Verdict
from bench.stats.paired import CONFIRMING_ROUNDS, LOOKS, PairedTest, round_ratio
from bench.stats.ratios import worse_ratio
from bench.stats.verdict import obstacle, unjudged
from bench.suite.cases import Case
from bench.suite.rules import percentage
from bench.suite.schema import Benchmark

_PAIRED_ROUND, _UNPAIRED_ROUND, _BRIEF_ROUND = 0.05, 0.15, 0.02
_FEWEST_ROUNDS = 3
_FEWEST_RUNS, _MOST_RUNS = 5, 30
"""For an unpaired case whose every sample is a process."""
_MOST_REPEATS = 2
"""Of a round that was disturbed."""
_LEAST_SECONDS_FOR_SAME = 5.0
"""Pairs that `same` still lacks are taken up to this, or up to twice the budget."""


class Measurement:
    def __init__(
        self,
        case: Case,
        base: Case | Unpaired | None,
        benchmark: Benchmark,
        defaults: Defaults,
        job: Job,
        pairing: Pairing | None = None,
    ) -> None:
        self.case = case
        self.base = base
        self.timeout = benchmark.timeout or defaults.timeout
        self.failure = Failure("skipped", case.skipped) if case.skipped else None
        self.rounds = 0
        self._benchmark = benchmark
        self._defaults = defaults
        self._given_budget = job.budget or benchmark.budget
        self._budget_factor = job.budget_factor
        self._labels = Labels(case, benchmark, job)
        self._skip_unchanged = bool(pairing and not pairing.measure_all)
        self._time_unchanged = bool(pairing and pairing.time_unchanged)
        self._spent = 0.0
        self._repeats = 0
        self._base_first = False
        self._differs: str | None = None
        self._notes: dict[str, None] = {}
        self._series: dict[Role, dict[Key, Series]] = {"head": {}, "base": {}}
        self._tests: dict[Key, PairedTest] = {}
        self._need_no_rounds: set[Key] = set()
        self._family = 1

    @property
    def paired(self) -> bool:
        return isinstance(self.base, Case) and not self.failure

    @property
    def cases(self) -> dict[Role, Case]:
        return {"head": self.case, "base": self.base} if isinstance(self.base, Case) else {"head": self.case}

    @property
    def spare(self) -> float:
        """The seconds left of its budget; negative past it."""
        return round(self._budget - self._spent, 6)

    @property
    def _budget(self) -> float:
        default = self._defaults.paired_budget if self.paired else self._defaults.unpaired_budget
        return (self._given_budget or default) * self._budget_factor

    @property
    def needs_round(self) -> bool:
        if self.failure or not self.rounds:
            return not self.failure
        if self.paired and self._tests:
            # A result that a harness has stopped giving would wait for ever.
            in_time = self.rounds < LOOKS[-1] + CONFIRMING_ROUNDS
            tests = (test for key, test in self._tests.items() if key not in self._need_no_rounds)
            patient = self._spent < max(2 * self._budget, _LEAST_SECONDS_FOR_SAME)
            return in_time and any(test.needs_round or (patient and test.short_of_pairs) for test in tests)
        if self.base == Unpaired(Verdict.UNCHANGED) and not self._time_unchanged:
            return False
        given = self._benchmark.precision
        precision = percentage(given) if given else self._defaults.precision
        precise = all(series.is_precise(precision) for series in self._series["head"].values())
        if self._defaults.process_per_sample:
            return self.spare > 0 and self.rounds < (_FEWEST_RUNS if precise else _MOST_RUNS)
        return self.rounds < _FEWEST_ROUNDS or (self.spare > 0 and not precise)

    def next_round(self) -> Round:
        # Whatever comes of being loaded or run first, each side has it once in every two rounds.
        self._base_first = not self._base_first if self.rounds % 2 else random.SystemRandom().random() < 0.5
        cases = dict(reversed(self.cases.items())) if self._base_first else self.cases
        alone = _unpaired_round(self._defaults, self._budget)
        undecided_for = 0 if any(test.confirming for test in self._tests.values()) else self.rounds
        return Round(
            cases,
            self.rounds,
            _paired_round(self._defaults, self._budget, undecided_for) if self.paired else alone,
            self._skip_unchanged,
            alone if self._time_unchanged else min(alone, _BRIEF_ROUND),
            tuple(series.result for series in self._series["head"].values()),
        )

    def record(self, request: Round, measured: Measured) -> None:
        self.base = measured.unpaired or self.base
        self._differs = self._differs or measured.differs
        if measured.disturbed:
            if self._repeats < _MOST_REPEATS:
                self._repeats += 1
                return
            self._notes[f"{measured.disturbed}, even when the round was repeated"] = None
        else:
            self._repeats = 0
        self.rounds += 1
        self._spent += max(request.seconds, measured.seconds)
        for role, results in measured.results.items():
            for result in results:
                series = self._series[role].setdefault(result.key, Series(result.replace(samples=())))
                series.add(result, process_per_sample=self._defaults.process_per_sample)
        if "base" in measured.results:
            self._weigh(measured.results["head"], measured.results["base"])

    def _weigh(self, head: list[Result], base: list[Result]) -> None:
        by_key = {result.key: result for result in base}
        if self.rounds == 1:
            self._labels.find_renamed(head, base, self.cases["base"])
        # A figure that is taken once a round, such as a peak of memory, does not ask for more rounds.
        turns = 0 if self._defaults.process_per_sample else max(len(result.samples) for result in head)
        for ours in head:
            theirs, labelled = by_key.get(self._labels.base_key(ours.key)), self._labels.label(ours)
            if not theirs or not _is_judged(labelled) or _obstacle(ours, theirs):
                continue
            if ours.key not in self._tests:
                self._tests[ours.key] = PairedTest(labelled.tolerance, self._family, trim=self._defaults.trim)
            ratio = round_ratio(ours.samples, theirs.samples, labelled.better)
            mean_ratio = worse_ratio(_mean(ours), _mean(theirs), labelled.better)
            self._tests[ours.key].add(ratio, mean_ratio, turns or len(ours.samples))
            if labelled.exact or not self._labels.is_kept(labelled):
                self._need_no_rounds.add(ours.key)

    def share_false_alarms(self, cases: int) -> None:
        """Each of so many cases has an equal share of the suite's false alarms, which its results divide."""
        self._family = cases * max(1, len(self._tests))
        for test in self._tests.values():
            test.family = self._family

    def end_budget(self) -> None:
        if self.rounds >= LOOKS[0]:
            for test in self._tests.values():
                test.end_budget()

    def results(self) -> list[Result]:
        if self.failure:
            status = Status(self.failure.status)
            failed = Result(
                name="", status=status, message=self.failure.message, checked=status is Status.WRONG
            )
            return [self._labels.label(failed)]
        results = (self._labels.label(series.summary()) for series in self._series["head"].values())
        return [result.replace(notes=(*result.notes, *self._notes)) for result in results]

    def comparisons(self) -> Iterator[Comparison]:
        if self.failure or self.base is None:
            return
        for key, series in self._series["head"].items():
            if _is_judged(result := self._labels.label(series.summary())):
                yield self._compare(key, result)
        compared = set(map(self._labels.base_key, self._series["head"]))
        for key, series in self._series["base"].items() if self.paired else ():
            if series.result.status is Status.OK and key not in compared and not self._find("head", key):
                yield unjudged(self._labels.label(series.result), Method.PAIRED, Verdict.REMOVED)

    def _compare(self, key: Key, result: Result) -> Comparison:
        if isinstance(self.base, Unpaired):
            return unjudged(result, Method.PAIRED, self.base.verdict, self.base.reason)
        if not (base := self._find("base", self._labels.base_key(key))):
            return unjudged(result, Method.PAIRED, Verdict.NEW)
        if reason := _obstacle(result, base):
            return unjudged(result, Method.PAIRED, Verdict.INCOMPARABLE, reason)
        if key not in self._tests:
            return unjudged(
                result, Method.PAIRED, Verdict.UNCLEAR, "the sides never gave it in the same round"
            )
        comparison = self._tests[key].conclude(result).replace(base_value=base.value)
        if not self._differs:
            return comparison
        if comparison.verdict is Verdict.SLOWER:
            return comparison.replace(reason=self._differs)
        return unjudged(result, Method.PAIRED, Verdict.INCOMPARABLE, self._differs)

    def _find(self, role: Role, key: Key) -> Result | None:
        """A benchmark that failed or was skipped has only its time, which stands for all its metrics."""
        whole, own = (self._series[role].get((key[0], metric)) for metric in (TIME, key[1]))
        series = whole if whole and whole.result.status is not Status.OK else own
        return series.summary() if series else None


def affordable_rounds(defaults: Defaults, budget: float, seconds: float) -> int:
    """The rounds that a paired case of this duration gets from its own budget."""
    least = seconds * (2 if defaults.process_per_sample else 4)
    lengths = (max(_paired_round(defaults, budget, done), least) for done in range(LOOKS[-1] - 1))
    return max(LOOKS[0], 1 + sum(spent < budget for spent in accumulate(lengths)))


def _paired_round(defaults: Defaults, budget: float, undecided_for: int) -> float:
    """A larger budget goes into more rounds up to a point, and then into longer ones."""
    seconds = max(min(_PAIRED_ROUND, budget / LOOKS[1]), min(budget / LOOKS[-1], defaults.longest_round))
    # A case that is still undecided is a noisy one, and sampling longer is cheaper than another process.
    return seconds if undecided_for < LOOKS[2] or defaults.process_per_sample else 4 * seconds


def _unpaired_round(defaults: Defaults, budget: float) -> float:
    return 0.0 if defaults.process_per_sample else max(min(_UNPAIRED_ROUND, budget / 4), budget / 20)


def _is_judged(result: Result) -> bool:
    return result.status is Status.OK and result.better is not Better.UNKNOWN


def _obstacle(result: Result, base: Result) -> str | None:
    """The samples of a round are of one statistic, so here there are no means to fall back on."""
    if result.statistic != base.statistic and base.value is not None:
        return f"statistic changed from {base.statistic} to {result.statistic}"
    return obstacle(result, base)


def _mean(result: Result) -> float:
    return statistics.fmean(result.samples) if result.mean is None else result.mean
