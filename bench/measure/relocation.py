"""What a side's tree holds, and how paths into the other side's tree are turned to its own."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path


def is_environment(folder: Path) -> bool:
    """A virtual or conda environment holds tools rather than the project, even inside the checkout."""
    return os.path.lexists(folder / "pyvenv.cfg") or os.path.lexists(folder / "conda-meta")


def walk(root: Path) -> Iterator[tuple[Path, list[str], list[str]]]:
    """Each folder of the project with its files, and with the environments in it, which are not entered."""
    for folder, children, files in os.walk(root):
        environments = [name for name in children if is_environment(Path(folder, name))]
        children[:] = [name for name in children if name != ".git" and name not in environments]
        yield Path(folder), files, environments


@dataclass(frozen=True)
class Relocation:
    other: Path
    own: Path

    def text(self, text: str) -> str:
        return self._mention.sub(
            lambda found: self.own.as_posix() if "/" in found[0] else str(self.own), text
        )

    def variables(self, environment: Mapping[str, str]) -> dict[str, str]:
        return {
            name: self.text(os.pathsep.join(map(self._unlinked, value.split(os.pathsep))))
            for name, value in environment.items()
        }

    def _unlinked(self, entry: str) -> str:
        """The checkout may be known by way of a symbolic link."""
        real = os.path.realpath(entry) if Path(entry).is_absolute() else entry
        return (
            real if Path(real).is_relative_to(self.other) and not entry.startswith(str(self.own)) else entry
        )

    @cached_property
    def _mention(self) -> re.Pattern[str]:
        ends = r"(?![\w.-])"
        shared = "".join(
            f"(?!{_spellings(folder / name)}{ends})"
            for folder, _, environments in walk(self.other)
            for name in environments
            if not is_environment(self.own / folder.relative_to(self.other) / name)
        )
        # A path starts a word, or follows a compiler's option such as -I.
        return re.compile(rf"(?:(?<![\w.])|(?<=-[A-Z])){shared}{_spellings(self.other)}{ends}")


def _spellings(path: Path) -> str:
    """A pattern for a path. Windows takes either slash, and any case."""
    exact = re.escape(str(path))
    return "(?i:" + exact.replace(r"\\", r"[\\/]") + ")" if sys.platform == "win32" else exact
