"""`kernelwatch history remove`, wherever the history is kept."""

from functools import partial
from pathlib import Path

from bench import site
from bench.destination import cannot_write
from bench.errors import InputError
from bench.git.command import Remote
from bench.history.branch import HistoryBranch
from bench.history.external import ExternalHistory
from bench.history.place import Place, Publishing
from bench.history.removal import Removal, Selection
from bench.history.source import open_source
from bench.site.index import options_of


def remove_from(source: str, selection: Selection, *, branch: str, folder: str, dry_run: bool) -> Removal:
    """`branch` and `folder` count where `source` is a git URL."""
    if not (path := Path(source)).exists():
        if ":" not in source:
            raise InputError(f"{source}: no such file or folder, and no git URL")
        with HistoryBranch(Place(Remote(source), branch, folder), Publishing()) as remote:
            redraw = partial(site.update, options=options_of(remote.history.files))
            return remote.remove(selection, redraw, dry_run=dry_run)
    stored = open_source(path)
    if isinstance(stored, ExternalHistory):
        return stored.remove(selection, dry_run=dry_run)
    try:
        redraw = partial(site.update, options=options_of(stored.history.files))
        return stored.remove(selection, redraw, dry_run=dry_run)
    except OSError as error:
        raise cannot_write(path, error) from None
