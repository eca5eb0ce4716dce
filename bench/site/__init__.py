"""The static site of charts, derived from a history's runs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from bench.history.files import Files
from bench.model import Run


@dataclass(frozen=True)
class SiteOptions:
    repository_url: str | None = None
    """Where the measured commits can be seen, such as `https://github.com/OWNER/NAME`."""
    max_items: int | None = None
    """How many commits a chart shows. Older ones stay stored."""


def update(
    files: Files, added: Sequence[Run], everything: Callable[[], Iterable[Run]], options: SiteOptions
) -> None:
    """Bring the site up to date with `added`. `everything` is called only if the site must be made anew."""
    # Whoever only wants `links` should not wait for NumPy.
    from bench.site.build import extend_or_rebuild

    extend_or_rebuild(files, added, everything, options)
