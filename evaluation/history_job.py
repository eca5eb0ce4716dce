"""A CI job's dealings with the history, in a process of its own: what the history's evaluations measure."""

# The tests' own tools carry no annotations.
# mypy: allow-untyped-calls

import multiprocessing
import os
import re
import resource
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing.synchronize import Barrier
from pathlib import Path

from bench import site
from bench.collector import collect_seldom
from bench.git.command import Remote
from bench.history.baseline import compare_with_history
from bench.history.branch import HistoryBranch
from bench.history.files import Files, Memory
from bench.history.place import Place, Publishing
from bench.history.store import History
from bench.model import Run
from bench.site.build import rebuild
from bench.site.index import INDEX, decode_index
from tests.support.git_server import GitServer
from tests.support.repositories import commit
from tests.support.workflow_job import Project

# A fresh process for each job, less the second that its imports would take.
processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload([__name__])


@dataclass(frozen=True)
class Cost:
    seconds: float
    memory: int
    """Peak resident bytes of the largest process, be it Python or git."""


def open_branch(url: str) -> HistoryBranch:
    return HistoryBranch(Place(Remote(url)), Publishing())


def draw_charts(files: Files, added: Sequence[Run], everything: Callable[[], Iterable[Run]]) -> None:
    site.update(files, added, everything, site.SiteOptions())


def fill(
    project: Project, server: GitServer, commits: int, runs: Callable[[int, str], Iterable[Run]]
) -> None:
    """Make this many real commits, and store and chart the runs that each one's number and id give."""
    history = History(files := Memory())
    shas = [commit(project.author) for _ in range(commits)]
    stored = (run for number, sha in enumerate(shas) for run in history.add(runs(number, sha)))
    rebuild(files, stored, site.SiteOptions())
    server.commit({f"dev/bench/{path}": data for path, data in files.contents.items()}, name=project.name)


def charted_runs(files: Files) -> int:
    found = files.read([INDEX])
    return sum(stream.runs for stream in decode_index(found)) if found else 0


def job(url: str, run: Run, ancestors: Sequence[str] | None = None) -> Cost:
    """Fetch, compare, draw and push, as the action does."""
    collect_seldom()
    start = time.perf_counter()
    with open_branch(url) as branch:
        branch.publish(compare_with_history(branch.history, [run], ancestors), draw_charts)
    seconds = time.perf_counter() - start
    # The process's own rusage would include that of the parent it was forked from.
    (own,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return Cost(seconds, 1024 * max(int(own), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))


def measured_job(url: str, run: Run, ancestors: Sequence[str] | None = None) -> Cost:
    with ProcessPoolExecutor(1, processes) as pool:
        return pool.submit(job, url, run, ancestors).result()


def job_on_cue(url: str, run: Run, cue: Barrier, scratch: Path) -> None:
    """In a process group of its own, so that it can be killed with its git."""
    os.setsid()
    tempfile.tempdir = str(scratch)
    cue.wait()
    job(url, run)
