"""The whole job in order: measure or read, compare, report, publish, and only then the gates."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bench.ci.github.inputs import RESULTS_FOLDER, Inputs, Mode
from bench.ci.github.outputs import Outputs
from bench.document import write_document
from bench.model import Run
from bench.pipeline.archive import Archive
from bench.pipeline.collecting import collect
from bench.pipeline.gathering import gather
from bench.pipeline.judging import with_alerts, with_history
from bench.pipeline.reporting import Reporter
from bench.pipeline.stand_in import measured_nothing
from bench.pipeline.step import Step
from bench.report.merge import Merged, merge

logger = logging.getLogger(__name__)

_REPORT_FOLDER = "kernelwatch-report"
"""Apart from the legs' files, so that a second report does not take the first for one more leg."""


def run_step(step: Step) -> int:
    """The exit status."""
    inputs, surviving = step.inputs, step.troubles.surviving
    archive = Archive(step)
    reports = inputs.mode is not Mode.MEASURE
    for sentence in inputs.ignored:
        step.troubles.warn(sentence)

    runs, unmatched = collect(step) if inputs.mode is Mode.REPORT else (gather(step, archive), [])
    if inputs.mode is Mode.FULL:
        # The history may take long to answer, and a job that is cancelled meanwhile keeps its measurement.
        _save(step, runs)
    if reports and not all(map(measured_nothing, runs)):
        runs = with_history(step, archive, runs)
    runs, accepted = with_alerts(step, runs)
    # A job of its own is not incomplete for being one shard.
    merged = merge(runs, inputs.expected_testbeds) if inputs.mode is Mode.REPORT else Merged(tuple(runs))
    merged = replace(merged, missing=(*merged.missing, *unmatched))

    reporter = Reporter(step, merged, archive.site_url if reports else "", accepted)
    with surviving("The outputs were not set"):
        step.runner.set_outputs(Outputs.of(merged, reporter.outcome, _save(step, merged.runs)).by_name())
    with surviving("The job summary was not written"):
        reporter.summarise()
    for write in (reporter.log_table, reporter.write_csv, reporter.write_markdown, reporter.write_html):
        with surviving("A report was not written"):
            write()
    if reports:
        with surviving("The results were not stored"):
            _store(step, archive, merged.parts or merged.runs)
        with surviving("No comment was posted"):
            reporter.comment()
    with surviving("The job summary was not completed"):
        reporter.summarise()
    return step.troubles.exit_status or _gates(reporter)


def _save(step: Step, runs: Sequence[Run]) -> str:
    """The result file's path for later steps; empty where it could not be written."""
    path = _results_file(step.inputs)
    ours = str(path.parent) in (RESULTS_FOLDER, _REPORT_FOLDER)
    with step.troubles.surviving("The result file was not written"):
        with step.workspace.writing(path, ignored=ours) as target:
            write_document(runs, target)
        return step.workspace.relative(target)
    return ""


def _results_file(inputs: Inputs) -> Path:
    """In a folder each leg has a name of its own, so that artifacts can be downloaded into one place."""
    place = Path(_REPORT_FOLDER if inputs.mode is Mode.REPORT else inputs.results_path[0])
    if place.suffix == ".json":
        return place
    words = [inputs.name, *inputs.leg]
    readable = "-".join(re.findall("[a-z0-9]+", " ".join(words).lower()))
    return place / f"{readable[:80] or 'results'}-{inputs.leg_digest}.json"


def _store(step: Step, archive: Archive, runs: Sequence[Run]) -> None:
    if step.why_not_stored:
        logger.info("Nothing is stored: %s.", step.why_not_stored)
        return
    measured = [run for run in runs if not measured_nothing(run)]
    own = [run for run in measured if run.commit and run.commit.sha == step.lineage.commit.sha]
    if len(own) < len(measured):
        step.troubles.warn(
            f"Runs of another commit than {step.lineage.commit.sha:.7} were not stored. "
            "In a scheduled or manual run, 'ref' says which commit is meant."
        )
    if own:
        archive.publish(own)


def _gates(reporter: Reporter) -> int:
    outcome = reporter.outcome
    missing = "; ".join(map(str, reporter.merged.missing)) or "every leg"
    gates = {
        f"{outcome.failures} benchmark(s) gave wrong numbers, crashed or timed out.": outcome.failures,
        f"Results are missing from {missing}.": outcome.incomplete,
        f"{outcome.fails} benchmark(s) got slower, and 'fail-on-alert' is set.": outcome.fails,
    }
    closed = [message for message, applies in gates.items() if applies]
    for message in closed:
        logger.error("%s", message)
    return 1 if closed else 0
