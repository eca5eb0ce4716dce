"""Git LFS pointers in an exported tree, replaced by the content that the checkout already holds."""

import logging
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from bench.git.working_copy import WorkingCopy

logger = logging.getLogger(__name__)

_POINTER = re.compile(rb"version https://git-lfs\S+\r?\noid sha256:([0-9a-f]{64})\r?\n")
_POINTER_BYTES = 1024


def replace_pointers(folder: Path, paths: Iterable[str], copy: WorkingCopy) -> None:
    for path in paths:
        oid = _pointed_to(folder / path)
        # Where the checkout has the bare pointer too, the two sides are alike as they are.
        if not oid or oid == _pointed_to(copy.tree / path):
            continue
        content = copy.shared / "lfs" / "objects" / oid[:2] / oid[2:4] / oid
        if content.is_file():
            shutil.copyfile(content, folder / path)
        else:
            logger.warning("%s stays a Git LFS pointer in the base; `git lfs fetch` that commit first", path)


def _pointed_to(file: Path) -> str | None:
    if file.is_symlink() or not file.is_file() or file.stat().st_size > _POINTER_BYTES:
        return None
    pointer = _POINTER.match(file.read_bytes())
    return pointer[1].decode() if pointer else None
