"""The command line as a front end of the pipeline: the options for its reports and its gate."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from bench.model import Run
    from bench.pipeline.diagnostics import Diagnostics
    from bench.pipeline.gate import Gate
    from bench.pipeline.reporting import Report, ReportFiles
    from bench.rules import RuleFiles

Command = TypeVar("Command", bound=Callable[..., object])

TOKEN = "KERNELWATCH_TOKEN"
_FILE = click.Path(dir_okay=False, writable=True, readable=False, path_type=Path)


def all_of(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


output_options = all_of(
    click.option("--json", "json_path", type=_FILE, help="Write the results as JSON."),
    click.option("--csv", "csv_path", type=_FILE, help="Write the results as CSV."),
    click.option("--markdown", "markdown_path", type=_FILE, help="Write the report as a Markdown comment."),
    click.option("--html", "html_path", type=_FILE, help="Write one self-contained report with plots."),
)
tool_option = click.option(
    "--tool", metavar="NAME", help="The files' format, such as go or googlecpp. Recognised if left out."
)
rules_option = click.option(
    "--rules",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The file with the rules, in place of the suite or kernelwatch.yml.",
)
gate_options = all_of(
    click.option("--fail-on-alert", is_flag=True, help="Exit with status 1 where a case is slower."),
    click.option("--alert-threshold", metavar="PERCENT", help="Alert only above this ratio, such as 110%."),
    click.option("--fail-threshold", metavar="PERCENT", help="Exit with status 1 only above this ratio."),
    rules_option,
)
forecast_gate_option = click.option(
    "--fail-on-forecast",
    is_flag=True,
    help="Exit with status 1 where a case is forecast to be slower, or its emulated output is wrong.",
)
analysis_gate_options = all_of(
    forecast_gate_option,
    click.option(
        "--fail-on-finding", is_flag=True, help="Exit with status 1 where the sanitiser finds a new fault."
    ),
)


def secret(name: str) -> str:
    """From the environment, since any user of the machine can read a command's arguments."""
    return os.environ.get(name, "").strip()


def take_files(options: dict[str, Any]) -> "ReportFiles":
    """Removes `output_options` from a command's options."""
    from bench.pipeline.reporting import ReportFiles

    return ReportFiles(*(options.pop(f"{kind}_path") for kind in ("json", "csv", "markdown", "html")))


def take_gate(options: dict[str, Any]) -> "tuple[Gate, RuleFiles]":
    """Removes whichever gates' options there are. Also gives the files in which the rules were sought."""
    from bench.pipeline.gate import Gate
    from bench.rules import RuleFiles
    from bench.stats.alerts import Thresholds, parse_threshold

    texts = (options.pop("alert_threshold", None), options.pop("fail_threshold", None))
    alert, fail = (parse_threshold(text) if text else None for text in texts)
    if alert and fail and fail < alert:
        raise click.UsageError("--fail-threshold may not be below --alert-threshold")
    thresholds = Thresholds(alert, fail, options.pop("fail_on_alert", False) or fail is not None)
    files = RuleFiles(options.pop("rules"), options.get("suite"), options.get("bench_on"))
    asked = {name: options.pop(name, False) for name in ("fail_on_forecast", "fail_on_finding")}
    return Gate(thresholds, files.read(), **asked), files


class Terminal:
    def accepted_by(self, runs: "Sequence[Run]") -> str | None:
        return None

    def show(self, report: "Report") -> None:
        from bench.report.terminal import print_report

        print_report(report.merged)

    def notify(self, report: "Report") -> None:
        pass


def finish(
    runs: "Sequence[Run]",
    files: "ReportFiles",
    gate: "Gate | None" = None,
    diagnostics: "Diagnostics | None" = None,
) -> None:
    """How a command that has results ends: files first, then the table, then the exit status."""
    from bench.pipeline.diagnostics import Diagnostics
    from bench.pipeline.run import Pipeline

    sys.exit(Pipeline(Terminal(), diagnostics or Diagnostics(), gate, files=files).run(list(runs)))
