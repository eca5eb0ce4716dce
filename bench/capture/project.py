"""The project's own files, and the places in them where a program's text may come from."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from bench.git.command import Git
from bench.git.working_copy import WorkingCopy
from bench.suite.literals import EXTRACTORS, Literal, on_their_lines, pick, raw_strings

_LARGEST_FILE = 4 * 2**20
_MOST_FILES_WITHOUT_GIT = 20_000
"""The folder may be a home, or the root."""
_HOLDS_OPENCL = re.compile(r'__kernel|__global|__local|__constant|get_global_id|kernel\s+void|R"\w*\(')
_HOST_SUFFIXES = {
    "python-string": (".py",),
    "c-string": (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".m", ".mm"),
}


@dataclass(frozen=True)
class Excerpt:
    """A text that a suite's `source` can name: a whole file, or string literals in it."""

    file: Path
    text: str
    extract: str | None = None
    name: str | None = None


class Project:
    """The repository around a folder, or else the folder itself. What git ignores is no part of it."""

    def __init__(self, folder: Path, without: Path) -> None:
        self._copy = WorkingCopy.around(folder)
        self._root = (self._copy.tree if self._copy else folder).resolve()
        self._without = without

    @cached_property
    def files(self) -> dict[Path, bool]:
        """Each with whether it is tracked."""
        if self._copy:
            found = dict.fromkeys(self._listed("--others", "--exclude-standard"), False)
            found |= dict.fromkeys(self._listed("--cached", "--recurse-submodules"), True)
        else:
            found = dict.fromkeys(islice(_walk(self._root), _MOST_FILES_WITHOUT_GIT), False)
        return {file: tracked for file, tracked in found.items() if not file.is_relative_to(self._without)}

    def excerpts(self, kernels: Sequence[str]) -> Iterator[Excerpt]:
        """`kernels` can name the literals that have no variable of their own."""
        for file in self.files:
            if not (text := _text_of(file)):
                continue
            yield Excerpt(file, text)
            if not _HOLDS_OPENCL.search(text):
                continue
            named = list(_named_literals(file, text, kernels))
            yield from named
            whole = on_their_lines(raw_strings(text))
            if whole and whole.strip() not in (one.text.strip() for one in named):
                yield Excerpt(file, whole, "cpp-raw-string")

    def _listed(self, *options: str) -> list[Path]:
        names = Git(self._root).run("ls-files", "-z", *options).split(b"\0")
        return [self._root / os.fsdecode(name) for name in names if name]


def _walk(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root):
        folders[:] = [] if "pyvenv.cfg" in names else [name for name in folders if not name.startswith(".")]
        yield from (Path(folder, name) for name in names)


def _text_of(file: Path) -> str | None:
    with suppress(OSError):  # A tracked file may have been deleted.
        if file.is_file() and file.stat().st_size <= _LARGEST_FILE:
            text = file.read_text(encoding="utf-8-sig", errors="replace")
            return None if "\0" in text else text
    return None


def _named_literals(file: Path, text: str, kernels: Sequence[str]) -> Iterator[Excerpt]:
    for extract, suffixes in _HOST_SUFFIXES.items():
        literals: list[Literal] = []
        if file.suffix.lower() in suffixes:
            with suppress(SyntaxError, ValueError, RecursionError):
                literals = EXTRACTORS[extract](text)
        for literal in literals:
            if ";" in literal.text or "#" in literal.text:
                names = filter(None, [literal.name, *(name for name in kernels if name in literal.text)])
                if name := next((name for name in names if pick(literals, name) == [literal]), None):
                    yield Excerpt(file, literal.text, extract, name)
