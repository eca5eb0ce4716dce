"""The three kinds of format. Each knows how to find its part of a file; a format says what that means."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from bench.formats.rows import Row
from bench.formats.source import Source, invalid
from bench.formats.table import Record, find_header, records
from bench.formats.totals import without_totals

Number = Annotated[float, BeforeValidator(lambda value: math.nan if value is None else value)]
"""Several harnesses write null for NaN."""


class Shape(BaseModel):
    """The fields of a harness's JSON that we use."""

    model_config = ConfigDict(defer_build=True, coerce_numbers_to_str=True, str_strip_whitespace=True)


def has(node: Any, *keys: str) -> bool:
    return isinstance(node, dict) and all(key in node for key in keys)


def first(node: Any) -> Any:
    return node[0] if isinstance(node, list) and node else None


@dataclass(frozen=True)
class JsonFormat:
    description: str
    matches: Callable[[Any], bool]
    read: Callable[[Any, Source], Iterable[Row]]
    as_lines: bool = False
    """`read` gets the list of all documents, as where the harness writes one to a line."""
    suffixes: tuple[str, ...] = (".json",)

    def recognises(self, source: Source) -> bool:
        return any(map(self.matches, source.documents))

    def rows(self, source: Source) -> Iterator[Row]:
        if source.broken_json:
            raise source.broken_json
        documents = list(filter(self.matches, source.documents))
        try:
            for document in [documents] if self.as_lines else documents:
                yield from self.read(document, source)
        except ValidationError as error:
            raise invalid(source.origin, error) from None


@dataclass(frozen=True)
class CsvFormat:
    description: str
    columns: tuple[str, ...]
    """Patterns for the columns that it must have. The first is looked for in the whole text."""
    read: Callable[[Iterable[Record]], Iterable[Row]]
    width: int | None = None
    """How many cells a row has at least, where the harness leaves the last ones off."""
    suffixes: tuple[str, ...] = (".csv", ".tsv")

    def recognises(self, source: Source) -> bool:
        return find_header(source, self.columns) is not None

    def rows(self, source: Source) -> Iterator[Row]:
        if header := find_header(source, self.columns, self.width):
            yield from without_totals(self.read(records(source, header)), source)


@dataclass(frozen=True)
class TextFormat:
    description: str
    telltale: str
    """A pattern for a line that only this harness prints. It must match in linear time."""
    read: Callable[[Source], Iterable[Row]]
    suffixes: tuple[str, ...] = (".txt", ".log", ".out")

    def recognises(self, source: Source) -> bool:
        return source.prints(self.telltale)

    def rows(self, source: Source) -> Iterator[Row]:
        yield from self.read(source)


Format = JsonFormat | CsvFormat | TextFormat
