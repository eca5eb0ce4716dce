"""Two kernels whose time can be edited finely, as a suite and in a bare pyopencl event loop."""

import os
import random
import statistics
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pyopencl as cl
import yaml

from bench.backends.opencl.drivers import all_devices, list_devices
from bench.measure.selection import select

GROUP = 256

# Both double x. EXTRA is the edit: more steps of a recurrence that has converged, or one more read in
# that many of every thousand work-groups.
_BODIES = {
    "compute": """
    float4 half_way = x[i], sum = half_way;
#pragma unroll 2
    for (int step = 0; step < 2000 + 2 * EXTRA; step++)
        sum = fma(sum, 0.5f, half_way);
    out[i] = sum;""",
    "memory": """
    const size_t far = (i + get_global_size(0) / 2) % get_global_size(0);
    const float4 near = x[i], other = get_group_id(0) % 1000 < 10 + EXTRA ? x[far] : near;
    out[i] = near + other;""",
}
_SIGNATURE = "kernel void twice(global const float4 *restrict x, global float4 *restrict out)"


@dataclass(frozen=True)
class Subject:
    bound_by: str
    elements: int

    @classmethod
    def parse(cls, text: str) -> "Subject":
        """Such as `compute:2`, for two mebi-elements."""
        bound_by, size = text.split(":")
        return cls(bound_by, int(float(size) * 2**10) * 2**10)

    def __str__(self) -> str:
        return f"{self.bound_by}-bound, {self.elements / 2**20:g} Mi floats"

    def source(self, extra: int = 0, index: str = "i") -> str:
        """Another `index` renames a variable: an edit that changes nothing."""
        body = _BODIES[self.bound_by].replace("EXTRA", str(extra)).replace("[i]", f"[{index}]")
        body = body.replace("(i +", f"({index} +")
        return f"{_SIGNATURE}\n{{\n    const size_t {index} = get_global_id(0);{body}\n}}\n"


def write_suite(folder: Path, cases: dict[str, tuple[Subject, str]]) -> Path:
    """`cases` holds each benchmark's subject and source."""
    folder.mkdir(exist_ok=True)
    benchmarks: dict[str, Any] = {}
    for name, (subject, source) in cases.items():
        (folder / f"{name}.cl").write_text(source)
        benchmarks[name] = {
            "source": f"{name}.cl",
            "kernel": "twice",
            "global": subject.elements // 4,
            "local": GROUP,
            "args": {"x": {"type": "float", "shape": subject.elements, "init": "ones"}, "out": {"like": "x"}},
            "expect": {"out": 2},
        }
    suite = folder / "kernelwatch.yml"
    suite.write_text(yaml.safe_dump({"benchmarks": benchmarks}, sort_keys=False))
    return suite


def open_queue(selector: str) -> tuple[cl.CommandQueue, str]:
    """A queue on the first device that matches, and a selector for that device alone."""
    # Finding the drivers names a folder in the environment, which workers must not inherit once it is gone.
    with patch.dict(os.environ), tempfile.TemporaryDirectory() as scratch:
        (first, *_), _ = select(selector, list_devices(Path(scratch)))
        context = cl.Context([all_devices(Path(scratch))[first.index]])
    profiling = cl.command_queue_properties.PROFILING_ENABLE
    return cl.CommandQueue(context, properties=profiling), f"opencl:{first.index}"


def median_times(
    queue: cl.CommandQueue, subject: Subject, sources: Sequence[str], seconds: float
) -> list[float]:
    """Launch, wait and read the event, with the sources in random turns over the same buffers."""
    ones = np.ones(subject.elements, np.float32)
    x, out = (cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=ones) for _ in range(2))
    kernels = [cl.Kernel(cl.Program(queue.context, source).build(), "twice") for source in sources]
    for kernel in kernels:
        kernel.set_arg(0, x)
        kernel.set_arg(1, out)
        cl.enqueue_nd_range_kernel(queue, kernel, (subject.elements // 4,), (GROUP,)).wait()
    times: list[list[float]] = [[] for _ in sources]
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        for turn in random.sample(range(len(kernels)), len(kernels)):
            event = cl.enqueue_nd_range_kernel(queue, kernels[turn], (subject.elements // 4,), (GROUP,))
            event.wait()
            times[turn].append((event.profile.end - event.profile.start) * 1e-9)
    return [statistics.median(one) for one in times]
