"""The SOURCE of `kernelwatch history` and `kernelwatch site`: a history folder, or a file like data.js."""

from collections.abc import Iterator
from pathlib import Path

from bench.errors import InputError
from bench.history.external import ExternalHistory
from bench.history.folder import HistoryFolder
from bench.history.layout import DATA_JS
from bench.model import Run


def open_source(path: Path) -> HistoryFolder | ExternalHistory:
    if not path.is_dir():
        return ExternalHistory(path)
    folder = HistoryFolder(path)
    if not folder.history.count() and folder.data_js_fault:
        raise folder.data_js_fault
    if not folder.history.count() and not (path / DATA_JS).is_file():
        raise InputError(
            f"{path}: no runs/ folder with stored runs and no {DATA_JS} here; "
            "name the history's own folder, such as dev/bench in a checkout of gh-pages"
        )
    return folder


def stream_source(path: Path) -> Iterator[Run]:
    """Every run, oldest first, a few in memory at a time."""
    return open_source(path).history.runs()
