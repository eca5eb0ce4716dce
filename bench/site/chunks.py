"""A stream's runs, cut into chunks of time and each chunk into tiles of series.

An update rewrites only the newest chunk, and a chart loads one tile from each chunk that it shows.
"""

import math
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import astuple

from bench.site.points import Column, Key, Machine, Point, RunInfo, Traits
from bench.site.storage import UnusableError, as_records, decode, digest, encode, packed

CHUNK_RUNS = 64
TILE_SERIES = 64
_MOST_SHARDS = 100


class Chunk(NamedTuple):
    start: tuple[int, int, str]
    """The `order` of its first run."""
    runs: int
    tiles: int
    digest: str


class ChangePoint(NamedTuple):
    """A lasting step between two runs, which are counted from the start of the chunk that stores it."""

    before: int
    after: int
    factor: float
    """The new level over the old."""


class RunTable:
    """The runs that a file refers to by number."""

    def __init__(self, runs: Iterable[RunInfo] = ()) -> None:
        self._runs = {run.order: (number, run) for number, run in enumerate(runs)}

    def number(self, run: RunInfo) -> int:
        return self._runs.setdefault(run.order, (len(self._runs), run))[0]

    def content(self) -> dict[str, object]:
        machines: dict[Machine, int] = {}
        rows = [
            packed((*run[:3], machines.setdefault(run.machine, len(machines)), *run[4:]))
            for _, run in self._runs.values()
        ]
        return {"machines": list(machines), "runs": rows}


def cut(columns: Iterable[Column]) -> Iterator[list[Column]]:
    """Full chunks, then the rest. The shards of a run count as one run together."""
    chunk: list[Column] = []
    filled = 0.0
    for column in columns:
        chunk.append(column)
        filled += 1 / min(column.run.shard[1], _MOST_SHARDS) if column.run.shard else 1
        if filled >= CHUNK_RUNS:
            yield chunk
            chunk, filled = [], 0.0
    if chunk:
        yield chunk


def chunk_paths(folder: str, tiles: int) -> list[str]:
    return [f"{folder}/runs.js", *(f"{folder}/{tile}.js" for tile in range(tiles))]


def encode_chunk(
    folder: str, columns: Sequence[Column], steps: Mapping[Key, Sequence[ChangePoint]]
) -> tuple[Chunk, dict[str, bytes]]:
    series: dict[Key, list[tuple[int, Point]]] = {key: [] for key in steps}
    for position, column in enumerate(columns):
        for key, point in column.points.items():
            series.setdefault(key, []).append((position, point))
    count = max(1, math.ceil(len(series) / TILE_SERIES))
    tiles = defaultdict(list)
    for key in sorted(series):
        # All of a case's metrics share a tile. `tileOf` in web/store.js finds it again.
        tiles[zlib.crc32(key[0].encode(errors="replace")) % count].append(key)

    paths = chunk_paths(folder, count)
    files = encode(paths[0], **RunTable(column.run for column in columns).content())
    for tile, path in enumerate(paths[1:]):
        files |= _encode_tile(path, {key: series[key] for key in tiles[tile]}, steps)
    return Chunk(columns[0].run.order, len(columns), count, digest(paths, files)), files


def decode_chunk(folder: str, chunk: Chunk, found: Mapping[str, bytes]) -> list[Column]:
    paths = chunk_paths(folder, chunk.tiles)
    if digest(paths, found) != chunk.digest:
        raise UnusableError(f"a file in {folder} is missing or damaged")
    table = decode(paths[0], found)
    runs = [[*run[:3], table["machines"][run[3]], *run[4:]] for run in table["runs"]]
    columns = [Column(run, {}) for run in as_records(runs, list[RunInfo], paths[0])]
    for path in paths[1:]:
        tile = decode(path, found)
        traits = as_records(tile["traits"], list[Traits], path)
        for name, metric, points, *_ in tile["series"]:
            key = name, metric
            for position, number, *fields in points:
                columns[position].points[key] = Point(traits[number], *fields)
    return columns


def _encode_tile(
    path: str, series: Mapping[Key, Sequence[tuple[int, Point]]], steps: Mapping[Key, Sequence[ChangePoint]]
) -> dict[str, bytes]:
    traits: dict[Traits, int] = {}
    rows = []
    for key, points in series.items():
        numbered = [
            (position, traits.setdefault(point.traits, len(traits)), *packed(astuple(point)[1:]))
            for position, point in points
        ]
        rows.append(packed((*key, numbered, steps.get(key))))
    return encode(path, traits=[packed(fields) for fields in traits], series=rows)
