"""`kernelwatch read` and `kernelwatch diff`: result files, ours or another harness's."""

from typing import Any

import click

from bench.cli.output import finish, gate_options, output_options, take_files, take_gate, tool_option


@click.command()
@click.argument("files", nargs=-1, required=True)
@tool_option
@output_options
def read(files: tuple[str, ...], tool: str | None, **options: Any) -> None:
    """Show another harness's results. FILES may be files, folders or globs."""
    from bench.formats import read_runs

    finish(read_runs(files, tool=tool, log_notes=False), take_files(options))


@click.command()
@click.argument("old")
@click.argument("new")
@tool_option
@gate_options
@output_options
def diff(old: str, new: str, tool: str | None, **options: Any) -> None:
    """Compare two result files, ours or another harness's. OLD and NEW may be folders or globs."""
    from bench.formats import read_runs
    from bench.stats.files import compare_files

    gate, _ = take_gate(options)
    sides = read_runs([old], tool=tool), read_runs([new], tool=tool, log_notes=False)
    before, after = ([gate.rules.apply(run) for run in runs] for runs in sides)
    finish([gate.able_to_close(run) for run in compare_files(before, after)], take_files(options), gate)
