"""How often, and how soon, `kernelwatch bisect` finds a +5% commit among 64 of which four don't compile.

Every commit edits the kernel's file, so each one that is tried has to be compiled and timed. The peer is
`git bisect`'s way: time each commit on its own, and call it bad above the midpoint of the two ends.
"""

import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import click

from bench.git.checkout import Checkout
from bench.git.command import Git
from bench.measure.job import Job
from evaluation.hog import beside_a_hog
from evaluation.tables import print_table, share
from evaluation.unpaired_rules import separate_run

_BROKEN = 4
_SUITE = """
benchmarks:
  chain:
    source: chain.cl
    kernel: chain
    global: 1024
    local: 1
    args: {x: {shape: 1024, init: uniform}, out: {like: x}}
    expect: {out: 2}
"""
_KERNEL = """
__kernel void chain(__global const float *x, __global float *out) {{
    float value = x[get_global_id(0)];
    for (int i = 0; i < {length}; i++)
        value = fma(value, 0.5f, 1.0f);
    out[get_global_id(0)] = {result};
}}

int unused_{number}(void) {{ return 0; }}
"""


@dataclass(frozen=True)
class History:
    folder: Path
    commits: list[str]
    """The good one first."""
    culprit: str
    broken: list[str]


@dataclass(frozen=True)
class Outcome:
    found: bool
    wrong_as_certain: bool
    seconds: float
    ratios: list[float]


def make_history(folder: Path, count: int, generator: random.Random) -> History:
    culprit = generator.randint(1, count)
    broken = generator.sample([number for number in range(1, count) if number != culprit], _BROKEN)
    git, commits = Git(folder), []
    git.text("init", "--quiet")
    (folder / "kernelwatch.yml").write_text(_SUITE)
    for number in range(count + 1):
        length, result = 1050 if number >= culprit else 1000, "undeclared" if number in broken else "value"
        (folder / "chain.cl").write_text(_KERNEL.format(length=length, result=result, number=number))
        git.text("add", ".")
        author = ("-c", "user.name=Evaluation", "-c", "user.email=evaluation@example.invalid")
        git.text(*author, "commit", "--quiet", f"--message=Edit {number}")
        commits.append(git.text("rev-parse", "HEAD"))
    return History(folder, commits, commits[culprit], [commits[number] for number in broken])


def ours(history: History) -> Outcome:
    document = history.folder / "found.json"
    command = [sys.executable, "-m", "bench", "bisect", "--good", history.commits[0], "--json", str(document)]
    cold = {name: value for name, value in os.environ.items() if name != "POCL_CACHE_DIR"}
    start = time.monotonic()
    subprocess.run(command, cwd=history.folder, env=cold, stdout=sys.stderr, check=True)
    seconds = time.monotonic() - start
    culprits = json.loads(document.read_text()).get("culprits", [])
    wrong = any(one["commit"] != history.culprit and one.get("certain", True) for one in culprits)
    found = [one["commit"] for one in culprits] == [history.culprit]
    return Outcome(found, wrong, seconds, [one["ratio"] for one in culprits])


def by_separate_runs(history: History) -> bool:
    """It is told which commits don't compile."""
    commits = [sha for sha in history.commits if sha not in history.broken]

    def seconds(place: int) -> float:
        with tempfile.TemporaryDirectory() as tree, Checkout(history.folder) as checkout:
            checkout.export(commits[place], Path(tree))
            return statistics.median(separate_run(Job(f"{tree}/kernelwatch.yml"))["chain"])

    good, bad = 0, len(commits) - 1
    threshold = (seconds(good) + seconds(bad)) / 2
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (good, middle) if seconds(middle) > threshold else (middle, bad)
    return commits[bad] == history.culprit


@click.command(help=__doc__)
@click.option("--trials", default=20, show_default=True, type=click.IntRange(1))
@click.option("--peer-trials", default=5, show_default=True)
@click.option("--commits", default=64, show_default=True, type=click.IntRange(_BROKEN + 2))
@click.option("--hog", is_flag=True, help="Beside a process that takes a core in bursts.")
@click.option("--seed", default=1, show_default=True)
def main(trials: int, peer_trials: int, commits: int, hog: bool, seed: int) -> None:
    generator, outcomes, peer = random.Random(seed), [], []
    with beside_a_hog() if hog else nullcontext():
        for trial in range(trials):
            with tempfile.TemporaryDirectory() as folder:
                history = make_history(Path(folder), commits, generator)
                outcomes.append(ours(history))
                if trial < peer_trials:
                    peer.append(by_separate_runs(history))
    found, wrong = [one.found for one in outcomes], [one.wrong_as_certain for one in outcomes]
    times = [one.seconds for one in outcomes]
    typical = statistics.median(times)
    size = statistics.median([ratio for one in outcomes for ratio in one.ratios] or [math.nan]) - 1
    title = f"Found (measured {size:+.1%})"
    print_table(
        [
            (title, "≥ 19 of 20", f"{share(found)}; peer: {share(peer)}", 20 * sum(found) >= 19 * trials),
            ("A wrong commit named as certain", "never", share(wrong), not any(wrong)),
            ("Wall time", "≤ 45 s", f"median {typical:.0f} s, longest {max(times):.0f} s", typical <= 45),
        ]
    )


if __name__ == "__main__":
    main()
