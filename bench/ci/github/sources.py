"""Where a step's runs come from: its suite, a harness's files, or the files that `measure` jobs left."""

import logging
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from bench.ci.github.children import launcher_for, writable_tree
from bench.ci.github.inputs import Compare, Inputs, Mode
from bench.ci.github.runner import Runner
from bench.ci.github.workspace import Workspace
from bench.formats import read_runs
from bench.model import Run
from bench.pipeline.archive import Archive
from bench.pipeline.diagnostics import Diagnostics
from bench.pipeline.gate import Gate
from bench.pipeline.lineage import Kind
from bench.pipeline.reading import collect, named_by_content, narrow, without_secrets
from bench.pipeline.run import Matrix

if TYPE_CHECKING:
    from bench.pipeline.analysing import Analysis

logger = logging.getLogger(__name__)


def own_runs(inputs: Inputs, runner: Runner, archive: Archive, gate: Gate) -> list[Run]:
    lineage, suite = archive.lineage, inputs.suite_to_run
    try:
        runs = _measure(inputs, runner, archive, gate, suite) if suite else _read(inputs)
    except Exception as error:
        runs = [archive.diagnostics.failed_run(error, inputs.name, inputs.testbed)]
    # A manual run often checks out something else, such as a pull request, and must not be stored as the tip.
    measured = lineage.checked_out if suite and lineage.event.kind is Kind.TIP else None
    origin = {
        "commit": measured or lineage.commit,
        "branch": lineage.event.branch,
        "shard": inputs.shard,
        "attempt": runner.attempt,
        "leg": inputs.leg_digest,
    }
    runs = [without_secrets(run.replace(**origin), inputs.secrets) for run in runs]
    return runs if suite else [named_by_content(run) for run in runs]


def collect_legs(
    inputs: Inputs, workspace: Workspace, archive: Archive, *, trusted: bool
) -> tuple[list[Run], Matrix]:
    """The event says which branch a run is of and, where a fork may have written the file, which commit."""
    event, commit = archive.lineage.event, archive.lineage.commit
    runs, unmatched = collect(inputs.results_path, inputs.name, archive.diagnostics)
    named = {run.commit.sha for run in runs if run.commit and trusted}
    runs = [
        run.replace(commit=(trusted and run.commit) or commit, branch=event.branch, baseline=None)
        for run in runs
    ]
    # The legs of a manual run may all have checked out something that the event does not name.
    elsewhere = event.kind in (Kind.TIP, Kind.OTHER) and not inputs.ref and commit.sha not in named
    if named - {commit.sha} and not elsewhere:
        # A file that an earlier workflow run left must not pass for a leg of this one.
        archive.diagnostics.warn(f"Runs of another commit than {commit.sha:.7} were left out.")
        runs = [run for run in runs if run.commit and run.commit.sha == commit.sha]
    missing = [workspace.relative(workspace.root / pattern) for pattern in unmatched]
    return runs, Matrix(inputs.expected_testbeds, missing)


def _read(inputs: Inputs) -> list[Run]:
    runs = read_runs(
        inputs.output_file_path,
        tool=inputs.tool,
        suite=inputs.name,
        label=inputs.testbed,
        go_force_package_suffix=inputs.go_force_package_suffix,
    )
    return narrow(runs, inputs.filter, inputs.tolerance)


def _analysis(
    inputs: Inputs, gate: Gate, diagnostics: Diagnostics, *, stored: bool, builtin: bool
) -> "Analysis":
    from bench.pipeline.analysing import AUTO, Analysis

    # A built-in suite's kernels never change.
    forecast = None if builtin and inputs.forecast == AUTO else inputs.forecast
    asked = Analysis.asked_for(forecast, gate, sanitise=inputs.sanitise)
    return replace(
        asked,
        sanitise=asked.sanitise or (inputs.sanitise is None and not builtin),
        count=stored,
        seconds=inputs.analysis_budget,
        diagnostics=diagnostics,
    )


def _measure(inputs: Inputs, runner: Runner, archive: Archive, gate: Gate, suite: str) -> list[Run]:
    # A step that only reads files should not wait for the engine's imports.
    from bench.measure.job import Job
    from bench.pipeline.measuring import Base, NoBaseError, choose_base, measure, progress_in_log
    from bench.suite.load import BUILTIN

    workspace, lineage = Workspace(runner.workspace), archive.lineage
    required = inputs.compare is Compare.PAIRED
    # A built-in suite's kernels are not in the repository, so its two sides would be the same.
    pairs = required or (inputs.compare is Compare.AUTO and not suite.startswith(BUILTIN))
    # Which branches are stored is for the job that reports to say.
    stored = bool(lineage.event.branch) if inputs.mode is Mode.MEASURE else not archive.why_not_stored
    analysis = _analysis(inputs, gate, archive.diagnostics, stored=stored, builtin=suite.startswith(BUILTIN))
    with (
        workspace.filling(inputs.base_cache),
        launcher_for(runner, inputs.secrets) as launcher,
        writable_tree(workspace.root, workspace.root / suite, launcher) as tree,
    ):
        job = Job(
            suite=workspace.relative(Path(suite)),
            name=inputs.name,
            label=inputs.testbed,
            filter=inputs.filter.pattern if inputs.filter else None,
            device=inputs.device,
            shard=inputs.shard,
            budget=inputs.budget,
            tolerance=inputs.tolerance,
            rules=gate.rules,
            launcher=launcher,
            progress=progress_in_log(),
        )
        notes: tuple[str, ...] = ()
        if pairs:
            try:
                ref = choose_base(job, archive, or_parent=required)
                base = Base(
                    lineage.checkout,
                    ref,
                    inputs.bench_on,
                    inputs.measure_all,
                    time_unchanged=stored,
                    head=tree / workspace.relative(lineage.checkout.root),
                    cache=inputs.base_cache and workspace.root / inputs.base_cache,
                    bisect_seconds=inputs.bisect_budget if lineage.event.branch else 0,
                )
                logger.info("Comparing side by side with %s.", ref)
                with chdir(tree):
                    return measure(job, base, inputs.extra_packages, analysis)
            except NoBaseError as error:
                # The note travels in the run, to whoever reports.
                notes = (f"This commit was measured alone, not side by side with the base: {error}.",)
                if required:
                    archive.diagnostics.fail(
                        f"'compare: paired' needs the base: {error}", error, reported=True
                    )
        with chdir(tree):
            runs = measure(job, None, inputs.extra_packages, analysis)
    return [run.replace(notes=(*run.notes, *notes)) for run in runs]
