"""Triton kernels on a real GPU: detection, false alarms and times, beside do_bench and PyTorch's profiler.

python -m evaluation.triton_callables [--pairs 5]

Each pair of processes makes 20 comparisons of identical code and 5 with 1% more steps. Every comparison
is judged alone, as a suite of one case would be.
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import click

from bench.backends.python.backend import PythonBackend
from bench.measure.job import Job, Pairing
from bench.measure.loop import Loop
from bench.measure.measurement import Measurement
from bench.measure.session import open_session, run_suite
from bench.model import TIME, Commit, Comparison, Verdict
from evaluation.tables import Row, print_table, share

_CASES = Path(__file__).with_name("python_suite") / "triton_cases.py"
_BY_ARITHMETIC, _BY_MEMORY = (2**20, 1000), (2**24, 1)
_SIZES = [(2**20, 30), (2**24, 1), (2**20, 400), (2**20, 4000), (2**20, 40000)]
_ORDER = ["arithmetic", "memory", "changed", "arithmetic", "memory"] * 5


def _tree(folder: Path, slowdown: float, benchmarks: dict[str, tuple[str, tuple[int, int]]]) -> Path:
    folder.mkdir()
    shutil.copy(_CASES, folder)
    (folder / "side.py").write_text(f"SLOWDOWN = {slowdown}\n")
    suite = {
        name: {"python": f"{_CASES.name}:{function}", "params": {"n": n, "steps": steps}, "tolerance": "0.2%"}
        for name, (function, (n, steps)) in benchmarks.items()
    }
    (folder / "kernelwatch.yml").write_text(json.dumps({"benchmarks": suite}))
    return folder


def _comparisons(job: Job, pairing: Pairing, names: list[str]) -> Iterator[tuple[Comparison, float]]:
    with open_session(job, pairing) as session:
        (target,) = PythonBackend.targets("python", job, session.scratch)
        with session.workers(target) as workers:
            pairs = {case.name: (case, base) for case, base in session.select(workers, ["python"]).pairs}
            for case, base in map(pairs.__getitem__, names):
                benchmark = session.sides.by_role["head"].benchmark(case)
                measurement = Measurement(case, base, benchmark, PythonBackend.defaults, job, pairing)
                start = time.perf_counter()
                Loop(workers, job.progress).run([[measurement]])
                if measurement.failure:
                    raise click.ClickException(measurement.failure.message)
                comparison = next(one for one in measurement.comparisons() if one.metric == TIME)
                yield comparison, time.perf_counter() - start


def _verdict_rows(folder: Path, pairs: int, peers: list[float]) -> Iterator[Row]:
    benchmarks = {
        "arithmetic": ("iterate", _BY_ARITHMETIC),
        "memory": ("iterate", _BY_MEMORY),
        "changed": ("changed", _BY_ARITHMETIC),
    }
    head, base = _tree(folder / "head", 1.01, benchmarks), _tree(folder / "base", 1.0, benchmarks)
    job, pairing = Job(str(head / "kernelwatch.yml"), budget=2), Pairing(head, base, Commit(sha="0" * 40))
    found = []
    all_pairs = chain.from_iterable(_comparisons(job, pairing, _ORDER) for _ in range(pairs))
    for comparison, seconds in all_pairs:
        found.append((comparison, seconds))
        click.echo(f"{comparison.name} {comparison.verdict} {comparison.ratio} {seconds:.2f} s", err=True)
    slower = [one.verdict is Verdict.SLOWER for one, _ in found if one.name == "changed"]
    identical = [one for one, _ in found if one.name != "changed"]
    alarms = [one.verdict in (Verdict.SLOWER, Verdict.FASTER) for one in identical]
    yield "+1% found, tolerance 0.2%", "≥ 95%", share(slower), statistics.fmean(slower) >= 0.95
    yield "False alarms on identical code", "≤ 1%", share(alarms), statistics.fmean(alarms) <= 0.01
    ours, theirs = (
        max(abs(ratio - 1) for ratio in side) for side in ([c.ratio or 0 for c in identical], peers)
    )
    yield "Largest gap between identical callables", f"do_bench: {theirs:.2%}", f"{ours:.2%}", ours <= theirs
    typical = statistics.median(seconds for _, seconds in found)
    yield "Time to a verdict, Python's start aside", "none", f"{typical:.2f} s", True


def _time_rows(folder: Path, peers: dict[str, list[float]]) -> Iterator[Row]:
    tree = _tree(folder / "sizes", 1.0, {f"{n} × {steps}": ("iterate", (n, steps)) for n, steps in _SIZES})
    (run,) = run_suite(Job(str(tree / "kernelwatch.yml"), most_rounds=3, budget=0.2))
    times = [result.value or 0 for result in run.results if result.metric == TIME]
    for ours, profiler, events in zip(times, peers["profiler"], peers["events"], strict=True):
        target = f"profiler {profiler * 1e6:,.1f} µs ± 3% or 1.5 µs; events {events * 1e6:,.1f} µs"
        is_close = abs(ours - profiler) <= max(0.03 * profiler, 1.5e-6)
        yield f"A kernel's time on {run.testbed.hardware}", target, f"{ours * 1e6:,.1f} µs", is_close


@click.command()
@click.option("--pairs", default=5, help="Pairs of processes.")
@click.option("--times/--no-times", default=True, help="Hold kernels' times against the profiler's.")
def main(pairs: int, times: bool) -> None:
    sizes = json.dumps([[_BY_ARITHMETIC, _BY_MEMORY], _SIZES if times else []])
    peers = json.loads(subprocess.check_output([sys.executable, _CASES, sizes]).splitlines()[-1])
    with tempfile.TemporaryDirectory() as folder:
        if times:
            print_table(_time_rows(Path(folder), peers))
        print_table(_verdict_rows(Path(folder), pairs, peers["do_bench"]))


if __name__ == "__main__":
    main()
