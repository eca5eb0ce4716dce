"""A history's folder as a set of files, whether it lies on disk or in a git tree."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Protocol


class Files(Protocol):
    """Paths are relative to the history's folder and use forward slashes."""

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        """The files that exist among `paths`. In git, a call may cost a round trip: ask for many at once."""

    def fetch(self, paths: Iterable[str]) -> None:
        """Spare later reads of these files their round trips."""

    def names(self, folder: str) -> list[str]:
        """The sorted names directly inside `folder`; empty where it does not exist."""

    def write(self, path: str, content: bytes) -> None: ...

    def remove(self, path: str) -> None: ...


class Folder:
    """Files on disk."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        return {path: (self.root / path).read_bytes() for path in paths if (self.root / path).is_file()}

    def fetch(self, paths: Iterable[str]) -> None:
        pass

    def names(self, folder: str) -> list[str]:
        place = self.root / folder
        return sorted(entry.name for entry in place.iterdir()) if place.is_dir() else []

    def write(self, path: str, content: bytes) -> None:
        self.write_all({path: content})

    def write_all(self, contents: Mapping[str, bytes]) -> None:
        """No file takes its place until all are written, so a full disk changes none."""
        targets = [self.root / path for path in contents]
        drafts = [target.with_name(f".{target.name}.{os.getpid()}.draft") for target in targets]
        try:
            for draft, content in zip(drafts, contents.values(), strict=True):
                draft.parent.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(content)
            for draft, target in zip(drafts, targets, strict=True):
                draft.replace(target)
        finally:
            for draft in filter(Path.exists, drafts):
                draft.unlink()

    def remove(self, path: str) -> None:
        (self.root / path).unlink(missing_ok=True)
        with suppress(OSError):
            for folder in Path(path).parents[:-1]:
                (self.root / folder).rmdir()


class Memory:
    """Files that are kept nowhere."""

    def __init__(self) -> None:
        self.contents: dict[str, bytes] = {}
        self._names: dict[str, set[str]] = {}

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        return {path: self.contents[path] for path in paths if path in self.contents}

    def fetch(self, paths: Iterable[str]) -> None:
        pass

    def names(self, folder: str) -> list[str]:
        return sorted(self._names.get(folder, ()))

    def write(self, path: str, content: bytes) -> None:
        self.contents[path] = content
        self._list(path)

    def remove(self, path: str) -> None:
        self.contents.pop(path, None)
        while path and not self._names.get(path):
            path, _, name = path.rpartition("/")
            self._names.get(path, set()).discard(name)

    def _list(self, path: str) -> None:
        """Enter a file in its folder, and each new folder in the one above."""
        folder, _, name = path.rpartition("/")
        if folder and not self._names.get(folder):
            self._list(folder)
        self._names.setdefault(folder, set()).add(name)


class Staged(Memory, ABC):
    """Stored files, with changes that stay in memory until all are complete."""

    @abstractmethod
    def oid(self, path: str) -> str | None:
        """The id that git gives the file's content; None where there is no such file."""


def paths_under(files: Files, folder: str) -> list[str]:
    paths = (f"{folder}/{name}" for name in files.names(folder))
    return [found for path in paths for found in paths_under(files, path) or [path]]
