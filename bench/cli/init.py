"""`kernelwatch init`."""

import re
import shlex
from pathlib import Path

import click

_DEFAULT_SUITE = Path("kernelwatch.yml")


def _macros(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    macros = {}
    for text in texts:
        if not (macro := re.fullmatch(r"([A-Za-z_]\w*)(?:=(.*))?", text)):
            raise click.BadParameter(f"'{text}' must be NAME or NAME=VALUE")
        macros[macro[1]] = "1" if macro[2] is None else macro[2]
    return macros


@click.command()
@click.argument(
    "files",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(True, dir_okay=False, path_type=Path),
)
@click.option(
    "-D", "defines", metavar="NAME[=VALUE]", multiple=True, callback=_macros, help="Define a macro."
)
@click.option(
    "-I",
    "include",
    multiple=True,
    type=click.Path(True, False, path_type=Path),
    help="Search here for headers.",
)
@click.option("--device", metavar="SELECTOR", help="The OpenCL device whose compiler reads the signatures.")
@click.option(
    "--output", default=_DEFAULT_SUITE, type=click.Path(path_type=Path), help="In place of kernelwatch.yml."
)
def init(
    files: tuple[Path, ...],
    defines: dict[str, str],
    include: tuple[Path, ...],
    device: str | None,
    output: Path,
) -> None:
    """Write a starter suite for a program's OpenCL or CUDA kernels, and a workflow.

    Several files are joined, in this order, as one program.
    """
    from bench.capture.init.starter import write_starter

    starter = write_starter(files, output, defines, include, device)
    click.echo(f"Wrote {output}, for {', '.join(starter.kernels)}.")
    if starter.wrote_workflow:
        click.echo(f"Wrote {starter.workflow}.")
    else:
        click.echo(f"{starter.workflow} exists and is left as it is.")
    command = "kernelwatch run" + ("" if output == _DEFAULT_SUITE else f" {shlex.quote(str(output))}")
    click.echo(f"Try `{command}`. Then put in your real sizes, and an `expect` for each kernel.")
    if not any(file.suffix in (".cu", ".cuh") for file in files):
        click.echo("If a program launches these, `kernelwatch capture` records its real launches.")
