"""`kernelwatch calibrate`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bench.cli.jobs import job_options, measuring

if TYPE_CHECKING:
    from bench.measure.calibration import Calibration


@click.command()
@job_options
@click.option("--runs", type=click.IntRange(1), default=10, show_default=True, help="Comparisons to make.")
@click.option(
    "--json", "json_path", type=click.Path(dir_okay=False, path_type=Path), help="Write it as JSON."
)
def calibrate(runs: int, json_path: Path | None, **options: Any) -> None:
    """Measure this runner's false alarms, and the smallest change that it can see."""
    from bench.destination import open_for_writing
    from bench.measure import calibration

    with measuring(**options) as job:
        found = calibration.calibrate(job, runs)
    _show(found)
    if json_path:
        with open_for_writing(json_path) as file:
            json.dump({"version": 1} | asdict(found), file, indent=2)
    if found.failed:
        sys.exit(1)


def _show(found: "Calibration") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from bench.model import TIME
    from bench.stats.sensitivity import CHANGES, POWER

    figures = ("False alarms", "Called same", "Noise of a round", "Smallest change")
    table = Table(
        Column("Benchmark", overflow="fold"),
        *(Column(title, justify="right") for title in figures),
        box=box.SIMPLE_HEAD,
    )
    for case in found.cases:
        table.add_row(
            case.name if case.metric == TIME else f"{case.name} ({case.metric})",
            f"{case.false_alarms} of {found.runs}",
            f"{case.same} of {found.runs}",
            f"{case.noise:.1%}",
            f"{case.smallest_visible:.1%}" if case.smallest_visible else f"over {CHANGES[-1]:.0%}",
        )
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(table)
    low, high = found.false_alarm_interval
    console.print(
        f"{found.false_alarms} of {found.runs} comparisons of identical code raised a false alarm "
        f"(95% interval {low:.1%} to {high:.1%}).\n"
        f"The smallest change is the slowdown found {POWER:.0%} of the time when added to this noise."
    )
    for name, message in found.failed.items():
        console.print(f"{name} failed: {message}")
