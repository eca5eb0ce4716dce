from types import SimpleNamespace

import pynvml
import pytest

from bench.backends.kernel.nvml import Monitor


@pytest.fixture
def card(monkeypatch):
    """The second of two cards. No real one can be made to throttle without changing its settings."""
    state = SimpleNamespace(reasons=0, clock=1980, processes=1)
    answers = {
        "nvmlInit": lambda: None,
        "nvmlDeviceGetCount": lambda: 2,
        "nvmlDeviceGetHandleByIndex": lambda index: index,
        "nvmlDeviceGetPciInfo": lambda card: SimpleNamespace(domain=card, bus=7),
        "nvmlDeviceGetCurrentClocksThrottleReasons": lambda card: state.reasons * card,
        "nvmlDeviceGetClockInfo": lambda card, kind: state.clock,
        "nvmlDeviceGetMaxClockInfo": lambda card, kind: 1980,
        "nvmlDeviceGetComputeRunningProcesses": lambda card: [None] * state.processes,
    }
    for name, answer in answers.items():
        monkeypatch.setattr(pynvml, name, answer)
    return state


@pytest.mark.parametrize(
    ("reasons", "clock", "said"),
    [
        (pynvml.nvmlClocksThrottleReasonSwPowerCap, 1410, "its power limit, to 1410 of 1980 MHz"),
        (pynvml.nvmlClocksThrottleReasonHwThermalSlowdown | 8, 900, "heat, to 900 of 1980 MHz"),
        (pynvml.nvmlClocksThrottleReasonSwPowerCap, 1980, None),
        (pynvml.nvmlClocksThrottleReasonGpuIdle, 345, None),
        (pynvml.nvmlClocksThrottleReasonApplicationsClocksSetting, 1410, None),
    ],
)
def test_only_a_clock_that_was_forced_down_counts_as_throttling(card, reasons, clock, said):
    card.reasons, card.clock = reasons, clock
    assert Monitor(1, 7).throttling() == (said and f"the GPU was throttled by {said}")
    assert Monitor(0, 7).throttling() is None


def test_our_own_process_is_not_another(card):
    assert Monitor(1, 7).other_processes() == 0
    card.processes = 3
    assert Monitor(1, 7).other_processes() == 2


def test_a_card_that_nvml_does_not_know_has_nothing_to_say():
    monitor = Monitor(-1, -1)
    assert (monitor.throttling(), monitor.other_processes()) == (None, 0)
