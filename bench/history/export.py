"""The data.js in a history's folder: its points are taken in, and it lives on as an export."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from bench.formats.datajs import DataJs
from bench.history.files import Staged
from bench.history.layout import ARCHIVE, DATA_JS, digest
from bench.history.packing import MAX_FILE_BYTES, write_archived
from bench.history.runfile import FORMAT
from bench.history.store import History
from bench.model import Run


class Export:
    """There may be no such file. It is read only once something needs it."""

    def __init__(self, history: History, files: Staged) -> None:
        self._history = history
        self._files = files

    def take_in(self) -> list[Run]:
        """Store the points that are not stored yet. Raises InputError for a file that cannot be parsed."""
        oid, manifest = self._files.oid(DATA_JS), self._history.manifest
        if not oid or (manifest and manifest.data_js == oid):
            return []
        # An entry of ours whose run file is gone was deleted, unless the whole history is gone.
        own = self._file.exported_ids() if manifest else set()
        added = self._history.add(run for run in self._file.runs() if run.id not in own)
        self._history.update_manifest(data_js=oid)
        return added

    def unstored(self) -> list[Run]:
        """After `take_in`, the runs that the file has and the history has lost."""
        if not self._files.oid(DATA_JS):
            return []
        return [run for run in self._file.runs() if run not in self._history]

    def append(self, runs: Sequence[Run], repository_url: str) -> None:
        """Add `runs` to a file that was taken in, and drop its oldest entries where it is too large."""
        if not self._files.oid(DATA_JS):
            return
        if self._file.own_section is None:
            write_archived(self._files, f"{ARCHIVE}/data-{digest(self._content)[:10]}.js.xz", self._content)
        self._file.own_section = {"format": FORMAT}
        self._file.append(runs, repository_url)
        self._file.shrink_to(MAX_FILE_BYTES)
        self._save()

    def remove(self, ids: set[str], changes: Mapping[str, tuple[Run, Run]]) -> None:
        """Drop these runs, and the points that others have lost."""
        if self._files.oid(DATA_JS):
            self._file.remove_runs(ids)
            self._file.remove_points(changes)
            self._save()

    def _save(self) -> None:
        self._files.write(DATA_JS, bytes(self._file))
        self._history.update_manifest(data_js=self._files.oid(DATA_JS))

    @cached_property
    def _content(self) -> bytes:
        return self._files.read([DATA_JS])[DATA_JS]

    @cached_property
    def _file(self) -> DataJs:
        return DataJs.parse(self._content, DATA_JS)
