"""A stream's files: chunks of runs, each cut into tiles of series, and checkpoints of its ledger.

A chart loads one tile from each chunk that it shows. An update reads a checkpoint and rewrites one chunk.
"""

import math
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

import msgspec
from msgspec import Struct

from bench.site.changes import Change
from bench.site.ledger import Ledger, runs_named_by
from bench.site.points import Column, Key, Machine, Order, Point, RunInfo, Traits
from bench.site.series import Review, Series
from bench.site.storage import Compact, Frozen, decode, digest, encode, packed, verify

CHUNK_RUNS = 64
CHUNK_POINTS = 12_000
"""A wide suite gets shorter chunks, since an update goes through the last one again."""
_FEWEST_RUNS = 8
"""In a chunk, however wide: a chart would otherwise need a file for every few points."""
TILE_SERIES = 64
CHECKPOINT_SERIES = 1000
_CHECKPOINT_SPACING = 8
_MOST_SHARDS = 100
_MACHINE = RunInfo.__struct_fields__.index("machine")

_Stretches = list[tuple[Traits, list[Sequence[object]]]]


class Chunk(Frozen, frozen=True):
    start: Order
    first: int
    """The number of its first run in the stream."""
    runs: int
    tiles: int
    digest: str
    checkpoint_pages: int = 0
    checkpoint_digest: str = ""
    """Of the ledger as it was before the chunk, where that is kept."""


class RunTable(Struct):
    """Runs by their numbers, with each machine written once."""

    machines: list[Machine]
    runs: dict[int, list[Any]]

    @classmethod
    def of(cls, runs: Mapping[int, RunInfo], numbers: Iterable[int]) -> "RunTable":
        machines: dict[Machine, int] = {}
        rows: dict[int, list[Any]] = {number: list(packed(runs[number])) for number in sorted(numbers)}
        for row in rows.values():
            row[_MACHINE] = machines.setdefault(row[_MACHINE], len(machines))
        return cls(list(machines), rows)

    def unpacked(self) -> list[RunInfo]:
        rows = [
            [*row[:_MACHINE], self.machines[row[_MACHINE]], *row[_MACHINE + 1 :]]
            for row in self.runs.values()
        ]
        return msgspec.convert(rows, list[RunInfo])


class TileSeries(Compact):
    name: str
    metric: str
    stretches: list[tuple[int, list[Point]]]
    """Its points, grouped by the place of their traits in the tile's list."""
    final: list[Change] | None = None
    open: list[Change] | None = None


class _Tile(Struct):
    traits: list[Traits]
    series: list[TileSeries]


class _CheckpointHead(Struct):
    runs: RunTable
    renames: dict[str, str]
    complete: list[tuple[str | None, int]]


def by_commit(columns: Iterable[Column]) -> Iterator[list[Column]]:
    return (list(same) for _, same in groupby(columns, lambda column: column.run.commit))


def cut(columns: Iterable[Column]) -> Iterator[list[Column]]:
    """Full chunks, then the rest. A commit's runs stay together, and the shards of a run count as one."""
    chunk: list[Column] = []
    runs = points = 0.0
    for commit in by_commit(columns):
        if runs >= CHUNK_RUNS or (points >= CHUNK_POINTS and round(runs) >= _FEWEST_RUNS):
            yield chunk
            chunk, runs, points = [], 0, 0
        chunk += commit
        runs += sum(1 / min(run.shard[1], _MOST_SHARDS) if run.shard else 1 for run, _ in commit)
        points += sum(len(column.points) for column in commit)
    yield chunk


def keeps_checkpoint(number: int, chunks: int) -> bool:
    """The last chunk has one. Older ones thin out with age, so that a late run's cost follows its age."""
    age = chunks - 1 - number
    return number > 0 and (age == 0 or (number % _CHECKPOINT_SPACING == 0 and age < 2 * (number & -number)))


def chunk_paths(folder: str, tiles: int) -> list[str]:
    return [f"{folder}/runs.js", *(f"{folder}/{tile}.js" for tile in range(tiles))]


def checkpoint_paths(folder: str, pages: int) -> list[str]:
    return [f"{folder}/checkpoint-{page}.js" for page in range(pages)]


def encode_chunk(
    folder: str,
    columns: Sequence[Column],
    first: int,
    ledger: Ledger,
    reviews: Mapping[Key, Review],
    *,
    full: bool,
) -> tuple[Chunk, dict[str, bytes]]:
    series: dict[Key, _Stretches] = defaultdict(list)
    for position, column in enumerate(columns):
        for key, (traits, point) in column.points.items():
            point.position = position
            stretches = series[key]
            if not stretches or stretches[-1][0] != traits:
                stretches.append((traits, []))
            stretches[-1][1].append(packed(point))
    count = max(1, math.ceil(len(series) / TILE_SERIES))
    tiles: dict[int, dict[Key, _Stretches]] = defaultdict(dict)
    for key in sorted(series):
        # All of a case's metrics share a tile. `tileOf` in web/store.js finds it again.
        tiles[zlib.crc32(key[0].encode(errors="replace")) % count][key] = series[key]

    paths = chunk_paths(folder, count)
    files = encode(paths[0], RunTable.of(ledger.runs, range(first, first + len(columns))), compressed=True)
    for tile, path in enumerate(paths[1:]):
        files |= encode(path, _tile(tiles[tile], ledger, reviews), compressed=full)
    return Chunk(columns[0].run.order, first, len(columns), count, digest(paths, files)), files


def decode_chunk(folder: str, chunk: Chunk, found: Mapping[str, bytes]) -> list[Column]:
    paths = chunk_paths(folder, chunk.tiles)
    verify(paths, found, chunk.digest)
    columns = [Column(run, {}) for run in decode(paths[0], found, RunTable).unpacked()]
    for path in paths[1:]:
        tile = decode(path, found, _Tile)
        for series in tile.series:
            key = series.name, series.metric
            for number, points in series.stretches:
                for point in points:
                    columns[point.position].points[key] = tile.traits[number], point
    return columns


def encode_checkpoint(folder: str, ledger: Ledger) -> dict[str, bytes]:
    series = [ledger.series[key] for key in sorted(ledger.series)]
    starts = range(0, len(series), CHECKPOINT_SERIES)
    runs = RunTable.of(ledger.runs, ledger.runs)
    pages = [
        _CheckpointHead(runs, dict(sorted(ledger.renames.items())), list(ledger.complete.items())),
        *(series[start : start + CHECKPOINT_SERIES] for start in starts),
    ]
    files: dict[str, bytes] = {}
    for path, page in zip(checkpoint_paths(folder, len(pages)), pages, strict=True):
        files |= encode(path, page, compressed=True)
    return files


def decode_checkpoint(folder: str, chunk: Chunk, found: Mapping[str, bytes]) -> Ledger:
    paths = checkpoint_paths(folder, chunk.checkpoint_pages)
    verify(paths, found, chunk.checkpoint_digest)
    head = decode(paths[0], found, _CheckpointHead)
    pages = (decode(path, found, list[Series]) for path in paths[1:])
    runs = dict(zip(head.runs.runs, head.runs.unpacked(), strict=True))
    series = {(one.name, one.metric): one for page in pages for one in page}
    return Ledger(series, runs, head.renames, dict(head.complete))


def _tile(
    series: Mapping[Key, _Stretches], ledger: Ledger, reviews: Mapping[Key, Review]
) -> dict[str, object]:
    traits: dict[Traits, int] = {}
    rows, named = [], set()
    for key, stretches in series.items():
        numbered = [(traits.setdefault(shared, len(traits)), points) for shared, points in stretches]
        review = reviews.get(key, ())
        rows.append((*key, numbered, *([packed(change) for change in changes] for changes in review)))
        named |= runs_named_by(change for changes in review for change in changes)
    return {"traits": list(map(packed, traits)), "series": rows, "runs": RunTable.of(ledger.runs, named)}
