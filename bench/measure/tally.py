"""What the rounds of one case have shown so far, and whether it needs another."""

import math
import statistics
from dataclasses import dataclass
from itertools import accumulate

from bench.measure.protocol import Description, Failure, Measured, Role, Round, Samples
from bench.model import TIME, WORKLOAD_CHANGED, Comparison, Method, Result, Status, Verdict, Work
from bench.stats.paired import LOOKS, PairedTest, round_ratio
from bench.suite.cases import Case

WALL_TIME = "wall_time"

_PAIRED_BUDGET, _PAIRED_ROUND = 2.0, 0.1
_UNPAIRED_BUDGET, _UNPAIRED_ROUND = 0.75, 0.15
_BRIEF_ROUND = 0.02
_FEWEST_ROUNDS = 3
_QUANTILES = 20


@dataclass(frozen=True)
class Terms:
    """A case's settings, from its benchmark and the job."""

    timeout: float
    budget: float | None
    precision: float
    tolerance: float
    muted: bool
    renamed_from: str | None
    cold: bool


@dataclass(frozen=True)
class Unpaired:
    """Why a case of a paired run has no ratio."""

    verdict: Verdict
    reason: str | None = None


class Tally:
    def __init__(self, case: Case, terms: Terms, base: Case | Unpaired | None = None) -> None:
        self.case = case
        self.terms = terms
        self.base = base
        self.failure = Failure("skipped", case.skipped) if case.skipped else None
        self.spent = 0.0
        self._description: Description | None = None
        self._host_clock = False
        self._ran_out = False
        self._quantiles: dict[str, list[list[float]]] = {}
        self._unjudged: list[tuple[str, float]] = []
        self._tests: dict[str, PairedTest] = {}

    @property
    def paired(self) -> bool:
        return isinstance(self.base, Case) and not self.failure

    @property
    def metrics(self) -> list[str]:
        return [TIME, WALL_TIME] if self._description and self._description.several_steps else [TIME]

    @property
    def rounds(self) -> int:
        return len(self._quantiles.get(TIME, ()))

    @property
    def budget(self) -> float:
        return self.terms.budget or (_PAIRED_BUDGET if self.paired else _UNPAIRED_BUDGET)

    @property
    def spare(self) -> float:
        """The seconds left of its budget; negative past it."""
        return round(self.budget - self.spent, 6)

    def request(self, *, skip_unchanged: bool, time_unchanged: bool) -> Round:
        cases: dict[Role, Case] = {"head": self.case}
        if isinstance(self.base, Case):
            cases["base"] = self.base
        undecided_for = 0 if self.confirming else self.rounds
        seconds = _round_seconds(self.budget, undecided_for, paired=self.paired)
        return Round(cases, self.rounds, seconds, skip_unchanged, seconds if time_unchanged else _BRIEF_ROUND)

    def record(self, request: Round, measured: Measured) -> None:
        if measured.description:
            self._description = measured.description
            self._host_clock = not clocks_agree(measured.samples["head"], measured.description.several_steps)
        if measured.unchanged:
            self.base = Unpaired(Verdict.UNCHANGED)
        elif measured.other_workload:
            self.base = Unpaired(Verdict.INCOMPARABLE, f"{WORKLOAD_CHANGED}: {measured.other_workload}")
        self.spent += max(request.seconds, sum(sum(samples.wall) for samples in measured.samples.values()))
        for metric in self.metrics:
            times = {role: self._times(samples, metric) for role, samples in measured.samples.items()}
            points = statistics.quantiles(times["head"], n=_QUANTILES, method="inclusive")
            self._quantiles.setdefault(metric, []).append(points)
            if "base" in times:
                self._unjudged.append((metric, round_ratio(times["head"], times["base"])))

    def judge(self, family: int) -> None:
        """Weigh the new rounds. The family's size is known only once every case has had its first."""
        for metric, ratio in self._unjudged:
            self._tests.setdefault(metric, PairedTest(self.terms.tolerance, family)).add(ratio)
        self._unjudged.clear()

    @property
    def decided(self) -> bool:
        return self._tests[TIME].settled

    @property
    def confirming(self) -> bool:
        return any(test.confirming for test in self._tests.values())

    def run_out(self) -> None:
        """The budget has ended, which is one last look at the evidence."""
        if not self._ran_out and self.rounds >= LOOKS[0]:
            self._ran_out = True
            for test in self._tests.values():
                test.look()

    def needs_round(self, *, time_unchanged: bool) -> bool:
        if self.failure or not self.rounds:
            return not self.failure
        if self.paired:
            return not (self.decided or self._ran_out) or self.confirming
        if self.base == Unpaired(Verdict.UNCHANGED) and not time_unchanged:
            return False
        if self.rounds < _FEWEST_ROUNDS:
            return True
        medians = self._medians(TIME)
        error = statistics.stdev(medians) / math.sqrt(self.rounds) / statistics.fmean(medians)
        return error > self.terms.precision and self.spare > 0

    def results(self, launch_floor: float) -> list[Result]:
        named = Result(
            name=self.case.name,
            value=0.0,
            benchmark=self.case.benchmark,
            axes=self.case.labels,
            tolerance=self.terms.tolerance,
            muted=self.terms.muted,
            renamed_from=self.terms.renamed_from,
        )
        if self.failure:
            status = Status(self.failure.status)
            checked = status is Status.WRONG
            return [named.replace(value=None, status=status, message=self.failure.message, checked=checked)]
        return [named.replace(**self._figures(metric, launch_floor)) for metric in self.metrics]

    def comparisons(self) -> list[Comparison]:
        if self.failure or self.base is None:
            return []
        if isinstance(self.base, Case):
            return [
                test.conclude(self.case.name, metric, self._quartiles(metric)[1])
                for metric, test in self._tests.items()
            ]
        verdict, reason = self.base.verdict, self.base.reason
        return [
            Comparison(
                name=self.case.name, metric=metric, method=Method.PAIRED, verdict=verdict, reason=reason
            )
            for metric in self.metrics
        ]

    def _times(self, samples: Samples, metric: str) -> list[float]:
        times = samples.wall if metric == WALL_TIME or self._host_clock else samples.device
        return [max(time, 1e-9) for time in times]  # A coarse clock may not tick during a launch.

    def _medians(self, metric: str) -> list[float]:
        return [statistics.median(points) for points in self._quantiles[metric]]

    def _quartiles(self, metric: str) -> list[float]:
        """Each process weighs the same, however many launches it fitted in."""
        pooled = [point for points in self._quantiles[metric] for point in points]
        return statistics.quantiles(pooled, n=4, method="inclusive")

    def _figures(self, metric: str, launch_floor: float) -> dict[str, object]:
        about = self._description
        assert about
        low, median, high = self._quartiles(metric)
        figures: dict[str, object] = {
            "metric": metric,
            "value": median,
            "low": low,
            "high": high,
            "samples": tuple(self._medians(metric)),
            "checked": about.checked,
            "workload": about.workload,
        }
        if metric == WALL_TIME:
            return figures
        notes = []
        if self._host_clock:
            notes.append("timed by the host, because the device's clock disagrees with it")
        if median < 2 * launch_floor:
            notes.append("near the time of an empty launch, so mostly overhead")
        footprint = None if self.terms.cold else about.footprint
        work = Work(
            bytes=about.bytes,
            flops=about.flops,
            double=about.double,
            transfer=about.transfer,
            footprint=footprint,
        )
        stated = about.bytes or about.flops
        return figures | {
            "work": work if stated else None,
            "host_time": about.host_time,
            "notes": tuple(notes),
        }


def affordable_rounds(budget: float | None, seconds: float) -> int:
    """The rounds that a paired case of this duration gets from its own budget."""
    budget = budget or _PAIRED_BUDGET
    lengths = (max(_round_seconds(budget, done, paired=True), 4 * seconds) for done in range(LOOKS[-1] - 1))
    return max(LOOKS[0], 1 + sum(spent < budget for spent in accumulate(lengths)))


def _round_seconds(budget: float, done: int, *, paired: bool) -> float:
    """A larger budget goes into more rounds up to a point, and then into longer ones."""
    if not paired:
        return max(min(_UNPAIRED_ROUND, budget / 4), budget / 20)
    # A case that is still undecided is a noisy one, and sampling longer is cheaper than another process.
    return max(min(_PAIRED_ROUND, budget / LOOKS[1]), budget / LOOKS[-1]) * (1 if done < LOOKS[2] else 3)


def clocks_agree(samples: Samples, several_steps: bool) -> bool:
    """Events can't outlast the wait for them, and one long launch fills most of its wait at least once."""
    shares = [on_device / wall for on_device, wall in zip(samples.device, samples.wall, strict=True)]
    too_short = not several_steps and len(shares) > 4 and min(samples.wall) > 0.005 and max(shares) < 0.1
    return 0 < statistics.median(shares) < 1.1 and not too_short
