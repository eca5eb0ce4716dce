"""`kernelwatch site`."""

from pathlib import Path

import click

from bench.cli.output import rules_option
from bench.errors import InputError


@click.command()
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    "folder",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write the site to.",
)
@click.option("--repository-url", metavar="URL", help="Where commits link to, if SOURCE does not say.")
@click.option("--max-items", type=click.IntRange(min=1), metavar="N", help="Chart only the last N commits.")
@rules_option
def site(
    source: Path, folder: Path, repository_url: str | None, max_items: int | None, rules: Path | None
) -> None:
    """Draw the charts of SOURCE: a history folder, or github-action-benchmark's data.js."""
    from bench.destination import cannot_write
    from bench.history.files import Folder
    from bench.history.source import stream_source
    from bench.report.links import PAGE
    from bench.rules import load_rules
    from bench.site import SiteOptions
    from bench.site.build import rebuild

    runs = map(load_rules(rules).apply, stream_source(source))
    options = SiteOptions(repository_url or _repository_of(source), max_items)
    try:
        rebuild(Folder(folder), runs, options)
    except OSError as error:
        raise cannot_write(folder, error) from error
    click.echo(f"Open {folder / PAGE}")


def _repository_of(source: Path) -> str | None:
    """Without an answer, commits are merely not linked."""
    from bench.formats.datajs import DataJs
    from bench.formats.files import read_limited
    from bench.history.files import Folder
    from bench.history.layout import DATA_JS
    from bench.site.index import options_of

    if url := options_of(Folder(source)).repository_url:
        return url
    try:
        content = read_limited(source / DATA_JS if source.is_dir() else source)
        return DataJs.parse(content, DATA_JS).repository_url
    except InputError:
        return None
