"""What is learnt of a job's kernels without timing them: forecasts, causes, counters and faults."""

import logging
import re
import time
from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Self, TypeVar

from bench.analysis.profile import DEFAULT_GPU, Profile, builtin_profiles, load_profile
from bench.errors import InputError, KernelwatchError, counted
from bench.measure.session import Session
from bench.model import TIME, Comparison, Finding, Forecast, Run, Status, Verdict
from bench.pipeline.diagnostics import Diagnostics
from bench.pipeline.gate import Gate
from bench.report.devices import is_gpu

logger = logging.getLogger(__name__)

AUTO = "auto"
_GAPS_SHOWN = 3
_NONE = ("none", "false", "off")

_Entry = TypeVar("_Entry", Forecast, Finding)


class Scope(Enum):
    """Which kernel cases are forecast."""

    NONE = auto()
    UNTIMED = auto()
    """CUDA cases that were only compiled, for want of a GPU."""
    WITHOUT_GPU = auto()
    """Those, and the ones that ran on a CPU."""
    ALL = auto()


@dataclass(frozen=True)
class Analysis:
    """What to add to a job's timings. Nothing that goes wrong here costs them."""

    gpu: str = DEFAULT_GPU
    """A profile's name or file."""
    forecast: Scope = Scope.NONE
    explain: bool = False
    """Name the causes of each measured regression that has no forecast."""
    count: bool = False
    """The runs will be stored, so the forecasts of unchanged cases need their counters too."""
    sanitise: bool = False
    seconds: float = float("inf")
    """No case is begun after this time."""
    forecast_required: bool = False
    sanitiser_required: bool = False
    """Whether a missing tool is an error. It is where the user asked, or where a gate would stand open."""
    diagnostics: Diagnostics = field(default_factory=Diagnostics)

    @classmethod
    def asked_for(cls, forecast: str | None, gate: Gate, *, sanitise: bool | None = None) -> Self:
        """`forecast` is a profile, `auto` or `none`. By default, what was timed is not forecast."""
        word = (forecast or "").lower()
        if gate.fail_on_forecast and word in _NONE:
            raise InputError("'fail-on-forecast' needs a forecast, but that is turned off")
        if gate.fail_on_finding and sanitise is False:
            raise InputError("'fail-on-finding' needs the sanitiser, but that is turned off")
        gpu, scope = DEFAULT_GPU, Scope.NONE if word in _NONE else Scope.UNTIMED
        if forecast and word not in (AUTO, *_NONE):
            gpu, scope = gpu if word == "true" else forecast, Scope.ALL
            load_profile(gpu)  # A misspelt name is refused before anything is measured.
        elif word == AUTO or gate.fail_on_forecast:
            scope = Scope.WITHOUT_GPU
        sanitise = bool(sanitise or gate.fail_on_finding)
        return cls(
            gpu=gpu,
            forecast=scope,
            explain=word not in _NONE,
            sanitise=sanitise,
            forecast_required=scope is Scope.ALL or gate.fail_on_forecast,
            sanitiser_required=sanitise,
        )

    def add_to(self, runs: list[Run], session: Session) -> list[Run]:
        if not any(one.source for one in session.sides.by_role["head"].suite.benchmarks.values()):
            return runs
        deadline = time.monotonic() + self.seconds
        steps = (
            ("No GPU forecast was made", self.forecast_required, self._forecast),
            ("The regressions' causes were not sought", False, self._explain),
            ("The kernels were not sanitised", self.sanitiser_required, self._sanitise),
        )
        faults = set()
        for consequence, required, step in steps:
            try:
                runs = step(runs, session, deadline)
            except Exception as error:
                sentence = f"{consequence}: {error}"
                if required:
                    self.diagnostics.fail(sentence, error, reported=True)
                elif str(error) in faults:
                    continue
                else:
                    logger.warning("%s", sentence, exc_info=not isinstance(error, KernelwatchError))
                faults.add(str(error))
                runs = _with_notes(runs, [sentence])
        return runs

    def _forecast(self, runs: list[Run], session: Session, deadline: float) -> list[Run]:
        if self.forecast is Scope.NONE:
            return runs
        # With neither a base nor a history, only a case that has no timing gains from being described.
        alone = not (session.pairing or self.count)
        if alone and self.forecast_required:
            runs = _with_notes(runs, ["No change is forecast, since that takes the base's code."])
        wanted = _Wanted.among(runs, session, Scope.UNTIMED if alone else self.forecast)
        if not wanted.names:
            return runs
        from bench.analysis.forecast.suite import forecast_session

        profile = load_profile(self.gpu)
        found = {
            one.name: one for one in forecast_session(session, profile, wanted, deadline=deadline).forecasts
        }
        unchanged = {name for name, one in found.items() if one.verdict is Verdict.UNCHANGED}
        if self.count and unchanged:
            # Afterwards, so that the time goes to the changed cases first.
            counted = forecast_session(session, profile, unchanged, count_unchanged=True, deadline=deadline)
            found |= {one.name: one for one in counted.forecasts if one.counters}
        comparisons = _times_compared(runs)
        forecasts = (_no_better_than_measured(one, comparisons.get(one.name)) for one in found.values())
        return [run.replace(forecasts=own) for run, own in zip(runs, _dealt(forecasts, runs), strict=True)]

    def _explain(self, runs: list[Run], session: Session, deadline: float) -> list[Run]:
        if not self.explain:
            return runs
        forecast = {one.name for run in runs for one in run.forecasts}
        return [_explained(run, session, forecast, deadline) for run in runs]

    def _sanitise(self, runs: list[Run], session: Session, deadline: float) -> list[Run]:
        # Without a base, every old fault would be reported as new, on every run.
        if not self.sanitise or not (session.pairing or self.sanitiser_required):
            return runs
        from bench.analysis.sanitiser.suite import check_session

        # A case that is wrong or crashes is checked too: the sanitiser often says why.
        names = {result.name for run in runs for result in run.results}
        found = check_session(session, names, profile=load_profile(self.gpu), deadline=deadline)
        for gap in found.notes:
            logger.info("%s", gap)
        gaps = [*found.notes[:_GAPS_SHOWN]]
        if more := found.notes[_GAPS_SHOWN:]:
            gaps.append(f"The log has {counted(len(more), 'more gap')} in the sanitiser's work.")
        dealt = zip(runs, _dealt(found.findings, runs), strict=True)
        return _with_notes([run.replace(findings=own) for run, own in dealt], gaps)


@dataclass(frozen=True)
class _Wanted:
    """The cases to forecast. One that failed is not among them: a wrong kernel gets no ratio."""

    names: Collection[str]
    measured: Collection[str] | None
    """A name that is not among these is wanted too: a matrix may hold one of the device's own figures."""

    @classmethod
    def among(cls, runs: Sequence[Run], session: Session, scope: Scope) -> "_Wanted":
        results = [result for run in runs for result in run.results]
        if scope is Scope.UNTIMED:
            benchmarks = session.sides.by_role["head"].suite.benchmarks
            cuda = {name for name, benchmark in benchmarks.items() if benchmark.is_cuda}
            skipped = (result for result in results if result.status is Status.SKIPPED)
            return cls({result.name for result in skipped if (result.benchmark or result.name) in cuda}, None)
        measured = {result.name for result in results}
        failed = {result.name for result in results if result.status.failed}
        on_gpus = {result.name for run in runs if is_gpu(run.testbed) for result in run.results}
        names = measured - failed - (set() if scope is Scope.ALL else on_gpus)
        return cls(names, None if session.job.shard else measured)

    def __contains__(self, name: object) -> bool:
        return name in self.names or (self.measured is not None and name not in self.measured)


def _times_compared(runs: Iterable[Run]) -> dict[str, Comparison]:
    return {one.name: one for run in runs for one in run.comparisons if one.metric == TIME}


def _no_better_than_measured(forecast: Forecast, measured: Comparison | None) -> Forecast:
    """The emulator does not see that head's output differs from the base's, and a kernel may do less."""
    if forecast.verdict is not Verdict.FASTER or not measured or measured.verdict is not Verdict.INCOMPARABLE:
        return forecast
    return forecast.replace(
        verdict=Verdict.INCOMPARABLE, reason=measured.reason, ratio=None, low=None, high=None, causes=()
    )


def _explained(run: Run, session: Session, forecast: Container[str], deadline: float) -> Run:
    compared = _times_compared([run])
    slower = {
        name for name, one in compared.items() if one.verdict is Verdict.SLOWER and name not in forecast
    }
    if not slower or "device" not in run.testbed.facts:
        return run
    from bench.analysis.forecast.suite import forecast_session

    outlook = forecast_session(session, _nearest_profile(run.testbed.hardware), slower, deadline=deadline)
    # What would make a GPU faster does not explain why this device got slower.
    causes = {(one.name, TIME): one.causes for one in outlook.forecasts if one.ratio and one.ratio > 1}
    return run.replace(
        comparisons=tuple(one.replace(causes=causes.get(one.key, ())) for one in run.comparisons)
    )


def _nearest_profile(device: str) -> Profile:
    letters = re.sub(r"\W", "", device).lower()
    return load_profile(next((name for name in builtin_profiles() if name in letters), DEFAULT_GPU))


def _dealt(entries: Iterable[_Entry], runs: Sequence[Run]) -> list[tuple[_Entry, ...]]:
    """For each run, the entries of the cases that it is the first to hold. The first takes the rest."""
    owners = {result.name: number for number, run in reversed([*enumerate(runs)]) for result in run.results}
    dealt: list[list[_Entry]] = [[] for _ in runs]
    for entry in entries:
        dealt[owners.get(entry.name, 0)].append(entry)
    return [tuple(own) for own in dealt]


def _with_notes(runs: list[Run], notes: Iterable[str]) -> list[Run]:
    """In a run, a note also reaches a job that only reports."""
    return [runs[0].replace(notes=(*runs[0].notes, *notes)), *runs[1:]]
