"""False alarms, detection and coverage of paired verdicts, quiet and beside a hog, with their peers."""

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

import click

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
    tolerance: float | None = None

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
        cases = "|".join(self.extra) or None
        return Job(str(self.folder / "kernelwatch.yml"), filter=cases, tolerance=self.tolerance, peak=False)

    @property
    def sizes(self) -> str:
        return f"{min(self.truth.values()) - 1:+.1%} to {max(self.truth.values()) - 1:+.1%}"

    def against(self, base: "Edit", job: Job | None = None) -> Run:
        (run,) = compare_suite(job or self.job, Pairing(self.folder, base.folder, Commit(sha="base")))
        assert not run.failed, run.results
        return run

    def reference(self, base: "Edit", seconds: float) -> dict[str, float]:
        """With a tolerance of 100% nothing is `slower`, so the rounds of repeated runs can be pooled."""
        logs: dict[str, list[float]] = {name: [] for name in self.extra}
        job = replace(self.job, tolerance=1.0, budget=6)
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
        trials.runs.append(list(comparisons))
        if number < peer_runs:
            trials.separate.append(
                (separate_run(replace(base.job, filter=edit.job.filter)), separate_run(edit.job))
            )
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


def neutral_rows(base: Edit, where: str, runs: int, peer_runs: int) -> None:
    edit = Edit(base.folder.with_name(f"neutral_{where.split()[0]}"), {}, dict.fromkeys(CASES, 1.0))
    trials = try_edit(edit, base, runs, peer_runs)
    false_alarms(f"Runs with a false alarm, {where}", "none", trials)
    row(
        f"Neutral edits called `same`, {where}",
        "",
        (c.verdict is Verdict.SAME for r in trials.runs for c in r),
    )
    row(f"The interval covers 1, {where}", "≥ 93%", covered(trials, edit))
    wall_time(f"Wall time for a neutral edit, {where}", "", trials)


def slower_rows(base: Edit, edit: Edit, where: str, runs: int, peer_runs: int) -> None:
    trials = try_edit(edit, base, runs, peer_runs)
    detection(f"{edit.sizes} found, {where}", "≥ 90%", trials, edit)
    row(f"The interval covers it, {where}", "≥ 93%", covered(trials, edit))
    wall_time(f"Wall time for such a case, {where}", "≤ 1.5 s" if where == "quiet" else "", trials)


def wall_time(title: str, target: str, trials: Trials) -> None:
    print(f"| {title} | {target} | {statistics.median(trials.seconds) / len(trials.runs[0]):.2f} s | | |")


@click.command(help=__doc__)
@click.option("--runs", default=100, show_default=True, help="Neutral runs, quiet.")
@click.option("--hog-runs", default=100, show_default=True, help="Neutral runs beside the hog.")
@click.option("--slow-runs", default=10, show_default=True, help="Runs of +5%, quiet.")
@click.option("--hog-slow-runs", default=10, show_default=True, help="Runs of +5% beside the hog.")
@click.option("--slight-runs", default=10, show_default=True, help="Runs of +1% at a tolerance of 0.5%.")
@click.option("--peer-runs", default=10, show_default=True, help="Pairs of separate runs for each row.")
@click.option("--reference", default=60.0, show_default=True, help="Seconds to find a slowdown's true size.")
def main(
    runs: int,
    hog_runs: int,
    slow_runs: int,
    hog_slow_runs: int,
    slight_runs: int,
    peer_runs: int,
    reference: float,
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["POCL_CACHE_DIR"] = str(Path(scratch, "pocl"))
        base = Edit(Path(scratch, "base"), {})
        print(f"| | Target | Kernelwatch | {' | '.join(PEERS)} |\n|---|---|---|---|---|")
        if slight_runs:
            one = slowdown(base, "one", 0.01, COMPUTE_BOUND, reference)
            one.tolerance = 0.005
            slower_rows(base, one, "compute-bound, tolerance 0.5%", slight_runs, peer_runs)
        five = slowdown(base, "five", 0.05, CASES, reference) if slow_runs or hog_slow_runs else None
        for where, neutral, slow, setting in (
            ("quiet", runs, slow_runs, nullcontext()),
            ("beside the hog", hog_runs, hog_slow_runs, beside_a_hog()),
        ):
            with setting:
                if five and slow:
                    slower_rows(base, five, where, slow, peer_runs)
                if neutral:
                    neutral_rows(base, where, neutral, peer_runs)


if __name__ == "__main__":
    main()
