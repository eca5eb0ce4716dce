"""A history: one immutable file for each run, and the look-ups that comparisons need."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property

import msgspec

from bench.compact_json import UNREADABLE, dump
from bench.history.files import Files
from bench.history.layout import ABSENT, MANIFEST, RUNS, Entry, branch_key, commit_key, readable_key, run_path
from bench.history.packing import read_packed, unpack, write_packed
from bench.history.runfile import FORMAT, Manifest, check_format, decode, encode, storable
from bench.model import UNKNOWN_FINGERPRINT, Run, Testbed

log = logging.getLogger(__name__)
_FILES_PER_READ = 250


class History:
    """Raises NewerFormatError where a later release has written to `files`."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self.manifest = self._read_manifest()
        self._damaged: set[str] = set()

    def add(self, runs: Iterable[Run]) -> list[Run]:
        """Store the runs that are not stored yet, and give them as they were stored."""
        added = []
        for run in runs:
            if run not in self and (entry := Entry.parse(run_path(run))):
                added.append(storable(run))
                write_packed(self.files, entry.path, encode(added[-1]))
                self._entries[run.id] = entry
        if added and not self.manifest:
            self.write_manifest(Manifest(format=FORMAT))
        return added

    def __contains__(self, run: Run) -> bool:
        return run.id in self._entries

    def count(self) -> int:
        return len(self._entries)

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
    ) -> list[Run]:
        """The `limit` nearest runs on this testbed or an unknown machine, oldest first.

        `ancestors` are commits, nearest first. Without them, the newest runs of `branch` serve.
        The shards of one measurement count as one run.
        """
        return list(self.load(self._nearest(suite, testbed, ancestors, limit, branch)[::-1]))

    def prefetch(
        self, runs: Iterable[Run], ancestors: Sequence[str] | None, limit: int, branch: str | None
    ) -> None:
        """Get the windows of many testbeds in one round trip."""
        distinct = {(run.suite, run.testbed.id): run for run in runs}.values()
        windows = (self._nearest(run.suite, run.testbed, ancestors, limit, branch) for run in distinct)
        self.files.fetch({entry.path for window in windows for entry in window})

    def newest_stored(self, suite: str, label: str, ancestors: Sequence[str]) -> str | None:
        """The first of `ancestors` that has a run, on whatever hardware."""
        stored = {entry.commit for entry in self._stream(suite, label)}
        return next((sha for sha in ancestors if commit_key(sha) in stored), None)

    def only_other_hardware(self, suite: str, testbed: Testbed) -> bool:
        """Whether the suite has runs under this label, and none that this machine can be held against."""
        entries = self._stream(suite, testbed.label)
        return bool(entries) and not any(_comparable(entry, testbed) for entry in entries)

    def load(self, entries: Sequence[Entry]) -> Iterator[Run]:
        """The runs of these entries. A damaged file is skipped, and left as it is."""
        for start in range(0, len(entries), _FILES_PER_READ):
            batch = [e for e in entries[start : start + _FILES_PER_READ] if e.path not in self._damaged]
            packed = read_packed(self.files, [entry.path for entry in batch])
            for entry in batch:
                try:
                    run = decode(unpack(packed.pop(entry.path, b"")), entry.path)
                except ValueError as error:
                    log.warning("Skipping the damaged run file %s: %s", entry.path, error)
                    self._damaged.add(entry.path)
                else:
                    yield run

    def write_manifest(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self.files.write(MANIFEST, dump(manifest) + b"\n")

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
        paths = [RUNS]
        for _level in ("stream", "month", "file"):
            paths = [f"{path}/{name}" for path in paths for name in self.files.names(path)]
        return {entry.id: entry for entry in map(Entry.parse, paths) if entry}

    def _nearest(
        self, suite: str, testbed: Testbed, ancestors: Sequence[str] | None, limit: int, branch: str | None
    ) -> list[Entry]:
        entries = [e for e in self._stream(suite, testbed.label) if _comparable(e, testbed)]
        if ancestors is not None:
            entries = _unplaced(entries, ancestors) + _by_ancestry(entries, ancestors)
        elif branch:
            entries = [e for e in entries if e.branch in (branch_key(branch), ABSENT)]
        chosen, weight = [], Fraction()
        while entries and weight < limit:
            chosen.append(entries.pop())
            weight += Fraction(1, chosen[-1].shards)
        return chosen

    def _stream(self, suite: str, label: str) -> list[Entry]:
        stream = readable_key(suite, label)
        return sorted(entry for entry in self._entries.values() if entry.stream == stream)


def _comparable(entry: Entry, testbed: Testbed) -> bool:
    return entry.fingerprint in (testbed.fingerprint, UNKNOWN_FINGERPRINT)


def _unplaced(entries: list[Entry], ancestors: Sequence[str]) -> list[Entry]:
    """Runs from a data.js, if none is of an ancestor, as where commits were squashed: they go first."""
    imported = [e for e in entries if e.branch == ABSENT and e.fingerprint == UNKNOWN_FINGERPRINT]
    return [] if _by_ancestry(imported, ancestors) else imported


def _by_ancestry(entries: list[Entry], ancestors: Sequence[str]) -> list[Entry]:
    """The ancestors' entries, furthest commit first: a late re-run of an old commit is still old."""
    place = {commit_key(sha): number for number, sha in enumerate(reversed(ancestors))}
    return sorted((e for e in entries if e.commit in place), key=lambda entry: place[entry.commit])
