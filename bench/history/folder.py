"""A history in a folder on disk, such as dev/bench in a checkout of gh-pages."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

from filelock import FileLock

from bench.git.publishing import blob_id
from bench.history.draft import Derive, Draft
from bench.history.files import Folder, Staged
from bench.history.layout import MANIFEST, RUNS
from bench.history.place import Publishing
from bench.history.removal import Removal, Selection
from bench.history.store import History
from bench.model import Run

log = logging.getLogger(__name__)

_LOCK = ".lock"


class HistoryFolder:
    """A missing folder is an empty history. Only `publish` and `remove` write, and may raise OSError."""

    def __init__(self, path: Path, publishing: Publishing | None = None) -> None:
        self._publishing = publishing or Publishing()
        self._folder = Folder(path)
        self._open()
        if self.data_js_fault:
            log.warning("Leaving data.js as it is, and its points out: %s", self.data_js_fault)

    @property
    def history(self) -> History:
        return self._draft.history

    @property
    def data_js_fault(self) -> Exception | None:
        return self._draft.data_js_fault

    def publish(
        self, runs: Sequence[Run], derive: Derive, originals: Sequence[tuple[str, bytes]] = ()
    ) -> list[Run]:
        """Store the runs, and the harness's files by name and content. Gives the runs that were new."""
        self._folder.root.mkdir(parents=True, exist_ok=True)
        # Jobs may share the folder. Their runs never collide, but the charts and data.js would.
        with FileLock(self._folder.root / _LOCK):
            if self._folder.read([MANIFEST]) != self._manifest_when_opened:
                self._open()
            added = self._draft.add(runs, originals, derive, self._publishing)
            self._files.save()
        return added

    def remove(self, selection: Selection, derive: Derive, *, dry_run: bool = False) -> Removal:
        removal = self._draft.remove(selection, derive)
        if not dry_run:
            self._files.save()
        return removal

    def _open(self) -> None:
        self._manifest_when_opened = self._folder.read([MANIFEST])
        self._files = _StagedFolder(self._folder)
        self._draft = Draft(self._files)


class _StagedFolder(Staged):
    def __init__(self, folder: Folder) -> None:
        super().__init__()
        self._folder = folder
        self._removed: set[str] = set()

    def oid(self, path: str) -> str | None:
        content = self.read([path]).get(path)
        return None if content is None else blob_id(content)

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        wanted = [path for path in paths if path not in self._removed]
        return self._folder.read(path for path in wanted if path not in self.contents) | super().read(wanted)

    def names(self, folder: str) -> list[str]:
        on_disk = (name for name in self._folder.names(folder) if self._remains(f"{folder}/{name}"))
        return sorted({*on_disk, *super().names(folder)})

    def write(self, path: str, content: bytes) -> None:
        super().write(path, content)
        self._removed.discard(path)

    def remove(self, path: str) -> None:
        super().remove(path)
        self._removed.add(path)

    def save(self) -> None:
        # If this is cut short, the runs are safe, and the manifest claims nothing that is not there.
        order = sorted(self.contents, key=lambda path: (path == MANIFEST, not path.startswith(RUNS)))
        self._folder.write_all({path: self.contents[path] for path in order})
        for path in self._removed:
            self._folder.remove(path)

    def _remains(self, path: str) -> bool:
        return path not in self._removed and (
            not (self._folder.root / path).is_dir() or bool(self.names(path))
        )
