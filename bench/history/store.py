"""A history: one immutable file for each run, and the look-ups that comparisons need."""

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from functools import cached_property
from typing import Any

import msgspec

from bench.compact_json import UNREADABLE, dump
from bench.history import layout
from bench.history.files import Files, paths_under
from bench.history.index import FEWEST_RESULTS, Index
from bench.history.layout import ABSENT, MANIFEST, REMOVED, Entry, branch_key, commit_key, readable_key
from bench.history.packing import read_packed, remove_packed, unpack, write_packed
from bench.history.runfile import (
    FORMAT,
    Manifest,
    NewerFormatError,
    Versioned,
    check_format,
    decode,
    encode,
    storable,
    without_series,
)
from bench.model import UNKNOWN_FINGERPRINT, Run, Testbed
from bench.stats.verdict import serves_as_baseline

log = logging.getLogger(__name__)
_FILES_PER_READ = 250


class History:
    """Raises NewerFormatError where a later release has written to `files`, and takes no change after it."""

    def __init__(self, files: Files, *, indexed: bool = True) -> None:
        self.files = files
        self.manifest = self._read_manifest()
        self.index = Index(files, self.load)
        self._indexed = indexed
        self._damaged: set[str] = set()
        self._too_new: NewerFormatError | None = None
        self._removed = set(files.names(REMOVED))

    def add(self, runs: Iterable[Run]) -> list[Run]:
        """Store the runs that are not stored yet, and give them as they were stored."""
        if self._too_new:
            raise self._too_new
        added, large = [], set()
        for run in runs:
            entry = Entry.parse(layout.run_path(run))
            if entry and run not in self and run.id not in self._removed:
                added.append(storable(run))
                write_packed(self.files, entry.path, encode(added[-1]))
                self._entries[run.id] = entry
                if self._indexed and entry.timed and len(run.results) * entry.shards >= FEWEST_RESULTS:
                    large.add((run.suite, run.testbed.label, entry.fingerprint))
        for suite, label, fingerprint in large:
            self.index.update([e for e in self._stream(suite, label) if e.fingerprint == fingerprint])
        if added:
            self.update_manifest()
        return added

    def remove(self, ids: Collection[str]) -> None:
        """For good: a mark keeps each run from coming back from a backup, a data.js or a job's re-run."""
        if not ids:
            return
        for run_id in ids:
            self.files.write(f"{REMOVED}/{run_id}", dump(Versioned(FORMAT)) + b"\n")
            self._removed.add(run_id)
            if entry := self._entries.pop(run_id, None):
                remove_packed(self.files, entry.path)
                self.index.forget(entry)
        for path in paths_under(self.files, layout.ORIGINALS):
            if path.split("/")[-2] in ids:
                self.files.remove(path)
        self.update_manifest()

    def remove_series(self, run: Run, keys: Set[tuple[str, str]]) -> None:
        entry = self._entries[run.id]
        content = unpack(read_packed(self.files, [entry.path])[entry.path])
        remove_packed(self.files, entry.path)
        write_packed(self.files, entry.path, without_series(content, keys))
        self.index.forget(entry)

    def __contains__(self, run: Run) -> bool:
        return run.id in self._entries

    def count(self) -> int:
        return len(self._entries)

    @property
    def shrunk(self) -> bool:
        """Whether run files were deleted since the manifest was written."""
        return bool(self.manifest and len(self._entries) + len(self._removed) < self.manifest.runs)

    def runs(self) -> Iterator[Run]:
        """Every run, oldest first, a few in memory at a time."""
        return self.load(sorted(self._entries.values()))

    def window(
        self,
        suite: str,
        testbed: Testbed,
        ancestors: Sequence[str] | None,
        limit: int,
        branch: str | None = None,
    ) -> list[Entry]:
        """The `limit` nearest runs on this testbed or an unknown machine, oldest first.

        `ancestors` are commits, nearest first. Without them, the newest runs of `branch` serve.
        """
        entries = [
            e for e in self._stream(suite, testbed.label) if serves_as_baseline(e.fingerprint, testbed)
        ]
        if ancestors is not None:
            entries = _unplaced(entries, ancestors) + _by_ancestry(entries, ancestors)
        elif branch:
            entries = [e for e in entries if e.branch in (branch_key(branch), ABSENT)]
        return next(layout.in_groups(reversed(entries), limit), [])[::-1]

    def newest_stored(self, suite: str, label: str, ancestors: Sequence[str]) -> str | None:
        """The first of `ancestors` that has a run, on whatever hardware."""
        stored = {entry.commit for entry in self._stream(suite, label)}
        return next((sha for sha in ancestors if commit_key(sha) in stored), None)

    def only_other_hardware(self, suite: str, testbed: Testbed) -> bool:
        """Whether the suite has runs under this label, and none that this machine can be held against."""
        entries = self._stream(suite, testbed.label)
        return bool(entries) and not any(serves_as_baseline(e.fingerprint, testbed) for e in entries)

    def load(self, entries: Sequence[Entry]) -> Iterator[Run]:
        """The runs of these entries. A damaged file is skipped, and left as it is."""
        for start in range(0, len(entries), _FILES_PER_READ):
            batch = [e for e in entries[start : start + _FILES_PER_READ] if e.path not in self._damaged]
            packed = read_packed(self.files, [entry.path for entry in batch])
            for entry in batch:
                try:
                    run = decode(unpack(packed.pop(entry.path, b"")), entry.path)
                except NewerFormatError as error:
                    self._too_new = error
                    raise
                except ValueError as error:
                    log.warning("Skipping the damaged run file %s: %s", entry.path, error)
                    self._damaged.add(entry.path)
                else:
                    yield run

    def update_manifest(self, **changes: Any) -> None:
        ids = [*self._entries, *self._removed]
        known = self.manifest or Manifest(FORMAT)
        self.manifest = known.replace(runs=len(ids), ids=layout.ids_digest(ids), **changes)
        self.files.write(MANIFEST, dump(self.manifest) + b"\n")

    def _read_manifest(self) -> Manifest | None:
        if (content := self.files.read([MANIFEST]).get(MANIFEST)) is None:
            return None
        check_format(content, MANIFEST)
        try:
            return msgspec.json.decode(content, type=Manifest)
        except UNREADABLE:
            log.warning("%s is damaged; it is written anew with the next run", MANIFEST)
            return None

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        paths = [layout.RUNS]
        for _level in ("stream", "month", "file"):
            paths = [f"{path}/{name}" for path in paths for name in self.files.names(path)]
        return {
            entry.id: entry for entry in map(Entry.parse, paths) if entry and entry.id not in self._removed
        }

    def _stream(self, suite: str, label: str) -> list[Entry]:
        """The runs that can be a baseline."""
        stream = readable_key(suite, label)
        return sorted(entry for entry in self._entries.values() if entry.stream == stream and entry.timed)


def _unplaced(entries: list[Entry], ancestors: Sequence[str]) -> list[Entry]:
    """Runs from a data.js, if none is of an ancestor, as where commits were squashed: they go first."""
    imported = [e for e in entries if e.branch == ABSENT and e.fingerprint == UNKNOWN_FINGERPRINT]
    return [] if _by_ancestry(imported, ancestors) else imported


def _by_ancestry(entries: list[Entry], ancestors: Sequence[str]) -> list[Entry]:
    """The ancestors' entries, furthest commit first: a late re-run of an old commit is still old."""
    place = {commit_key(sha): number for number, sha in enumerate(reversed(ancestors))}
    return sorted((e for e in entries if e.commit in place), key=lambda entry: place[entry.commit])
