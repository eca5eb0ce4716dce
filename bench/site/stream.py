"""Adds runs to one stream's files, touching only the chunks from the earliest of them on."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from bench.site.cases import case, plottable
from bench.site.chunks import (
    ChangePoint,
    Chunk,
    RunTable,
    chunk_paths,
    cut,
    decode_chunk,
    encode_chunk,
)
from bench.site.index import Pages, Stream
from bench.site.overview import current_series, row
from bench.site.points import Column, Key, rounded
from bench.site.storage import Draft, UnusableError, decode, digest, encode, packed
from bench.site.tracks import Track, follow_renames, split

_PAGE_ROWS = 2000
Item = TypeVar("Item")


class Sighted(NamedTuple):
    """Where a series was measured last. It is all that the first screen keeps of a retired one."""

    name: str
    metric: str
    unit: str
    chunk: int
    date: int
    value: float | None = None


def head_paths(stream: Stream) -> list[str]:
    """The files that say what the stream holds."""
    if not stream.runs:
        return []
    return [f"{stream.folder}/chunks.js", *_page_paths(stream, "retired", stream.pages.retired)]


class Extension:
    """One stream's update. It names the chunks it needs, so that many streams can share one read."""

    def __init__(self, draft: Draft, stream: Stream, added: Sequence[Column]) -> None:
        self._draft, self._stream, self._added = draft, stream, added
        self._chunks: list[Chunk] = []
        self._renames: dict[str, str] = {}
        self._sighted: dict[Key, Sighted] = {}
        if paths := head_paths(stream):
            self._load_head(paths)
        earliest = min(column.run.order for column in added)
        self._first_changed = max(0, bisect_right(self._chunks, earliest, key=lambda chunk: chunk.start) - 1)
        # Steps are looked for in two chunks at a time. Every current series is among the last two as well.
        self._first_read = max(0, self._first_changed - 1)

    def needs(self) -> list[str]:
        return self._chunk_paths(self._first_read)

    def apply(self) -> Stream:
        before, columns = self._load_columns()
        self._renames = follow_renames(self._renames, columns)
        self._note_sightings(self._first_read, before)
        self._draft.remove(self._chunk_paths(self._first_changed))
        del self._chunks[self._first_changed :]
        for part in cut(columns):
            window = before + part
            tracks = split(window)
            self._note_sightings(len(self._chunks), part)
            chunk, files = encode_chunk(self._folder(len(self._chunks)), part, _steps(tracks, len(before)))
            self._chunks.append(chunk)
            self._draft.write(files)
            before = part
        return self._write_head(window, tracks)

    def _folder(self, number: int) -> str:
        return f"{self._stream.folder}/{number}"

    def _chunk_paths(self, first: int) -> list[str]:
        numbers = range(first, len(self._chunks))
        return [path for n in numbers for path in chunk_paths(self._folder(n), self._chunks[n].tiles)]

    def _load_head(self, paths: Sequence[str]) -> None:
        found = self._draft.read(paths)
        if digest(paths, found) != self._stream.digest:
            raise UnusableError(f"a file in {self._stream.folder} is missing or damaged")
        head, *pages = (decode(path, found) for path in paths)
        self._chunks = [Chunk(tuple(start), *fields) for start, *fields in head["chunks"]]
        self._renames = dict(head["renames"])
        self._sighted = {
            (fields[0], fields[1]): Sighted(*fields) for page in pages for fields in page["rows"]
        }

    def _load_columns(self) -> tuple[list[Column], list[Column]]:
        """The chunk before the first that changes, and every run from there on, each once."""
        found = self._draft.read(self.needs())
        numbers = range(self._first_read, len(self._chunks))
        stored = [decode_chunk(self._folder(n), self._chunks[n], found) for n in numbers]
        before = stored.pop(0) if self._first_changed else []
        by_order = {column.run.order: column for part in (self._added, *stored) for column in part}
        return before, [by_order[order] for order in sorted(by_order)]

    def _note_sightings(self, chunk: int, columns: Iterable[Column]) -> None:
        last = {key: column for column in columns for key in column.points}
        for key, (run, points) in last.items():
            self._sighted[key] = Sighted(*key, points[key].traits.unit, chunk, run.date, points[key].value)

    def _write_head(self, window: Sequence[Column], tracks: Mapping[Key, Sequence[Track]]) -> Stream:
        current = current_series(window, tracks)
        gone = sorted(self._sighted.keys() - {series.key for series in current})
        pages = Pages(
            series=self._write_pages("series", current, row),
            retired=self._write_pages("retired", gone, lambda key, _: self._sighted[key]),
            cases=self._write_pages("cases", list(plottable(current)), case),
        )
        stream = Stream(
            suite=self._stream.suite,
            label=self._stream.label,
            pages=pages,
            runs=sum(chunk.runs for chunk in self._chunks),
            measured=max(column.run.measured for column in window),
            failing=len({series.key[0] for series in current if series.failing}),
            slower=sum(series.slower for series in current),
            retired=sum(name not in self._renames for name, _ in gone),
        )
        paths = head_paths(stream)
        self._draft.write(encode(paths[0], chunks=self._chunks, renames=sorted(self._renames.items())))
        return stream.replace(digest=digest(paths, self._draft.read(paths)))

    def _write_pages(
        self, kind: str, items: Sequence[Item], to_row: Callable[[Item, RunTable], Sequence[object]]
    ) -> int:
        self._draft.remove(_page_paths(self._stream, kind, getattr(self._stream.pages, kind)))
        starts = range(0, len(items), _PAGE_ROWS)
        for start, path in zip(starts, _page_paths(self._stream, kind, len(starts)), strict=True):
            runs = RunTable()
            rows = [packed(to_row(item, runs)) for item in items[start : start + _PAGE_ROWS]]
            self._draft.write(encode(path, rows=rows, **runs.content()))
        return len(starts)


def _page_paths(stream: Stream, kind: str, count: int) -> list[str]:
    return [f"{stream.folder}/{kind}-{page}.js" for page in range(count)]


def _steps(tracks: Mapping[Key, Sequence[Track]], earlier: int) -> dict[Key, list[ChangePoint]]:
    """A chunk decides the steps from the middle of the chunk before it, so each has runs on both sides."""
    steps: dict[Key, list[ChangePoint]] = {}
    for key, own in tracks.items():
        for track in own:
            for at, factor in track.shifts:
                before, after = (track.commits[index].position for index in (at - 1, at))
                if after >= earlier // 2:
                    step = ChangePoint(before - earlier, after - earlier, rounded(factor, 5))
                    steps.setdefault(key, []).append(step)
    return steps
