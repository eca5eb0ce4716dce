"""A report as a grid: a benchmark to a row, and a column for each device, measured or forecast."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from bench.model import Run, Status, Testbed, Verdict
from bench.report.devices import device_name, is_cpu, is_gpu
from bench.report.forecasts import ForecastRow
from bench.report.importance import Importance, Rank
from bench.report.merge import Merged
from bench.report.rows import Row

Entry = Row | ForecastRow

_NAMES: tuple[Callable[[Run], str], ...] = (
    lambda run: run.testbed.label or device_name(run.testbed),
    lambda run: ", ".join(filter(None, (run.testbed.label, run.testbed.hardware))),
    lambda run: f"{run.testbed.name}, {run.suite}",
    lambda run: f"{run.testbed.id}, {run.suite}",
)
"""Of several testbeds, each gets the first of these that no other shares."""

_STANDINGS = {
    Importance.WORSE: "slower",
    Importance.LIKELY_WORSE: "likely slower",
    Importance.BETTER: "faster",
    Importance.DRIFTING: "drifting",
    Importance.LIKELY_BETTER: "likely faster",
}


@dataclass(frozen=True, eq=False)
class Device:
    name: str
    """Empty for the only testbed, where its machine is unknown."""
    run: Run | None = None
    """None for a GPU that is only forecast."""
    validated: bool = True

    @property
    def forecast(self) -> bool:
        return self.run is None

    @property
    def qualified_name(self) -> str:
        return self.name if self.validated else f"{self.name} (profile not validated)"

    @property
    def hardware(self) -> str:
        """What a label stands for."""
        hardware = device_name(self.run.testbed) if self.run else ""
        return "" if hardware in self.name else hardware

    @property
    def has_details(self) -> bool:
        """Whether its name leaves out something that is known of it."""
        testbed = self.run.testbed if self.run else Testbed()
        return bool(testbed.facts) and bool(
            {testbed.name, testbed.hardware, testbed.facts.get("driver")} - {self.name, None}
        )

    @property
    def is_cpu(self) -> bool:
        return bool(self.run and is_cpu(self.run.testbed))

    @property
    def is_gpu(self) -> bool:
        return self.run is None or is_gpu(self.run.testbed)


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    cells: dict[Device, list[Entry]] = field(default_factory=dict)
    """The main metric comes first."""
    forecasts: list[ForecastRow] = field(default_factory=list)
    """Also those that have no cell, because that very GPU was measured: they still explain."""

    def entries(self) -> Iterator[tuple[Device, Entry]]:
        return ((device, entry) for device, cell in self.cells.items() for entry in cell)

    def main_entries(self) -> Iterator[tuple[Device, Entry]]:
        return ((device, cell[0]) for device, cell in self.cells.items())

    @cached_property
    def rank(self) -> Rank:
        ranks = [entry.rank for _, entry in self.entries() if not entry.status.failed]
        return min(ranks, default=(Importance.QUIET, False, 0.0))

    @property
    def changed(self) -> bool:
        return self.rank[0].is_change or any(row.resource_changes for row in self.forecasts if not row.muted)

    @cached_property
    def standing(self) -> str:
        """The whole case in a word. Its other metrics count only where they changed."""
        if any(entry.status.failed for _, entry in self.entries()):
            return "failed"
        if self.rank[0].is_change:
            return _STANDINGS[self.rank[0]]
        known = [entry for _, entry in self.main_entries() if entry.status is not Status.SKIPPED]
        if not known:
            return "skipped"
        main = min(known, key=lambda entry: (entry.rank, entry.verdict is Verdict.UNCHANGED))
        return "muted" if main.muted else main.verdict or "measured"


class Grid:
    def __init__(self, merged: Merged) -> None:
        self.measured = [
            Device(name, run) for run, name in zip(merged.runs, _names(merged.runs), strict=True)
        ]
        self._gpus: dict[tuple[str, bool], Device] = {}
        self._cases: dict[str, Case] = {}
        for device, rows in zip(self.measured, merged.tables, strict=True):
            for row in rows:
                self._case(row.name).cells.setdefault(device, []).append(row)
        forecasts = [ForecastRow(run, forecast) for run in merged.runs for forecast in run.forecasts]
        for forecast in sorted(forecasts, key=lambda row: row.rank):
            self._add_forecast(forecast)
        self.cases = list(self._cases.values())
        self.changes = sorted((case for case in self.cases if case.changed), key=lambda case: case.rank)

    def devices_of(self, cases: Sequence[Case]) -> list[Device]:
        used = {device for case in cases for device in case.cells}
        return [device for device in (*self.measured, *self._gpus.values()) if device in used]

    def _case(self, name: str) -> Case:
        if name not in self._cases:
            self._cases[name] = Case(name)
        return self._cases[name]

    def _add_forecast(self, row: ForecastRow) -> None:
        case, validated = self._case(row.name), row.forecast.validated
        # Several legs may forecast one case for one GPU. The weightiest came first.
        if any(other.gpu == row.gpu for other in case.forecasts):
            return
        # Counted for the charts alone, it tells nothing that the timing doesn't.
        was_timed = any(isinstance(entry, Row) and entry.value for _, entry in case.entries())
        if was_timed and row.verdict in (Verdict.NEW, Verdict.UNCHANGED):
            return
        case.forecasts.append(row)
        if row.fails or not _was_measured(case, row.gpu):
            device = self._gpus.setdefault((row.gpu, validated), Device(row.gpu, validated=validated))
            case.cells[device] = [row]


def _was_measured(case: Case, gpu: str) -> bool:
    return any(
        device.run
        and f" {gpu} ".lower() in f" {device_name(device.run.testbed)} ".lower()
        and entry.verdict in (Verdict.SLOWER, Verdict.FASTER, Verdict.SAME, Verdict.UNCHANGED)
        for device, entry in case.main_entries()
    )


def _names(runs: Sequence[Run]) -> list[str]:
    if len(runs) == 1:
        return [device_name(runs[0].testbed) or runs[0].testbed.label]
    choices = [[name(run) for name in _NAMES] for run in runs]
    taken = Counter(name for names in choices for name in set(names))
    return [next((name for name in names if name and taken[name] == 1), names[-1]) for names in choices]
