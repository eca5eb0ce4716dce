"""A line: the values of one series that may be compared with each other, and the changes among them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from statistics import median

from msgspec import Struct, field
from msgspec.structs import replace

from bench.model import UNKNOWN_FINGERPRINT, Better, Verdict
from bench.site.changes import Basis, Change, Excuse, holds_under
from bench.site.points import MOVED, Judgement, Point, RunInfo, Traits, rounded
from bench.site.storage import Compact
from bench.stats.changepoints import Step
from bench.stats.ratios import storable, worse_ratio
from bench.stats.series import shared_statistic, value_as
from bench.stats.verdict import obstacle, same_machine

_CONFIRMING_COMMITS = 2
"""With the commit itself, as many as the shortest level that a change point can have."""
_LONGEST_DELAY = 10
"""Commits after a step by which the expected level has followed it."""
_RECOVERED_AFTER = 8
"""Commits in a row at the old level that mend a regression where no improvement was found."""
_STEADY = (Verdict.SAME, Verdict.UNCHANGED)
_DECISIVE = (Basis.PAIRED, Basis.EXACT)
_FROM_LEVELS = (Basis.STEP, Basis.DRIFT)


class Entry(Struct, gc=False):
    number: int
    """Of the run in its stream."""
    run: RunInfo
    traits: Traits
    point: Point


class Line(Compact):
    id: int
    """The number of its first run."""
    fingerprint: str
    branch: str | None
    traits: Traits
    statistic: str
    last_run: int
    last: Point
    """It may be a failure."""
    runs: list[int] = field(default_factory=list)
    values: list[float] = field(default_factory=list)
    """One for each commit, with the last of its runs in `runs`."""
    restated: int = 0
    """How many of them are means, taken from medians so as to continue a history of means."""
    steady: list[int] = field(default_factory=list)
    """The runs whose paired comparison with the commit before saw no change."""
    signals: list[Change] = field(default_factory=list)
    """The changes as each looked at its own commit."""
    judgement: Judgement | None = None
    """On its newest value."""

    @classmethod
    def starting_at(cls, entry: Entry) -> "Line":
        number, run, traits = entry.number, entry.run, entry.traits
        return cls(number, run.machine.fingerprint, run.branch, traits, traits.statistic, number, entry.point)

    def continues_with(self, entry: Entry) -> bool:
        """Imported data names no machine, branch or workload, and is continued by the first run that does."""
        run, traits, point = entry.run, entry.traits, entry.point
        if self.branch != run.branch and None not in (self.branch, run.branch):
            return False
        # A counter is worked out, so the runner has no part in it.
        if not (same_machine(self.fingerprint, run.machine.fingerprint) or traits.gpu):
            return False
        if point.value is None or not self.values or (traits == self.traits and not self.restated):
            return True
        base = self.traits.result(self.values[-1]).replace(statistic=self.statistic)
        if obstacle(traits.result(point.value, point.mean), base):
            return False
        older = [(self.statistic, False)] * (len(self.values) - self.restated)
        newer = [(traits.statistic, point.mean is not None)] * (self.restated + 1)
        return traits.statistic == self.statistic or shared_statistic(older + newer) == "mean"

    def claim(self, entry: Entry) -> None:
        """Make it the newest point, and learn what imported data did not say."""
        run, traits = entry.run, entry.traits
        self.last_run, self.last = entry.number, entry.point
        self.last.line = self.id
        self.branch = run.branch or self.branch
        if run.machine.fingerprint != UNKNOWN_FINGERPRINT:
            self.fingerprint = run.machine.fingerprint
        if not self.values:
            self.traits, self.statistic = traits, traits.statistic
        elif self.last.value is None:
            self.traits = replace(
                self.traits, muted=traits.muted, accepted_at=traits.accepted_at, threshold=traits.threshold
            )
        elif traits.workload is None and self.traits.workload:
            self.traits = replace(traits, workload=self.traits.workload)
        else:
            self.traits = traits

    def commit_value(self, entries: Sequence[Entry]) -> float | None:
        """The median of one commit's runs. Each of their points is told it."""
        if len(entries) == 1 and entries[0].traits.statistic == self.statistic:
            entries[0].point.shown = None
            return entries[0].point.value
        stated = (value_as(self.statistic, e.traits.statistic, e.point.value, e.point.mean) for e in entries)
        values = [value for value in stated if value is not None]
        if not values:
            return None
        # Halved, so that the sum of the middle two cannot overflow.
        value = values[0] if len(values) == 1 else rounded(2 * median(one / 2 for one in values), 9)
        for point in (entry.point for entry in entries):
            point.shown = value if point.value not in (None, value) else None
        return value

    def append(self, entries: Sequence[Entry], value: float, previous: RunInfo | None) -> None:
        """Add a commit, given its runs that have a value. `previous` is the line's run before it."""
        last = entries[-1]
        paired = [entry for entry in entries if entry.point.judgement and entry.point.judgement.paired]
        judged = paired[-1] if paired else last
        judgement = judged.point.judgement
        if judgement and not paired and len(entries) > 1:
            judgement = self._on_median(judgement, value)
        self.judgement = judgement
        if judgement and judgement.verdict in _STEADY and previous and judged.run.base == previous.sha:
            self.steady.append(last.number)
        measured = self._measured_change(last.number, last.point, value)
        if measured or len(entries) > 1 or last.point.culprits:
            self.signals += self._with_culprits(measured, entries, value)
        self.restated += last.traits.statistic != self.statistic
        self.runs.append(last.number)
        self.values.append(value)

    def add_forecasts(self, entry: Entry) -> None:
        """They need no value, as where a CUDA kernel is skipped for want of a GPU."""
        for forecast in entry.point.forecasts or ():
            signal = replace(
                self._change(entry.number, Basis.FORECAST, forecast.ratio or 1, None, None),
                low=forecast.low,
                high=forecast.high,
                excuse=Excuse.ACCEPTED if entry.run.accepted else None,
                gpu=forecast.gpu,
                causes=forecast.causes or None,
                culprits=tuple(one for one in entry.point.culprits or () if one.gpu == forecast.gpu) or None,
                unvalidated=not forecast.validated or None,
            )
            self.signals.append(signal)

    def keep_last(self, commits: int) -> None:
        if len(self.runs) > commits:
            del self.runs[:-commits], self.values[:-commits]
            self.restated = min(self.restated, commits)
            self.steady = [number for number in self.steady if number >= self.runs[0]]
            self.signals = [signal for signal in self.signals if signal.run >= self.runs[0]]

    def changes(self, steps: Sequence[Step]) -> list[Change]:
        """The signals as later commits have settled them, and those of `steps` that no signal explains."""
        found: list[Change] = []
        returns = set()
        for signal in self.signals:
            if signal.basis is Basis.HISTORY and signal.run in returns:
                continue
            settled = self._settled(signal)
            returns.add(settled.mended_by)
            if settled.mended_by is None or settled.verdict is Verdict.SLOWER:
                found.append(settled)
        for step in steps:
            found = self._with_step(step, found)
        return found

    def last_run_before(self, change: Change) -> int:
        """The last that was surely not yet changed. Noise can put a change point a few commits late."""
        if change.basis in _FROM_LEVELS:
            return self.runs[max(0, bisect_left(self.runs, change.run) - 1 - _CONFIRMING_COMMITS)]
        return change.run - 1 if change.previous is None else change.previous

    def is_confirmed(self, change: Change, successor: "Line") -> bool:
        """Whether the commits after a driver update settle what the line ended too soon to."""
        old, new = change.old, change.new
        if old is None or new is None:
            return False
        later = self._after(change.run, abs(new - old), successor)[:_CONFIRMING_COMMITS]
        return sum(not self._is_back(value, old, new) for _, value in later) == _CONFIRMING_COMMITS

    def recovery(self, regression: Change, successor: "Line | None") -> int | None:
        """The run from which several commits in a row were as good as before it, or nearly."""
        old, new = regression.old, regression.new
        if old is None or new is None:
            return None
        goal = old if regression.goal is None else (min if new > old else max)(old, regression.goal)
        nearer = goal + (new / 2 - old / 2)
        streak = 0
        later = self._after(regression.run, abs(new - old), successor)
        for at, (_, value) in enumerate(later):
            streak = streak + 1 if self._is_back(value, goal, nearer) else 0
            if streak == _RECOVERED_AFTER:
                return later[at - streak + 1][0]
        return None

    def _after(self, run: int, jump: float, successor: "Line | None") -> list[tuple[int, float]]:
        """The later runs and values. They go on in a `successor` that begins within half a `jump` of them."""
        start = bisect_right(self.runs, run)
        runs, values = self.runs[start:], self.values[start:]
        if successor and self.values and abs(successor.values[0] - self.values[-1]) < jump / 2:
            runs, values = runs + successor.runs, values + successor.values
        return list(zip(runs, values, strict=True))

    def _on_median(self, judgement: Judgement, value: float) -> Judgement | None:
        """A verdict against history is on one run, which the commit's others may outvote."""
        if judgement.base is None:
            return judgement
        ratio = self._ratio(judgement.base, value)
        if self._is_back(ratio, 1, judgement.unbounded_ratio):
            return None
        return replace(judgement, ratio=rounded(storable(ratio)))

    def _with_culprits(self, measured: Change | None, entries: Sequence[Entry], value: float) -> list[Change]:
        """A bisection may have found a change that the commit's own verdict did not."""
        if timed := tuple(one for entry in entries for one in entry.point.culprits or () if not one.gpu):
            if not (measured and measured.rose):
                measured = self._change(entries[-1].number, Basis.BISECTION, timed[0].ratio, None, value)
            doubt = measured.unconfirmed and not any(culprit.certain for culprit in timed)
            measured = replace(measured, culprits=timed, unconfirmed=doubt or None)
        excuse = Excuse.ACCEPTED if any(entry.run.accepted for entry in entries) else None
        return [replace(measured, excuse=excuse)] if measured else []

    def _measured_change(self, number: int, point: Point, value: float) -> Change | None:
        """The stored verdict, which is the comment's. Imported runs have none, but have an expected range."""
        judgement, exact = self.judgement, self.traits.exact
        moved = judgement if judgement and judgement.verdict in MOVED else None
        outside = point.expected and not point.expected[1] <= value <= point.expected[2]
        level = point.expected[0] if point.expected and outside else None
        if moved and moved.paired:
            paired = self._change(number, Basis.PAIRED, moved.ratio or 1, level, value)
            return replace(paired, low=moved.low, high=moved.high, causes=moved.causes)
        if exact and self.values:
            change = self._between(number, Basis.EXACT, self.values[-1], value)
            return change if value != self.values[-1] and holds_under(self.traits, change) else None
        if moved:
            old = level if moved.base is None else moved.base
            change = self._change(number, Basis.HISTORY, moved.unbounded_ratio, old, value)
        elif level is None or judgement or self.traits.better is Better.UNKNOWN:
            return None
        elif self._is_back(self.values[-1], level, value):
            change = self._between(number, Basis.HISTORY, level, value)
        else:
            return None
        # A count that has only ever been zero has no noise to blame.
        certain = exact or (self.values and not any(self.values))
        return replace(change, basis=Basis.EXACT) if certain else replace(change, unconfirmed=True)

    def _settled(self, signal: Change) -> Change:
        """A jump is confirmed if the next commits stay with it, and mended by the first that goes back."""
        if signal.old is None or signal.new is None:
            return signal
        start = bisect_left(self.runs, signal.run) + 1
        later = list(zip(self.runs, self.values, strict=True))[start : start + _CONFIRMING_COMMITS]
        spoken_for = {other.run for other in self.signals if other.basis in _DECISIVE}
        for number, value in later:
            if number in spoken_for:
                return replace(signal, unconfirmed=None)
            if number not in self.steady and self._is_back(value, signal.old, signal.new):
                return replace(signal, mended_by=number)
        return replace(signal, unconfirmed=None) if len(later) == _CONFIRMING_COMMITS else signal

    def _with_step(self, step: Step, known: list[Change]) -> list[Change]:
        """A signal that lasted tells of the step. One that seemed to pass was only its first sign."""
        number = self.runs[step.index]
        change = self._between(number, Basis.DRIFT if step.gradual else Basis.STEP, step.before, step.after)
        change = replace(change, previous=self.runs[step.index - 1])
        echoes = [other for other in known if other.rose == change.rose and self._tells_of(step, other)]
        if any(other.mended_by is None for other in echoes) or not holds_under(self.traits, change):
            return known
        faint = [other for other in echoes if other.basis is Basis.HISTORY and other.size < 2 * change.size]
        kept = [other for other in known if other not in faint]
        return [*kept, replace(change, verdict=None) if number in self.steady else change]

    def _tells_of(self, step: Step, signal: Change) -> bool:
        """Noise can put a verdict a commit away from its change point, or later if against history."""
        delay = bisect_left(self.runs, signal.run) - step.index
        if signal.basis is Basis.HISTORY and signal.old is not None and 1 < delay <= _LONGEST_DELAY:
            return self._is_back(signal.old, step.before, step.after)
        return abs(delay) <= 1 and signal.basis not in (Basis.FORECAST, *_FROM_LEVELS)

    @staticmethod
    def _is_back(value: float, old: float, new: float) -> bool:
        """Whether it is nearer to `old` than to `new`, or beyond it."""
        middle = old / 2 + new / 2
        return value < middle if new > old else value > middle

    def _between(self, number: int, basis: Basis, old: float, new: float) -> Change:
        return self._change(number, basis, self._ratio(old, new), old, new)

    def _ratio(self, old: float, new: float) -> float:
        return worse_ratio(new, old, Better.HIGHER if self.traits.better is Better.HIGHER else Better.LOWER)

    def _change(
        self, number: int, basis: Basis, ratio: float, old: float | None, new: float | None
    ) -> Change:
        verdict = Verdict.SLOWER if ratio > 1 else Verdict.FASTER
        return Change(
            run=number,
            line=self.id,
            basis=basis,
            better=self.traits.better,
            rose=ratio > 1,
            verdict=None if self.traits.better is Better.UNKNOWN else verdict,
            ratio=storable(ratio) if self.traits.exact else rounded(storable(ratio)),
            previous=self.runs[-1] if self.runs else None,
            old=old,
            new=new,
        )
