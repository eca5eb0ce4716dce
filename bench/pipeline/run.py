"""What happens to runs once they are measured or read: judge, report, store, notify, and only then gate."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from bench.model import Run, Verdict
from bench.pipeline.acceptance import with_accepted_levels
from bench.pipeline.archive import Archive
from bench.pipeline.diagnostics import Diagnostics
from bench.pipeline.gate import Gate, exit_status
from bench.pipeline.reporting import Report, ReportFiles
from bench.report.comment import Context
from bench.report.merge import Leg, Merged, merge
from bench.rules import idle_renames


class Frontend(Protocol):
    """What a CI system, or the terminal, adds to the pipeline."""

    def accepted_by(self, runs: Sequence[Run]) -> str | None:
        """The label by which a maintainer accepted this change's regressions. Asked only after an alert."""

    def show(self, report: Report) -> None:
        """Tell the job itself. This comes before anything that waits for a server."""

    def notify(self, report: Report) -> None:
        """Tell people, once the runs are stored."""


@dataclass(frozen=True)
class Matrix:
    """What is known of the jobs whose runs one report merges."""

    expected_testbeds: Sequence[str] = ()
    missing_files: Sequence[str] = ()


@dataclass(frozen=True)
class Pipeline:
    frontend: Frontend
    diagnostics: Diagnostics = field(default_factory=Diagnostics)
    gate: Gate | None = None
    """Without one, the runs are shown as they are."""
    archive: Archive | None = None
    files: ReportFiles = field(default_factory=ReportFiles)
    context: Context = field(default_factory=Context)
    template: Path | None = None

    def run(self, runs: list[Run], matrix: Matrix | None = None) -> int:
        """The exit status."""
        accepted_by = None
        if self.gate:
            runs = self.gate.apply_rules(runs, self.diagnostics)
            if self.archive and not matrix:
                # The history may be slow to answer, and a job that is cancelled meanwhile keeps its results.
                self.files.save(runs, self.diagnostics)
            runs, accepted_by = self._judge(runs, self.gate)
        merged = _merge(runs, matrix)
        report = Report(merged, self._context(runs, accepted_by), self.diagnostics, self.template)

        self.files.write(report)
        self.frontend.show(report)
        if self.archive:
            with self.diagnostics.surviving("The results were not stored"):
                report.stored = self.archive.add(merged.parts or merged.runs)
        self.frontend.notify(report)
        return self.diagnostics.exit_status or exit_status(report)

    def _judge(self, runs: list[Run], gate: Gate) -> tuple[list[Run], str | None]:
        """Also gives the label by which a maintainer accepted what got slower."""
        if self.archive:
            runs = self.archive.compare(runs, gated=gate.thresholds.fail_on_alert)
            runs = [with_accepted_levels(run, self.archive.lineage) for run in runs]
        for warning in (warning for run in runs for warning in idle_renames(gate.rules, run)):
            self.diagnostics.warn(warning)
        # Only the front end can say so: a result file may be a fork's.
        flagged = gate.flag([run.replace(accepted=False) for run in runs])
        if any(map(_got_slower, flagged)) and (label := self.frontend.accepted_by(runs)):
            return gate.flag(runs, accepted=True), label
        return flagged, None

    def _context(self, runs: Sequence[Run], accepted_by: str | None) -> Context:
        return replace(
            self.context,
            accepted_by=accepted_by,
            loosened=tuple(dict.fromkeys(sentence for run in runs for sentence in run.loosened)),
            stored=bool(self.archive and not self.archive.why_not_stored),
        )


def _got_slower(run: Run) -> bool:
    forecast = any(one.verdict is Verdict.SLOWER and not one.muted for one in run.forecasts)
    return forecast or any(comparison.alert for comparison in run.comparisons)


def _merge(runs: Sequence[Run], matrix: Matrix | None) -> Merged:
    if not matrix:
        # A job of its own is not incomplete for being one shard.
        return Merged(tuple(runs))
    merged = merge(runs, matrix.expected_testbeds)
    return replace(merged, missing=(*merged.missing, *map(Leg, matrix.missing_files)))
