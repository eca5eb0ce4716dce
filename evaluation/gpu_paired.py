"""How often a paired comparison at a tolerance of 0.2% finds a +0.5% edit, and alarms at a neutral one.

python -m evaluation.gpu_paired --minutes 8
"""

import argparse
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import pyopencl as cl

from bench.measure.job import Job, Pairing
from bench.measure.session import compare_suite
from bench.model import Commit, Comparison, Verdict
from evaluation.event_loop import Subject, median_times, open_queue, write_suite
from evaluation.tables import share

_SLOWDOWN = 0.005
_TOLERANCE = 0.002
_EDITS = (*range(3, 10), *range(10, 61, 5))


def choose_edit(queue: cl.CommandQueue, subject: Subject, seconds: float) -> tuple[int, float]:
    """The edit that is nearest to +0.5%, and its true ratio from a second, longer run."""
    base, *edited = median_times(
        queue, subject, [subject.source(extra) for extra in (0, *_EDITS)], seconds / 2
    )
    _, extra = min(
        (abs(time / base - 1 - _SLOWDOWN), extra) for time, extra in zip(edited, _EDITS, strict=True)
    )
    base, head = median_times(queue, subject, [subject.source(), subject.source(extra)], seconds)
    return extra, head / base


def is_alarm(comparison: Comparison) -> bool:
    return comparison.verdict in (Verdict.SLOWER, Verdict.FASTER)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", default="gpu")
    parser.add_argument("--minutes", type=float, default=2, help="start comparisons for this long")
    parser.add_argument("--reference", type=float, default=3, help="seconds for each true ratio")
    parser.add_argument("--copies", type=int, default=2, help="of each kernel and edit in the suite")
    parser.add_argument("--budget", type=float, help="seconds for each case, in place of the default")
    default = ["compute:1", "compute:1.5", "compute:2", "compute:4", "memory:40"]
    parser.add_argument("--kernels", nargs="+", default=default, metavar="BOUND:MEBI_ELEMENTS")
    options = parser.parse_args()

    queue, device = open_queue(options.device)
    edits = {
        subject: choose_edit(queue, subject, options.reference)
        for subject in map(Subject.parse, options.kernels)
    }
    head = {
        f"{change}_{number}_{copy}": (subject, source)
        for number, (subject, (extra, _)) in enumerate(edits.items())
        for change, source in (("slowed", subject.source(extra)), ("renamed", subject.source(index="item")))
        for copy in range(options.copies)
    }
    slowed: dict[Subject, list[Comparison]] = defaultdict(list)
    renamed: dict[Subject, list[Comparison]] = defaultdict(list)
    alarmed: list[bool] = []
    with tempfile.TemporaryDirectory() as folder:
        pairing = Pairing(Path(folder, "head"), Path(folder, "base"), Commit(sha="0" * 40))
        write_suite(pairing.base, {name: (subject, subject.source()) for name, (subject, _) in head.items()})
        suite = str(write_suite(pairing.head, head))
        job = Job(suite, device=device, tolerance=_TOLERANCE, budget=options.budget, peak=False)
        start = time.monotonic()
        while not alarmed or time.monotonic() - start < options.minutes * 60:
            (run,) = compare_suite(job, pairing)
            neutral = [comparison for comparison in run.comparisons if comparison.name.startswith("renamed")]
            for comparison in run.comparisons:
                if comparison.ratio is None:
                    raise SystemExit(f"{comparison.name} is {comparison.verdict}: {comparison.reason}")
                (renamed if comparison in neutral else slowed)[head[comparison.name][0]].append(comparison)
            alarmed.append(any(map(is_alarm, neutral)))
        each = (time.monotonic() - start) / len(alarmed)

    print(f"{run.testbed.hardware}: {len(alarmed)} runs of {len(head)} cases, {each:.0f} s each\n")
    report(edits, slowed, renamed)
    print(f"\nRuns with a false alarm: {share(alarmed)}. Intervals are exact binomial, at 95%.")


def report(
    edits: dict[Subject, tuple[int, float]],
    slowed: dict[Subject, list[Comparison]],
    renamed: dict[Subject, list[Comparison]],
) -> None:
    print("| Kernel | Time | True change | Our median | Found | False alarms |\n|---|--:|--:|--:|--:|--:|")
    found: list[bool] = []
    alarms: list[bool] = []
    for subject, (_, true_ratio) in edits.items():
        base = statistics.median(comparison.base_value or 0 for comparison in slowed[subject])
        ratio = statistics.median(comparison.ratio or 0 for comparison in slowed[subject])
        hits = [comparison.verdict is Verdict.SLOWER for comparison in slowed[subject]]
        false = list(map(is_alarm, renamed[subject]))
        print(
            f"| {subject} | {base * 1e6:,.0f} µs | {true_ratio - 1:+.2%} | {ratio - 1:+.2%} "
            f"| {sum(hits)} of {len(hits)} | {sum(false)} of {len(false)} |"
        )
        found += hits
        alarms += false
    print(f"| All | | | | {share(found)} | {share(alarms)} |")
    targets = statistics.fmean(found) >= 0.95, statistics.fmean(alarms) <= 0.01
    outcomes = ["met" if holds else "missed" for holds in targets]
    print(f"| Target | | | | ≥ 95%: {outcomes[0]} | ≤ 1%: {outcomes[1]} |")


if __name__ == "__main__":
    main()
