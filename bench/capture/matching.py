"""Find a program's text in the project's files. Comments and white space may differ, as after embedding."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bench.capture.project import Excerpt

_TOKEN = re.compile(r"""/\*.*?\*/|//[^\n]*|\\\r?\n|("(?:\\.|[^"\\\n])*"|\w+|[^\s\ufeff\0])""", re.DOTALL)
_FEWEST_TOKENS = 8
"""A shorter text may be in the program by chance."""


@dataclass(frozen=True)
class Match:
    excerpt: Excerpt
    twins: tuple[Path, ...]
    """Other files that have the same code, and as good a claim."""


class Matcher:
    def __init__(self, source: str) -> None:
        self._source = source
        self._tokens = list(_tokens(source))
        self._key = _key(self._tokens)
        self._found: dict[str, list[Excerpt]] = {}

    def offer(self, excerpt: Excerpt) -> None:
        """Most are refused by their first few tokens."""
        start = list(islice(_tokens(excerpt.text), _FEWEST_TOKENS))
        is_long_enough = len(start) >= min(_FEWEST_TOKENS, len(self._tokens))
        if is_long_enough and _key(start) in self._key and (key := _key(_tokens(excerpt.text))) in self._key:
            self._found.setdefault(key, []).append(excerpt)

    def parts(self, tracked: Mapping[Path, bool], folder: Path) -> list[Match | str]:
        """The program, in order: what the project has, and the text between. `folder` is where it ran."""
        parts: list[Match | str] = []
        reached = 0
        for start, end, key in sorted(self._cover()):
            parts += [self._text(reached, start), _best(self._found[key], tracked, folder)]
            reached = end
        return [part for part in (*parts, self._text(reached, len(self._tokens))) if part]

    def _cover(self) -> list[tuple[int, int, str]]:
        """Ranges of tokens that don't overlap, the longest first."""
        taken: list[tuple[int, int, str]] = []
        for key in sorted(self._found, key=len, reverse=True):
            for found in re.finditer(re.escape(key[:-1]) + "(?=\0)", self._key):
                start = self._key.count("\0", 0, found.start())
                end = start + key.count("\0") - 1
                is_free = all(end <= first or start >= last for first, last, _ in taken)
                if is_free and self._can_break_before(start) and self._can_break_before(end):
                    taken.append((start, end, key))
        return taken

    def _can_break_before(self, index: int) -> bool:
        """A suite joins its sources with line breaks, which must not cut a directive short."""
        if index in (0, len(self._tokens)):
            return True
        before, after = self._tokens[index - 1 : index + 1]
        line = self._source[self._source.rfind("\n", 0, after.start()) + 1 : after.start()]
        if re.search(r"(?<![\\\r])\r?\n", self._source[before.end() : after.start()]):
            return True
        return before[0] in ";}" and not line.lstrip().startswith("#")

    def _text(self, start: int, end: int) -> str:
        if start == end:
            return ""
        first = self._tokens[start].start() if start else 0
        return self._source[first : self._tokens[end - 1].end()] + "\n"


def _best(excerpts: list[Excerpt], tracked: Mapping[Path, bool], folder: Path) -> Match:
    """A build may copy a file or embed it in a header, and neither is what people edit."""

    def claim(excerpt: Excerpt) -> tuple[bool, bool, bool, int]:
        is_built = any(part.startswith(("build", "cmake-build")) for part in excerpt.file.parent.parts)
        nearness = len(Path(os.path.commonpath([excerpt.file, folder])).parts)
        return tracked[excerpt.file], not is_built, not excerpt.extract, nearness

    best, *others = sorted(excerpts, key=claim, reverse=True)
    twins = {other.file for other in others if claim(other) == claim(best)} - {best.file}
    return Match(best, tuple(sorted(twins)))


def _tokens(text: str) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text) if token[1])


def _key(tokens: Iterable[re.Match[str]]) -> str:
    return "\0" + "".join(f"{token[0]}\0" for token in tokens)
