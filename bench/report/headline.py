"""The facts of the first line: may this be merged, and on which devices is that known?"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from bench.model import Status, Verdict
from bench.report.explanations import Fault
from bench.report.forecasts import ForecastRow
from bench.report.grid import Device, Entry, Grid
from bench.report.importance import Importance
from bench.report.rows import Row

_COMPARED = (Verdict.SAME, Verdict.UNCLEAR, Verdict.UNCHANGED)


class Advice(StrEnum):
    STOP = "stop"
    INCOMPLETE = "incomplete"
    CHECK = "check"
    ACCEPTED = "accepted"
    FINE = "fine"
    PROBABLY_FINE = "probably fine"
    UNKNOWN = "unknown"
    UNCOMPARED = "uncompared"


@dataclass(frozen=True)
class Claim:
    """Something that holds for some benchmarks, with the weightiest example."""

    count: int
    example: Entry
    devices: list[Device]

    @property
    def forecast(self) -> bool:
        return self.devices[0].forecast

    @property
    def worse(self) -> bool:
        return self.example.importance in (Importance.WORSE, Importance.LIKELY_WORSE)


class Headline:
    def __init__(
        self, grid: Grid, faults: list[Fault], *, incomplete: bool, accepted: bool, loosened: bool
    ) -> None:
        self._entries = [pair for case in grid.cases for pair in case.entries()]
        self._main = [pair for case in grid.cases for pair in case.main_entries()]
        self.incomplete, self.accepted, self.loosened = incomplete, accepted, loosened
        self.faults = [fault for fault in faults if fault.new]
        self.faults_fail = any(fault.finding.fails for fault in faults)
        self.standings = Counter(case.standing for case in grid.cases)

        failed = [(device, entry) for device, entry in self._entries if entry.status.failed]
        self.failed = _claim(failed)
        self.failures = Counter(status for _, status in {(entry.name, entry.status) for _, entry in failed})
        self.gated = _claim([(device, entry) for device, entry in self._entries if entry.fails])
        self.over_limit = any(
            isinstance(entry, Row) and entry.alert and entry.broken_limit for _, entry in self._entries
        )
        self.changes = self._changes()
        self.wrong_when_emulated = self._where(
            lambda entry: isinstance(entry, ForecastRow) and entry.wrong_output, forecast=True, muted_too=True
        )
        self.suspects = [entry for _, entry in self._entries if isinstance(entry, Row) and entry.suspect]
        self.measured = self._where(lambda entry: entry.verdict in _COMPARED, forecast=False)
        self.forecast = self._where(lambda entry: entry.verdict in _COMPARED, forecast=True)
        self.timed = self._where(_has_value, forecast=False, muted_too=True)
        gaps = (self._where(_is_gap, forecast=forecast) for forecast in (False, True))
        self.gaps = [gap for gap in gaps if gap]

    @property
    def concerns(self) -> list[Claim]:
        return [claim for claim in self.changes if claim.worse]

    @property
    def nothing_changed(self) -> bool:
        return bool(self.standings["unchanged"]) and set(self.standings) <= {"unchanged", "skipped", "muted"}

    @property
    def perhaps_renamed(self) -> bool:
        return bool(self.standings["new"] and self.standings["removed"])

    @property
    def unclear(self) -> bool:
        """Whether "no slowdown" would claim too much."""
        decided = sum(self.standings[word] for word in ("same", "unchanged", "faster"))
        return bool(self.suspects) or self.standings["unclear"] > decided

    @property
    def advice(self) -> Advice:
        if self.failed or self.gated or self.faults_fail:
            return Advice.STOP
        if self.incomplete:
            return Advice.INCOMPLETE
        if self.faults or self.wrong_when_emulated:
            return Advice.CHECK
        if self.concerns or self.loosened:
            return Advice.ACCEPTED if self.accepted and self.concerns else Advice.CHECK
        if not (self.changes or self.measured or self.forecast):
            return Advice.UNKNOWN if self.gaps else Advice.UNCOMPARED
        was_measured = self.measured or any(not claim.forecast for claim in self.changes)
        doubtful = self.gaps or self.unclear or self.perhaps_renamed
        sure = self.nothing_changed or (was_measured and not doubtful)
        return Advice.FINE if sure else Advice.PROBABLY_FINE

    def _changes(self) -> list[Claim]:
        """The worst that was measured and the worst that is forecast. Beside a gain, a loss goes first."""
        claims = []
        for forecast in (False, True):
            entries = [(device, entry) for device, entry in self._entries if device.forecast == forecast]
            for importance in (
                Importance.WORSE,
                Importance.LIKELY_WORSE,
                Importance.BETTER,
                Importance.LIKELY_BETTER,
            ):
                if claim := _claim([pair for pair in entries if pair[1].importance is importance]):
                    claims.append(claim)
                    break
        claims.sort(key=lambda claim: claim.example.importance)
        # A gain on the CPU must not soften a loss on the GPU, but a forecast gain may explain the CPU's loss.
        if len(claims) > 1 and claims[0].worse and not claims[1].worse:
            explains = claims[0].count == 1 and claims[1].example.name == claims[0].example.name
            return claims if claims[1].forecast and explains else claims[:1]
        return claims

    def _where(
        self, holds: Callable[[Entry], bool], *, forecast: bool, muted_too: bool = False
    ) -> Claim | None:
        entries = [pair for pair in self._main if pair[0].forecast == forecast and holds(pair[1])]
        return _claim([pair for pair in entries if muted_too or not pair[1].muted])


def _has_value(entry: Entry) -> bool:
    return entry.status is Status.OK and entry.verdict is not Verdict.REMOVED


def _is_gap(entry: Entry) -> bool:
    return entry.verdict is Verdict.INCOMPARABLE and entry.importance is Importance.UNDECIDED


def _claim(entries: list[tuple[Device, Entry]]) -> Claim | None:
    if not entries:
        return None
    ranked = sorted(entries, key=lambda pair: pair[1].rank)
    devices = list(dict.fromkeys(device for device, _ in ranked))
    return Claim(len({entry.name for _, entry in entries}), ranked[0][1], devices)
