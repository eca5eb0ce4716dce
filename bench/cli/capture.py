"""`kernelwatch capture`."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from bench.capture.capturing import Capture
    from bench.capture.ranking import Candidate

_MOST_LEFT_OUT_SHOWN = 10


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True)
@click.option(
    "--out",
    default=Path(),
    metavar="FOLDER",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    help="Write FOLDER/kernelwatch.yml, in place of one in this folder.",
)
@click.option("--top", default=10, show_default=True, type=click.IntRange(1), help="The most cases.")
@click.option(
    "--max-data",
    default=50.0,
    show_default=True,
    metavar="MB",
    type=click.FloatRange(0, 1e6),
    help="The cap on the compressed data.",
)
@click.option("--force", is_flag=True, help="Replace a suite that exists, and its captured files.")
@click.option(
    "--json",
    "json_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write what was captured as JSON.",
)
def capture(
    command: tuple[str, ...], out: Path, top: int, max_data: float, force: bool, json_path: Path | None
) -> None:
    """Run a program, and write a suite that replays its OpenCL launches.

    Put -- before the command. The standard output is the program's alone.
    """
    from bench.capture.capturing import capture_suite
    from bench.destination import open_for_writing
    from bench.document import to_document
    from bench.processes import stop_on_signals

    stop_on_signals()
    captured = capture_suite(command, out, top=top, cap=round(max_data * 1e6), force=force)
    click.echo("\n".join(_summary(captured, max_data)), err=True)
    if json_path:
        with open_for_writing(json_path) as file:
            json.dump(to_document([]) | {"capture": _facts(captured)}, file, indent=2)


def _summary(captured: "Capture", cap: float) -> list[str]:
    lines = ["", " share  launches  case"]
    for case in captured.cases:
        lines += [_row(case.candidate), *(f"{'':20}note: {note}" for note in case.notes)]
    for candidate, reason in captured.left_out[:_MOST_LEFT_OUT_SHOWN]:
        lines.append(f"{_row(candidate)} is left out: {reason}")
    if more := captured.left_out[_MOST_LEFT_OUT_SHOWN:]:
        lines.append(f"{sum(one.share for one, _ in more):6.1%}{'':12}{len(more)} more are left out")
    return [
        *lines,
        "",
        f"Wrote {captured.suite}, with {captured.data_bytes / 1e6:.1f} MB of data (the cap is {cap:g} MB).",
        f"Try `kernelwatch run {shlex.quote(str(captured.suite))}`, and commit it with its captured files.",
    ]


def _row(candidate: "Candidate") -> str:
    return f"{candidate.share:6.1%}  {candidate.launches:8}  {candidate.name}"


def _facts(captured: "Capture") -> dict[str, Any]:
    def about(one: "Candidate") -> dict[str, Any]:
        return {"name": one.name, "launches": one.launches, "seconds": one.ns / 1e9, "share": one.share}

    return {
        "suite": str(captured.suite),
        "data_bytes": captured.data_bytes,
        "cases": [
            about(case.candidate) | {"follows_edits": case.follows_edits, "notes": case.notes}
            for case in captured.cases
        ],
        "left_out": [about(candidate) | {"reason": reason} for candidate, reason in captured.left_out],
    }
