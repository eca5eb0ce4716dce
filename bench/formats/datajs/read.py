"""An entry of data.js as a run."""

import hashlib
import json
import math
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import Field, ValidationError

from bench.errors import InputError
from bench.formats.datajs.series import Point, Verbatim, to_rows
from bench.formats.results import to_results
from bench.formats.source import invalid
from bench.model import Commit, Run

MARK = "kernelwatch"
"""A key of ours in the file's top level and in each entry that we wrote. The old tool keeps both."""
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

_YEAR_1973 = 10**11
"""In milliseconds. A smaller date is in seconds, as scripts that write the file themselves give it."""
_YEAR_9000 = 221_845_392_000_000


class _Person(Verbatim):
    name: str | None = None
    username: str | None = None


class _Commit(Verbatim):
    id: str
    message: str | None = None
    timestamp: str | None = None
    author: _Person | None = None


class _Entry(Verbatim):
    commit: _Commit
    date: float = Field(ge=0, le=_YEAR_9000)
    tool: str = ""
    benches: list[Point]
    run_id: str | None = Field(None, alias=MARK, pattern=r"^[0-9a-f]{32}$")


def read_entries(
    entries: Mapping[str, Sequence[Any]], origin: str, *, with_results: bool
) -> Iterator[tuple[dict[str, Any], Run]]:
    """Each entry with its run. An entry keeps its id while others come and go around it."""
    seen: Counter[str] = Counter()
    for suite, listed in entries.items():
        for index, fields in enumerate(listed):
            place = f"entries[{suite!r}][{index}]"
            try:
                entry = _Entry.model_validate(fields)
                figures = [(point.name, point.value) for point in entry.benches]
                identity = _digest(json.dumps([suite, entry.commit.id, entry.date, figures]))
                seen[identity] += 1
                run_id = entry.run_id or _digest(f"{identity}{seen[identity]}")[:32]
                yield fields, _run(entry, suite, run_id, entry.benches if with_results else [])
            except ValidationError as error:
                raise invalid(origin, error, place) from None
            except ValueError as error:
                raise InputError(f"{origin}: at {place}: {error}") from None


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _run(entry: _Entry, suite: str, run_id: str, points: list[Point]) -> Run:
    return Run(
        id=run_id,
        suite=sys.intern(suite),  # A default is left out of the run's file only if it is that very object.
        tool=entry.tool,
        measured_at=EPOCH + timedelta(milliseconds=entry.date * (1000 if entry.date < _YEAR_1973 else 1)),
        commit=_commit(entry.commit),
        results=tuple(to_results(to_rows(entry.tool, points), max_samples=math.inf)),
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
