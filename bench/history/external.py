"""A history in one JSON file, in github-action-benchmark's form: `external-data-json-path`."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from bench.compact_json import UNREADABLE
from bench.errors import InputError
from bench.formats.datajs import parse_data_js, runs_in
from bench.formats.files import read_limited
from bench.history.datajs import MARK, append, serialise
from bench.history.files import Folder, Memory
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
        empty = content.strip() in (b"", b"{}")
        self._document = {"entries": {}} if empty else parse_data_js(content, str(path))
        self._own = self._own_files()
        self._files = Memory()
        for name, stored in self._own.items():
            self._files.write(name, stored)
        self.history = History(self._files)
        self.history.add(runs_in(self._document, str(path)))

    def publish(self, runs: Sequence[Run]) -> list[Run]:
        """Add the runs to the file, which keeps all that it had. Gives the runs that were new."""
        before = set(self._files.contents)
        if added := self.history.add(runs):
            self._own |= self._files.read(sorted(set(self._files.contents) - before))
            append(self._document, added, self._repository_url)
            self._document[MARK] = msgspec.to_builtins(_RunFiles(FORMAT, self._own))
            try:
                Folder(self._path.parent).write(self._path.name, serialise(self._document))
            except OSError as error:
                raise InputError(f"cannot write {self._path}: {error.strerror}") from None
        return added

    def _own_files(self) -> dict[str, bytes]:
        if MARK not in self._document:
            return {}
        section = serialise(self._document[MARK])
        check_format(section, str(self._path))
        try:
            return msgspec.json.decode(section, type=_RunFiles).files
        except UNREADABLE:
            raise InputError(f"{self._path}: its '{MARK}' section is damaged") from None
