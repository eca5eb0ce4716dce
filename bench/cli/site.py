"""`kernelwatch site`."""

from pathlib import Path

import click

from bench.errors import InputError


@click.command()
@click.argument("source", type=click.Path(path_type=Path))
@click.option(
    "--out",
    "folder",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write the site to.",
)
@click.option("--repository-url", metavar="URL", help="Where commits link to, if SOURCE does not say.")
@click.option("--max-items", type=click.IntRange(min=1), metavar="N", help="Chart only the last N commits.")
def site(source: Path, folder: Path, repository_url: str | None, max_items: int | None) -> None:
    """Draw the charts of SOURCE: a history folder, or github-action-benchmark's data.js."""
    from bench.history.files import Folder
    from bench.history.source import stream_source
    from bench.report.links import PAGE
    from bench.site import SiteOptions
    from bench.site.build import rebuild
    from bench.site.origin import repository_of

    runs = stream_source(source)
    options = SiteOptions(repository_url or repository_of(source), max_items)
    try:
        rebuild(Folder(folder), runs, options)
    except OSError as error:
        raise InputError(f"cannot write the site to {folder}: {error.strerror}") from error
    click.echo(f"Open {folder / PAGE}")
