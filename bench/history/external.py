"""A history in one JSON file, in github-action-benchmark's form: `external-data-json-path`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from bench.compact_json import UNREADABLE, dump
from bench.destination import cannot_write
from bench.errors import InputError
from bench.formats.datajs import DataJs
from bench.formats.files import read_limited
from bench.history.files import Folder, Memory
from bench.history.removal import Removal, Selection, remove_selected
from bench.history.runfile import FORMAT, Versioned, check_format
from bench.history.store import History
from bench.model import Run


class _RunFiles(Versioned, frozen=True):
    """The old form has no room for machines, workloads or failures, so our runs' files travel beside it."""

    files: dict[str, bytes] = msgspec.field(default_factory=dict)


class ExternalHistory:
    """A missing or empty file is an empty history. One that cannot be parsed is an InputError."""

    def __init__(self, path: Path, repository_url: str = "") -> None:
        self._path = path
        self._repository_url = repository_url
        content = read_limited(path) if path.exists() else b""
        self._file = DataJs() if content.strip() in (b"", b"{}") else DataJs.parse(content, str(path))
        own = self._own_files()
        self._files = Memory()
        for name, stored in own.items():
            self._files.write(name, stored)
        self.history = History(self._files, indexed=False)
        self.history.add(self._file.runs())
        self._imported = self._files.contents.keys() - own.keys()

    def publish(self, runs: Sequence[Run]) -> list[Run]:
        """Add the runs to the file, which keeps all that it had. Gives the runs that were new."""
        if added := self.history.add(runs):
            self._file.append(added, self._repository_url)
            self._save()
        return added

    def remove(self, selection: Selection, *, dry_run: bool = False) -> Removal:
        removal = remove_selected(self.history, selection, self._unexport)
        if not dry_run:
            self._save()
        return removal

    def _unexport(self, ids: set[str], changes: Mapping[str, tuple[Run, Run]]) -> None:
        self._file.remove_runs(ids)
        self._file.remove_points(changes)

    def _save(self) -> None:
        own = {path: content for path, content in self._files.contents.items() if path not in self._imported}
        self._file.own_section = msgspec.to_builtins(_RunFiles(FORMAT, own))
        try:
            Folder(self._path.parent).write(self._path.name, bytes(self._file))
        except OSError as error:
            raise cannot_write(self._path, error) from None

    def _own_files(self) -> dict[str, bytes]:
        if self._file.own_section is None:
            return {}
        section = dump(self._file.own_section)
        check_format(section, str(self._path))
        try:
            return msgspec.json.decode(section, type=_RunFiles).files
        except UNREADABLE:
            raise InputError(f"{self._path}: its 'kernelwatch' section is damaged") from None
