"""Files that the step leaves for later steps: never owned by root, and never a change to the checkout."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.ci.github.inputs import REPORT_FOLDER, RESULTS_FOLDER
from bench.destination import cannot_write
from bench.errors import InputError


@dataclass(frozen=True)
class Workspace:
    root: Path

    def relative(self, path: Path) -> str:
        """A container's absolute paths mean nothing to the steps after it."""
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def inside(self, path: Path, input_name: str) -> Path:
        """A pull request can make any path a link to a file of the runner's, which we would then publish."""
        target = (self.root / path).resolve()
        if not target.is_relative_to(self.root):
            raise InputError(f"input '{input_name}': {path} leads outside the workspace")
        return target

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        """Make way for a file, and hand it over when it is written. Git does not see our own folders."""
        ours = str(path.parent) in (RESULTS_FOLDER, REPORT_FOLDER)
        path = self.root / path
        made = [folder for folder in path.parents if not folder.exists()]
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_symlink() and path.is_relative_to(self.root):
                path.unlink()
            if ours and made:
                made.append(path.parent / ".gitignore")
                made[-1].write_text("*\n", encoding="utf-8")
            yield path
        except OSError as error:
            raise cannot_write(self.relative(path), error) from None
        finally:
            self._hand_over([*made, path] if path.is_file() else made)

    @contextmanager
    def filling(self, folder: Path | None) -> Iterator[None]:
        """Hand a whole folder over, once it is written."""
        try:
            yield
        finally:
            if folder and (folder := self.root / folder).is_dir():
                self._hand_over([folder, *folder.rglob("*")])

    def _hand_over(self, paths: list[Path]) -> None:
        if sys.platform != "win32" and os.geteuid() == 0:
            owner = self.root.stat()
            for path in filter(os.path.lexists, paths):
                os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)
