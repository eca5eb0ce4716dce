"""False alarms, detection and coverage of paired verdicts, quiet and beside a hog, with their peers."""

import argparse
import math
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.measure.job import Job, Pairing
from bench.measure.session import compare_suite
from bench.model import Commit, Comparison, Run, Verdict
from evaluation.hog import beside_a_hog
from evaluation.tables import share
from evaluation.unpaired_rules import Timings, asv_rule, previous_run_rule, separate_run

SUITE = Path(__file__).with_name("paired_suite")
CASES = ("triad", "copy", "saxpy", "root", "chain", "heron", "collatz", "tiny")
COMPUTE_BOUND = ("chain", "heron", "collatz")
LENGTH = 1000
PEERS: dict[str, Callable[[list[float], list[float]], bool]] = {
    "Previous run, 105%": lambda before, after: previous_run_rule(before, after, 1.05),
    "asv's rule": asv_rule,
}


@dataclass
class Edit:
    """A copy of the suite in which each kernel does more work by the given share, or as much as before."""

    folder: Path
    extra: Mapping[str, float]
    truth: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        lengths = {name: round(LENGTH * (1 + self.extra.get(name, 0))) for name in CASES}
        defines = "".join(f"#define {name.upper()}_LENGTH {length}\n" for name, length in lengths.items())
        # PoCL's cache sees through comments, but a new function makes it compile the program again.
        mark = f"int unused_in_{self.folder.name}(void) {{ return 0; }}\n"
        self.folder.mkdir()
        (self.folder / "kernels.cl").write_text(defines + mark + (SUITE / "kernels.cl").read_text())
        (self.folder / "kernelwatch.yml").write_text((SUITE / "kernelwatch.yml").read_text())

    @property
    def job(self) -> Job:
        return Job(str(self.folder / "kernelwatch.yml"), peak=False)

    def against(self, base: "Edit", job: Job | None = None) -> Run:
        (run,) = compare_suite(job or self.job, Pairing(self.folder, base.folder, Commit(sha="base")))
        assert not run.failed, run.results
        return run

    def reference(self, base: "Edit", seconds: float) -> dict[str, float]:
        """With a tolerance of 100% nothing is `slower`, so the rounds of repeated runs can be pooled."""
        logs: dict[str, list[float]] = {name: [] for name in self.extra}
        job = replace(self.job, tolerance=1.0, budget=12, filter="|".join(self.extra))
        start = time.monotonic()
        while time.monotonic() - start < seconds or not all(logs.values()):
            for comparison in self.against(base, job).comparisons:
                logs[comparison.name] += map(math.log, comparison.ratios)
        return {name: math.exp(statistics.fmean(values)) for name, values in logs.items()}


@dataclass
class Trials:
    runs: list[list[Comparison]] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    separate: list[tuple[Timings, Timings]] = field(default_factory=list)


def slowdown(base: Edit, name: str, size: float, cases: Iterable[str], seconds: float) -> Edit:
    """Overheads make time grow more slowly than work, so a large edit shows what share gives this size."""
    probe = Edit(base.folder.with_name(f"{name}_probe"), dict.fromkeys(cases, 0.2)).reference(base, 0)
    edit = Edit(
        base.folder.with_name(name), {case: 0.2 * size / (ratio - 1) for case, ratio in probe.items()}
    )
    edit.truth = edit.reference(base, seconds)
    return edit


def try_edit(edit: Edit, base: Edit, runs: int, peer_runs: int) -> Trials:
    trials = Trials()
    for number in range(runs):
        start = time.monotonic()
        comparisons = edit.against(base).comparisons
        trials.seconds.append(time.monotonic() - start)
        trials.runs.append([comparison for comparison in comparisons if comparison.name in edit.truth])
        if number < peer_runs:
            trials.separate.append((separate_run(base.job), separate_run(edit.job)))
        verdicts = " ".join(f"{c.verdict}:{c.ratio:.3f}/{len(c.ratios)}" for c in comparisons)
        print(
            f"{edit.folder.name} {number + 1}/{runs} {trials.seconds[-1]:.1f} s {verdicts}", file=sys.stderr
        )
    return trials


def row(title: str, target: str, ours: Iterable[bool], *peers: Iterable[bool]) -> None:
    others = [share(peer) for peer in peers] or [""] * len(PEERS)
    print(f"| {title} | {target} | {share(ours)} | {' | '.join(others)} |", flush=True)


def false_alarms(title: str, target: str, trials: Trials) -> None:
    peers = (
        [any(rule(before[name], after[name]) for name in CASES) for before, after in trials.separate]
        for rule in PEERS.values()
    )
    row(title, target, (any(c.verdict is Verdict.SLOWER for c in run) for run in trials.runs), *peers)


def detection(title: str, target: str, trials: Trials, edit: Edit) -> None:
    peers = (
        [rule(before[name], after[name]) for before, after in trials.separate for name in edit.truth]
        for rule in PEERS.values()
    )
    row(title, target, (c.verdict is Verdict.SLOWER for run in trials.runs for c in run), *peers)


def covered(trials: Trials, edit: Edit) -> list[bool]:
    return [(c.low or 0) <= edit.truth[c.name] <= (c.high or 0) for run in trials.runs for c in run]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100, help="neutral runs, quiet")
    parser.add_argument("--hog-runs", type=int, default=100, help="neutral runs beside the hog")
    parser.add_argument("--slow-runs", type=int, default=10, help="runs of each slowdown, quiet")
    parser.add_argument("--hog-slow-runs", type=int, default=10, help="runs of +5%% beside the hog")
    parser.add_argument("--peer-runs", type=int, default=10, help="pairs of separate runs for each row")
    parser.add_argument(
        "--reference", type=float, default=60, help="seconds that find a slowdown's true size"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["POCL_CACHE_DIR"] = str(Path(scratch, "pocl"))
        base = Edit(Path(scratch, "base"), {})
        neutral = Edit(Path(scratch, "neutral"), {}, dict.fromkeys(CASES, 1.0))
        five = slowdown(base, "five", 0.05, CASES, options.reference)
        two = slowdown(base, "two", 0.02, COMPUTE_BOUND, options.reference / 2)
        two.against(base)
        print("| Case | Time | +5% edit | +2% edit |\n|---|---|---|---|")
        for result in neutral.against(base).results:
            sizes = (
                f"{e.truth[result.name] - 1:+.1%}" if result.name in e.truth else "" for e in (five, two)
            )
            print(f"| {result.name} | {(result.value or 0) * 1e6:.0f} µs | {' | '.join(sizes)} |")

        print(f"\n| | Target | Kernelwatch | {' | '.join(PEERS)} |\n|---|---|---|---|---|")
        for where, runs, slow_runs, setting, alarms, found in (
            ("quiet", options.runs, options.slow_runs, nullcontext(), "≤ 1%", "≥ 95%"),
            ("beside the hog", options.hog_runs, options.hog_slow_runs, beside_a_hog(), "≤ 2%", "≥ 90%"),
        ):
            with setting:
                slow = try_edit(five, base, slow_runs, options.peer_runs)
                detection(f"+5% found, {where}", found, slow, five)
                null = try_edit(neutral, base, runs, options.peer_runs)
                false_alarms(f"Runs with a false alarm, {where}", alarms, null)
            coverage = covered(slow, five) + covered(null, neutral)
            if where == "quiet":
                row(
                    "Neutral edits called `same`",
                    "≥ 80%",
                    (c.verdict is Verdict.SAME for r in null.runs for c in r),
                )
                slight = try_edit(two, base, options.slow_runs, options.peer_runs)
                detection("+2% found, compute-bound", "≥ 90%", slight, two)
                coverage += covered(slight, two)
                seconds = [statistics.median(trials.seconds) / len(CASES) for trials in (null, slow)]
                wall = f"{seconds[0]:.2f} s neutral, {seconds[1]:.2f} s at +5%"
                print(f"| Wall time for a changed case | ≤ 2 s | {wall} | | |")
            row(f"The interval covers the true ratio, {where}", "≥ 93%", coverage)


if __name__ == "__main__":
    main()
