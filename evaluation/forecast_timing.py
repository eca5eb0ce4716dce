"""Check and time every variant of the forecast's corpus, and record the times beside the kernels.

    python -m evaluation.forecast_timing h100 --processes 16
    python -m evaluation.forecast_timing pocl --part set_aside

Cases are built, checked and sampled by the engine's own code. To save the card's time, all variants of a
kernel share one process and their buffers, and take turns in random order.
"""

import argparse
import fcntl
import multiprocessing
import random
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from bench.backends.kernel.device import Device
from bench.backends.kernel.plan import Plan
from bench.backends.kernel.problem import Problems
from bench.backends.kernel.trial import Trial
from bench.measure.protocol import Fault
from bench.suite.schema import Mistake
from evaluation.forecast_pairs import (
    FITTING,
    ORIGINAL,
    SET_ASIDE,
    Kernel,
    Timing,
    kernels,
    timings,
    timings_file,
    write_by_variant,
)

CPU = "pocl"
_MOST_ROUNDS = 41
_CPU_SECONDS_A_VARIANT = 0.3


def open_device(kernel: Kernel, name: str, scratch: Path) -> Device:
    if kernel.language == "CUDA":
        from bench.backends.cuda.device import CudaDevice

        return CudaDevice(0, scratch)
    from bench.backends.opencl.device import OpenCLDevice
    from bench.backends.opencl.drivers import all_devices, device_kind

    kinds = [device_kind(device) for device in all_devices(scratch)]
    return OpenCLDevice(kinds.index("cpu" if name == CPU else "gpu"), scratch)


def make_plans(kernel: Kernel, device: Device, scratch: Path) -> dict[str, Plan]:
    """Those that build and have the original's workload, with their inputs and references made."""
    plans: dict[str, Plan] = {}
    problems = Problems(device)
    for name, variant in kernel.variants.items():
        with _reporting(variant.name):
            plan = Plan(*variant.load(scratch), device, scratch, problems=problems)
            if not plan.checks:
                raise Fault("it has no `expect`")
            if plans and (difference := plan.workload.difference(plans[ORIGINAL].workload)):
                raise Fault(difference)
            plans[name] = plan
    return plans


def time_kernel(kernel: Kernel, device_name: str, lock: Path) -> dict[str, Timing]:
    with tempfile.TemporaryDirectory() as folder:
        device = open_device(kernel, device_name, Path(folder))
        if device_name != CPU and device_name not in device.facts.name.lower():
            raise Fault(f"the card is a {device.facts.name}, not a {device_name}")
        plans = make_plans(kernel, device, Path(folder))
        trials: dict[str, Trial] = {}
        with _locked(lock, fcntl.LOCK_SH):
            for name, plan in plans.items():
                with _reporting(kernel.variants[name].name):
                    trial = Trial(plan, trials.get(ORIGINAL))
                    trial.check(after_timing=False)
                    trials[name] = trial
        with _locked(lock, fcntl.LOCK_EX):
            samples = _sample_cpu(trials) if device_name == CPU else _sample_gpu(trials)
    found = {}
    for name, times in samples.items():
        median, low, high = (float(f"{value:.5g}") for value in np.percentile(times, [50, 25, 75]))
        found[kernel.variants[name].name] = Timing(median, low, high, kernel.variants[name].digest)
    return found


def _sample_gpu(trials: dict[str, Trial]) -> dict[str, list[float]]:
    samples: dict[str, list[float]] = {name: [] for name in trials}
    order, start = random.Random(0), time.perf_counter()
    for rounds in range(_MOST_ROUNDS):
        if rounds >= 11 and time.perf_counter() - start > 0.4:
            break
        for name in order.sample(list(trials), len(trials)):
            trials[name].sample()
            samples[name].append(trials[name].sample()[0])
    return samples


def _sample_cpu(trials: dict[str, Trial]) -> dict[str, list[float]]:
    """One launch can take seconds here, so a variant leaves once it has had its share."""
    samples: dict[str, list[float]] = {name: [] for name in trials}
    order = random.Random(0)
    for _ in range(_MOST_ROUNDS // 4):
        waiting = [name for name, times in samples.items() if sum(times) < _CPU_SECONDS_A_VARIANT]
        for name in order.sample(waiting, len(waiting)):
            samples[name].append(trials[name].sample()[0])
    return samples


@contextmanager
def _reporting(name: str) -> Iterator[None]:
    try:
        yield
    except (Fault, Mistake) as error:
        print(f"{name}: {error}", flush=True)


@contextmanager
def _locked(file: Path, how: int) -> Iterator[None]:
    with file.open() as handle:
        fcntl.flock(handle, how)
        yield


def _in_own_process(kernel: Kernel, device: str, lock: Path) -> dict[str, Timing]:
    """A crash must cost one kernel only."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(time_kernel, kernel, device, lock).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("device", help=f"{CPU}, or a part of the card's name, such as h100")
    parser.add_argument("--part", choices=[FITTING, SET_ASIDE])
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--missing", action="store_true", help="only kernels with an untimed pair")
    options = parser.parse_args()
    known = {part: timings(options.device, part) for part in (FITTING, SET_ASIDE)}
    chosen = [
        (part, kernel)
        for part in ([options.part] if options.part else known)
        for kernel in kernels(part)
        if (options.device != CPU or kernel.language == "OpenCL")
        and not (options.missing and all(pair.ratio(known[part]) for pair in kernel.pairs))
    ]
    with tempfile.NamedTemporaryFile() as lock, ThreadPoolExecutor(options.processes) as pool:
        jobs = {
            pool.submit(_in_own_process, kernel, options.device, Path(lock.name)): (part, kernel)
            for part, kernel in chosen
        }
        for job in as_completed(jobs):
            part, kernel = jobs[job]
            if error := job.exception():
                print(f"{kernel.name}: {error!r}", flush=True)
                continue
            known[part] |= job.result()
            write_by_variant(timings_file(options.device, part), known[part])
    print({part: len(found) for part, found in known.items()}, "variants have a time")


if __name__ == "__main__":
    main()
