"""What was slow to compute in one worker, kept on disk for the later ones of the same run."""

import hashlib
import pickle
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

_WORTH_SECONDS = 0.1
_DISK_BYTES_PER_SECOND = 50e6


def remember(
    scratch: Path, key: object, compute: Callable[[], T], size: Callable[[T], int] = lambda _: 0
) -> T:
    """Only workers read these pickles, and they all run the same suite's code."""
    file = scratch / f"{hashlib.sha256(repr(key).encode()).hexdigest()}.pickle"
    if file.exists():
        with file.open("rb") as stream:
            kept: T = pickle.load(stream)
        return kept
    start = time.perf_counter()
    value = compute()
    if time.perf_counter() - start > _WORTH_SECONDS + size(value) / _DISK_BYTES_PER_SECOND:
        with file.with_suffix(".draft").open("wb") as draft:
            pickle.dump(value, draft, pickle.HIGHEST_PROTOCOL)
        file.with_suffix(".draft").replace(file)
    return value
