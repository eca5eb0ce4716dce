"""The files beside a captured suite. Each is named after its contents, so none is stored twice."""

import hashlib
import io
import re
import shutil
import zipfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.measure.protocol import Fault

FOLDER = "captured"
_OURS = re.compile(r"[0-9a-f]{16}(\.npz|\.cl)?")


class _Limited(io.BytesIO):
    """Stops a compression as soon as it can't fit."""

    def __init__(self, room: int, refusal: str) -> None:
        super().__init__()
        self._room = room
        self._refusal = refusal

    def write(self, data: Any, /) -> int:
        if self.tell() + len(data) > self._room:
            raise Fault(self._refusal, "skipped")
        return super().write(data)


@dataclass
class Store:
    suite_folder: Path
    cap: int
    """The most bytes of data."""
    sizes: dict[str, int] = field(default_factory=dict)
    """Of the data files that the suite uses, by their paths in it."""

    def array(self, values: NDArray[Any]) -> str:
        flat = np.ascontiguousarray(values).reshape(-1)
        path = _path(".npz", str(flat.dtype).encode(), flat.view(np.uint8).data)
        if path not in self.sizes:
            packed = _Limited(
                self.cap - sum(self.sizes.values()),
                f"a buffer of {flat.nbytes / 1e6:.3g} MB takes the data past the cap of "
                f"{self.cap / 1e6:g} MB, even compressed; capture a smaller input, or raise --max-data",
            )
            # Without a date, so that capturing the same data again changes no file.
            entry = zipfile.ZipInfo("values.npy")
            entry.compress_type = zipfile.ZIP_DEFLATED
            with zipfile.ZipFile(packed, "w") as archive, archive.open(entry, "w", force_zip64=True) as file:
                np.lib.format.write_array(file, flat)
            self.write(path, packed.getvalue())
            self.sizes[path] = len(packed.getvalue())
        return path

    def source(self, text: str) -> str:
        path = _path(".cl", text.encode())
        self.write(path, text.encode())
        return path

    def headers(self, files: Mapping[str, bytes]) -> str:
        folder = _path("", repr(sorted(files.items())).encode())
        for name, content in files.items():
            self.write(f"{folder}/{name}", content)
        return folder

    def entries(self) -> set[str]:
        """What any capture has stored here. The user's own files don't count."""
        found = (self.suite_folder / FOLDER).glob("*")
        return {f"{FOLDER}/{entry.name}" for entry in found if _OURS.fullmatch(entry.name)}

    def keep_only(self, paths: Collection[str]) -> None:
        for entry in (self.suite_folder / path for path in self.entries() if path not in paths):
            if entry.is_dir():
                shutil.rmtree(entry)
            else:
                entry.unlink()
        with suppress(OSError):  # Unless it is empty.
            (self.suite_folder / FOLDER).rmdir()

    def write(self, path: str, content: bytes) -> None:
        """Whole, or not at all."""
        file = self.suite_folder / path
        partial = self.suite_folder / _path("", path.encode())
        for folder in (file.parent, partial.parent):
            folder.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content)
        partial.replace(file)


def _path(suffix: str, *contents: bytes | memoryview) -> str:
    digest = hashlib.sha256()
    for content in contents:
        digest.update(content)
    return f"{FOLDER}/{digest.hexdigest()[:16]}{suffix}"
