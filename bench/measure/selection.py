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
    if all(_terms(entry.removeprefix("!"), found.devices, "opencl") is None for entry in _entries(selector)):
        raise InputError(
            f"device '{selector}' has no OpenCL entry; try opencl:gpu, cpu, all or part of a name"
        )
    chosen, notices = _choose(selector, found.devices, "opencl")
    if not chosen:
        present = (
            ", ".join(f"opencl:{d.index} {d.board or d.name} ({d.kind})" for d in found.devices) or "none"
        )
        raise UnavailableError(
            f"no OpenCL device matches '{selector}'. Devices: {present}. Drivers: {found.drivers}. "
            + INSTALL_ADVICE
        )
    for notice in notices:
        _log.warning("%s", notice)
    return chosen, notices


def matching(selector: str, devices: Sequence[DeviceInfo], backend: str) -> list[DeviceInfo]:
    """Those of one back end's devices that a selector names, which may be none."""
    return _choose(selector, devices, backend)[0]


def _choose(selector: str, devices: Sequence[DeviceInfo], backend: str) -> tuple[list[DeviceInfo], list[str]]:
    wanted, refused, notices = [], [], []
    entries = _entries(selector)
    ours = [entry for entry in entries if _terms(entry.removeprefix("!"), devices, backend) is not None]
    if ours and all(entry.startswith("!") for entry in ours):
        entries.append("all")
    for entry in entries:
        terms = _terms(entry.removeprefix("!"), devices, backend)
        if terms is None:
            notices.append(f"Skipped device '{entry}': only OpenCL devices can be used for OpenCL cases.")
        for term in terms or ():
            matched = [device for device in devices if term == backend or _matches(term, device)]
            if entry.startswith("!"):
                refused += matched
            elif matched:
                wanted += matched
            else:
                notices.append(f"No OpenCL device matches '{term}'.")
    return [device for device in dict.fromkeys(wanted) if device not in refused], notices


def _entries(selector: str) -> list[str]:
    return [entry.strip() for entry in selector.split(";") if entry.strip()]


def _terms(entry: str, devices: Sequence[DeviceInfo], backend: str) -> list[str] | None:
    """What an entry asks of a back end; None where it is for another."""
    lowered = entry.lower()
    prefixed = re.fullmatch(r"([\w*]+):(.*)", lowered)
    # AMD's device names hold colons.
    if not prefixed or any(lowered in device.name.lower() for device in devices):
        return None if re.fullmatch(r"ext_\w+|level_zero", lowered) else [lowered]
    return [term.strip() for term in prefixed[2].split(",")] if prefixed[1] in (backend, "*") else None


def _matches(term: str, device: DeviceInfo) -> bool:
    if term in ("all", "*"):
        return True
    if term in _KINDS:
        return device.kind == _KINDS[term]
    # A long number, such as 4090, is part of a name.
    if term.isdecimal() and len(term) < 3:
        return device.index == int(term)
    return bool(term) and term in f"{device.name}\n{device.board}\n{device.platform}".lower()
