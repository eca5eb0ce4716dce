"""What `trace: true` adds to a pyopencl program of 1 ms kernels, in pairs of runs with and without it."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

import click

from bench.backends.interceptor.library import Interceptor
from bench.backends.interceptor.records import Recording
from evaluation.tables import Row, print_table

_KERNEL_SECONDS = 0.001
_TRIAL_STEPS = 200
_PROGRAM = """
import sys, time
import numpy as np, pyopencl as cl

steps, launches, waits = map(int, sys.argv[1:])
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
kernel = cl.Program(context, '''kernel void settle(global float *x, int steps) {
    float value = x[get_global_id(0)];
    for (int step = 0; step < steps; step++) value = value * 0.5f + 1;
    x[get_global_id(0)] = value;
}''').build().settle
values = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.ones(4096, "f4"))
kernel.set_args(values, np.int32(steps))
cl.enqueue_nd_range_kernel(queue, kernel, (4096,), (64,)).wait()
start = time.perf_counter()
for _ in range(launches):
    cl.enqueue_nd_range_kernel(queue, kernel, (4096,), (64,))
    if waits:
        queue.finish()
queue.finish()
print(time.perf_counter() - start)
"""


def _run(variables: Mapping[str, str], steps: int, launches: int, waits: bool) -> tuple[float, float]:
    """The seconds of the launches, and of the whole program."""
    start = time.perf_counter()
    command = [sys.executable, "-c", _PROGRAM, *map(str, (steps, launches, int(waits)))]
    printed = subprocess.check_output(command, env={**os.environ, **variables})
    return json.loads(printed), time.perf_counter() - start


def _rows(folder: Path, pairs: int, launches: int) -> Iterator[Row]:
    recording = Recording(folder)
    tracing = Interceptor(folder).variables(recording, os.environ)
    steps = max(
        1, round(_TRIAL_STEPS * _KERNEL_SECONDS * launches / _run({}, _TRIAL_STEPS, launches, False)[0])
    )
    for title, waits in (("waiting for each launch", True), ("queueing all launches", False)):
        runs = []
        for pair in range(pairs):
            recording.clear()
            order = (True, False) if pair % 2 else (False, True)
            runs.append({traced: _run(tracing if traced else {}, steps, launches, waits) for traced in order})
            if sum(1 for _ in recording.records()) != launches + 1:
                raise click.ClickException("the trace missed some launches")
        loop, whole = (statistics.median(run[True][at] / run[False][at] for run in runs) - 1 for at in (0, 1))
        each = statistics.median(run[False][0] for run in runs) / launches
        figure = f"{loop:+.1%} on the launches, {whole:+.1%} on the whole program"
        yield f"Tracing, {title} of {each * 1e3:.2f} ms", "≤ 5%", figure, max(loop, whole) <= 0.05


@click.command(help=__doc__)
@click.option("--pairs", default=20, show_default=True, type=click.IntRange(1))
@click.option("--launches", default=300, show_default=True, type=click.IntRange(1))
def main(pairs: int, launches: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        print_table(_rows(Path(scratch), pairs, launches))


if __name__ == "__main__":
    main()
