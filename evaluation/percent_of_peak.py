"""builtin:peak beside clpeak or a data sheet, and the built-in kernels beside builtin:peak.

python -m evaluation.percent_of_peak
python -m evaluation.percent_of_peak --device gpu --sheet 3350 67000
"""

import argparse
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple
from xml.etree import ElementTree

from bench.measure.job import Job
from bench.measure.session import run_suite
from bench.model import TIME
from evaluation.tables import Row, print_table


class Figure(NamedTuple):
    what: str
    unit: str
    ours: float
    theirs: float
    target: float


def rates(suite: str, cases: str, device: str) -> dict[str, float]:
    """Each benchmark's GB/s, or GFLOP/s where it is bound by arithmetic, from its median time."""
    (run,) = run_suite(Job(suite, filter=cases, device=device, peak=False, budget=1))
    print(f"{suite} on {run.testbed.hardware}")
    found = {}
    for result in run.results:
        rate = result.flop_rate if result.benchmark in ("fp32", "matmul") else result.bandwidth
        if not (rate and result.checked and result.metric == TIME):
            raise SystemExit(f"{result.name}: {result.message}")
        found[str(result.benchmark)] = rate / 1e9
    return found


def clpeak() -> tuple[float, float]:
    """Its best GB/s and GFLOP/s over the vector widths, on the first device."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "clpeak.xml")
        tests = ["--global-bandwidth", "--compute-sp", "--use-event-timer"]
        subprocess.run(
            ["clpeak", "-p", "0", "-d", "0", *tests, "-f", report], check=True, capture_output=True
        )
        tree = ElementTree.parse(report)
    bandwidth, fp32 = (
        max(float(width.text or 0) for width in tree.iterfind(f".//{test}/*"))
        for test in ("global_memory_bandwidth", "single_precision_compute")
    )
    return bandwidth, fp32


def measure(device: str, elements: int, matrix: int, sheet: list[float] | None) -> list[Figure]:
    peak = rates("builtin:peak", "^(read|triad|fp32)$", device)
    kernels = rates("builtin:full", rf"^(add|triad)\[n={elements}\]|^matmul\[n={matrix}\]", device)
    bandwidth = max(peak["read"], peak["triad"])
    peer, targets = ("the data sheet", (0.88, 0.9)) if sheet else ("clpeak's best", (0.95, 4))
    their_bandwidth, their_fp32 = sheet or clpeak()
    return [
        Figure(f"Bandwidth against {peer}", "GB/s", bandwidth, their_bandwidth, targets[0]),
        Figure(f"fp32 against {peer}", "GFLOP/s", peak["fp32"], their_fp32, targets[1]),
        Figure("triad against our bandwidth", "GB/s", kernels["triad"], bandwidth, 0.9),
        Figure("add against our bandwidth", "GB/s", kernels["add"], bandwidth, 0.9),
        Figure(f"matmul, n = {matrix}, against our fp32", "GFLOP/s", kernels["matmul"], peak["fp32"], 0.5),
    ]


def summarise(figures: Sequence[Figure]) -> Row:
    """One figure, over its rounds."""
    what, unit, _, _, target = figures[0]
    ours, theirs = median(one.ours for one in figures), median(one.theirs for one in figures)
    ratios = [one.ours / one.theirs for one in figures]
    ratio = median(ratios)
    text = f"{ratio:.3f} ({min(ratios):.2f}–{max(ratios):.2f}): {ours:,.1f} against {theirs:,.1f} {unit}"
    return what, f"≥ {target}", text, ratio >= target


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", default="cpu")
    parser.add_argument(
        "--sheet", nargs=2, type=float, metavar=("GB/s", "GFLOP/s"), help="in place of clpeak"
    )
    parser.add_argument("--elements", type=int, default=2**26, help="for add and triad")
    parser.add_argument("--matrix", type=int, help="the matrix product's n (1024; 4096 with --sheet)")
    parser.add_argument("--rounds", type=int, default=5, help="the median counts")
    options = parser.parse_args()
    matrix = options.matrix or (4096 if options.sheet else 1024)

    # A shared machine's memory bandwidth moves by a third within a minute, so each ratio is taken often.
    rounds = [measure(options.device, options.elements, matrix, options.sheet) for _ in range(options.rounds)]
    print_table(map(summarise, zip(*rounds, strict=True)))


if __name__ == "__main__":
    main()
