"""What a job pays to fetch, compare, draw and push with a long history, against a short one."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import click

from bench.history.files import Memory
from bench.history.store import History
from evaluation.history_job import draw_charts, measured_job
from evaluation.tables import Row, print_table
from tests.support.git_server import GitServer
from tests.support.stored_runs import run_at, sha

_TARGET = 1.5
_ANCESTORS = 1000
_RUNS_PER_BATCH = 500


class Figures(NamedTuple):
    seconds: float
    fetched: float
    memory: float


def fill(server: GitServer, runs: int, series: int) -> str:
    """A repository whose gh-pages has this many runs, the last of them stored by a real job."""
    name = str(runs)
    url = server.create(name)
    history = History(files := Memory())
    for start in range(0, runs - 1, _RUNS_PER_BATCH):
        numbers = range(start, min(start + _RUNS_PER_BATCH, runs - 1))
        draw_charts(files, history.add(run_at(number, series) for number in numbers), history.runs)
    server.commit({f"dev/bench/{path}": content for path, content in files.contents.items()}, name=name)
    measured_job(url, run_at(runs - 1, series))
    return url


def next_job(server: GitServer, url: str, number: int, series: int) -> Figures:
    server.bytes_sent = 0
    ancestors = [sha(number - back) for back in range(_ANCESTORS)]
    cost = measured_job(url, run_at(number, series), ancestors)
    return Figures(cost.seconds, server.bytes_sent, cost.memory)


def compare_sizes(server: GitServer, sizes: tuple[int, int], series: int, jobs: int) -> list[Figures]:
    """The median job on each history. The two take turns, so that they meet the same noise."""
    urls = {runs: fill(server, runs, series) for runs in sizes}
    rounds = [[next_job(server, urls[runs], runs + job, series) for runs in sizes] for job in range(jobs)]
    return [Figures(*map(median, zip(*side, strict=True))) for side in zip(*rounds, strict=True)]


def _rows(short: Figures, long: Figures, title: str) -> Iterator[Row]:
    units = [("Time", 1, "s"), ("Bytes fetched", 1e6, "MB"), ("Peak memory", 1e6, "MB")]
    for (measure, scale, unit), before, after in zip(units, short, long, strict=True):
        figure = f"{after / before:.2f}× ({after / scale:.2f} against {before / scale:.2f} {unit})"
        yield f"{measure}, {title}", f"≤ {_TARGET}×", figure, after <= _TARGET * before


@click.command(help=__doc__)
@click.option("--runs", default=5000, show_default=True)
@click.option("--against", default=100, show_default=True)
@click.option("--series", default=500, show_default=True)
@click.option("--jobs", default=5, show_default=True, help="Jobs on each history; the median counts.")
def main(runs: int, against: int, series: int, jobs: int) -> None:
    with tempfile.TemporaryDirectory() as root, GitServer(Path(root)) as server:
        short, long = compare_sizes(server, (against, runs), series, jobs)
    print_table(_rows(short, long, f"{runs:,} runs × {series} series against {against} runs"))


if __name__ == "__main__":
    main()
