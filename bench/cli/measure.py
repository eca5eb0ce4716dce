"""`kernelwatch run` and `kernelwatch compare`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bench.cli.jobs import job_options, measuring
from bench.cli.output import (
    analysis_gate_options,
    finish,
    gate_options,
    output_options,
    rules_option,
    take_files,
    take_gate,
)
from bench.errors import InputError

if TYPE_CHECKING:
    from bench.git.checkout import Checkout

_peak = click.option(
    "--peak/--no-peak", default=True, help="Measure the device's ceilings, to show each case's share of them."
)


@click.command()
@job_options
@click.option("--counters", is_flag=True, help="Also count what each kernel does on a GPU, for the history.")
@_peak
@rules_option
@output_options
def run(counters: bool, **options: Any) -> None:
    """Check and time a suite: a YAML file (default kernelwatch.yml) or builtin:NAME."""
    from bench.pipeline.analysing import Analysis
    from bench.pipeline.measuring import measure

    files, (gate, _) = take_files(options), take_gate(options)
    analysis = replace(Analysis.asked_for("true" if counters else None, gate), count=counters)
    with measuring(rules=gate.rules, **options) as job:
        runs = measure(job, analysis=analysis)
    finish(runs, files, gate, analysis.diagnostics)


@click.command()
@click.option("--base", required=True, metavar="GIT_REF", help="The commit to compare the working tree with.")
@job_options
@click.option("--all", "measure_all", is_flag=True, help="Compare unchanged cases too.")
@click.option(
    "--bench-on",
    metavar="GIT_REF",
    help="Take the suite, hooks and data for both sides from head, base or this ref.",
)
@click.option(
    "--base-cache",
    "cache",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Keep the base's build in this folder, for the next comparison with the same base.",
)
@click.option(
    "--forecast",
    metavar="NAME",
    help="Also forecast the changes on this GPU, a built-in profile or a file. "
    "With 'none', a regression's causes are not sought either.",
)
@click.option("--sanitise", is_flag=True, help="Also run the sanitiser on the changed kernels.")
@gate_options
@analysis_gate_options
@_peak
@output_options
def compare(
    base: str, measure_all: bool, cache: Path | None, forecast: str | None, sanitise: bool, **options: Any
) -> None:
    """Measure the working tree against a commit, in alternation."""
    from bench.pipeline.analysing import Analysis
    from bench.pipeline.measuring import Base, measure

    files, (gate, rule_files) = take_files(options), take_gate(options)
    bench_on = options.pop("bench_on")
    analysis = Analysis.asked_for(forecast, gate, sanitise=sanitise or None)
    with checkout_of(options["suite"], base) as checkout, measuring(rules=gate.rules, **options) as job:
        runs = measure(job, Base(checkout, base, bench_on, measure_all, cache=cache), analysis=analysis)
        gate = replace(gate, base_rules=rule_files.read_commit(checkout, checkout.commit(base).sha))
    finish(runs, files, gate, analysis.diagnostics)


def checkout_of(suite: str, ref: str) -> "Checkout":
    """The repository in which a suite's other commits are found."""
    from bench.git.checkout import Checkout

    path = Path(suite).absolute()
    if checkout := (path.is_file() and Checkout.find(path)) or Checkout.find(Path.cwd()):
        return checkout
    raise InputError(f"{suite} is not in a git repository, so there is no '{ref}' to compare with")
