"""The action in `mode: report` on a large matrix: a push that stores it, then a pull request."""

import json
import random
import resource
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import click

from bench.document import to_document
from bench.model import Commit, Comparison, Method, Peak, Result, Run, Shard, Testbed, Verdict, Work
from evaluation.tables import print_table
from tests.support.fake_github import FakeGitHub
from tests.support.git_server import GitServer
from tests.support.workflow_job import Project, Trigger

_SECONDS, _MEGABYTES = 10, 500
_SHARDS = 5
_REGRESSED = 0.01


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


def leg_files(legs: int, cases: int, sha: str, noise: random.Random) -> Iterator[tuple[str, str]]:
    """What the `measure` jobs leave: testbeds of five shards each."""
    each = cases // legs
    for leg in range(legs):
        machine, shard = divmod(leg, _SHARDS)
        pairs = [paired_case(shard * each + case + 1, noise) for case in range(each)]
        run = Run(
            testbed=Testbed(label=f"gpu-{machine}", facts={"device": f"Card {machine}"}),
            shard=Shard(index=shard + 1, total=min(_SHARDS, legs - machine * _SHARDS)),
            commit=Commit(sha=sha),
            base=Commit(sha="b" * 40),
            peak=Peak(bandwidth=2e10, fp32=2e11),
            results=tuple(result for result, _ in pairs),
            comparisons=tuple(comparison for _, comparison in pairs),
        )
        yield f"legs/{leg}.json", json.dumps(to_document([run]))


def timed_report(
    project: Project, trigger: Trigger, files: dict[str, str], cases: int
) -> tuple[float, float]:
    """Seconds for the whole step and, as a floor, for the standard library merely to parse its files."""
    workspace = project.check_out(trigger.sha)
    start = time.perf_counter()
    for text in files.values():
        json.loads(text)
    parsed = time.perf_counter()
    ended = project.run(trigger, {"mode": "report", "results-path": "legs"}, files=files, workspace=workspace)
    seconds = time.perf_counter() - parsed
    if ended.status or not ended.summary or len(ended.document["results"]) != cases:
        raise click.ClickException(f"the report failed:\n{ended.log}")
    return seconds, parsed - start


@click.command(help=__doc__)
@click.option("--cases", default=10_000, show_default=True, help="Over all legs.")
@click.option("--legs", default=50, show_default=True)
@click.option(
    "--pushes", default=3, show_default=True, help="Stored before the pull request; the last counts."
)
def main(cases: int, legs: int, pushes: int) -> None:
    noise, cases = random.Random(0), cases // legs * legs
    with tempfile.TemporaryDirectory() as root, GitServer(Path(root)) as server, FakeGitHub() as github:
        server.create(github.repository)
        origin = str(server.folder(github.repository))
        project = Project(Path(root), origin, github.repository, server.url, github.url, github.token)
        times = {}
        for push in range(pushes):
            trigger = project.push({"version": str(push)})
            files = dict(leg_files(legs, cases, trigger.sha, noise))
            times["a push, stored and charted"] = timed_report(project, trigger, files, cases)
        trigger = project.propose({"version": "proposed"})
        github.add_pull(1, head := trigger.payload["pull_request"]["head"]["sha"])
        files = dict(leg_files(legs, cases, head, noise))
        times["a pull request"] = timed_report(project, trigger, files, cases)
        [comment] = github.comments

    title = f"Report for {cases:,} cases from {legs} legs"
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
    length = len(comment["body"])
    print_table(
        [
            *(
                (
                    f"{title}: {event}",
                    f"≤ {_SECONDS} s",
                    f"{took:.1f} s (parsing alone: {floor:.2f} s)",
                    took <= _SECONDS,
                )
                for event, (took, floor) in times.items()
            ),
            (f"{title}: peak memory", f"≤ {_MEGABYTES} MB", f"{megabytes:.0f} MB", megabytes <= _MEGABYTES),
            (f"{title}: the comment", "≤ 65,536 characters", f"{length:,}", length <= 65_536),
        ]
    )


if __name__ == "__main__":
    main()
