"""`kernelwatch history`: what is stored, and what the alerts would have made of it."""

import json
import logging
import re
from pathlib import Path
from typing import Any

import click

from bench.cli.output import TOKEN, secret

log = logging.getLogger(__name__)

_source = click.argument("source", type=click.Path(exists=True, path_type=Path))
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.group()
def history() -> None:
    """Export a stored history, replay the alerts over it, or remove a part of it.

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
@click.option(
    "--rules",
    "rules_path",
    type=_FILE,
    help="The file with the rules; by default kernelwatch.yml, if there is one.",
)
def replay(
    source: Path,
    json_path: Path | None,
    alert_threshold: str | None,
    fail_threshold: str | None,
    rules_path: Path | None,
) -> None:
    """Show how often these settings would have fired, judging each run of SOURCE by earlier ones only."""
    from bench.destination import open_for_writing
    from bench.history.source import stream_source
    from bench.rules import load_rules, unmatched
    from bench.stats.alerts import Thresholds, parse_threshold
    from bench.stats.replay import replay as replay_runs

    _keep_apart(source, json_path)
    alert, fail = (parse_threshold(text) if text else None for text in (alert_threshold, fail_threshold))
    rules = load_rules(rules_path)
    runs, newest = [], {}
    for run in replay_runs(map(rules.apply, stream_source(source)), Thresholds(alert, fail)):
        newest[run.suite, run.testbed.id, run.shard] = run
        runs.append(
            {
                "commit": run.commit.sha if run.commit else None,
                "suite": run.suite,
                "testbed": run.testbed.id,
                "measured_at": run.measured_at.isoformat(),
                "slower": list(dict.fromkeys(c.name for c in run.comparisons if c.alert)),
                "failed": list(dict.fromkeys(c.name for c in run.comparisons if c.fails)),
            }
        )
    for warning in unmatched(rules, list(newest.values())):
        log.warning("%s", warning)
    if json_path:
        with open_for_writing(json_path) as file:
            json.dump({"version": 1, "runs": runs}, file, indent=1)
    for key, outcome in [("slower", "raised an alert"), *[("failed", "failed")] * (fail is not None)]:
        count = sum(bool(entry[key]) for entry in runs)
        click.echo(f"{count} of {len(runs)} runs ({count / max(len(runs), 1):.1%}) would have {outcome}.")


def _hashes(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    for text in given:
        if not re.fullmatch(r"[0-9a-fA-F]{7,64}", text):
            raise click.BadParameter(f"'{text}' is not an id, or its first 7 digits or more")
    return tuple(text.lower() for text in given)


@history.command()
@click.argument("source")
@click.option("--run", "runs", metavar="ID", multiple=True, callback=_hashes, help="This run.")
@click.option(
    "--commit", "commits", metavar="SHA", multiple=True, callback=_hashes, help="The runs of this commit."
)
@click.option(
    "--series", "name", metavar="NAME", help="Only these results of the runs; * stands for any text."
)
@click.option("--metric", help="Only this metric of the runs.")
@click.option("--suite", help="Only in the suite of this name.")
@click.option("--testbed", help="Only on the testbed with this label, device or CPU.")
@click.option(
    "--branch", default="gh-pages", show_default=True, help="Where SOURCE is a URL, the history's branch."
)
@click.option("--folder", default="dev/bench", show_default=True, help="Its folder in that branch.")
@click.option("--dry-run", is_flag=True, help="Say what would go, and change nothing.")
def remove(source: str, branch: str, folder: str, dry_run: bool, **chosen: Any) -> None:
    """Remove runs or series for good, from data.js and the charts too.

    In a folder or a file, the change is left for you to commit. SOURCE may also be a git URL, and then one
    ordinary commit is pushed.
    """
    from bench.history.removal import Selection
    from bench.pipeline.removing import remove_from

    selection = Selection(**chosen)
    if selection == Selection():
        raise click.UsageError(
            "say what to remove, with --run, --commit, --series, --metric, --suite or --testbed"
        )
    removal = remove_from(
        source, selection, branch=branch, folder=folder, token=secret(TOKEN), dry_run=dry_run
    )
    click.echo(f"{'Would remove' if dry_run else 'Removed'} {removal}.")


def _keep_apart(source: Path, target: Path | None) -> None:
    if target and target.exists() and target.samefile(source):
        raise click.UsageError(f"writing {target} would destroy the history that it holds")
