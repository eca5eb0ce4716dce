"""The action in `mode: report` on a large matrix: a push that stores it, then a pull request."""

# The tests' own tools carry no annotations.
# mypy: allow-untyped-calls

import json
import random
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import click

from bench.collector import collect_seldom
from bench.document import to_document
from bench.model import Commit, Comparison, Method, Peak, Result, Run, Shard, Testbed, Verdict, Work
from bench.stats.expectation import WINDOW
from evaluation.history_job import fill
from evaluation.tables import Row, print_table
from tests.support.fake_github import FakeGitHub
from tests.support.git_server import GitServer
from tests.support.repositories import write
from tests.support.workflow_job import Project, Trigger

_SECONDS, _MEGABYTES = 10, 500
_SHARDS = 5
_REGRESSED = 0.01
_WEIGH = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
sys.exit(status)
"""


def paired_case(size: int, noise: random.Random) -> tuple[Result, Comparison]:
    name, base = f"stencil[n={size}]", size * 1e-6 * noise.lognormvariate(0, 0.05)
    slower = noise.random() < _REGRESSED
    ratio = noise.gauss(1.2 if slower else 1, 0.002)
    samples = sorted(base * ratio * noise.lognormvariate(0, 0.02) for _ in range(7))
    result = Result(
        name=name,
        value=samples[3],
        low=samples[1],
        high=samples[5],
        samples=tuple(samples),
        checked=True,
        benchmark="stencil",
        axes={"n": size},
        workload=f"{size:016x}",
        work=Work(bytes=size * 1e4, flops=size * 1e3),
    )
    comparison = Comparison(
        name=name,
        method=Method.PAIRED,
        verdict=Verdict.SLOWER if slower else Verdict.SAME,
        ratio=ratio,
        low=ratio - 0.01,
        high=ratio + 0.01,
        base_value=base,
    )
    return result, comparison


def leg_runs(legs: int, cases: int, sha: str, noise: random.Random) -> Iterator[Run]:
    """What the `measure` jobs find: testbeds of five shards each."""
    each = cases // legs
    for leg in range(legs):
        machine, shard = divmod(leg, _SHARDS)
        pairs = [paired_case(shard * each + case + 1, noise) for case in range(each)]
        yield Run(
            testbed=Testbed(label=f"gpu-{machine}", facts={"device": f"Card {machine}"}),
            shard=Shard(index=shard + 1, total=min(_SHARDS, legs - machine * _SHARDS)),
            commit=Commit(sha=sha),
            branch="main",
            base=Commit(sha="b" * 40),
            peak=Peak(bandwidth=2e10, fp32=2e11),
            results=tuple(result for result, _ in pairs),
            comparisons=tuple(comparison for _, comparison in pairs),
        )


class WeighedProject(Project):
    """A step ends its log with the peak memory of its largest process, be it Python or git."""

    @property
    def entrypoint(self) -> list[str]:
        # A process of its own in between: a child's peak begins at its parent's size.
        return [self.python, "-IS", "-c", _WEIGH, *super().entrypoint]


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    parsing: float
    """As a floor, the seconds in which the standard library merely parses the legs' files."""


def timed_report(project: Project, trigger: Trigger, runs: Iterable[Run], cases: int) -> Cost:
    files = {f"legs/{leg}.json": json.dumps(to_document([run])) for leg, run in enumerate(runs)}
    workspace = write(project.check_out(trigger.sha), files)
    start = time.perf_counter()
    for text in files.values():
        json.loads(text)
    parsed = time.perf_counter()
    ended = project.run(trigger, {"mode": "report", "results-path": "legs"}, workspace=workspace)
    seconds = time.perf_counter() - parsed
    if ended.status or not ended.summary or len(ended.document["results"]) != cases:
        raise click.ClickException(f"the report failed:\n{ended.log}")
    return Cost(seconds, int(ended.log.split()[-1]) * 1024 / 1e6, parsed - start)


def rows(cases: int, legs: int, stored: int, rounds: int) -> Iterator[Row]:
    noise = random.Random(0)
    costs: dict[str, list[Cost]] = {"a push": [], "a pull request": []}
    with tempfile.TemporaryDirectory() as root, GitServer(Path(root)) as server, FakeGitHub() as github:
        server.create(github.repository)
        origin = str(server.folder(github.repository))
        project = WeighedProject(Path(root), origin, github.repository, server.url, github.url, github.token)
        fill(project, server, stored, lambda _, sha: leg_runs(legs, cases, sha, noise))
        for number in range(rounds):
            push = project.push({"version": str(number)})
            costs["a push"].append(timed_report(project, push, leg_runs(legs, cases, push.sha, noise), cases))
            pull = project.propose({"proposal": str(number)})
            github.add_pull(1, head := pull.payload["pull_request"]["head"]["sha"])
            costs["a pull request"].append(
                timed_report(project, pull, leg_runs(legs, cases, head, noise), cases)
            )
        [comment] = github.comments

    title = f"{cases:,} cases from {legs} legs, {stored} commits stored"
    for event, measured in costs.items():
        times, sizes, floors = zip(*measured, strict=True)
        seconds, megabytes = median(times), max(sizes)
        took = f"{seconds:.1f} s ({min(times):.1f}–{max(times):.1f}; parsing alone: {median(floors):.2f} s)"
        yield f"{title}: {event}", f"≤ {_SECONDS} s", took, seconds <= _SECONDS
        yield f"{title}: its memory", f"≤ {_MEGABYTES} MB", f"{megabytes:.0f} MB", megabytes <= _MEGABYTES
    length = len(comment["body"])
    yield f"{title}: the comment", "≤ 65,536 characters", f"{length:,}", length <= 65_536


@click.command(help=__doc__)
@click.option("--cases", default=10_000, show_default=True, help="Over all legs.")
@click.option("--legs", default=50, show_default=True)
@click.option(
    "--stored",
    type=click.IntRange(1),
    multiple=True,
    default=(3, WINDOW),
    show_default=True,
    help="Commits whose legs are all in the history already. May be repeated.",
)
@click.option("--rounds", default=3, show_default=True, help="The median time and the most memory count.")
def main(cases: int, legs: int, stored: tuple[int, ...], rounds: int) -> None:
    collect_seldom()
    print_table(row for commits in stored for row in rows(cases // legs * legs, legs, commits, rounds))


if __name__ == "__main__":
    main()
