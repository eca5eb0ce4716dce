"""`kernelwatch forecast`."""

from typing import Any

import click

from bench.cli.jobs import case_options, measuring, tolerance_option
from bench.cli.measure import checkout_of
from bench.cli.output import finish, forecast_gate_option, output_options, rules_option, take_files, take_gate


@click.command()
@click.option("--base", required=True, metavar="GIT_REF", help="The commit to compare the working tree with.")
@click.option(
    "--gpu", default="h100", show_default=True, metavar="NAME", help="A built-in profile, or a file."
)
@case_options
@tolerance_option
@forecast_gate_option
@rules_option
@output_options
def forecast(base: str, gpu: str, **options: Any) -> None:
    """Say what the working tree's changes do on a GPU, and why. Nothing is timed."""
    from bench.analysis.forecast.suite import forecast_suite
    from bench.analysis.profile import load_profile
    from bench.pipeline.measuring import Base, paired_trees

    profile = load_profile(gpu)
    files, (gate, _) = take_files(options), take_gate(options)
    with (
        checkout_of(options["suite"], base) as checkout,
        measuring(**options) as job,
        paired_trees(Base(checkout, base), job.launcher) as pairing,
    ):
        run = forecast_suite(job, pairing, profile)
    finish([run], files, gate)
