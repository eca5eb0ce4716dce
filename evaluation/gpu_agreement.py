"""Our time for a kernel beside kernel_tuner's and a bare pyopencl event loop's.

pip install kernel_tuner
python -m evaluation.gpu_agreement
"""

import argparse
import statistics
import tempfile
from importlib import import_module
from pathlib import Path

import numpy as np
import pyopencl as cl

from bench.measure.job import Job
from bench.measure.session import run_suite
from evaluation.event_loop import GROUP, Subject, median_times, open_queue, write_suite

_TARGET = 0.02


def kernel_tuner_time(device: cl.Device, subject: Subject, iterations: int) -> float:
    """The median of its launches, since its own figure is a mean."""
    ones = np.ones(subject.elements, np.float32)
    (result,), _ = import_module("kernel_tuner").tune_kernel(
        "twice",
        subject.source(),
        subject.elements // 4,
        [ones, ones.copy()],
        {"block_size_x": [GROUP]},
        lang="OpenCL",
        platform=cl.get_platforms().index(device.platform),
        device=device.platform.get_devices().index(device),
        iterations=iterations,
        quiet=True,
    )
    return float(statistics.median(result["times"])) / 1e3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", default="gpu")
    parser.add_argument("--iterations", type=int, default=1000, help="kernel_tuner's launches")
    default = ["compute:0.25", "compute:2", "compute:16", "memory:4", "memory:40", "memory:128"]
    parser.add_argument("--kernels", nargs="+", default=default, metavar="BOUND:MEBI_ELEMENTS")
    options = parser.parse_args()
    subjects = [Subject.parse(text) for text in options.kernels]

    queue, device = open_queue(options.device)
    with tempfile.TemporaryDirectory() as folder:
        cases = {f"case{number}": (subject, subject.source()) for number, subject in enumerate(subjects)}
        (run,) = run_suite(Job(str(write_suite(Path(folder), cases)), device=device, peak=False))

    print(f"{run.testbed.hardware}\n")
    print("| Kernel | Ours | Against the event loop | Against kernel_tuner | Target: within 2% |")
    print("|---|--:|--:|--:|---|")
    for subject, result in zip(subjects, run.results, strict=True):
        if result.value is None:
            raise SystemExit(f"{subject}: {result.message}")
        (bare,) = median_times(queue, subject, [subject.source()], seconds=1)
        tuner = kernel_tuner_time(queue.device, subject, options.iterations)
        gaps = [result.value / theirs - 1 for theirs in (bare, tuner)]
        outcome = "met" if max(map(abs, gaps)) <= _TARGET else "missed"
        print(f"| {subject} | {result.value * 1e6:,.1f} µs | {gaps[0]:+.2%} | {gaps[1]:+.2%} | {outcome} |")


if __name__ == "__main__":
    main()
