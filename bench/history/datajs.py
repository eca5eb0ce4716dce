"""github-action-benchmark's data.js: its points are taken in, and it lives on as an export."""

import json
from collections.abc import Sequence
from functools import cached_property

from bench.formats.datajs import PREFIX, Document, parse_data_js, render_data_js, runs_in
from bench.history.layout import ARCHIVE, DATA_JS, digest
from bench.history.packing import MAX_FILE_BYTES, write_archived
from bench.history.runfile import FORMAT, Manifest
from bench.history.store import History
from bench.history.tree import Tree
from bench.model import Run

MARK = "kernelwatch"
"""A key of ours in the file's top level and in each entry that we wrote. The old tool keeps both."""


class DataJs:
    """The file in a history's folder, if there is one. It is read only once something needs it."""

    def __init__(self, history: History, tree: Tree) -> None:
        self._history = history
        self._tree = tree

    def take_in(self) -> list[Run]:
        """Store the points that are not stored yet. Raises InputError for a file that cannot be parsed."""
        oid, manifest = self._tree.oid(DATA_JS), self._history.manifest
        if not oid or (manifest and manifest.data_js == oid):
            return []
        added = self._history.add(runs_in(self._document, DATA_JS))
        self._history.write_manifest(Manifest(FORMAT, oid))
        return added

    def export(self, runs: Sequence[Run], repository_url: str) -> None:
        """Add `runs` to a file that was taken in, and drop its oldest entries where it is too large."""
        if not self._tree.oid(DATA_JS):
            return
        document = self._document
        if MARK not in document:
            write_archived(self._tree, f"{ARCHIVE}/data-{digest(self._content)[:10]}.js.xz", self._content)
        document[MARK] = {"format": FORMAT}
        append(document, runs, repository_url)
        document["entries"] = _newest_that_fit(document)
        self._tree.write(DATA_JS, PREFIX.encode() + serialise(document))
        self._history.write_manifest(Manifest(FORMAT, self._tree.oid(DATA_JS)))

    @cached_property
    def _content(self) -> bytes:
        return self._tree.read([DATA_JS])[DATA_JS]

    @cached_property
    def _document(self) -> Document:
        return parse_data_js(self._content, DATA_JS)


def append(document: Document, runs: Sequence[Run], repository_url: str) -> None:
    new = json.loads(render_data_js(runs, repository_url, plain=True, continuing=document["entries"]))
    for suite, entries in new["entries"].items():
        kept = document["entries"].setdefault(suite, [])
        present = {entry.get(MARK) for entry in kept}
        kept += [entry for entry in entries if entry[MARK] not in present]
    document["lastUpdate"] = new["lastUpdate"] or document.get("lastUpdate", 0)
    document["repoUrl"] = repository_url or document.get("repoUrl", "")


def serialise(value: object) -> bytes:
    """In ASCII, for pages that declare no encoding, and with the NaNs and half characters that it had."""
    return json.dumps(value, separators=(",", ":")).encode()


def _newest_that_fit(document: Document) -> dict[str, list[Document]]:
    """The suites take turns, so that a busy one does not crowd out the others."""
    waiting = {suite: list(entries) for suite, entries in document["entries"].items()}
    kept: dict[str, list[Document]] = {suite: [] for suite in waiting}
    room = MAX_FILE_BYTES - len(PREFIX) - len(serialise(document | {"entries": kept}))
    while waiting:
        for suite, entries in list(waiting.items()):
            if entries and (size := len(serialise(entries[-1])) + 1) <= room:
                kept[suite].append(entries.pop())
                room -= size
            else:
                del waiting[suite]
    return {suite: entries[::-1] for suite, entries in kept.items() if entries}
