"""Running the suite, beside its base where that can be had."""

import logging
import time
from contextlib import ExitStack, chdir
from pathlib import Path

from bench.ci.github.event import Kind
from bench.ci.github.inputs import Compare, Mode
from bench.errors import KernelwatchError, UnavailableError
from bench.measure.job import Job, Pairing, Progress
from bench.measure.packages import install_packages
from bench.measure.session import compare_suite, run_suite
from bench.model import Commit, Run
from bench.pipeline.archive import Archive
from bench.pipeline.children import launcher_for, writable_tree
from bench.pipeline.step import Step
from bench.suite.load import BUILTIN

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_PROGRESS = 10


def measure(step: Step, suite: str, archive: Archive) -> list[Run]:
    inputs, workspace = step.inputs, step.workspace.root
    with ExitStack() as stack:
        launcher = stack.enter_context(launcher_for(step.runner, inputs.secrets))
        tree = stack.enter_context(writable_tree(workspace, workspace / suite, launcher))
        scratch = stack.enter_context(launcher.scratch())

        base, notes = _export_base(step, archive, scratch / "base") if _pairs(step, suite) else (None, ())
        pairing = _pairing(step, base, tree, scratch) if base else None
        launcher.hand_over(scratch)

        if inputs.extra_packages:
            launcher = install_packages(inputs.extra_packages, scratch / "packages", launcher)
        job = Job(
            suite=step.workspace.relative(Path(suite)),
            name=inputs.name,
            label=inputs.testbed,
            filter=inputs.filter.pattern if inputs.filter else None,
            device=inputs.device,
            shard=inputs.shard,
            budget=inputs.budget,
            tolerance=inputs.tolerance,
            launcher=launcher,
            progress=_progress_in_log(),
        )
        with chdir(tree):
            runs = compare_suite(job, pairing) if pairing else run_suite(job)
    return [run.replace(notes=(*run.notes, *notes)) for run in runs]


def _pairs(step: Step, suite: str) -> bool:
    if step.inputs.compare is Compare.AUTO:
        # A built-in suite's kernels are not in the repository, so its two sides would be the same.
        return not suite.startswith(BUILTIN)
    return step.inputs.compare is Compare.PAIRED


def _export_base(step: Step, archive: Archive, folder: Path) -> tuple[Commit | None, tuple[str, ...]]:
    """The base, or else a note that says why there is none. It travels in the run, to whoever reports."""
    try:
        return step.checkout.export(_base(step, archive), folder), ()
    except KernelwatchError as error:
        note = f"Any verdicts are from the history, not side by side with the base: {error}."
        if step.inputs.compare is Compare.PAIRED:
            step.troubles.fail(f"'compare: paired' needs the base: {error}", error, reported=True)
        return None, (note,)


def _pairing(step: Step, base: Commit, tree: Path, scratch: Path) -> Pairing:
    inputs = step.inputs
    trees = {"head": tree / step.workspace.relative(step.checkout.root), "base": scratch / "base"}
    if inputs.bench_on and inputs.bench_on not in trees:
        trees[inputs.bench_on] = scratch / "suite"
        step.checkout.export(inputs.bench_on, scratch / "suite")
    logger.info("Comparing side by side with %.7s.", base.sha)
    return Pairing(
        head=trees["head"],
        base=trees["base"],
        base_commit=base,
        bench_on=trees[inputs.bench_on] if inputs.bench_on else None,
        measure_all=inputs.measure_all,
        # Which branches are stored is for the job that reports to say.
        time_unchanged=bool(step.event.branch) if inputs.mode is Mode.MEASURE else not step.why_not_stored,
    )


def _base(step: Step, archive: Archive) -> str:
    """A pull request's or a queue's target; otherwise the last stored ancestor, or the tip before a push."""
    lineage = step.lineage
    if not lineage.checked_out:
        raise UnavailableError("the suite is not in a git checkout")
    if lineage.target:
        return lineage.target
    base = _newest_stored(step, archive) or step.event.base_sha
    if base and base != lineage.commit.sha:
        return base
    if step.inputs.compare is Compare.PAIRED and lineage.commit.parents:
        return lineage.commit.parents[0]
    raise UnavailableError("this commit was measured before" if base else "no earlier commit was measured")


def _newest_stored(step: Step, archive: Archive) -> str | None:
    try:
        history = archive.history
    except KernelwatchError as error:
        logger.info("The history cannot say which commit was measured last: %s", error)
        return None
    ancestors = (step.lineage.ancestors or ()) if history.count() else ()
    # A push that is run again has the same base again. A nightly run must not repeat an old verdict.
    candidates = ancestors[1:] if step.event.kind is Kind.PUSH else ancestors
    return history.newest_stored(step.inputs.name, step.inputs.testbed, candidates)


def _progress_in_log() -> Progress:
    last = time.monotonic()

    def show(activity: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_PROGRESS:
            last = time.monotonic()
            logger.info("[%d/%d] %s", done, total, activity)

    return show
