"""How often, and how soon, a paired comparison finds +5% in a NumPy callable. The peer is the same code under
pytest-benchmark, wrapped as a command. The null is a neutral edit.
"""

import statistics
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click

from bench.model import Run
from evaluation.programs import Project, alarms, pytest_benchmark, trials
from evaluation.tables import Row, print_table, share

_SLOWER = ("range(20)", "range(21)")
_NEUTRAL = ("12345", "54321")
_MIXER = """
import numpy as np

UNUSED = 12345
START = np.linspace(1, 2, 8192)

def mix():
    values = START
    for _ in range(20):
        values = np.sqrt(values + 1)
    return values
"""
_CALLABLE = Project(
    "A NumPy callable",
    {"mixer.py": _MIXER, "cases.py": "from mixer import mix\n\ndef set_up():\n    return mix\n"},
    {"python": "cases.py:set_up"},
)


def _timed(project: Project, folder: Path, edit: tuple[str, str], count: int) -> tuple[list[Run], float]:
    """The runs, and the median seconds of one."""
    runs, seconds = [], []
    for _ in range(count):
        start = time.monotonic()
        runs += trials(project, folder, edit, 1)
        seconds.append(time.monotonic() - start)
    return runs, statistics.median(seconds)


def _rows(folder: Path, slow_runs: int, null_runs: int, peer_runs: int) -> Iterator[Row]:
    slow, seconds = _timed(_CALLABLE, folder / "slow", _SLOWER, slow_runs)
    size = statistics.median(run.comparisons[0].ratio or 1 for run in slow) - 1
    yield (
        f"+5% found (measured {size:+.1%})",
        "≥ 95%",
        share(alarms(slow)),
        statistics.fmean(alarms(slow)) >= 0.95,
    )
    yield "Time to that verdict", "≤ 5 s", f"{seconds:.1f} s", seconds <= 5
    null, seconds = _timed(_CALLABLE, folder / "null", _NEUTRAL, null_runs)
    yield "False alarms", "≤ 1%", share(alarms(null)), statistics.fmean(alarms(null)) <= 0.01
    yield "Time to a verdict on identical code", "≤ 5 s", f"{seconds:.1f} s", seconds <= 5
    if peer_runs:
        peer = pytest_benchmark(None)
        peer = replace(peer, files={**peer.files, "src/mixer/__init__.py": _MIXER})
        runs, seconds = _timed(peer, folder / "peer", _SLOWER, peer_runs)
        yield (
            "+5% found by wrapping pytest-benchmark",
            "none",
            f"{share(alarms(runs))} in {seconds:.1f} s",
            True,
        )


@click.command(help=__doc__)
@click.option("--slow-runs", default=40, show_default=True, type=click.IntRange(1))
@click.option("--null-runs", default=100, show_default=True, type=click.IntRange(1))
@click.option("--peer-runs", default=3, show_default=True, type=click.IntRange(0))
def main(slow_runs: int, null_runs: int, peer_runs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        print_table(_rows(Path(scratch).resolve(), slow_runs, null_runs, peer_runs))


if __name__ == "__main__":
    main()
