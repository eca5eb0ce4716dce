"""Find the OpenCL drivers, NVIDIA's among them, and list their devices."""

import ctypes
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import pyopencl as cl

from bench.measure.protocol import DeviceInfo, DeviceList

_SYSTEM_VENDORS = Path("/etc/OpenCL/vendors")
_NVIDIA_LIBRARIES = ("libnvidia-opencl.so.1", "/usr/local/nvidia/lib64/libnvidia-opencl.so.1")

_CUDA_L2_CACHE_SIZE = 38


def list_devices(scratch: Path) -> DeviceList:
    seen = "; ".join(
        f"{place}: {', '.join(file.name for file in _icd_files(place)) or 'no .icd file'}"
        for place in _vendor_folders()
    )
    infos = [
        DeviceInfo(
            index,
            device.name.strip(),
            device_kind(device),
            device.platform.name.strip(),
            device.driver_version.strip(),
            device.max_compute_units,
            device.global_mem_size,
            last_level_cache(device),
            "cl_khr_fp64" in device.extensions,
            _board(device),
        )
        for index, device in enumerate(all_devices(scratch))
    ]
    return DeviceList(infos, seen)


def device_kind(device: cl.Device) -> str:
    if device.type & cl.device_type.GPU:
        return "gpu"
    return "cpu" if device.type & cl.device_type.CPU else "accelerator"


def last_level_cache(device: cl.Device) -> int:
    return max(int(device.global_mem_cache_size), _nvidia_cache(device))


def nvidia_pci(device: cl.Device) -> tuple[int, int] | None:
    if "cl_nv_device_attribute_query" in device.extensions:
        with suppress(cl.Error):
            return device.pci_domain_id_nv, device.pci_bus_id_nv
    return None


def _board(device: cl.Device) -> str:
    if "cl_amd_device_attribute_query" in device.extensions:
        with suppress(cl.Error):
            board = str(device.board_name_amd).strip()
            return "" if board == device.name.strip() else board
    return ""


@cache
def all_devices(scratch: Path) -> list[cl.Device]:
    if sys.platform == "linux" and not os.environ.get("OCL_ICD_VENDORS"):
        _name_drivers(scratch)
    try:
        platforms = cl.get_platforms()
    except cl.LogicError:
        return []
    # A driver that the loader finds by two routes lists its devices twice.
    return list(dict.fromkeys(device for platform in platforms for device in platform.get_devices()))


def _nvidia_cache(device: cl.Device) -> int:
    """OpenCL gets the sum of an NVIDIA card's first-level caches; CUDA's driver knows the second level."""
    if "NVIDIA" not in device.platform.name:
        return 0
    try:
        cuda = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return 0
    cuda.cuInit(0)
    card, size, name = ctypes.c_int(), ctypes.c_int(), ctypes.create_string_buffer(256)
    ordinal = 0
    while not size.value and cuda.cuDeviceGet(ctypes.byref(card), ordinal) == 0:
        if cuda.cuDeviceGetName(name, len(name), card) == 0 and name.value.decode() == device.name:
            cuda.cuDeviceGetAttribute(ctypes.byref(size), _CUDA_L2_CACHE_SIZE, card)
        ordinal += 1
    return size.value


def _vendor_folders() -> list[Path]:
    if chosen := os.environ.get("OCL_ICD_VENDORS"):
        return [Path(chosen)]
    conda = Path(os.environ.get("CONDA_PREFIX", sys.prefix), "etc/OpenCL/vendors")
    return [_SYSTEM_VENDORS, conda] if conda.is_dir() else [_SYSTEM_VENDORS]


def _icd_files(place: Path) -> list[Path]:
    return [place] if place.is_file() else sorted(place.glob("*.icd"))


def _name_drivers(scratch: Path) -> None:
    """Give the loader a private list of drivers. Containers get NVIDIA's library without its .icd file."""
    files = [file for place in _vendor_folders() for file in _icd_files(place)]
    vendors = Path(tempfile.mkdtemp(dir=scratch))
    for file in files:
        shutil.copyfile(file, vendors / file.name)
    if not any(b"nvidia" in file.read_bytes() for file in files):
        for library in _NVIDIA_LIBRARIES:
            try:
                ctypes.CDLL(library)
            except OSError:
                continue
            (vendors / "nvidia.icd").write_text(library + "\n")
            break
    os.environ["OCL_ICD_VENDORS"] = str(vendors)
