"""What is said about benchmarks beside their figures. Those with the same story share it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

from bench.errors import counted
from bench.model import Cause, Culprit, Finding, Run, Verdict
from bench.report.changes import describe_change, describe_interval
from bench.report.devices import gpu_name
from bench.report.forecasts import ForecastRow
from bench.report.grid import Case, Device, Entry
from bench.report.quantities import format_quantity
from bench.report.rows import Row

_CAUSES_SHOWN = 3
_DECIDED = (Verdict.SLOWER, Verdict.FASTER, Verdict.SAME)

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Explanation:
    """Why cases changed, as the emulator counts it."""

    names: list[str]
    run: Run
    causes: tuple[Cause, ...]
    """Largest first."""
    gpu: str = ""
    """The one that the code was compiled for. Empty under a measured change that has no forecast."""
    forecast: str = ""
    """`slower` or `faster`, where that is what the causes explain."""
    resources: str = ""

    @property
    def title(self) -> tuple[str, str]:
        """What stands before the names, and after them."""
        if not self.gpu:
            return "Why", f"{'are' if self.names[1:] else 'is'} slower, from counts of what the code does"
        if self.causes and self.forecast:
            return "Why", f"{'are' if self.names[1:] else 'is'} forecast to be {self.forecast} on {self.gpu}"
        return "What changed in", f"when compiled for {self.gpu}"


@dataclass(frozen=True)
class Disagreement:
    names: list[str]
    cpu: Device
    on_cpu: Verdict
    gpu: Device
    on_gpu: Verdict

    @property
    def story(self) -> str:
        """What follows the names in a sentence."""
        on_cpu, on_gpu = ("the same" if one is Verdict.SAME else one for one in (self.on_cpu, self.on_gpu))
        forecast = f"{'are' if self.names[1:] else 'is'} forecast to run " if self.gpu.forecast else ""
        return f"ran {on_cpu} on {self.cpu.name}, but {forecast}{on_gpu} on {self.gpu.qualified_name}"


@dataclass(frozen=True)
class Fault:
    """One of the sanitiser's findings, in all the cases that show it."""

    names: list[str]
    finding: Finding
    run: Run

    @property
    def new(self) -> bool:
        return not (self.finding.in_base or self.finding.allowed)

    @property
    def kind(self) -> str:
        return {
            "out-of-bounds": "out-of-bounds access",
            "uninitialised": "uninitialised read",
            "divergent-barrier": "divergent barrier",
        }.get(self.finding.kind, self.finding.kind)


@dataclass(frozen=True)
class Remark:
    """A note or a reason."""

    names: list[str]
    text: str


@dataclass(frozen=True)
class Failure:
    """One build error can fail many cases."""

    names: list[str]
    device: Device
    entry: Entry


def explanations(cases: Iterable[Case]) -> list[Explanation]:
    def story(one: Explanation) -> Hashable:
        causes = tuple((cause.file, cause.line, cause_text(cause)) for cause in one.causes)
        return one.gpu, one.forecast, causes, one.resources

    found = ((story(one), case.name, one) for case in cases for one in _explanations_of(case))
    return [replace(first, names=names) for names, first in _grouped(found)]


def _explanations_of(case: Case) -> Iterator[Explanation]:
    entries = [entry for _, entry in case.entries()]
    for entry in entries:
        if isinstance(entry, Row) and entry.causes:
            yield Explanation([], entry.run, entry.causes[:_CAUSES_SHOWN])
    for row in case.forecasts:
        if row.forecast.causes or row.resource_changes:
            # A forecast that gave way to a measurement of its GPU makes no claim of its own.
            way = row.verdict if row.verdict in (Verdict.SLOWER, Verdict.FASTER) and row in entries else ""
            causes = row.forecast.causes[:_CAUSES_SHOWN]
            yield Explanation([], row.run, causes, row.gpu, way, row.resource_changes)


def cause_text(cause: Cause) -> str:
    """What follows the cause's place."""
    head, base = format_quantity(cause.head, ""), format_quantity(cause.base, "")
    return cause.message or f"{cause.kind}: {head}, was {base}"


def culprit_text(culprit: Culprit) -> str:
    """What stands between the case and the commit: `became 5.0% slower in`."""
    rough = culprit.gpu is not None
    change = describe_change(culprit.ratio, rough=rough)
    if culprit.low is not None and culprit.high is not None:
        interval = describe_interval(culprit.ratio, culprit.low, culprit.high, rough=rough)
        change += f" ({interval})" if interval else ""
    if culprit.gpu:
        change = f"is forecast to have become about {change} on {gpu_name(culprit.gpu)}"
    else:
        change = f"became {change}"
    return f"{change} in" if culprit.certain else f"{change}, perhaps in"


def disagreements(cases: Iterable[Case]) -> list[Disagreement]:
    found = ((pair, case.name, pair) for case in cases for pair in _disagreeing(case))
    return [Disagreement(names, *pair) for names, pair in _grouped(found)]


def _disagreeing(case: Case) -> Iterator[tuple[Device, Verdict, Device, Verdict]]:
    """The first GPU that contradicts the first CPU. One is enough to make the point."""
    verdicts = [
        (device, entry.verdict)
        for device, entry in case.main_entries()
        if entry.verdict and entry.verdict in _DECIDED and not entry.muted
    ]
    for cpu, on_cpu in [pair for pair in verdicts if pair[0].is_cpu][:1]:
        differing = [(gpu, on_gpu) for gpu, on_gpu in verdicts if gpu.is_gpu and on_gpu is not on_cpu]
        yield from ((cpu, on_cpu, *other) for other in differing[:1])


def faults(runs: Iterable[Run]) -> list[Fault]:
    """The new ones first."""
    found = (
        ((each.file, each.line, each.kind, each.in_base, each.allowed), each.name, (each, run))
        for run in runs
        for each in run.findings
    )
    return sorted((Fault(names, *first) for names, first in _grouped(found)), key=lambda fault: not fault.new)


def failures(cases: Iterable[Case]) -> list[Failure]:
    found = (
        ((device, entry.status, entry.reason), case.name, (device, entry))
        for case in cases
        for device, entry in case.entries()
        if entry.status.failed
    )
    return [Failure(names, *first) for names, first in _grouped(found)]


def remarks(entries: Iterable[Entry]) -> list[Remark]:
    """A failure's message is not among them, since it is shown in its own right."""
    found = ((text, entry.name, text) for entry in entries for text in _remarks_on(entry) if text)
    return [Remark(names, text) for names, text in _grouped(found)]


def _remarks_on(entry: Entry) -> tuple[str, ...]:
    if isinstance(entry, ForecastRow):
        return (f"{entry.gpu} forecast: {entry.reason}" if entry.reason and not entry.is_failure else "",)
    return ("" if entry.status.failed else entry.reason, *entry.notes)


def short_history(entries: Iterable[Entry]) -> str:
    """Why verdicts are unclear, where that is for want of stored runs."""
    runs = max((entry.too_few_runs for entry in entries if isinstance(entry, Row)), default=0)
    if not runs:
        return ""
    return (
        f"With {counted(runs, 'stored run')}, only large changes stand out. More runs will show smaller ones."
    )


def _grouped(items: Iterable[tuple[Hashable, str, _Item]]) -> list[tuple[list[str], _Item]]:
    """For each key, the names that came with it and the first item."""
    names: dict[Hashable, dict[str, None]] = defaultdict(dict)
    first: dict[Hashable, _Item] = {}
    for key, name, item in items:
        names[key][name] = None
        first.setdefault(key, item)
    return [(list(names[key]), item) for key, item in first.items()]
