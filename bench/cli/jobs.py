"""The options that describe a measuring job, and its progress bar."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from bench.cli.output import all_of

if TYPE_CHECKING:
    from bench.measure.job import Job


def percent(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    from bench.suite.rules import percentage

    try:
        return None if text is None else percentage(text)
    except ValueError:
        raise click.BadParameter(f"'{text}' is not a percentage over 0, such as 2%") from None


case_options = all_of(
    click.argument("suite", default="kernelwatch.yml"),
    click.option("--filter", metavar="REGEX", help="Only the cases whose names match."),
    click.option("--shard", metavar="I/N", help="Only the I-th of N even parts of the suite."),
)
tolerance_option = click.option(
    "--tolerance", metavar="PERCENT", callback=percent, help="For benchmarks that set none."
)
job_options = all_of(
    case_options,
    click.option("--device", metavar="SELECTOR", help="cpu, gpu, all, opencl:1, or part of a name."),
    click.option("--testbed", "label", default="", metavar="LABEL", help="Your name for this machine."),
    click.option(
        "--budget",
        type=click.FloatRange(0, 86400, min_open=True),
        metavar="SECONDS",
        help="Sampling time for each case.",
    ),
    tolerance_option,
)
"""The options that `measuring` takes."""


@contextmanager
def measuring(shard: str | None, **options: Any) -> "Iterator[Job]":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    from bench.measure.job import Job
    from bench.processes import stop_on_signals
    from bench.suite.load import parse_shard

    stop_on_signals()
    console = Console(stderr=True)
    columns = (
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    # It is drawn between rounds alone: a thread that redrew it would compete with the kernels.
    with Progress(
        *columns, console=console, transient=True, auto_refresh=False, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("starting", total=None)

        def progress(activity: str, done: int, total: int) -> None:
            shown = "".join(filter(str.isprintable, activity))
            bar.update(task, description=shown, completed=done, total=total, refresh=True)

        yield Job(shard=parse_shard(shard) if shard else None, progress=progress, **options)
