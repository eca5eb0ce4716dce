"""The baseline index: the values of a large suite's recent runs, in a few files that are quick to read.

It is only a cache of the run files. Their listing alone says which runs there are, and one that the index
lacks is read from its own file, so no race, older release or deletion can make the index give a wrong answer.
"""

import logging
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal

import msgspec
import numpy as np

from bench.compact_json import UNREADABLE, dump
from bench.history.files import Files
from bench.history.layout import INDEX, Entry, digest, in_groups
from bench.history.packing import read_packed, remove_packed, unpack, write_packed
from bench.model import Record, Run
from bench.stats.expectation import WINDOW
from bench.stats.window import Summary, Traits

log = logging.getLogger(__name__)

FEWEST_RESULTS = 100
"""A smaller suite's run files are quick enough to read."""
_BLOCK_RUNS = 8
"""A block is written once and never changed, so the branch grows by each value only once."""
_KEPT_WINDOWS = 2
"""A pull request may be based on an older commit."""
_BLOCK = re.compile(r"(?P<first>\d{8}T\d{12})-(?P<last>\d{8}T\d{12})-\w+\.json\.gz")
_FLOAT = "<f8"


class _Row(Record, frozen=True):
    run: Run
    traits: int
    values: bytes
    means: bytes


class _Block(Record, frozen=True):
    format: Literal[1]
    traits: list[msgspec.Raw]
    """Each a list of `Traits`. Most blocks repeat the one before, and need not decode it again."""
    rows: list[_Row]


class Index:
    """`load` reads run files."""

    def __init__(self, files: Files, load: Callable[[Sequence[Entry]], Iterable[Run]]) -> None:
        self._files = files
        self._load = load
        self._blocks: dict[str, set[str] | None] = {}
        """The ids in each block that was read; None for one that can't be used."""
        self._summaries: dict[str, Summary] = {}
        self._traits: dict[tuple[Traits, ...], tuple[Traits, ...]] = {}
        self._decoded: dict[bytes, tuple[Traits, ...]] = {}

    def summaries(self, entries: Sequence[Entry]) -> dict[str, Summary]:
        """By id, in two round trips at most. A damaged run is left out."""
        self._read_blocks(entries)
        unknown = [entry for entry in entries if entry.id not in self._summaries]
        self._files.fetch(entry.path for entry in unknown)
        for run in self._load(unknown):
            summary = Summary.of(run)
            self._summaries[run.id] = summary._replace(traits=self._shared(summary.traits))
        return {entry.id: self._summaries[entry.id] for entry in entries if entry.id in self._summaries}

    def update(self, entries: Sequence[Entry]) -> None:
        """Cover the newest of these runs, which are all of one suite and machine, oldest first."""
        windows = list(in_groups(reversed(entries), WINDOW))
        recent, oldest_kept = windows[0][::-1], windows[:_KEPT_WINDOWS][-1][-1]
        self._read_blocks(recent)
        covered: set[str] = set()
        for path, _, last in self._listing(_folder(oldest_kept)):
            ids = self._blocks.get(path, set())
            if ids is None or last < oldest_kept.time:
                remove_packed(self._files, path)
            else:
                covered |= ids
        groups = in_groups((entry for entry in recent if entry.id not in covered), _BLOCK_RUNS)
        full = [group for group in groups if sum(entry.weight for entry in group) >= _BLOCK_RUNS]
        self._files.fetch(entry.path for group in full for entry in group if entry.id not in self._summaries)
        for group in full:
            self._write_block(group)

    def forget(self, entry: Entry) -> None:
        """Remove the blocks that may hold a run whose file has changed."""
        for path in self._blocks_around([entry]):
            remove_packed(self._files, path)
        self._summaries.pop(entry.id, None)

    def _listing(self, folder: str) -> Iterator[tuple[str, str, str]]:
        """Each block's path, and the times of its first and last run."""
        for match in filter(None, map(_BLOCK.fullmatch, self._files.names(folder))):
            yield f"{folder}/{match[0]}", match["first"], match["last"]

    def _blocks_around(self, entries: Iterable[Entry]) -> list[str]:
        times = defaultdict(list)
        for entry in sorted(entries):
            times[_folder(entry)].append(entry.time)
        return [
            path
            for folder, wanted in times.items()
            for path, first, last in self._listing(folder)
            if first <= wanted[-1] and wanted[bisect_left(wanted, first)] <= last
        ]

    def _read_blocks(self, entries: Iterable[Entry]) -> None:
        paths = [path for path in self._blocks_around(entries) if path not in self._blocks]
        for path, packed in read_packed(self._files, paths).items():
            try:
                found = {summary.run.id: summary for summary in self._decode(unpack(packed))}
            except (*UNREADABLE, ValueError, IndexError) as error:
                log.info("Reading run files in place of the damaged %s: %s", path, error)
                self._blocks[path] = None
            else:
                self._blocks[path] = set(found)
                self._summaries |= found

    def _decode(self, content: bytes) -> Iterator[Summary]:
        block = msgspec.json.decode(content, type=_Block)
        traits = [self._decode_traits(bytes(text)) for text in block.traits]
        for row in block.rows:
            count = len(traits[row.traits])
            values, means = (np.frombuffer(column, _FLOAT, count) for column in (row.values, row.means))
            yield Summary(row.run, traits[row.traits], values, means)

    def _decode_traits(self, text: bytes) -> tuple[Traits, ...]:
        if text not in self._decoded:
            self._decoded[text] = self._shared(msgspec.json.decode(text, type=tuple[Traits, ...]))
        return self._decoded[text]

    def _write_block(self, entries: Sequence[Entry]) -> None:
        summaries = self.summaries(entries)
        numbers: dict[tuple[Traits, ...], int] = {}
        rows = [
            _Row(run, numbers.setdefault(traits, len(numbers)), *(a.astype(_FLOAT).tobytes() for a in arrays))
            for run, traits, *arrays in summaries.values()
        ]
        content = dump(_Block(1, [msgspec.Raw(dump(traits)) for traits in numbers], rows))
        path = f"{_folder(entries[0])}/{entries[0].time}-{entries[-1].time}-{digest(content)[:10]}.json.gz"
        write_packed(self._files, path, content)
        self._blocks[path] = set(summaries)

    def _shared(self, traits: tuple[Traits, ...]) -> tuple[Traits, ...]:
        return self._traits.setdefault(traits, traits)


def _folder(entry: Entry) -> str:
    return f"{INDEX}/{entry.stream}/{entry.fingerprint}"
