"""`kernelwatch history remove`, wherever the history is kept."""

from functools import partial
from pathlib import Path

from bench import site
from bench.destination import cannot_write
from bench.errors import InputError
from bench.history.branch import HistoryBranch
from bench.history.external import ExternalHistory
from bench.history.layout import DATA_JS, RUNS
from bench.history.place import Place, Publishing, remote_at
from bench.history.removal import Removal, Selection
from bench.history.source import open_source
from bench.site.index import options_of


def remove_from(
    source: str, selection: Selection, *, branch: str, folder: str, token: str, dry_run: bool
) -> Removal:
    """`branch`, `folder` and `token` count where `source` is a git remote."""
    if remote := remote_at(source, token):
        with HistoryBranch(Place(remote, branch, folder), Publishing()) as fetched:
            redraw = partial(site.update, options=options_of(fetched.history.files))
            return fetched.remove(selection, redraw, dry_run=dry_run)
    if not (path := Path(source).expanduser()).exists():
        raise InputError(f"{source}: no such file or folder, and no git URL")
    if path.name == DATA_JS and (path.parent / RUNS).is_dir():
        # This file is only an export of the runs beside it.
        path = path.parent
    stored = open_source(path)
    if isinstance(stored, ExternalHistory):
        return stored.remove(selection, dry_run=dry_run)
    try:
        redraw = partial(site.update, options=options_of(stored.history.files))
        return stored.remove(selection, redraw, dry_run=dry_run)
    except OSError as error:
        raise cannot_write(path, error) from None
