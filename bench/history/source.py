"""The SOURCE of `kernelwatch history` and `kernelwatch site`: a history folder or a data.js."""

import heapq
import logging
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path

from bench.errors import InputError
from bench.formats.datajs import read_data_js
from bench.formats.files import read_limited
from bench.history.files import Folder
from bench.history.layout import DATA_JS
from bench.history.store import History
from bench.model import Run

log = logging.getLogger(__name__)


def stream_source(path: Path) -> Iterator[Run]:
    """Every run, oldest first, without holding a folder's runs in memory."""
    if not path.is_dir():
        return iter(_read_file(path))
    history = History(Folder(path))
    if not (path / DATA_JS).is_file():
        if not history.count():
            raise InputError(
                f"{path}: no runs/ folder with stored runs and no {DATA_JS} here; "
                "name the history's own folder, such as dev/bench in a checkout of gh-pages"
            )
        return history.runs()
    try:
        unstored = [run for run in _read_file(path / DATA_JS) if run not in history]
    except InputError as error:
        if not history.count():
            raise
        log.warning("Skipping %s", error)
        unstored = []
    return heapq.merge(history.runs(), unstored, key=attrgetter("measured_at"))


def _read_file(path: Path) -> list[Run]:
    return read_data_js(read_limited(path), str(path))
