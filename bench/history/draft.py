"""The next commit of the history branch: its tip, with what was lost put back and data.js taken in."""

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter

from bench.errors import InputError
from bench.history.backup import restore
from bench.history.datajs import DataJs
from bench.history.files import Files
from bench.history.layout import MANIFEST, Entry, original_path
from bench.history.packing import write_archived
from bench.history.place import Publishing
from bench.history.runfile import NewerFormatError
from bench.history.store import History
from bench.history.tree import Tree
from bench.model import Run

Derive = Callable[[Files, Sequence[Run], Callable[[], Iterable[Run]]], None]
"""Brings derived files up to date, given the files, the runs just added and a way to read them all."""


class Draft:
    """`backup` is the second ref's copy of the history, and `unpushed` the local branch's."""

    def __init__(self, tree: Tree, backup: Tree, unpushed: Tree) -> None:
        self.tree = tree
        folder_survived = bool(tree.oid(MANIFEST))
        self.lost = restore(tree, backup)
        carried = restore(tree, unpushed)
        # Where the whole folder is gone, so are the derived files, and they are rebuilt from every run.
        self._returned = self.lost + carried if folder_survived else []
        self.history = History(tree)
        self._data_js = DataJs(self.history, tree)
        self.data_js_fault: InputError | None = None
        try:
            self._imported = self._data_js.take_in()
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
        added = self.history.add(runs)
        if added:
            for number, (name, content) in enumerate(originals, 1):
                write_archived(self.tree, original_path(added[0], number, name), content)
        returned = list(self.history.load(sorted(filter(None, map(Entry.parse, self._returned)))))
        if publishing.export_data_js and not self.data_js_fault and (returned or added):
            self._data_js.export(returned + added, publishing.repository_url)
        new = sorted(self._imported + returned + added, key=attrgetter("measured_at", "id"))
        if count := self.history.count():
            # After an import every run is at hand, and reading them back would double the memory.
            derive(self.tree, new, new.copy if len(new) == count else self.history.runs)
        return added
