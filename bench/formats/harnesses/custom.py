"""github-action-benchmark's own JSON: a list of name, value and unit."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from bench.formats.kinds import JsonFormat, Number, Shape, first, has
from bench.formats.rows import REPORTED, Row, parse_range
from bench.formats.source import Mentions, Source
from bench.formats.statuses import with_status
from bench.formats.units import parse_unit
from bench.model import Better


class _Entry(Shape):
    name: str
    value: Number
    unit: str
    range: Any = None
    extra: Any = None
    status: Any = None
    message: Any = None


def read(document: Any, source: Source, better: Better | None = None) -> Iterator[Row]:
    """`better` is what the tool's name says. Without it, each unit decides."""
    entries = TypeAdapter(list[_Entry]).validate_python(document)
    _note_directions(entries, better, source)
    for entry in entries:
        spread = parse_range(entry.value, entry.range)
        row = Row(entry.name, entry.value, entry.unit, REPORTED, better=better, spread=spread)
        row = row._replace(printed_range=_text(entry.range), extra=_text(entry.extra))
        yield with_status(row, _text(entry.status) or "", _text(entry.message))


def _note_directions(entries: list[_Entry], better: Better | None, source: Source) -> None:
    unknown, contrary = Mentions(), Mentions()
    for entry in entries:
        by_unit = parse_unit(entry.unit).better
        if by_unit is Better.UNKNOWN and not better:
            unknown.add(entry.name)
        elif better and by_unit not in (better, Better.UNKNOWN):
            contrary.add(f"{entry.name} ({entry.unit})")
    if unknown:
        source.note_unjudged(unknown)
    if contrary:
        source.note(
            f"the tool takes {better} as better, against the unit of {contrary}; leave it out to go by units"
        )


def _text(given: Any) -> str | None:
    return given if given is None or isinstance(given, str) else json.dumps(given)


def _matches(document: Any) -> bool:
    return sum(has(first(document), key) for key in ("name", "value", "unit")) >= 2


_DESCRIPTION = 'a JSON list of {"name", "value", "unit"}'
BY_UNIT = JsonFormat(_DESCRIPTION, _matches, read)
BIGGER = JsonFormat(_DESCRIPTION, _matches, partial(read, better=Better.HIGHER))
SMALLER = JsonFormat(_DESCRIPTION, _matches, partial(read, better=Better.LOWER))
