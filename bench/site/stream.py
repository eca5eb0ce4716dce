"""Adds runs to one stream's files: from the last checkpoint before them, the chunks are made again."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from bench.site.chunks import (
    Chunk,
    RunTable,
    by_commit,
    checkpoint_paths,
    chunk_paths,
    cut,
    decode_checkpoint,
    decode_chunk,
    encode_checkpoint,
    encode_chunk,
    keeps_checkpoint,
)
from bench.site.index import Pages, Stream
from bench.site.ledger import Ledger, runs_named_by
from bench.site.overview import Current, Row, case, current_series, is_plottable, row
from bench.site.points import Column, Key
from bench.site.series import Review, Series
from bench.site.storage import Compact, Draft, decode, digest, encode, packed, verify

_PAGE_ROWS = 2000
Item = TypeVar("Item")


class _Outline(Struct):
    chunks: list[Chunk]
    renames: list[tuple[str, str]]


def outline_paths(stream: Stream) -> list[str]:
    return [f"{stream.folder}/chunks.js"] if stream.runs else []


class Extension:
    """One stream's update. It names the files that it needs, so that many streams can share one read."""

    def __init__(self, draft: Draft, stream: Stream, added: Sequence[Column]) -> None:
        self._draft, self._stream, self._added = draft, stream, added
        self._chunks: list[Chunk] = []
        if paths := outline_paths(stream):
            found = draft.read(paths)
            verify(paths, found, stream.digest)
            self._chunks = decode(paths[0], found, _Outline).chunks
        self._earliest = min(column.run.order for column in added)
        self._start = max(0, bisect_right(self._chunks, self._earliest, key=lambda chunk: chunk.start) - 1)
        while self._start and not self._chunks[self._start].checkpoint_pages:
            self._start -= 1

    def needs(self) -> list[str]:
        if not self._chunks:
            return []
        numbers = range(self._start, len(self._chunks))
        return [*self._checkpoint_paths(self._start), *(path for n in numbers for path in self._paths(n))]

    def apply(self) -> Stream:
        ledger, columns = self._load()
        parts = list(cut(columns))
        total = self._start + len(parts)
        self._remove_outdated(total)
        kept = self._chunks[self._start :][:1]
        del self._chunks[self._start :]
        for number, part in enumerate(parts, self._start):
            checkpoint = {}
            if number > self._start:
                ledger.forget_the_distant_past()
                if keeps_checkpoint(number, total):
                    checkpoint = encode_checkpoint(self._folder(number), ledger)
            reviews = self._write_chunk(ledger, part, full=number < total - 1)
            if checkpoint:
                self._draft.write(checkpoint)
                self._mark(number, len(checkpoint), digest(list(checkpoint), checkpoint))
        for old in kept:
            self._mark(self._start, old.checkpoint_pages, old.checkpoint_digest)
        return self._write_head(ledger, reviews)

    def _folder(self, number: int) -> str:
        return f"{self._stream.folder}/{number}"

    def _paths(self, number: int) -> list[str]:
        return chunk_paths(self._folder(number), self._chunks[number].tiles)

    def _checkpoint_paths(self, number: int) -> list[str]:
        return checkpoint_paths(self._folder(number), self._chunks[number].checkpoint_pages)

    def _mark(self, number: int, pages: int = 0, stamp: str = "") -> None:
        self._chunks[number] = replace(self._chunks[number], checkpoint_pages=pages, checkpoint_digest=stamp)

    def _load(self) -> tuple[Ledger, list[Column]]:
        """The ledger at the checkpoint, and every run from there on, each once."""
        found, start = self._draft.read(self.needs()), self._start
        ledger = decode_checkpoint(self._folder(start), self._chunks[start], found) if start else Ledger()
        numbers = range(start, len(self._chunks))
        stored = [decode_chunk(self._folder(n), self._chunks[n], found) for n in numbers]
        by_order = {column.run.order: column for part in (self._added, *stored) for column in part}
        return ledger, [by_order[order] for order in sorted(by_order)]

    def _remove_outdated(self, total: int) -> None:
        for number in range(len(self._chunks)):
            if number >= self._start:
                self._draft.remove(self._paths(number))
            if number > self._start or not keeps_checkpoint(number, total):
                self._draft.remove(self._checkpoint_paths(number))
                self._mark(number)

    def _write_chunk(self, ledger: Ledger, columns: Sequence[Column], *, full: bool) -> dict[Key, Review]:
        first = number = sum(chunk.runs for chunk in self._chunks)
        for commit in by_commit(columns):
            ledger.add(commit, number, judge=commit[-1].run.order >= self._earliest)
            number += len(commit)
        reviews = ledger.review(first)
        chunk, files = encode_chunk(
            self._folder(len(self._chunks)), columns, first, ledger, reviews, full=full
        )
        self._chunks.append(chunk)
        self._draft.write(files)
        return reviews

    def _write_head(self, ledger: Ledger, reviews: Mapping[Key, Review]) -> Stream:
        current = list(current_series(ledger, reviews))
        keys = {(one.series.name, one.series.metric) for one in current}
        gone = [ledger.series[key] for key in sorted(ledger.series.keys() - keys)]
        measured = [one for one in current if not one.line.traits.gpu]
        counted = [one for one in current if one.line.traits.gpu]
        plotted = [one for one in current if is_plottable(one.series.metric, one.line.traits, one.line.last)]

        def current_row(one: Current) -> tuple[Compact, set[int]]:
            return row(one), {one.line.last_run, *runs_named_by(one.changes)}

        def retired_row(series: Series) -> tuple[Compact, set[int]]:
            line = series.lines[-1]
            facts = series.name, series.metric, line.traits.unit, line.traits.better, line.last_run
            return Row(*facts, line.last.commit_value, gpu=line.traits.gpu), {line.last_run}

        def case_row(one: Current) -> tuple[Compact, set[int]]:
            line, number = one.line, one.line.last_run
            return case(one.series.name, number, ledger.runs[number], line.traits, line.last), {number}

        pages = Pages(
            series=self._write_pages("series", ledger, measured, current_row),
            counters=self._write_pages("counters", ledger, counted, current_row),
            retired=self._write_pages("retired", ledger, gone, retired_row),
            cases=self._write_pages("cases", ledger, plotted, case_row),
        )
        regressed = [one for one in current if one.regressions]
        confirmed = sum(not all(change.unconfirmed for change in one.regressions) for one in regressed)
        stream = Stream(
            suite=self._stream.suite,
            label=self._stream.label,
            pages=pages,
            runs=sum(chunk.runs for chunk in self._chunks),
            measured=max(run.measured for run in ledger.runs.values()),
            failing=len({one.series.name for one in current if one.failing}),
            slower=confirmed,
            unconfirmed=len(regressed) - confirmed,
            devices=tuple(sorted({ledger.runs[one.line.last_run].machine.device for one in current})),
        )
        paths = outline_paths(stream)
        outline = encode(paths[0], _Outline(self._chunks, sorted(ledger.renames.items())))
        self._draft.write(outline)
        return stream.replace(digest=digest(paths, outline))

    def _write_pages(
        self,
        kind: str,
        ledger: Ledger,
        items: Sequence[Item],
        describe: Callable[[Item], tuple[Compact, set[int]]],
    ) -> int:
        """`describe` gives an item's record, and the runs that it names."""
        paths = f"{self._stream.folder}/{kind}-{{}}.js".format
        self._draft.remove(map(paths, range(getattr(self._stream.pages, kind))))
        starts = range(0, len(items), _PAGE_ROWS)
        for page, start in enumerate(starts):
            records, named = zip(*map(describe, items[start : start + _PAGE_ROWS]), strict=True)
            runs = RunTable.of(ledger.runs, set().union(*named))
            self._draft.write(encode(paths(page), {"rows": list(map(packed, records)), "runs": runs}))
        return len(starts)
