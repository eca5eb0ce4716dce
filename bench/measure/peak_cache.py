"""A device's ceilings take seconds to measure and seldom change, so they are kept for a week."""

import os
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from platformdirs import user_cache_path

from bench import __version__
from bench.compact_json import UNREADABLE, dump
from bench.model import Peak, Testbed

_SECONDS_KEPT = 7 * 86400
_SECONDS_KEPT_IF_DISTURBED = 3600


def recall_peak(testbed: Testbed) -> Peak | None:
    with suppress(OSError, *UNREADABLE):
        if time.time() - _file(testbed).stat().st_mtime < _SECONDS_KEPT:
            return msgspec.json.decode(_file(testbed).read_bytes(), type=Peak)
    return None


def remember_peak(testbed: Testbed, peak: Peak, *, disturbed: bool = False) -> Peak:
    """Ceilings that were measured beside other work may be too low, and are filed as nearly expired."""
    with suppress(OSError):  # HOME may be read-only.
        _file(testbed).parent.mkdir(parents=True, exist_ok=True)
        _file(testbed).write_bytes(dump(peak))
        if disturbed:
            os.utime(_file(testbed), (then := time.time() - _SECONDS_KEPT + _SECONDS_KEPT_IF_DISTURBED, then))
    return peak


def _file(testbed: Testbed) -> Path:
    return user_cache_path("kernelwatch") / f"peak-{__version__}-{testbed.fingerprint}.json"
