"""Go: `go test -json`, which wraps the text in events."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pydantic import Field, TypeAdapter

from bench.formats.harnesses import go
from bench.formats.kinds import JsonFormat, Shape, has
from bench.formats.rows import Row
from bench.formats.source import Source


class _Event(Shape, str_strip_whitespace=False):
    package: str = Field("", alias="Package")
    output: str = Field("", alias="Output")


def read(documents: Any, source: Source) -> Iterator[Row]:
    """Packages' events interleave, and a line may come in pieces."""
    pieces: defaultdict[str, list[str]] = defaultdict(list)
    for event in TypeAdapter(list[_Event]).validate_python(documents):
        pieces[event.package].append(event.output)
    return go.read(source.inner("".join(map("".join, pieces.values())), "its events' output"))


FORMAT = JsonFormat("that of its -json", lambda document: has(document, "Action"), read, as_lines=True)
