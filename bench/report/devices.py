"""Devices by the names that people use for them, without the driver's jargon."""

import re

from bench.model import UNKNOWN_FINGERPRINT, Testbed

_CPU_DRIVERS = {"Portable Computing Language": "PoCL", "Intel": "Intel OpenCL", "Oclgrind": "Oclgrind"}
_JARGON = re.compile(r"\((?:R|TM)\)|\b(?:\d+ ?GB|HBM\w*|SXM\d?|PCIe)\b", re.IGNORECASE)


def is_cpu(testbed: Testbed) -> bool:
    """Only a testbed that runs on the processor has it among its facts."""
    return "cpu" in testbed.facts


def device_name(testbed: Testbed) -> str:
    """`CPU (PoCL)`, `CPU` or `NVIDIA H100`; empty where the machine is unknown."""
    if testbed.fingerprint == UNKNOWN_FINGERPRINT:
        return ""
    if not is_cpu(testbed):
        plain = " ".join(re.sub(r"-(?=\s|$)", " ", _JARGON.sub(" ", testbed.hardware)).split())
        return plain or testbed.hardware
    driver = testbed.facts.get("driver", "")
    known = [name for start, name in _CPU_DRIVERS.items() if driver.startswith(start)]
    return f"CPU ({known[0]})" if known else "CPU"


def gpu_name(profile: str) -> str:
    """A forecast's profile as the card's name: `h100` is `H100`, and `rtx4090` is `RTX 4090`."""
    if match := re.fullmatch(r"(rtx|gtx|rx)?-?([a-z]{0,2}\d+[a-z]{0,3})", profile):
        return " ".join(filter(None, match.groups())).upper()
    return profile
