"""`kernelwatch read` and `kernelwatch diff`: result files, ours or another harness's."""

from pathlib import Path

import click

from bench.cli.output import finish, output_options

_tool_option = click.option(
    "--tool", metavar="NAME", help="The files' format, such as go or googlecpp. Recognised if left out."
)


@click.command()
@click.argument("files", nargs=-1, required=True)
@_tool_option
@output_options
def read(files: tuple[str, ...], tool: str | None, json_path: Path | None, csv_path: Path | None) -> None:
    """Show another harness's results. FILES may be files, folders or globs."""
    from bench.formats import read_runs

    finish(read_runs(files, tool=tool), json_path, csv_path)


@click.command()
@click.argument("old")
@click.argument("new")
@_tool_option
@output_options
def diff(old: str, new: str, tool: str | None, json_path: Path | None, csv_path: Path | None) -> None:
    """Compare two result files, ours or another harness's. OLD and NEW may be folders or globs."""
    from bench.formats import read_runs
    from bench.stats.files import compare_files

    finish(compare_files(read_runs([old], tool=tool), read_runs([new], tool=tool)), json_path, csv_path)
