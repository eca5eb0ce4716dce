"""The action's own time and API requests. It reads a result file, so that none of its time is measuring."""

# The tests' own tools carry no annotations.
# mypy: allow-untyped-calls

import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import click

from bench.model import Commit
from evaluation.history_job import fill
from evaluation.tables import print_table
from tests.support.fake_github import FakeGitHub
from tests.support.git_server import GitServer
from tests.support.repositories import write
from tests.support.stored_runs import run_at
from tests.support.workflow_job import Project, Trigger

_SECONDS = 5
_REQUESTS = 5
_FILE = "times.csv"

Cost = tuple[float, int]
"""Seconds and API requests."""


def step(project: Project, github: FakeGitHub, trigger: Trigger, results: str) -> Cost:
    workspace = write(project.check_out(trigger.sha), {_FILE: results})
    github.requests.clear()
    start = time.perf_counter()
    ended = project.run(trigger, {"output-file-path": _FILE}, workspace=workspace)
    seconds = time.perf_counter() - start
    if ended.status or ended.outputs["verdict"] == "new":
        raise click.ClickException(f"the step did not compare with the history:\n{ended.log}")
    return seconds, len(github.requests)


def read_alone(folder: Path, results: str) -> Cost:
    command = [sys.executable, "-P", "-m", "bench", "read", _FILE]
    write(folder, {_FILE: results})
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start, 0


def one_round(project: Project, github: FakeGitHub, number: int, series: int) -> Iterator[tuple[str, Cost]]:
    rows = (f"{result.name},{result.value},s\n" for result in run_at(number, series).results)
    results = "name,value,unit\n" + "".join(rows)
    yield "A push that is stored", step(project, github, project.push(), results)
    for title in ("A pull request's first comment", "An edit of that comment"):
        pull = project.propose(number=number)
        github.add_pull(number, pull.payload["pull_request"]["head"]["sha"])
        yield title, step(project, github, pull, results)
    yield "", read_alone(project.folder, results)


@click.command(help=__doc__)
@click.option("--series", default=500, show_default=True)
@click.option("--runs", default=100, show_default=True, help="Stored runs; 100 fill the baseline's window.")
@click.option("--rounds", default=5, show_default=True, help="The median time and the most requests count.")
def main(series: int, runs: int, rounds: int) -> None:
    costs: dict[str, list[Cost]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as root, FakeGitHub() as github:
        name, folder = github.repository, Path(root)
        with GitServer(folder / "server", github.token) as server:
            server.create(name)
            project = Project(folder, str(server.folder(name)), name, server.url, github.url, github.token)
            fill(
                project,
                server,
                runs,
                lambda n, sha: [run_at(n, series, commit=Commit(sha=sha), branch="main")],
            )
            for number in range(runs, runs + rounds):
                for title, cost in one_round(project, github, number, series):
                    costs[title].append(cost)

    peer = median(seconds for seconds, _ in costs.pop(""))
    rows = []
    for title, measured in costs.items():
        seconds, requests = median(cost[0] for cost in measured), max(cost[1] for cost in measured)
        rows.append((f"{title}: time", f"≤ {_SECONDS} s", f"{seconds:.2f} s", seconds <= _SECONDS))
        rows.append((f"{title}: API requests", f"≤ {_REQUESTS}", str(requests), requests <= _REQUESTS))
    print_table(rows)
    print(f"\n{series} series, {runs} stored runs, on loopback. `kernelwatch read` alone took {peer:.2f} s.")


if __name__ == "__main__":
    main()
