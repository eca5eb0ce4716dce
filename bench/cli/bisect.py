"""`kernelwatch bisect`."""

from typing import Any

import click

from bench.cli.jobs import job_options, measuring
from bench.cli.measure import checkout_of
from bench.cli.output import finish, output_options, rules_option, take_files, take_gate


@click.command()
@click.option("--good", required=True, metavar="GIT_REF", help="A commit from before the slowdown.")
@click.option("--bad", default="HEAD", show_default=True, metavar="GIT_REF", help="A commit that is slower.")
@job_options
@click.option("--forecast", "gpu", metavar="NAME", help="Go by the forecast for this GPU, and time nothing.")
@click.option(
    "--time-limit",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="Stop after about this long, and report the commits that are left.",
)
@rules_option
@output_options
def bisect(good: str, bad: str, gpu: str | None, time_limit: float | None, **options: Any) -> None:
    """Find the commit that made a case slower."""
    from bench.pipeline.bisect import bisect as find_culprits

    files, (gate, _) = take_files(options), take_gate(options)
    with checkout_of(options["suite"], good) as checkout, measuring(rules=gate.rules, **options) as job:
        runs = find_culprits(job, checkout, good, bad, seconds=time_limit, gpu=gpu)
    finish(runs, files)
