"""data.js, or the plain JSON of `external-data-json-path`, as runs."""

import hashlib
import json
import math
import re
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import Field, ValidationError

from bench.errors import InputError
from bench.formats.datajs.series import Point, to_rows
from bench.formats.kinds import Shape
from bench.formats.results import to_results
from bench.formats.source import Source, invalid
from bench.limits import check_size
from bench.model import Commit, Run

PREFIX = "window.BENCHMARK_DATA = "
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

Document = dict[str, Any]

_PREFIX = re.compile(r"\s*+(?:window\.BENCHMARK_DATA\s*+=\s*+)?")
_YEAR_9000 = 221_845_392_000_000


class _Person(Shape):
    name: str | None = None
    username: str | None = None


class _Commit(Shape):
    id: str
    message: str | None = None
    timestamp: str | None = None
    author: _Person | None = None


class _Entry(Shape):
    commit: _Commit
    date: float = Field(ge=0, le=_YEAR_9000)
    tool: str = ""
    benches: list[Point]
    run_id: str | None = Field(None, alias="kernelwatch", pattern=r"^[0-9a-f]{32}$")


class _File(Shape):
    entries: dict[str, list[Any]]


def read_data_js(content: bytes, origin: str) -> list[Run]:
    return runs_in(parse_data_js(content, origin), origin)


def parse_data_js(content: bytes, origin: str) -> Document:
    """The file's JSON, whose `entries` are lists by suite."""
    check_size(len(content), origin)
    source = Source(content, origin)
    prefix = _PREFIX.match(source.text)
    start = prefix.end() if prefix else 0
    if not source.text.startswith("{", start):
        raise source.error("this is no data.js, which begins with 'window.BENCHMARK_DATA = {'", 1)
    try:
        document, end = source.decode(source.text, start)
        if source.text[end:].strip() not in ("", ";"):
            raise json.JSONDecodeError("There is more after the history's end", source.text, end)
        _File.model_validate(document)
    except json.JSONDecodeError as error:
        raise source.syntax_error(error) from None
    except ValidationError as error:
        raise invalid(origin, error) from None
    return dict(document)


def runs_in(document: Document, origin: str) -> list[Run]:
    """Every run of every suite, oldest first. An entry keeps its id while others come and go around it."""
    runs = []
    seen: Counter[str] = Counter()
    for suite, entries in document["entries"].items():
        for index, fields in enumerate(entries):
            place = f"entries[{suite!r}][{index}]"
            try:
                entry = _Entry.model_validate(fields)
                figures = [(point.name, point.value) for point in entry.benches]
                identity = _digest(json.dumps([suite, entry.commit.id, entry.date, figures]))
                seen[identity] += 1
                runs.append(_run(entry, suite, entry.run_id or _digest(f"{identity}{seen[identity]}")[:32]))
            except ValidationError as error:
                raise invalid(origin, error, place) from None
            except ValueError as error:
                raise InputError(f"{origin}: at {place}: {error}") from None
    return sorted(runs, key=lambda run: run.measured_at)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _run(entry: _Entry, suite: str, run_id: str) -> Run:
    return Run(
        id=run_id,
        suite=sys.intern(suite),  # A default is left out of the run's file only if it is that very object.
        tool=entry.tool,
        measured_at=EPOCH + timedelta(milliseconds=entry.date),
        commit=_commit(entry.commit),
        results=tuple(to_results(to_rows(entry.tool, entry.benches), max_samples=math.inf)),
    )


def _commit(stored: _Commit) -> Commit:
    names = (stored.author.name, stored.author.username) if stored.author else ()
    try:
        date = datetime.fromisoformat(stored.timestamp or "")
    except ValueError:
        date = None
    return Commit(
        sha=stored.id,
        subject=(stored.message or "").partition("\n")[0].strip(),
        author=next((name for name in names if name and "@" not in name), ""),
        date=date.replace(tzinfo=date.tzinfo or UTC) if date else None,
    )
