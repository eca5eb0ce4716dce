"""Whether runs survive many jobs pushing at once, and jobs that are killed. Real git over HTTP."""

import os
import random
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import click

from evaluation.history_job import charted_runs, job_on_cue, measured_job, open_branch, processes
from evaluation.tables import Row, print_table
from tests.support.git_server import GitServer
from tests.support.stored_runs import run_at

_SERIES = 20


@dataclass(frozen=True)
class Crowd:
    stored: int
    charted: int
    seconds: float


def push_at_once(server: GitServer, url: str, jobs: int) -> Crowd:
    cue = processes.Barrier(jobs + 1)
    runs = [run_at(number, _SERIES) for number in range(jobs)]
    started = [processes.Process(target=job_on_cue, args=(url, run, cue, server.root)) for run in runs]
    for process in started:
        process.start()
    cue.wait()
    start = time.perf_counter()
    for process in started:
        process.join()
    seconds = time.perf_counter() - start
    with open_branch(url) as branch:
        stored = {run.id for run in branch.history.runs()} & {run.id for run in runs}
        return Crowd(len(stored), charted_runs(branch.history.files), seconds)


def kill_while_publishing(server: GitServer, url: str, kills: int, seed: int = 0) -> Counter[str]:
    """How often the killed job's run was `stored` or `absent`, and how often the history was `harmed`."""
    moments = random.Random(seed)
    measured_job(url, run_at(0, _SERIES))
    duration = measured_job(url, run_at(1, _SERIES)).seconds
    earlier, _ = _state(url)
    outcomes: Counter[str] = Counter()
    while outcomes.total() < kills:
        run = run_at(len(earlier) + outcomes["absent"], _SERIES)
        cue = processes.Barrier(2)
        process = processes.Process(target=job_on_cue, args=(url, run, cue, server.root))
        process.start()
        cue.wait()
        start = time.perf_counter()
        process.join(moments.uniform(0, 1.1 * duration))
        if killed := process.is_alive():
            assert process.pid
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        else:
            duration = time.perf_counter() - start
        process.join()
        stored, consistent = _state(url)
        if not (consistent and earlier <= stored) or (not killed and run.id not in stored):
            outcomes["harmed"] += 1
        elif killed:
            outcomes["stored" if run.id in stored else "absent"] += 1
        earlier |= stored
    return outcomes


def _state(url: str) -> tuple[set[str], bool]:
    """The runs that open, and whether they are all that is listed and all that is charted."""
    with open_branch(url) as branch:
        ids = {run.id for run in branch.history.runs()}
        whole = len(ids) == branch.history.count() == charted_runs(branch.history.files)
        return ids, whole and not branch.notices


def _rows(server: GitServer, jobs: int, kills: int) -> Iterator[Row]:
    for name in ("absent", "present"):
        url = server.create(name)
        if name == "present":
            server.commit({"index.html": b"docs"}, name=name)
        crowd = push_at_once(server, url, jobs)
        yield (
            f"{jobs} jobs at once, gh-pages {name}",
            f"{jobs} stored and charted",
            f"{crowd.stored} stored, {crowd.charted} charted, in {crowd.seconds:.0f} s",
            crowd.stored == crowd.charted == jobs,
        )
    outcomes = kill_while_publishing(server, server.create("killed"), kills)
    yield (
        f"Killed at a random moment, {kills} times",
        "always opens; nothing earlier lost",
        f"harmed {outcomes['harmed']} times; the killed job's own run was stored {outcomes['stored']} times",
        not outcomes["harmed"],
    )


@click.command(help=__doc__)
@click.option("--jobs", default=32, show_default=True)
@click.option("--kills", default=100, show_default=True)
def main(jobs: int, kills: int) -> None:
    with tempfile.TemporaryDirectory() as root, GitServer(Path(root)) as server:
        print_table(_rows(server, jobs, kills))


if __name__ == "__main__":
    main()
