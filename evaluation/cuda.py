"""The CUDA back end's targets, on a real GPU. CUPTI is read through PyTorch's profiler.

python -m evaluation.cuda times paired cost --copies 25
"""

import argparse
import importlib
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import yaml

from bench.backends.cuda.device import CudaDevice
from bench.backends.kernel.plan import Plan
from bench.backends.kernel.trial import Trial
from bench.measure.job import Job, Pairing
from bench.measure.session import compare_suite, run_suite
from bench.model import Commit, Run, Verdict
from bench.suite.cases import Case, Side, Tree
from bench.suite.load import load_suite
from evaluation.tables import print_table, share

_CUDA = """
__global__ void compute(const float *x, float *y, float a) {
    const size_t INDEX = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    float value = x[INDEX];
#pragma unroll 10
    for (int step = 0; step < 2000 + 10 * EDIT; step++) value = fmaf(value, a, a - 1);
    y[INDEX] = value;
}
// The edit has one block in a hundred read twice, which is 0.5% more traffic.
__global__ void memory(const float4 *x, float4 *y, float a) {
    const size_t INDEX = blockIdx.x * (size_t)blockDim.x + threadIdx.x, n = gridDim.x * (size_t)blockDim.x;
    float4 value = x[INDEX];
    if (EDIT && blockIdx.x % 100 == 0) value.x += (a - 1) * x[(INDEX + n / 2) % n].x;
    y[INDEX] = value;
}
"""
_OPENCL = """
kernel void memory(global const float4 *x, global float4 *y, float a) {
    const size_t INDEX = get_global_id(0);
    y[INDEX] = a * x[INDEX];
}
"""
_SLOWED = {"EDIT": 1, "INDEX": "i"}
_RENAMED = {"EDIT": 0, "INDEX": "item"}
_PLAIN = {"EDIT": 0, "INDEX": "i"}


@dataclass(frozen=True)
class Subject:
    kernel: str
    threads: int
    source: str = "k.cu"

    def __str__(self) -> str:
        return f"{self.kernel.capitalize()}-bound, {self.threads / 2**20:.3g} Mi threads"

    def benchmark(self, defines: Mapping[str, object]) -> dict[str, object]:
        return {
            "source": self.source,
            "kernel": self.kernel,
            "defines": dict(defines),
            "global": self.threads,
            "local": 256,
            "args": {"x": {"shape": self.threads, "init": "uniform"}, "y": {"like": "x"}, "a": 1},
            "expect": {"y": "x"},
        }


@dataclass(frozen=True)
class Compared:
    run: Run
    seconds: dict[str, float]
    """What the loop spent on each case. The first with a given source also pays for its build."""

    def verdicts(self, prefix: str) -> list[Verdict]:
        return [one.verdict for one in self.run.comparisons if one.name.startswith(prefix)]

    def found(self, subject: object = "") -> list[bool]:
        return [verdict is Verdict.SLOWER for verdict in self.verdicts(f"slowed_{subject}")]

    def false_alarms(self, subject: object = "") -> list[bool]:
        moved = Verdict.SLOWER, Verdict.FASTER
        return [verdict in moved for verdict in self.verdicts(f"renamed_{subject}")]


_TIMED = [
    *(Subject("compute", threads) for threads in (2**17, 2**19, 2**21, 2**24, 5 * 2**25)),
    *(Subject("memory", threads) for threads in (2**20 + 2**18, 2**22, 2**25)),
]
_PAIRED = [*(Subject("compute", threads) for threads in (2**20, 2**21, 2**23)), Subject("memory", 2**23)]


def write_suite(folder: Path, benchmarks: Mapping[str, object]) -> Path:
    folder.mkdir(exist_ok=True)
    (folder / "k.cu").write_text(_CUDA)
    (folder / "k.cl").write_text(_OPENCL)
    (folder / "suite.yml").write_text(yaml.safe_dump({"benchmarks": dict(benchmarks)}, sort_keys=False))
    return folder / "suite.yml"


def cupti_times(folder: Path, benchmarks: list[dict[str, object]], launches: int) -> list[float]:
    """Each benchmark's median, from launches in turn. This process keeps the card, so it comes last."""
    profiler = importlib.import_module("torch.profiler")
    path = write_suite(folder, {str(number): one for number, one in enumerate(benchmarks)})
    side = Side(load_suite(path, path.name).suite, Tree(folder), Tree(folder))
    device, trials = CudaDevice(0, folder), list[Trial]()
    for name in side.suite.benchmarks:
        trials.append(Trial(Plan(Case(name, name, {}), side, device, folder), trials[0] if trials else None))
        trials[-1].run_once()
    with profiler.profile(activities=[profiler.ProfilerActivity.CUDA]) as profile:
        for trial in trials * launches:
            trial.sample()
    events = [event for event in profile.events() if event.name.startswith(("compute(", "memory("))]
    times = [event.device_time / 1e6 for event in sorted(events, key=lambda event: event.time_range.start)]
    if len(times) != len(trials) * launches:
        raise SystemExit(f"CUPTI saw {len(times)} of {len(trials) * launches} launches")
    return [statistics.median(times[number :: len(trials)]) for number in range(len(trials))]


def compare(folder: Path, heads: Mapping[str, tuple[Subject, Mapping[str, object]]]) -> Compared:
    pairing = Pairing(folder / "head", folder / "base", Commit(sha="0" * 40))
    write_suite(pairing.base, {name: subject.benchmark(_PLAIN) for name, (subject, _) in heads.items()})
    suite = write_suite(pairing.head, {name: one.benchmark(edit) for name, (one, edit) in heads.items()})
    marks: list[tuple[str, float]] = []

    def progress(name: str, done: int, total: int) -> None:
        marks.append((name, time.monotonic()))

    (run,) = compare_suite(
        Job(str(suite), device="gpu", tolerance=0.002, peak=False, progress=progress), pairing
    )
    if broken := [result.message for result in run.results if result.message]:
        raise SystemExit(broken[0])
    spent: dict[str, float] = defaultdict(float)
    for (name, start), (_, end) in pairwise(marks):
        spent[name] += end - start
    return Compared(run, {name: spent[name] for name in heads})


def cost(folder: Path) -> None:
    """No two cases have the same size, so that none gets its inputs from another."""
    rows = []
    for language, source in (("CUDA", "k.cu"), ("OpenCL", "k.cl")):
        heads = {f"case_{n}": (Subject("memory", 2**22 - 256 * n, source), _RENAMED) for n in range(8)}
        start = time.monotonic()
        seconds = statistics.median(compare(folder, heads).seconds.values())
        overall = (time.monotonic() - start) / len(heads)
        figure = f"{seconds:.2f} s; {overall:.2f} s with start-up and builds, over {len(heads)} cases"
        rows.append((f"A paired {language} case with 128 MiB of buffers", "≤ 1.5 s", figure, overall <= 1.5))
    print_table(rows)


def report_times(folder: Path, run: Run) -> None:
    print("| Kernel | Ours | CUPTI | Difference | Within 3% or 1.5 µs |\n|---|--:|--:|--:|---|")
    for subject, result in zip(_TIMED, run.results, strict=True):
        (peer,), ours = cupti_times(folder, [subject.benchmark(_PLAIN)], 40), result.value or 0
        met = abs(ours - peer) <= max(0.03 * peer, 1.5e-6)
        figures = f"{ours * 1e6:,.1f} µs | {peer * 1e6:,.1f} µs | {(ours - peer) * 1e6:+.1f} µs"
        print(f"| {subject} | {figures} | {'met' if met else 'missed'} |", flush=True)


def report_pairs(folder: Path, compared: Compared) -> None:
    found, alarms = compared.found(), compared.false_alarms()
    seconds = [spent for name, spent in compared.seconds.items() if name.startswith("slowed")]
    median, late = statistics.median(seconds), sum(spent > 1 for spent in seconds)
    wait = f"median {median:.2f} s; {late} of {len(seconds)} took longer than 1 s"
    print_table(
        [
            ("+0.5% found, at a tolerance of 0.2%", "≥ 95%", share(found), statistics.fmean(found) >= 0.95),
            ("False alarms on identical code", "≤ 1%", share(alarms), statistics.fmean(alarms) <= 0.01),
            ("Time to a verdict on a changed case", "≤ 1 s", wait, median <= 1),
        ]
    )
    print(
        "| Kernel | Time | Change by CUPTI | Our median | Found | False alarms |\n|---|--:|--:|--:|--:|--:|"
    )
    for number, subject in enumerate(_PAIRED):
        base, head = cupti_times(folder, [subject.benchmark(edit) for edit in (_PLAIN, _SLOWED)], 300)
        hits, false = compared.found(number), compared.false_alarms(number)
        ratio = statistics.median(
            one.ratio or 0 for one in compared.run.comparisons if one.name.startswith(f"slowed_{number}")
        )
        print(
            f"| {subject} | {base * 1e6:,.0f} µs | {head / base - 1:+.2%} | {ratio - 1:+.2%} "
            f"| {sum(hits)} of {len(hits)} | {sum(false)} of {len(false)} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="+", choices=["times", "paired", "cost"])
    parser.add_argument("--copies", type=int, default=25, help="comparisons of each kernel and edit")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "cost" in options.parts:
            cost(folder)
        if "times" in options.parts:
            suite = write_suite(folder, {str(subject): subject.benchmark(_PLAIN) for subject in _TIMED})
            (timed,) = run_suite(Job(str(suite), device="gpu", budget=0.2, peak=False))
            print(timed.testbed.facts, {note for result in timed.results for note in result.notes})
        if "paired" in options.parts:
            heads = {
                f"{change}_{number}_{copy}": (subject, edit)
                for number, subject in enumerate(_PAIRED)
                for change, edit in (("slowed", _SLOWED), ("renamed", _RENAMED))
                for copy in range(options.copies)
            }
            report_pairs(folder, compare(folder, heads))
        if "times" in options.parts:
            report_times(folder, timed)


if __name__ == "__main__":
    main()
