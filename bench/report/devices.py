"""Devices by the names that people use for them, without the driver's jargon."""

import re

from bench.model import Testbed

_CPU_DRIVERS = {"Portable Computing Language": "PoCL", "Intel": "Intel OpenCL", "Oclgrind": "Oclgrind"}
_JARGON = re.compile(
    r"\((?:R|TM)\)|@ [\d.]+ ?GHz|[- ](?:\d+ ?GB|HBM\w*|SXM\d?|PCIe|\d+-Core|Processor|CPU(?= \S))\b",
    re.IGNORECASE,
)


def is_cpu(testbed: Testbed) -> bool:
    """Whether kernels ran on the processor. A program that was timed there may have used a GPU as well."""
    return "cpu" in testbed.facts and "driver" in testbed.facts


def is_gpu(testbed: Testbed) -> bool:
    return "device" in testbed.facts and "cpu" not in testbed.facts


def device_name(testbed: Testbed) -> str:
    """`CPU (PoCL)`, `NVIDIA H100` or `AMD EPYC 7763`; empty where the machine is unknown."""
    if is_cpu(testbed):
        known = [name for start, name in _CPU_DRIVERS.items() if testbed.facts["driver"].startswith(start)]
        return f"CPU ({known[0]})" if known else "CPU"
    hardware = testbed.facts.get("device") or testbed.facts.get("cpu") or ""
    return re.sub(" +", " ", _JARGON.sub("", hardware)).strip(" ") or hardware


def gpu_name(profile: str) -> str:
    """A forecast's profile as the card's name: `h100` is `H100`, and `rtx4090` is `RTX 4090`."""
    if match := re.fullmatch(r"(rtx|gtx|rx)?-?([a-z]{0,2}\d+[a-z]{0,3})", profile):
        return " ".join(filter(None, match.groups())).upper()
    return profile
