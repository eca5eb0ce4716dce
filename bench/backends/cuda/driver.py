"""Calls into NVIDIA's driver, its errors in plain words, and the cards that it sees."""

from collections.abc import Callable
from typing import Any

from cuda.bindings import driver as cuda

from bench.backends.kernel.nvml import driver_release
from bench.measure.protocol import DeviceInfo, DeviceList, Fault

_OLDEST_DRIVER = 13000
_EXPLANATIONS = {
    "ILLEGAL_ADDRESS": "a kernel read or wrote an illegal address; `kernelwatch check` can find the line",
    "MISALIGNED_ADDRESS": "a kernel read or wrote a misaligned address",
    "OUT_OF_MEMORY": "the GPU is out of memory",
    "ASSERT": "an assertion in a kernel failed",
    "LAUNCH_FAILED": "a kernel trapped, or went outside its shared memory",
    "LAUNCH_TIMEOUT": "a kernel ran for longer than the display's watchdog allows",
    "LAUNCH_OUT_OF_RESOURCES": "a block needs more registers than a multiprocessor has; make it smaller",
    "COOPERATIVE_LAUNCH_TOO_LARGE": "the grid is too large for all its blocks to synchronise",
}


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """The function's result, without its status."""
    status, *results = function(*arguments)
    if status:
        meaning = _EXPLANATIONS.get(status.name.removeprefix("CUDA_ERROR_"), f"{function.__name__} failed")
        raise Fault(f"{meaning} ({status.name})")
    return results[0] if len(results) == 1 else results


def attribute(card: Any, name: str) -> int:
    return int(
        call(cuda.cuDeviceGetAttribute, getattr(cuda.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}"), card)
    )


def card_name(card: Any) -> str:
    return str(call(cuda.cuDeviceGetName, 256, card).partition(b"\0")[0].decode().strip())


def list_cards() -> DeviceList:
    """Where there is none, `drivers` says why."""
    try:
        version = call(cuda.cuDriverGetVersion)
        (status,) = cuda.cuInit(0)
    except (RuntimeError, OSError):
        return DeviceList([], "NVIDIA's driver is not installed")
    if status:
        return DeviceList([], f"NVIDIA's driver found no GPU that it can use ({status.name})")
    release = f"{version // 1000}.{version % 1000 // 10}"
    if version < _OLDEST_DRIVER:
        return DeviceList([], f"NVIDIA's driver is for CUDA {release}; version 580 or later is needed")
    cards = [call(cuda.cuDeviceGet, index) for index in range(call(cuda.cuDeviceGetCount))]
    infos = [
        DeviceInfo(
            index=index,
            name=card_name(card),
            kind="gpu",
            platform="CUDA",
            driver=driver_release() or release,
            compute_units=attribute(card, "MULTIPROCESSOR_COUNT"),
            memory=call(cuda.cuDeviceTotalMem, card),
            cache=attribute(card, "L2_CACHE_SIZE"),
            fp64=True,
        )
        for index, card in enumerate(cards)
    ]
    return DeviceList(infos, f"CUDA {release}")
