"""The history's folder in a commit, with the changes that the next commit will make."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from bench.errors import InputError
from bench.git.clone import Clone, TreeEntry
from bench.git.publishing import FOLDER_MODE, Committer, blob_id, write_commit
from bench.history.files import Staged


class Tree(Staged):
    """`Files` that are fetched when they are read, and written to memory until `commit`."""

    def __init__(self, clone: Clone, parent: str | None, folder: str) -> None:
        super().__init__()
        self.clone = clone
        self.parent = parent
        self._prefix = f"{folder}/" if folder else ""
        listing = clone.entries(parent, self._prefix, recursive=True) if parent else {}
        self.entries = {path.removeprefix(self._prefix): entry for path, entry in listing.items()}
        self._changes: dict[str, bytes | TreeEntry | None] = {}
        for path in self.entries:
            self._list(path)

    def oid(self, path: str) -> str | None:
        current = self._changes.get(path, self.entries.get(path))
        return blob_id(current) if isinstance(current, bytes) else current.oid if current else None

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        wanted = list(paths)
        oids = self._in_git(wanted)
        blobs = self.clone.read(set(oids.values()))
        return super().read(wanted) | {path: blobs[oid] for path, oid in oids.items()}

    def fetch(self, paths: Iterable[str]) -> None:
        self.clone.fetch_files(self._in_git(paths).values())

    def _in_git(self, paths: Iterable[str]) -> dict[str, str]:
        """The object of each path that exists, and whose content is not in memory."""
        return {path: oid for path in paths if path not in self.contents and (oid := self.oid(path))}

    def write(self, path: str, content: bytes) -> None:
        if self.oid(path) != blob_id(content):
            self._check_room(path)
            super().write(path, content)
            self._changes[path] = content

    def adopt(self, path: str, entry: TreeEntry) -> None:
        """Add a file of another commit without reading it."""
        self._check_room(path)
        self._list(path)
        self._changes[path] = entry

    def remove(self, path: str) -> None:
        if self.oid(path):
            super().remove(path)
            self._changes[path] = None

    @property
    def changed(self) -> bool:
        return bool(self._changes)

    def commit(self, by: Committer, message: str) -> str:
        if self.parent and self._prefix and not self.entries:
            self._check_folder(self.parent)
        self.clone.fetch_files(
            [change.oid for change in self._changes.values() if isinstance(change, TreeEntry)]
        )
        changes = {self._prefix + path: change for path, change in self._changes.items()}
        return write_commit(self.clone, self.parent, changes, by, message)

    # Git would silently replace a file with a folder of the same name, and the reverse.

    def _check_room(self, path: str) -> None:
        if self._names.get(path):
            raise _in_the_way(self._prefix + path)
        for folder in map(str, PurePosixPath(path).parents):
            if self.oid(folder):
                raise _in_the_way(self._prefix + folder)

    def _check_folder(self, commit: str) -> None:
        folder = PurePosixPath(self._prefix)
        for path in map(str, [folder, *folder.parents[:-1]]):
            if (entry := self.clone.entries(commit, path).get(path)) and entry.mode != FOLDER_MODE:
                raise _in_the_way(path)


def _in_the_way(path: str) -> InputError:
    return InputError(f"'{path}' on the history branch is in the way; move it, or choose another folder")
