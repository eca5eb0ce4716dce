"""The next state of a history's folder: data.js taken in, runs added or removed, and all that follows."""

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter

from bench.errors import InputError
from bench.history.export import Export
from bench.history.files import Files, Staged, paths_under
from bench.history.layout import CHARTS, Entry, original_path
from bench.history.packing import write_archived
from bench.history.place import Publishing
from bench.history.removal import Removal, Selection, remove_selected
from bench.history.runfile import NewerFormatError
from bench.history.store import History
from bench.model import Run

Derive = Callable[[Files, Sequence[Run], Callable[[], Iterable[Run]]], None]
"""Brings derived files up to date, given the files, the runs just added and a way to read them all."""


class Draft:
    """`returned` are the paths of files that were lost and put back; `deleted`, runs deleted by hand."""

    def __init__(self, files: Staged, returned: Sequence[str] = (), deleted: Sequence[Entry] = ()) -> None:
        self.files = files
        self.history = History(files)
        self._returned = sorted(filter(None, map(Entry.parse, returned)))
        self._shrunk = self.history.shrunk
        self._deleted = {entry.id for entry in deleted}
        self.history.remove(self._deleted)
        self._export = Export(self.history, files)
        self.data_js_fault: InputError | None = None
        try:
            self._imported = self._export.take_in()
        except NewerFormatError:
            raise
        except InputError as error:
            self._imported, self.data_js_fault = [], error

    def add(
        self,
        runs: Sequence[Run],
        originals: Sequence[tuple[str, bytes]],
        derive: Derive,
        publishing: Publishing,
    ) -> list[Run]:
        """Store the runs with all that follows from them, and give those that are new."""
        self._complete_deletions()
        added = self.history.add(runs)
        if added:
            for number, (name, content) in enumerate(originals, 1):
                write_archived(self.files, original_path(added[0], number, name), content)
        returned = list(self.history.load(self._returned))
        if publishing.export_data_js and not self.data_js_fault and (returned or added):
            self._export.append(returned + added, publishing.repository_url)
        self._derive(derive, self._imported + returned + added)
        return added

    def remove(self, selection: Selection, derive: Derive) -> Removal:
        if self.data_js_fault:
            raise self.data_js_fault
        self._complete_deletions()
        removal = remove_selected(self.history, selection, self._export.remove)
        self._drop_charts()
        self._derive(derive, [])
        return removal

    def _complete_deletions(self) -> None:
        """Take the runs whose files the user has deleted out of all the other files."""
        if not self._shrunk and not self._deleted:
            return
        if not self.data_js_fault:
            self._deleted |= {run.id for run in self._export.unstored()}
            self._export.remove(self._deleted, {})
        self.history.remove(self._deleted)
        self._drop_charts()

    def _drop_charts(self) -> None:
        """They are then drawn anew from the runs."""
        for path in paths_under(self.files, CHARTS):
            self.files.remove(path)

    def _derive(self, derive: Derive, new: list[Run]) -> None:
        new.sort(key=attrgetter("measured_at", "id"))
        if count := self.history.count():
            # After an import every run is at hand, and reading them back would double the memory.
            derive(self.files, new, new.copy if len(new) == count else self.history.runs)
