"""github-action-benchmark's own JSON: a list of name, value and unit. The tool's name gives the direction."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from bench.formats.kinds import JsonFormat, Number, Shape, first, has
from bench.formats.rows import REPORTED, Row, parse_range
from bench.formats.source import Source
from bench.formats.units import parse_unit
from bench.model import Better


class _Entry(Shape):
    name: str
    value: Number
    unit: str
    range: Any = None
    extra: Any = None


def read(document: Any, source: Source, better: Better) -> Iterator[Row]:
    entries = TypeAdapter(list[_Entry]).validate_python(document)
    if len({(entry.name, parse_unit(entry.unit).metric) for entry in entries}) < len(entries):
        source.note("entries that share a name were read as repetitions")
    for entry in entries:
        spread = parse_range(entry.value, entry.range)
        row = Row(entry.name, entry.value, entry.unit, REPORTED, better=better, spread=spread)
        yield row._replace(printed_range=_text(entry.range), extra=_text(entry.extra))


def _text(given: Any) -> str | None:
    return given if given is None or isinstance(given, str) else json.dumps(given)


def _matches(document: Any) -> bool:
    return sum(has(first(document), key) for key in ("name", "value", "unit")) >= 2


_DESCRIPTION = 'a JSON list of {"name", "value", "unit"}'
BIGGER = JsonFormat(_DESCRIPTION, _matches, partial(read, better=Better.HIGHER))
SMALLER = JsonFormat(_DESCRIPTION, _matches, partial(read, better=Better.LOWER))
