"""Running the suite, beside its base where that can be had."""

import logging
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from bench.errors import KernelwatchError, UnavailableError
from bench.git.checkout import Checkout
from bench.measure.job import Job, Pairing, Progress
from bench.measure.packages import install_packages
from bench.measure.session import open_session
from bench.model import Run
from bench.pipeline.analysing import Analysis
from bench.pipeline.archive import Archive
from bench.pipeline.blaming import with_culprits
from bench.processes import Launcher

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_PROGRESS = 10


class NoBaseError(UnavailableError):
    """The base cannot be had. Nothing was measured yet, so a caller may go on without one."""


@dataclass(frozen=True)
class Base:
    """What to run beside the working tree."""

    checkout: Checkout
    ref: str
    bench_on: str | None = None
    """`head`, `base` or a ref: the tree whose suite, hooks and data serve both sides."""
    measure_all: bool = False
    time_unchanged: bool = False
    head: Path | None = None
    """The working tree, where it is a copy of the checkout's."""
    cache: Path | None = None
    """A folder that keeps the base's build for the next job."""
    bisect_seconds: float = 0
    """The time for finding which of the commits since the base made a case slower."""


def measure(
    job: Job, base: Base | None = None, packages: str | None = None, analysis: Analysis | None = None
) -> list[Run]:
    """`packages` are pip's requirements for the suite's hooks and commands."""
    analysis = analysis or Analysis()
    with ExitStack() as stack:
        pairing = stack.enter_context(paired_trees(base, job.launcher)) if base else None
        notes: list[str] = []
        if packages:
            job, pairing = _with_packages(job, pairing, packages, stack, notes)
        with open_session(job, pairing) as session:
            runs = session.measure()
            runs = analysis.add_to(runs, session)
        if base and pairing and base.bisect_seconds:
            # The job may be running in a copy of the checkout.
            suite = base.checkout.root / os.path.relpath(job.suite, pairing.head)
            job = replace(job, suite=str(suite))
            runs = with_culprits(runs, job, base.checkout, analysis.gpu, base.bisect_seconds)
    return [run.replace(notes=(*run.notes, *notes)) for run in runs]


def _with_packages(
    job: Job, pairing: Pairing | None, packages: str, stack: ExitStack, notes: list[str]
) -> tuple[Job, Pairing | None]:
    """Each side gets its own tree's requirements, or else a dependency's bump would go unseen."""
    folder = stack.enter_context(job.launcher.scratch())
    launcher = install_packages(packages, folder / "head", job.launcher)
    if pairing and (own := _in_base(packages, Path.cwd(), pairing)):
        try:
            installed = install_packages(own[0], folder / "base", job.launcher, cwd=own[1])
            pairing = replace(pairing, base_packages=installed.packages)
        except KernelwatchError as error:
            logger.warning("%s", error)
            notes.append("The base's own 'extra-packages' could not be installed, so both sides have head's.")
    return replace(job, launcher=launcher), pairing


def _in_base(packages: str, folder: Path, pairing: Pairing) -> tuple[str, Path] | None:
    """The same requirements as the base's tree would state them, and the folder that they start from.

    None where they name nothing in the repository, and so are the same on both sides.
    """
    head = pairing.head.resolve()
    words = (word for word in re.split(r"[\s=\[\]'\"]+|^-[rcef]|(?<=\s)-[rcef]", packages) if word)
    if not any(os.path.lexists(folder / word) for word in words):
        return None
    inside = folder.is_relative_to(head)
    # A checkout may lie in a folder of the workspace, and is then named by that folder.
    names = [str(head)] if inside else [str(head), f"./{os.path.relpath(head)}", os.path.relpath(head)]
    pattern = rf"(?<![\w./-])({'|'.join(map(re.escape, names))})(?![\w.-])"
    text = re.sub(pattern, lambda _: pairing.base.as_posix(), packages)
    return text, pairing.base / folder.relative_to(head) if inside else folder


@contextmanager
def paired_trees(base: Base, launcher: Launcher) -> Iterator[Pairing]:
    """Export the base to a temporary folder that the launcher's children may write to."""
    with ExitStack() as stack:
        scratch = stack.enter_context(launcher.scratch())
        trees = {"head": base.head or base.checkout.root, "base": scratch / "base"}
        try:
            commit = base.checkout.commit(base.ref)
            if base.cache and (steady := stack.enter_context(_steady_folder(commit.sha))):
                trees["base"] = steady / "base"
            base.checkout.export(commit.sha, trees["base"])
        except KernelwatchError as error:
            missing = NoBaseError(str(error))
            missing.exit_status = error.exit_status
            raise missing from None
        if base.bench_on and base.bench_on not in trees:
            trees[base.bench_on] = scratch / "suite"
            base.checkout.export(base.bench_on, scratch / "suite")
        for folder in {scratch, trees["base"].parent}:
            launcher.hand_over(folder)
        yield Pairing(
            head=trees["head"],
            base=trees["base"],
            base_commit=commit,
            bench_on=trees[base.bench_on] if base.bench_on else None,
            measure_all=base.measure_all,
            time_unchanged=base.time_unchanged,
            cache=None if trees["base"].parent == scratch else base.cache,
        )


@contextmanager
def _steady_folder(sha: str) -> Iterator[Path | None]:
    """A build holds absolute paths, so a cached one only works where it was made. None if that is taken."""
    folder = Path(tempfile.gettempdir()).resolve() / f"kernelwatch-base-{sha[:12]}"
    try:
        folder.mkdir(mode=0o700)
    except FileExistsError:
        logger.info("Another job has %s, so the base is built anew.", folder)
        yield None
        return
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def choose_base(job: Job, archive: Archive, *, or_parent: bool) -> str:
    """The baseline or the merge's target; otherwise the last stored ancestor, or the tip before a push."""
    lineage = archive.lineage
    if not lineage.checked_out:
        raise NoBaseError("the suite is not in a git checkout")
    if named := lineage.baseline or lineage.target:
        return named
    base = archive.newest_stored(job.name, job.label) or lineage.event.base_sha
    if base and base != lineage.commit.sha:
        return base
    if or_parent and lineage.commit.parents:
        return lineage.commit.parents[0]
    raise NoBaseError("this commit was measured before" if base else "no earlier commit was measured")


def progress_in_log() -> Progress:
    last = time.monotonic()

    def show(activity: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_PROGRESS:
            last = time.monotonic()
            logger.info("[%d/%d] %s", done, total, activity)

    return show
