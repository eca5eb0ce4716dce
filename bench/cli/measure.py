"""`kernelwatch run` and `kernelwatch compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bench.cli.jobs import job_options, measuring
from bench.cli.output import finish, output_options

if TYPE_CHECKING:
    from bench.model import Run

_html = click.option(
    "--html",
    "html_path",
    type=click.Path(dir_okay=False, writable=True, readable=False, path_type=Path),
    help="Write one self-contained report with plots.",
)
_peak = click.option(
    "--peak/--no-peak", default=True, help="Measure the device's ceilings, to show each case's share of them."
)


@click.command()
@job_options
@_peak
@output_options
@_html
def run(json_path: Path | None, csv_path: Path | None, html_path: Path | None, **options: Any) -> None:
    """Check and time a suite: a YAML file (default kernelwatch.yml) or builtin:NAME."""
    from bench.measure.session import run_suite

    with measuring(**options) as job:
        runs = run_suite(job)
    _finish(runs, json_path, csv_path, html_path)


@click.command()
@click.option("--base", required=True, metavar="GIT_REF", help="The commit to compare the working tree with.")
@job_options
@click.option("--all", "measure_all", is_flag=True, help="Compare unchanged cases too.")
@click.option(
    "--bench-on", metavar="GIT_REF", help="Take the suite, hooks and data for both sides from here."
)
@click.option("--fail-on-alert", is_flag=True, help="Exit with status 1 where a case is slower.")
@click.option("--alert-threshold", metavar="PERCENT", help="Alert only above this ratio, such as 110%.")
@_peak
@output_options
@_html
def compare(
    base: str,
    measure_all: bool,
    bench_on: str | None,
    fail_on_alert: bool,
    alert_threshold: str | None,
    json_path: Path | None,
    csv_path: Path | None,
    html_path: Path | None,
    **options: Any,
) -> None:
    """Measure the working tree against a commit, in alternation."""
    from bench.errors import InputError
    from bench.git.checkout import Checkout
    from bench.measure.job import Pairing
    from bench.measure.session import compare_suite
    from bench.stats.alerts import Thresholds, parse_threshold, raise_alerts

    alert = parse_threshold(alert_threshold) if alert_threshold else None
    suite = Path(options["suite"]).absolute()
    checkout = (suite.is_file() and Checkout.find(suite)) or Checkout.find(Path.cwd())
    if not checkout:
        raise InputError(
            f"{options['suite']} is not in a git repository, so there is no '{base}' to compare with"
        )
    with checkout, measuring(**options) as job, job.launcher.scratch() as trees:
        commit = checkout.export(base, trees / "base")
        if bench_on:
            checkout.export(bench_on, trees / "suite")
        pairing = Pairing(
            checkout.root, trees / "base", commit, trees / "suite" if bench_on else None, measure_all
        )
        runs = compare_suite(job, pairing)
    thresholds = Thresholds(alert, fail_on_alert=fail_on_alert)
    _finish([raise_alerts(run, thresholds) for run in runs], json_path, csv_path, html_path)


def _finish(
    runs: "Sequence[Run]", json_path: Path | None, csv_path: Path | None, html_path: Path | None
) -> None:
    try:
        finish(runs, json_path, csv_path)
    finally:
        if html_path:
            from bench.site.single import write_report

            write_report(runs, html_path)
