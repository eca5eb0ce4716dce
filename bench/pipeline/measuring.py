"""Running the suite, beside its base where that can be had."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from bench.errors import KernelwatchError, UnavailableError
from bench.git.checkout import Checkout
from bench.measure.job import Job, Pairing, Progress
from bench.measure.packages import install_packages
from bench.measure.session import compare_suite, run_suite
from bench.model import Run
from bench.pipeline.archive import Archive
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


def measure(job: Job, base: Base | None = None, packages: str | None = None) -> list[Run]:
    """`packages` are pip's requirements for the suite's hooks and commands."""
    with ExitStack() as stack:
        pairing = stack.enter_context(paired_trees(base, job.launcher)) if base else None
        if packages:
            folder = stack.enter_context(job.launcher.scratch())
            job = replace(job, launcher=install_packages(packages, folder, job.launcher))
        return compare_suite(job, pairing) if pairing else run_suite(job)


@contextmanager
def paired_trees(base: Base, launcher: Launcher) -> Iterator[Pairing]:
    """Export the base to a temporary folder that the launcher's children may write to."""
    with launcher.scratch() as scratch:
        trees = {"head": base.head or base.checkout.root, "base": scratch / "base"}
        try:
            commit = base.checkout.export(base.ref, trees["base"])
        except KernelwatchError as error:
            missing = NoBaseError(str(error))
            missing.exit_status = error.exit_status
            raise missing from None
        if base.bench_on and base.bench_on not in trees:
            trees[base.bench_on] = scratch / "suite"
            base.checkout.export(base.bench_on, scratch / "suite")
        launcher.hand_over(scratch)
        yield Pairing(
            head=trees["head"],
            base=trees["base"],
            base_commit=commit,
            bench_on=trees[base.bench_on] if base.bench_on else None,
            measure_all=base.measure_all,
            time_unchanged=base.time_unchanged,
        )


def choose_base(job: Job, archive: Archive, *, or_parent: bool) -> str:
    """A pull request's or a queue's target; otherwise the last stored ancestor, or the tip before a push."""
    lineage = archive.lineage
    if not lineage.checked_out:
        raise NoBaseError("the suite is not in a git checkout")
    if lineage.target:
        return lineage.target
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
