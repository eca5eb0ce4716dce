"""What NVML knows of an NVIDIA card while it is timed. Nothing here changes a setting."""

from contextlib import suppress
from typing import Any

import pynvml

_THROTTLE_REASONS = {
    pynvml.nvmlClocksThrottleReasonSwPowerCap: "its power limit",
    pynvml.nvmlClocksThrottleReasonSwThermalSlowdown: "heat",
    pynvml.nvmlClocksThrottleReasonHwThermalSlowdown: "heat",
    pynvml.nvmlClocksThrottleReasonHwPowerBrakeSlowdown: "its power supply",
    pynvml.nvmlClocksThrottleReasonHwSlowdown: "its hardware",
}


def driver_release() -> str | None:
    with suppress(pynvml.NVMLError):
        pynvml.nvmlInit()
        return str(pynvml.nvmlSystemGetDriverVersion())
    return None


class Monitor:
    """Says nothing where NVML is absent or refuses, as it does for parts of a shared card."""

    def __init__(self, pci_domain: int, pci_bus: int) -> None:
        self._card: Any = None
        self._said: dict[str, str] = {}
        """The first reading for each reason, so that a case gets one note and not one for each round."""
        with suppress(pynvml.NVMLError):
            pynvml.nvmlInit()
            for card in map(pynvml.nvmlDeviceGetHandleByIndex, range(pynvml.nvmlDeviceGetCount())):
                place = pynvml.nvmlDeviceGetPciInfo(card)
                if (place.domain, place.bus) == (pci_domain, pci_bus):
                    self._card = card

    def throttling(self) -> str | None:
        if self._card is None:
            return None
        with suppress(pynvml.NVMLError):
            active = pynvml.nvmlDeviceGetCurrentClocksThrottleReasons(self._card)
            if reason := next((text for bit, text in _THROTTLE_REASONS.items() if active & bit), None):
                clock = pynvml.nvmlDeviceGetClockInfo(self._card, pynvml.NVML_CLOCK_SM)
                top = pynvml.nvmlDeviceGetMaxClockInfo(self._card, pynvml.NVML_CLOCK_SM)
                if clock < top:
                    said = f"the GPU was throttled by {reason}, to {clock} of {top} MHz"
                    return self._said.setdefault(reason, said)
        return None

    def other_processes(self) -> int:
        """Inside a container our own process has another number, so they are counted and not named."""
        if self._card is None:
            return 0
        with suppress(pynvml.NVMLError):
            return max(len(pynvml.nvmlDeviceGetComputeRunningProcesses(self._card)) - 1, 0)
        return 0
