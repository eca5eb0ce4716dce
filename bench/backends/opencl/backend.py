"""The OpenCL back end: which devices there are, and what testbed each is."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

from bench.backends.kernel.backend import KernelBackend
from bench.errors import UnavailableError
from bench.measure.backend import Context, Target
from bench.measure.host import host_facts
from bench.measure.job import Job
from bench.measure.peak import PEAK_SUITE
from bench.measure.protocol import DeviceInfo, DeviceList
from bench.measure.selection import select
from bench.measure.workers import WorkerError, Workers, pocl_settings
from bench.model import Testbed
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
            Target(name, testbed_of(device, found.devices, job.label), device, notes=tuple(notices))
            for device in devices
        ]

    def open_device(self) -> "OpenCLDevice":
        from bench.backends.opencl.device import OpenCLDevice

        assert self.context.target
        assert self.context.target.device
        return OpenCLDevice(self.context.target.device.index, self.context.scratch)

    def time_empty_launch(self) -> float:
        return cast("OpenCLDevice", self.device).launch_floor()


class ListDevices:
    def answer(self, context: Context) -> DeviceList:
        from bench.backends.opencl.drivers import list_devices

        return list_devices(context.scratch)


class TryDevice:
    """Build, run and check a trivial kernel. The answer is its time."""

    def answer(self, context: Context) -> float:
        return cast("KernelBackend", context.backend).launch_floor


def find_devices(launcher: Launcher, scratch: Path) -> DeviceList:
    with Workers(Context(scratch, launcher=launcher)) as workers:
        try:
            return workers.ask(ListDevices(), DeviceList)
        except WorkerError as error:
            raise UnavailableError(f"the OpenCL devices could not be listed: {error}") from None


def testbed_of(device: DeviceInfo, present: Sequence[DeviceInfo], label: str) -> Testbed:
    facts = {"device": device.name, "driver": f"{device.platform} {device.driver}"}
    if device.kind == "cpu":
        facts = host_facts() | facts | {"threads": str(device.compute_units)}
        if device.platform == "Portable Computing Language":
            facts["pinned"] = "yes" if pocl_settings()["POCL_AFFINITY"] == "1" else "no"
    twins = [other for other in present if (other.name, other.platform) == (device.name, device.platform)]
    if place := twins.index(device):
        facts["instance"] = str(place + 1)
    return Testbed(label=label, facts=facts)
