"""The OpenCL back end: which devices there are, and what testbed each is."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from bench.backends.kernel.backend import KernelBackend, device_target, list_in_worker
from bench.measure.backend import Context, Target
from bench.measure.job import Job
from bench.measure.peak import PEAK_SUITE
from bench.measure.protocol import DeviceList
from bench.measure.selection import select
from bench.processes import Launcher
from bench.suite.schema import Benchmark

if TYPE_CHECKING:
    from bench.backends.opencl.device import OpenCLDevice


class OpenCLBackend(KernelBackend):
    # NumPy's median imports the last.
    preloaded = (__name__, "bench.backends.opencl.device", "bench.backends.kernel.trial", "numpy.ma")
    peak_suite = PEAK_SUITE

    @classmethod
    def takes(cls, benchmark: Benchmark) -> bool:
        return True

    @classmethod
    def targets(cls, name: str, job: Job, scratch: Path) -> list[Target]:
        found = find_devices(job.launcher, scratch)
        devices, notices = select(job.device, found)
        return [
            replace(device_target(name, device, found.devices, job.label), notes=tuple(notices))
            for device in devices
        ]

    def open_device(self) -> "OpenCLDevice":
        from bench.backends.opencl.device import OpenCLDevice

        assert self.context.target
        assert self.context.target.device
        return OpenCLDevice(self.context.target.device.index, self.context.scratch)


class ListDevices:
    def answer(self, context: Context) -> DeviceList:
        from bench.backends.opencl.drivers import list_devices

        return list_devices(context.scratch)


def find_devices(launcher: Launcher, scratch: Path) -> DeviceList:
    return list_in_worker(ListDevices(), "OpenCL", Context(scratch, launcher=launcher))
