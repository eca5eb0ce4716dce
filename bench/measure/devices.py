"""The manager's view of the devices: which there are, whether they work, and what testbed each is."""

from collections.abc import Sequence
from pathlib import Path

from bench.errors import UnavailableError
from bench.measure.host import host_facts
from bench.measure.protocol import Assignment, DeviceInfo, DeviceList, ListDevices, TryDevice
from bench.measure.workers import WorkerError, Workers, pocl_settings
from bench.model import Testbed
from bench.processes import Launcher


def find_devices(launcher: Launcher, scratch: Path) -> DeviceList:
    with Workers(launcher, Assignment(scratch)) as workers:
        try:
            return workers.ask(ListDevices(), DeviceList)
        except WorkerError as error:
            raise UnavailableError(f"the OpenCL devices could not be listed: {error}") from None


def launch_floor(workers: Workers, device: DeviceInfo) -> float:
    """A driver can list a device that it can't build for, so this comes before any trust in it."""
    try:
        return workers.ask(TryDevice(), float)
    except WorkerError as error:
        raise UnavailableError(f"{device.name} ({device.platform}) does not work: {error}") from None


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
