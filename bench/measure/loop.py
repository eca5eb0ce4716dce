"""The measuring loop: every unfinished case gets a round in turn, and each turn has a fresh worker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bench.measure.measurement import Measurement
from bench.measure.protocol import Measured, Unpaired
from bench.measure.workers import InProcess, WorkerError, Workers
from bench.model import Verdict
from bench.suite.schema import Mistake

_USUAL_ROUNDS = 4
"""Only for the progress bar."""


@dataclass
class Loop:
    runner: Workers | InProcess
    progress: Callable[[str, int, int], None]
    siblings: int = 1
    """How many such loops, over shards and targets, share the suite's false-alarm rate evenly."""
    most_rounds: int | None = None
    _done: int = 0

    def run(self, batches: Sequence[Sequence[Measurement]]) -> None:
        """Raises a Mistake where head's suite is at fault."""
        everything = [measurement for batch in batches for measurement in batch]
        for batch in batches:
            self._run_batch(batch, everything)
        self.progress("", self._done, self._done)

    def _run_batch(self, batch: Sequence[Measurement], everything: Sequence[Measurement]) -> None:
        turns = 0
        while turns != self.most_rounds and (waiting := [one for one in batch if one.needs_round]):
            if turns:
                self.runner.renew()
            left = sum(max(1, _USUAL_ROUNDS - one.rounds) for one in everything if one.needs_round)
            expected = self._done + left
            for measurement in waiting:
                self.progress(measurement.case.name, self._done, expected)
                self._round(measurement)
                self._done += 1
            turns += 1
            paired = [one for one in batch if one.paired]
            if turns == 1:
                # Only now is it known which cases are unchanged, and need no share.
                cases = self.siblings * sum(one.paired for one in everything)
                for measurement in paired:
                    measurement.share_false_alarms(cases)
            _share_budget(paired)

    def _round(self, measurement: Measurement) -> None:
        request = measurement.next_round()
        try:
            measurement.record(request, self.runner.ask(request, Measured, measurement.timeout))
        except WorkerError as error:
            failure = error.failure
            if error.role != "head" and "base" in request.cases:
                # Where both sides were at work, head now has to show that it runs well alone.
                summary = failure.summary or " ".join(failure.message.splitlines()[:2])
                measurement.base = Unpaired(Verdict.INCOMPARABLE, f"base broken: {summary:.300}")
                self._round(measurement)
            elif failure.mistake_at is not None:
                raise Mistake(failure.mistake_at, failure.message) from None
            else:
                measurement.failure = failure


def _share_budget(paired: Sequence[Measurement]) -> None:
    """A case goes on past its own budget for as long as the decided ones have some to spare."""
    shared = sum(one.spare for one in paired if not one.needs_round or one.spare < 0)
    for measurement in paired:
        if max(measurement.spare, shared) <= 0:
            measurement.end_budget()
