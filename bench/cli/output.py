"""How every command that has results ends: files first, then the table, then the exit status."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

if TYPE_CHECKING:
    from bench.model import Run

Command = TypeVar("Command", bound=Callable[..., object])

_FILE = click.Path(dir_okay=False, writable=True, readable=False, path_type=Path)


def output_options(command: Command) -> Command:
    """Adds `--json` and `--csv`, which arrive as `json_path` and `csv_path`."""
    as_json = click.option("--json", "json_path", type=_FILE, help="Write the results as JSON.")
    as_csv = click.option("--csv", "csv_path", type=_FILE, help="Write the results as CSV.")
    return as_json(as_csv(command))


def finish(runs: "Sequence[Run]", json_path: Path | None, csv_path: Path | None) -> None:
    """Exits with status 1 where a case failed or a comparison is over the fail threshold."""
    from bench.document import write_document
    from bench.report.csv import write_results
    from bench.report.merge import Merged
    from bench.report.terminal import print_report

    try:
        if json_path:
            write_document(runs, json_path)
        if csv_path:
            write_results(runs, csv_path)
    finally:
        # What took minutes to measure is still shown when a file cannot be written.
        print_report(Merged(tuple(runs)))
    if any(run.failed or any(comparison.fails for comparison in run.comparisons) for run in runs):
        sys.exit(1)
