"""Compressed files of bounded size: a long `NAME` goes on in the parts `NAME.1`, `NAME.2` and so on."""

import gzip
import lzma
import zlib
from collections.abc import Iterable

from bench.history.files import Files
from bench.limits import MAX_BYTES

MAX_FILE_BYTES = 4_000_000
_GZIP = 16 + zlib.MAX_WBITS


def write_packed(files: Files, path: str, content: bytes) -> None:
    _write_parts(files, path, gzip.compress(content, compresslevel=6, mtime=0))


def write_archived(files: Files, path: str, content: bytes) -> None:
    """For a copy that only people read. Xz finds the repeats across a long file that gzip misses."""
    _write_parts(files, path, lzma.compress(content, preset=1))


def _write_parts(files: Files, path: str, packed: bytes) -> None:
    # The first part goes last: on disk, a file is there only once it is whole.
    for start in reversed(range(0, len(packed), MAX_FILE_BYTES)):
        files.write(_part(path, start // MAX_FILE_BYTES), packed[start : start + MAX_FILE_BYTES])


def remove_packed(files: Files, path: str) -> None:
    folder, _, name = path.rpartition("/")
    for other in files.names(folder):
        if other == name or other.startswith(f"{name}."):
            files.remove(f"{folder}/{other}")


def read_packed(files: Files, paths: Iterable[str]) -> dict[str, bytes]:
    """The files that exist among `paths`, each with its parts joined, for `unpack`."""
    found = files.read(paths)
    for path in found:
        while found[path] and len(found[path]) % MAX_FILE_BYTES == 0:
            part = _part(path, len(found[path]) // MAX_FILE_BYTES)
            if not (more := files.read([part]).get(part)):
                break
            found[path] += more
    return found


def unpack(packed: bytes) -> bytes:
    """Raises ValueError for damaged data."""
    stream = zlib.decompressobj(_GZIP)
    try:
        content = stream.decompress(packed, MAX_BYTES + 1)
    except zlib.error as error:
        raise ValueError(error) from None
    if len(content) > MAX_BYTES:
        raise ValueError(f"it unpacks to over {MAX_BYTES // 2**20} MiB")
    if not stream.eof:
        raise ValueError("it is cut short")
    if stream.unused_data.strip(b"\0"):
        raise ValueError("there is more after its end")
    return content


def _part(path: str, number: int) -> str:
    return f"{path}.{number}" if number else path
