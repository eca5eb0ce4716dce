"""Device selectors, as SYCL users write them."""

import logging
import re
from collections.abc import Sequence

from bench.errors import InputError, UnavailableError
from bench.measure.protocol import DeviceInfo, DeviceList

INSTALL_ADVICE = (
    "For the CPU, install PoCL: `apt-get install pocl-opencl-icd` on Debian or Ubuntu, `dnf install pocl` "
    "on Fedora, or conda-forge's `pocl`. For a GPU, install its maker's OpenCL driver; a container also "
    "needs `--gpus all` (NVIDIA) or `--device=/dev/dri` (AMD, Intel)."
)
_KINDS = {
    "cpu": "cpu",
    "gpu": "gpu",
    "acc": "accelerator",
    "accelerator": "accelerator",
    "fpga": "accelerator",
}

_log = logging.getLogger(__name__)


def select(selector: str | None, found: DeviceList) -> tuple[list[DeviceInfo], list[str]]:
    """The devices, and a notice for each entry that gave none. By default the first GPU, else any."""
    if not selector or not selector.strip():
        if not found.devices:
            raise UnavailableError(f"no OpenCL device was found ({found.drivers}). {INSTALL_ADVICE}")
        return [min(found.devices, key=lambda device: device.kind != "gpu")], []
    wanted, refused, notices = [], [], []
    entries = [entry.strip() for entry in selector.split(";") if entry.strip()]
    foreign = [entry for entry in entries if _terms(entry.removeprefix("!"), found.devices) is None]
    if foreign == entries:
        raise InputError(
            f"device '{selector}' has no OpenCL entry; try opencl:gpu, cpu, all or part of a name"
        )
    if all(entry.startswith("!") for entry in entries if entry not in foreign):
        entries.append("all")
    for entry in entries:
        if entry in foreign:
            notices.append(f"Skipped device '{entry}': only OpenCL devices can be used.")
        for term in _terms(entry.removeprefix("!"), found.devices) or ():
            matched = [device for device in found.devices if _matches(term, device)]
            if entry.startswith("!"):
                refused += matched
            elif matched:
                wanted += matched
            else:
                notices.append(f"No OpenCL device matches '{term}'.")
    chosen = [device for device in dict.fromkeys(wanted) if device not in refused]
    if not chosen:
        present = ", ".join(f"opencl:{d.index} {d.name} ({d.kind})" for d in found.devices) or "none"
        raise UnavailableError(
            f"no OpenCL device matches '{selector}'. Devices: {present}. Drivers: {found.drivers}. "
            + INSTALL_ADVICE
        )
    for notice in notices:
        _log.warning("%s", notice)
    return chosen, notices


def _terms(entry: str, devices: Sequence[DeviceInfo]) -> list[str] | None:
    """What an entry asks of OpenCL; None where it is for another back end."""
    lowered = entry.lower()
    backend = re.fullmatch(r"([\w*]+):(.*)", lowered)
    # AMD's device names hold colons.
    if not backend or any(lowered in device.name.lower() for device in devices):
        return None if re.fullmatch(r"ext_\w+|level_zero", lowered) else [lowered]
    return [term.strip() for term in backend[2].split(",")] if backend[1] in ("opencl", "*") else None


def _matches(term: str, device: DeviceInfo) -> bool:
    if term in ("all", "*", "opencl"):
        return True
    if term in _KINDS:
        return device.kind == _KINDS[term]
    # A long number, such as 4090, is part of a name.
    if term.isdecimal() and len(term) < 3:
        return device.index == int(term)
    return bool(term) and term in f"{device.name}\n{device.platform}".lower()
