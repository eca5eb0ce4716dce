"""Write a suite and its kernels, and measure them briefly."""

import textwrap
from pathlib import Path

from bench.measure.job import Job
from bench.measure.session import run_suite

SAXPY = """
__kernel void saxpy(float a, __global const float *x, __global float *y) {
    size_t i = get_global_id(0);
    y[i] = a * x[i] + y[i];
}
"""

SAXPY_SUITE = """\
version: 1
benchmarks:
  saxpy:
    source: saxpy.cl
    kernel: saxpy
    matrix: {n: [2**10]}
    global: n
    local: 64
    args:
      a: 2.0
      x: {type: float, shape: n, init: uniform}
      y: {type: float, shape: n, init: uniform}
    expect: {y: a * x + y}
"""


def write(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(textwrap.dedent(text))
    return Path(folder)


def brief_job(folder, **options):
    return Job(str(Path(folder, "kernelwatch.yml")), **{"budget": 0.01, "peak": False} | options)


def times(folder, files, **options):
    """Each case's result for the metric `time`, by name."""
    (run,) = run_suite(brief_job(write(folder, files), **options))
    return {result.name: result for result in run.results if result.metric == "time"}
