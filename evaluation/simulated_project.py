"""A made-up project's history that shows every part of the charts. None of its figures is a measurement."""

import hashlib
import math
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from bench.model import (
    Cause,
    Commit,
    Comparison,
    Culprit,
    Forecast,
    Method,
    Peak,
    Resources,
    Result,
    Run,
    Status,
    Testbed,
    Verdict,
    Work,
)

_START = datetime(2026, 1, 5, 9, tzinfo=UTC)
_SIZES = [2**power for power in range(14, 27, 3)]
# Bytes and flops for each element, and the share of the ceiling that is reached.
_KERNELS = {
    "saxpy": (12, 2, 0.93),
    "stencil": (8, 9, 0.71),
    "reduce": (4, 1, 0.86),
    "nbody": (16, 900, 0.58),
    "convolve": (8, 50, 0.44),
    "transpose": (8, 0, 0.78),
}
# How many commits before the end, which cases, the factor on their time, and the commit's subject.
_CHANGES = [
    (92, "stencil", 0.8, "Keep the halo in local memory"),
    (21, "stencil[n=8388608]", 1.34, "Clamp indices at the border"),
    (21, "stencil[n=67108864]", 1.29, "Clamp indices at the border"),
    (13, "reduce[n=67108864]", 0.78, "Reduce in sub-groups first"),
    (13, "reduce[n=8388608]", 0.84, "Reduce in sub-groups first"),
    (9, "convolve[n=67108864]", 1.6, "Unroll the inner loop"),
    (5, "convolve[n=67108864]", 1 / 1.6, "Revert: Unroll the inner loop"),
]
_BISECTED = (21, "stencil[n=8388608]")
_FORECAST = (3, "transpose[n=8388608]", "Drop the tile's padding column")
_WRONG = (48, "stencil")
_NEW_DRIVER = 66
_PEAKS = {
    "gpu": Peak(bandwidth=9e11, fp32=3e13, fp64=4.7e11, cache=2**22, cache_bandwidth=3e12),
    "cpu": Peak(bandwidth=4e10, fp32=2.6e11, cache=2**22),
}


def commit(number: int, subject: str = "") -> Commit:
    sha = hashlib.sha1(str(number).encode()).hexdigest()
    return Commit(
        sha=sha, subject=subject or f"Simulated commit {number}", date=_START + timedelta(hours=19 * number)
    )


def project_history(commits: int = 140) -> Iterator[Run]:
    noise = random.Random(7)
    subjects = {when: subject for when, _, _, subject in _CHANGES} | {_FORECAST[0]: _FORECAST[2]}
    for number in range(commits):
        left = commits - number
        head = commit(number, subjects.get(left, ""))
        for label, peak in _PEAKS.items():
            driver = "2.0" if label == "gpu" and left <= _NEW_DRIVER else "1.0"
            runner = noise.lognormvariate(0, 0.015) * (0.95 if driver == "2.0" else 1)
            results = [
                _result(kernel, size, peak, left, runner * noise.lognormvariate(0, 0.008))
                for kernel in _KERNELS
                for size in _SIZES
            ]
            yield Run(
                id=hashlib.md5(f"{label}{number}".encode()).hexdigest(),
                suite="Simulated kernels",
                testbed=Testbed(
                    label=label, facts={"device": f"Simulated {label.upper()}", "driver": driver}
                ),
                measured_at=_START + timedelta(hours=19 * number, minutes=10),
                commit=head,
                base=commit(number - 1),
                branch="main",
                peak=peak,
                results=tuple(results),
                comparisons=tuple(_paired(r.name, left, label, noise) for r in results if r.value),
                forecasts=(_forecast(left),) if label == "cpu" else (),
                culprits=_culprits(head) if (label, left) == ("gpu", _BISECTED[0]) else (),
            )


def _forecast(left: int) -> Forecast:
    when, name, _ = _FORECAST
    counters = {"bank_conflicts": 8_126_464.0 if left <= when else 0.0, "global_sectors": 2_097_152.0}
    resources = {
        "head": Resources(registers=18, spill_bytes=0, stack_bytes=0, shared_bytes=4096, occupancy=1)
    }
    steady = Forecast(name=name, gpu="h100", verdict=Verdict.SAME, counters=counters, resources=resources)
    message = "has 32-way bank conflicts, had none"
    cause = Cause(kind="bank-conflicts", file="transpose.cl", line=14, base=1, head=32, message=message)
    slower = steady.replace(verdict=Verdict.SLOWER, ratio=1.8, low=1.4, high=2.3, causes=(cause,))
    return slower if left == when else steady


def _culprits(head: Commit) -> tuple[Culprit, ...]:
    return (Culprit(name=_BISECTED[1], commit=head.sha, subject=head.subject, ratio=1.34, pull_request=214),)


def _result(kernel: str, size: int, peak: Peak, left: int, luck: float) -> Result:
    name = f"{kernel}[n={size}]"
    if (left, kernel) == _WRONG:
        return Result(name=name, status=Status.WRONG, message="out[0] is 0.25, expected 0.5; 4 values differ")
    moved, flops, share = _KERNELS[kernel]
    work = Work(bytes=moved * size, flops=flops * size or None, footprint=moved * size)
    ideal = max(moved * size / peak.bandwidth, flops * size / peak.fp32)
    value = (4e-6 + ideal / share) * luck * math.prod(_factors(name, peak is _PEAKS["gpu"], range(left, 999)))
    return Result(
        name=name,
        value=value,
        low=value * 0.985,
        high=value * 1.025,
        checked=True,
        benchmark=kernel,
        axes={"n": size},
        work=work,
    )


def _factors(name: str, on_gpu: bool, when: range) -> list[float]:
    return [factor for at, cases, factor, _ in _CHANGES if on_gpu and at in when and name.startswith(cases)]


def _paired(name: str, left: int, label: str, noise: random.Random) -> Comparison:
    true = math.prod(_factors(name, label == "gpu", range(left, left + 1)))
    ratio = true * noise.lognormvariate(0, 0.002)
    verdict = Verdict.SAME if true == 1 else Verdict.SLOWER if true > 1 else Verdict.FASTER
    return Comparison(
        name=name, method=Method.PAIRED, verdict=verdict, ratio=ratio, low=ratio * 0.995, high=ratio * 1.005
    )
