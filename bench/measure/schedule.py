"""Rounds: each is one fresh worker that takes every unfinished case in turn."""

from collections.abc import Sequence
from dataclasses import dataclass

from bench.measure.job import Progress
from bench.measure.protocol import Measured
from bench.measure.tally import Tally, Unpaired
from bench.measure.workers import WorkerError, Workers
from bench.model import Verdict
from bench.suite.schema import Mistake

_USUAL_ROUNDS = 4


@dataclass(frozen=True)
class Schedule:
    workers: Workers
    progress: Progress
    skip_unchanged: bool = False
    time_unchanged: bool = False
    siblings: int = 1
    """The shards and devices that share the suite's false-alarm rate with this one."""
    programs: int = 0
    most_rounds: int | None = None

    def play(self, tallies: Sequence[Tally]) -> None:
        """Raises a Mistake where head's suite is at fault."""
        done, played, family = 0, 0, 0
        while waiting := [
            tally for tally in tallies if tally.needs_round(time_unchanged=self.time_unchanged)
        ]:
            expected = done + len(waiting) * max(1, _USUAL_ROUNDS - played)
            for tally in waiting:
                self.progress(tally.case.name, done, expected)
                self._round(tally)
                done += 1
            self.workers.renew()
            played += 1
            if played == self.most_rounds:
                break

            paired = [tally for tally in tallies if tally.paired]
            family = family or self.siblings * (self.programs + sum(len(tally.metrics) for tally in paired))
            for tally in paired:
                tally.judge(family)
            _share_budget(paired)
        self.progress("", done, done)

    def _round(self, tally: Tally) -> None:
        request = tally.request(skip_unchanged=self.skip_unchanged, time_unchanged=self.time_unchanged)
        try:
            tally.record(request, self.workers.ask(request, Measured, tally.terms.timeout))
        except WorkerError as error:
            if error.role != "head" and "base" in request.cases:
                # Where both sides were at work, head now has to show that it runs well alone.
                summary = " ".join(error.failure.message.splitlines()[:2])
                tally.base = Unpaired(Verdict.INCOMPARABLE, f"base broken: {summary:.300}")
                self._round(tally)
            elif error.failure.mistake_at is not None:
                raise Mistake(error.failure.mistake_at, error.failure.message) from None
            else:
                tally.failure = error.failure


def _share_budget(paired: Sequence[Tally]) -> None:
    """A case goes on past its own budget for as long as the decided ones have some to spare."""
    shared = sum(tally.spare for tally in paired if tally.decided or tally.spare < 0)
    for tally in paired:
        if max(tally.spare, shared) <= 0:
            tally.run_out()
