"""`kernelwatch history`: what is stored, and what the alerts would have made of it."""

import json
from pathlib import Path

import click

_source = click.argument("source", type=click.Path(exists=True, path_type=Path))
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.group()
def history() -> None:
    """Export a stored history, or replay the alerts over it.

    SOURCE is a history folder, such as dev/bench in a checkout of gh-pages, or a data.js.
    """


@history.command()
@_source
@click.option("--csv", "csv_path", type=_FILE, required=True, help="The file to write.")
def export(source: Path, csv_path: Path) -> None:
    """Write every point of SOURCE as a row of a CSV file."""
    from bench.history.source import stream_source
    from bench.report.csv import write_points

    _keep_apart(source, csv_path)
    write_points(stream_source(source), csv_path)
    click.echo(f"Wrote {csv_path}")


@history.command()
@_source
@click.option("--json", "json_path", type=_FILE, help="Write each run's alerts to this file.")
@click.option(
    "--alert-threshold",
    metavar="PERCENT",
    help="Alert above this ratio, such as 150%. Without it, a 'slower' verdict is the alert.",
)
@click.option("--fail-threshold", metavar="PERCENT", help="Also list what would have failed at this ratio.")
def replay(
    source: Path, json_path: Path | None, alert_threshold: str | None, fail_threshold: str | None
) -> None:
    """Show how often these settings would have fired, judging each run of SOURCE by earlier ones only."""
    from bench.destination import open_for_writing
    from bench.history.source import stream_source
    from bench.stats.alerts import Thresholds, parse_threshold
    from bench.stats.replay import replay as replay_runs

    _keep_apart(source, json_path)
    alert, fail = (parse_threshold(text) if text else None for text in (alert_threshold, fail_threshold))
    runs = [
        {
            "commit": run.commit.sha if run.commit else None,
            "suite": run.suite,
            "testbed": run.testbed.id,
            "measured_at": run.measured_at.isoformat(),
            "slower": list(dict.fromkeys(c.name for c in run.comparisons if c.alert)),
            "failed": list(dict.fromkeys(c.name for c in run.comparisons if c.fails)),
        }
        for run in replay_runs(stream_source(source), Thresholds(alert, fail))
    ]
    if json_path:
        with open_for_writing(json_path) as file:
            json.dump({"version": 1, "runs": runs}, file, indent=1)
    for key, outcome in [("slower", "raised an alert"), *[("failed", "failed")] * (fail is not None)]:
        count = sum(bool(run[key]) for run in runs)
        click.echo(f"{count} of {len(runs)} runs ({count / max(len(runs), 1):.1%}) would have {outcome}.")


def _keep_apart(source: Path, target: Path | None) -> None:
    if target and target.exists() and target.samefile(source):
        raise click.UsageError(f"writing {target} would destroy the history that it holds")
