"""Where one of the user's own clones keeps things. Nothing here writes to it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from bench.git.command import Git, GitError

_FILE_SETTINGS = ("core.autocrlf", "core.eol", "core.symlinks")


@dataclass(frozen=True)
class WorkingCopy:
    tree: Path
    """The working tree, which a submodule may no longer have."""
    own: Path
    shared: Path
    """The two git folders, which differ in a linked worktree. The objects are in `shared`."""

    @classmethod
    def around(cls, folder: Path) -> Self | None:
        """The clone whose working tree holds this folder."""
        query = ["--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"]
        try:
            paths = Git(folder).run("rev-parse", *query).splitlines()
        except GitError:
            return None
        return cls(*(Path(os.fsdecode(path)) for path in paths))

    def submodule(self, name: str, path: str) -> "WorkingCopy | None":
        """The submodule's own clone, if it was ever initialised."""
        tree = self.tree / path
        for folder in (self.own / "modules" / name, self.shared / "modules" / name):
            if (folder / "objects").is_dir():
                return WorkingCopy(tree, folder, folder)
        return WorkingCopy.around(tree) if (tree / ".git").exists() else None

    def settings(self) -> dict[str, str]:
        config = str(self.shared / "config")
        return parse_config(Git(Path(self.shared.anchor)).run("config", "--null", "--list", "--file", config))

    def file_settings(self) -> dict[str, str]:
        """Those that change a file's bytes as it is checked out."""
        return {key: value for key, value in self.settings().items() if key in _FILE_SETTINGS}

    def origin(self) -> str | None:
        """The address of `origin`, or else of the first remote."""
        settings = self.settings()
        urls = (url for key, url in settings.items() if key.startswith("remote.") and key.endswith(".url"))
        url = settings.get("remote.origin.url") or next(urls, None)
        return str((self.tree / url).resolve()) if url and ":" not in url else url


def parse_config(listing: bytes) -> dict[str, str]:
    """The output of `git config --null --list`. A key with no value is true."""
    entries = (os.fsdecode(entry).partition("\n") for entry in listing.split(b"\0") if entry)
    return {key: value if separator else "true" for key, separator, value in entries}
