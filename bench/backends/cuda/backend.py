"""The CUDA back end: which cards there are, and what is left to do without one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bench.backends.kernel.backend import KernelBackend, device_target, list_in_worker
from bench.backends.opencl.backend import find_devices
from bench.errors import UnavailableError
from bench.measure.backend import Context, Target, Trial
from bench.measure.job import Job
from bench.measure.protocol import DeviceList, Fault, Round
from bench.measure.selection import matching
from bench.processes import Launcher
from bench.suite.schema import Benchmark

if TYPE_CHECKING:
    from bench.backends.kernel.device import Device


class CudaBackend(KernelBackend):
    peak_suite = "builtin:peak-cuda"

    @classmethod
    def takes(cls, benchmark: Benchmark) -> bool:
        return benchmark.is_cuda

    @classmethod
    def targets(cls, name: str, job: Job, scratch: Path) -> list[Target]:
        found, selector = find_cards(job.launcher, scratch), (job.device or "").strip()
        cards = matching(selector, found.devices, "cuda") if selector else found.devices[:1]
        if cards:
            return [device_target(name, card, found.devices, job.label) for card in cards]
        reason = f"the device '{selector}' names no CUDA GPU" if found.devices else found.drivers
        if _insists(selector, job.launcher, scratch):
            raise UnavailableError(f"no CUDA device matches '{selector}': {reason}")
        (host,) = super().targets(name, job, scratch)
        return [Target(name, host.testbed, skip_reason=reason if found.devices else f"no GPU ({reason})")]

    def open_device(self) -> "Device":
        assert self.context.target
        if card := self.context.target.device:
            from bench.backends.cuda.device import CudaDevice

            return CudaDevice(card.index, self.context.scratch)
        from bench.backends.cuda.absent import AbsentDevice

        return AbsentDevice(self.context.scratch)

    def probe(self) -> dict[str, Any]:
        assert self.context.target
        return super().probe() if self.context.target.device else {"device": self.device.facts}

    @contextmanager
    def prepare(self, request: Round) -> Iterator[Trial]:
        assert self.context.target
        if reason := self.context.target.skip_reason:
            self.plan("head", request)
            raise Fault(f"compiled, but not timed: {reason}", "skipped")
        with super().prepare(request) as trial:
            yield trial


class ListCards:
    def answer(self, context: Context) -> DeviceList:
        try:
            from bench.backends.cuda.driver import list_cards
        except ImportError:
            return DeviceList([], "NVIDIA's packages for Python are not installed")
        return list_cards()


def find_cards(launcher: Launcher, scratch: Path) -> DeviceList:
    return list_in_worker(ListCards(), "CUDA", Context(scratch, launcher=launcher))


def _insists(selector: str, launcher: Launcher, scratch: Path) -> bool:
    """A job that is meant for a GPU must not pass without one. In a fleet, `gpu` may be another maker's."""
    entries = [entry.strip().lower() for entry in selector.split(";")]
    if any(entry.startswith("cuda:") for entry in entries):
        return True
    return entries == ["gpu"] and not matching("gpu", find_devices(launcher, scratch).devices, "opencl")
