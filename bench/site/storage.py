"""The site's data files. They are scripts, because a page opened from disk may not fetch JSON."""

import hashlib
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

import msgspec

from bench.compact_json import UNREADABLE, dump
from bench.history.files import Files
from bench.history.layout import CHARTS

VERSION = 4
# Jekyll drops names that start with `_`, `.` or `#`, so no path holds anything that a user chose.
FOLDER = CHARTS
DATA = f"{FOLDER}/data"
_CLOSING = b");\n"

T = TypeVar("T")


class Compact(msgspec.Struct, array_like=True, rename="camel", gc=False):
    """A record that is stored as a list. The page is told the names of its fields."""


class Frozen(msgspec.Struct, array_like=True, rename="camel", gc=False, frozen=True):
    """The same, for one that never changes."""


class UnusableError(Exception):
    """A derived file is missing, damaged or of another version."""


def encode(path: str, content: object, *, compressed: bool = False) -> dict[str, bytes]:
    """The file at `path`. A large one that often changes is better left for git to store as deltas."""
    text = dump(content)
    return {path: _opening(path) + (dump(zlib.compress(text)) if compressed else text) + _CLOSING}


def decode(path: str, found: Mapping[str, bytes], kind: type[T]) -> T:
    content, opening = found.get(path, b""), _opening(path)
    if not content.startswith(opening):
        raise UnusableError(f"{path} is missing or of another version")
    text = content[len(opening) :].removesuffix(_CLOSING)
    try:
        if text.startswith(b'"'):
            text = zlib.decompress(msgspec.json.decode(text, type=bytes))
        return msgspec.json.decode(text, type=kind)
    except (*UNREADABLE, zlib.error) as error:
        raise UnusableError(f"{path} is damaged") from error


def _opening(path: str) -> bytes:
    return f'kernelwatch.receive("{path}",{VERSION},'.encode()


def digest(paths: Sequence[str], found: Mapping[str, bytes]) -> str:
    """Kept by the file that refers to these: it shows damage, and keeps browsers off stale copies."""
    return hashlib.sha256(b"".join(found.get(path, b"") for path in paths)).hexdigest()[:12]


def verify(paths: Sequence[str], found: Mapping[str, bytes], expected: str) -> None:
    if digest(paths, found) != expected:
        raise UnusableError(f"{paths[0]} or a file beside it is missing or damaged")


def packed(record: Compact | Frozen) -> Sequence[object]:
    """A record without its trailing empty fields."""
    fields = msgspec.structs.astuple(record)
    end = len(fields)
    while fields[end - 1] is None:
        end -= 1
    return fields[:end]


class Draft:
    """Changes held back until they are known to be whole. Each stored file is read at most once."""

    def __init__(self, stored: Files | None = None) -> None:
        self._stored = stored
        self._seen: dict[str, bytes] = {}
        self.written: dict[str, bytes] = {}
        self._removed: set[str] = set()

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        wanted = list(paths)
        unseen = [path for path in wanted if path not in self._seen and path not in self.written]
        if unseen and self._stored:
            self._seen |= self._stored.read(unseen)
        known = self._seen | self.written
        return {path: known[path] for path in wanted if path in known}

    def write(self, contents: Mapping[str, bytes]) -> None:
        self.written |= contents
        self._removed -= contents.keys()

    def remove(self, paths: Iterable[str]) -> None:
        for path in paths:
            self.written.pop(path, None)
            self._removed.add(path)

    def save(self, files: Files) -> None:
        for path in sorted(self._removed):
            files.remove(path)
        for path, content in self.written.items():
            if self._seen.get(path) != content:
                files.write(path, content)
