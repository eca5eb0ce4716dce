"""`mode: report`: the files that `measure` jobs left. Whoever wrote a pull request may have written them."""

from pathlib import Path

from bench.ci.github.event import Kind
from bench.document import read_document
from bench.errors import InputError
from bench.formats import find_files
from bench.model import DEFAULT_SUITE_NAME, Run
from bench.pipeline.stand_in import stand_in
from bench.pipeline.step import Step
from bench.report.merge import Leg


def collect(step: Step) -> tuple[list[Run], list[Leg]]:
    """The runs, and the lines of `results-path` that name no file. One bad file costs only its own leg."""
    runs: list[Run] = []
    unmatched: list[Leg] = []
    for pattern in step.inputs.results_path:
        try:
            files = find_files([pattern], suffixes=[".json"])
        except InputError:
            unmatched.append(Leg(step.workspace.relative(step.workspace.root / pattern)))
            continue
        for path in files:
            try:
                runs += [_adopt(step, run) for run in _read(path)]
            except InputError as error:
                runs.append(stand_in(step, error, label=path.name))
    return _without_stale(step, runs), unmatched


def _read(path: Path) -> list[Run]:
    if runs := read_document(path):
        return runs
    raise InputError(f"{path}: it holds no results")


def _adopt(step: Step, run: Run) -> Run:
    """The event says which branch a run is of and, where a fork may have written the file, which commit."""
    return run.replace(
        suite=step.inputs.name if run.suite == DEFAULT_SUITE_NAME else run.suite,
        commit=run.commit if run.commit and not step.event.privileged else step.lineage.commit,
        branch=step.event.branch,
        baseline=None,
    )


def _without_stale(step: Step, runs: list[Run]) -> list[Run]:
    """A file that an earlier workflow run left must not stand in for a leg of this one."""
    sha = step.lineage.commit.sha
    commits = {run.commit.sha for run in runs if run.commit}
    # The legs of a manual run may all have checked out something that the event does not name.
    unnamed = step.event.kind in (Kind.TIP, Kind.OTHER) and not step.inputs.ref and sha not in commits
    if unnamed or commits <= {sha}:
        return runs
    step.troubles.warn(f"Runs of another commit than {sha:.7} were left out.")
    return [run for run in runs if not run.commit or run.commit.sha == sha]
