"""A recorded build as a suite's `source`, `include` and `options`."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bench.backends.interceptor.records import Recording, Snapshot, as_written
from bench.capture.matching import Match, Matcher
from bench.capture.project import Project
from bench.capture.rendering import relative
from bench.capture.store import Store
from bench.suite.sources import included_names, split_options


@dataclass
class Build:
    keys: dict[str, Any] = field(default_factory=dict)
    copied: str = ""
    """The code that the project's files don't have."""
    notes: list[str] = field(default_factory=list)

    def copies(self, kernel: str) -> bool:
        return bool(re.search(rf"\b{kernel}\s*\(", self.copied))


class Builds:
    def __init__(
        self, recording: Recording, snapshots: Sequence[Snapshot], project: Project, store: Store
    ) -> None:
        """The project is read once, for all these launches."""
        self._recording = recording
        self._project = project
        self._store = store
        spans = {one.build: one.source for one in snapshots if not one.problem}
        sources = set(map(recording.text, spans.values()))
        self._matchers = {source: Matcher(source) for source in sources if source.strip()}
        for excerpt in project.excerpts(sorted({as_written(one.kernel) for one in snapshots})):
            for matcher in self._matchers.values():
                matcher.offer(excerpt)

    def of(self, snapshot: Snapshot) -> Build:
        source, folder = self._recording.text(snapshot.source), Path(self._recording.text(snapshot.folder))
        parts = self._matchers[source].parts(self._project.files, folder)
        build = Build()
        build.keys["source"] = [self._source(part, build) for part in parts]
        options, searched = split_options(self._recording.text(snapshot.options))
        # Compilers also search the working folder.
        folders = list(dict.fromkeys((folder / name).resolve() for name in (*searched, ".")))
        used = _headers(source, folders)
        includes = [self._include(place, used[place], build) for place in folders if place in used]
        build.keys |= {"include": list(filter(None, includes)), "options": " ".join(options)}
        build.keys = {key: value for key, value in build.keys.items() if value}
        return build

    def _source(self, part: Match | str, build: Build) -> str | dict[str, Any]:
        if isinstance(part, str):
            build.copied += part
            return self._store.source(part)
        excerpt, path = part.excerpt, self._relative(part.excerpt.file)
        if part.twins:
            twins = ", ".join(map(self._relative, part.twins[:3]))
            build.notes.append(f"{twins} has the same code as {path}; see that `source` names the right one")
        if not excerpt.extract:
            return path
        return {"files": [path], "extract": excerpt.extract} | (
            {"name": excerpt.name} if excerpt.name else {}
        )

    def _include(self, folder: Path, headers: set[Path], build: Build) -> str:
        """Headers that are generated, or installed elsewhere, are copied: another checkout lacks them."""
        if headers <= self._project.files.keys() or not all(one.is_relative_to(folder) for one in headers):
            return self._relative(folder)
        files = {header.relative_to(folder).as_posix(): header.read_bytes() for header in sorted(headers)}
        build.copied += b"\n".join(files.values()).decode(errors="replace")
        return self._store.headers(files)

    def _relative(self, path: Path) -> str:
        return relative(path, self._store.suite_folder)


def _headers(source: str, folders: list[Path]) -> Mapping[Path, set[Path]]:
    """The files that the program includes, by the searched folder that leads to them."""
    used: dict[Path, set[Path]] = {}
    pending: list[tuple[str, list[tuple[Path, Path]]]] = [(source, [])]
    while pending:
        text, beside = pending.pop()
        for name in included_names(text):
            if not name:  # A macro names it, so any folder may be needed.
                used = {folder: set() for folder in folders if folder.is_dir()} | used
                continue
            root, header = next(_meanings(name, beside + [(one, one) for one in folders]), (None, None))
            if root and header and header not in used.setdefault(root, set()):
                used[root].add(header)
                pending.append((header.read_text(errors="replace"), [(root, header.parent)]))
    return used


def _meanings(name: str, places: list[tuple[Path, Path]]) -> Iterator[tuple[Path, Path]]:
    for root, folder in places:
        if (header := Path(os.path.normpath(folder / name))).is_file():
            yield root, header
