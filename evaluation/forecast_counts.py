"""The emulator's counts for each variant of the forecast's corpus. They take a second or two each."""

import argparse
import pickle
import tempfile
from collections.abc import Iterable
from pathlib import Path

from bench.analysis.forecast.counters import CaseCounts
from bench.analysis.forecast.counting import Counting
from bench.analysis.profile import Profile
from bench.analysis.ptx.syntax import CannotEmulate
from bench.measure.protocol import Fault
from evaluation.forecast_pairs import Kernel

Counted = dict[str, CaseCounts | str]
"""By variant. A string says why it has no counts."""


def add_cache_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cache", type=Path, help="a folder to keep counts in; empty it when the code that counts changes"
    )


def count_all(kernels: Iterable[Kernel], profile: Profile, cache: Path | None) -> Counted:
    counted: Counted = {}
    for kernel in kernels:
        file = cache and cache / f"{profile.name}-{kernel.name}.pickle"
        own = pickle.loads(file.read_bytes()) if file and file.exists() else _count(kernel, profile)
        if file:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(pickle.dumps(own))
        counted |= own
    return counted


def _count(kernel: Kernel, profile: Profile) -> Counted:
    counted: Counted = {}
    last = None
    with tempfile.TemporaryDirectory() as folder:
        for variant in kernel.variants.values():
            try:
                last = Counting(*variant.load(Path(folder)), profile, Path(folder), last)
                counted[variant.name] = last.count()
            except (CannotEmulate, Fault) as error:
                counted[variant.name] = str(error)
    return counted
