"""Triton kernels for `evaluation.triton_callables`. Run as a script, it prints what the peers measure."""

# ruff: noqa: ANN001, ANN201
import json
import statistics
import sys
from collections.abc import Callable

import torch
import triton
import triton.language as tl


@triton.jit
def settle(x, out, steps, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(x + places)
    for _ in range(steps):
        values = tl.sqrt(values * 0.5 + 1.0)
    tl.store(out + places, values)


def iterate(n: int, steps: int) -> Callable[[], torch.Tensor]:
    """Bound by memory for one step, and by arithmetic for many, after which its result no longer changes."""
    x = torch.rand(n, device="cuda")
    out = torch.empty_like(x)

    def run() -> torch.Tensor:
        settle[(n // 1024,)](x, out, steps, BLOCK=1024)
        return out[:1024]

    return run


def changed(n: int, steps: int) -> Callable[[], torch.Tensor]:
    from side import SLOWDOWN

    return iterate(n, round(steps * SLOWDOWN))


def profiled(call: Callable[[], object]) -> float:
    call()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(20):
            call()
            torch.cuda.synchronize()
    return statistics.median(event.device_time for event in profile.events() if "settle" in event.name) / 1e6


def between_events(call: Callable[[], object]) -> float:
    """A graph of 20 launches, which shares no clock with CUPTI."""
    graph, start, end = torch.cuda.CUDAGraph(), torch.cuda.Event(True), torch.cuda.Event(True)
    call()
    with torch.cuda.graph(graph):
        for _ in range(20):
            call()
    graph.replay()
    start.record()
    graph.replay()
    end.record()
    end.synchronize()
    return start.elapsed_time(end) / 20e3


def do_bench_ratio(n: int, steps: int) -> float:
    first, second = (triton.testing.do_bench(iterate(n, steps), return_mode="median") for _ in range(2))
    return first / second


if __name__ == "__main__":
    paired, sizes = json.loads(sys.argv[1])
    figures = {
        "do_bench": [do_bench_ratio(*size) for size in paired for _ in range(5)],
        "events": [between_events(iterate(*size)) for size in sizes],
        "profiler": [profiled(iterate(*size)) for size in sizes],
    }
    print(json.dumps(figures))
