"""Where a history lives, and how it is written."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from bench.errors import InputError
from bench.git.command import Remote

_FORBIDDEN_IN_BRANCH = r"^[-/]|[/.]$|(^|/)\.|\.lock(/|$)|\.\.|//|@\{|^@$|[\x00-\x20\x7f~^:?*\[\\]"
# An address with a scheme, or git's short form for SSH. A drive's letter is no host.
_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]*://|[^/\\:]{2,}:")


def remote_at(given: str, token: str) -> Remote | None:
    """The git URL or the bare repository that the user means; None for any other file or folder."""
    path = Path(given).expanduser()
    if (path / "HEAD").is_file() and (path / "objects").is_dir():
        return Remote(str(path.resolve()))
    return Remote(given, token) if _ADDRESS.match(given) and not path.exists() else None


@dataclass(frozen=True)
class Place:
    remote: Remote
    branch: str = "gh-pages"
    folder: str = "dev/bench"
    """Normalised: no slash at either end, and empty for the branch's root."""

    def __post_init__(self) -> None:
        if not self.branch or re.search(_FORBIDDEN_IN_BRANCH, self.branch):
            raise InputError(f"{self.branch!r} is not a name that git allows for a branch")
        folder = PurePosixPath(self.folder)
        if (
            folder.is_absolute()
            or {"..", ".git"} & {part.lower() for part in folder.parts}
            or "\0" in self.folder
        ):
            raise InputError(
                f"the history's folder must lie inside its branch, which {self.folder!r} does not"
            )
        object.__setattr__(self, "folder", "/".join(folder.parts))

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.branch}"

    @property
    def skipped_by_jekyll(self) -> bool:
        return any(part.startswith(("_", ".", "#")) or part.endswith("~") for part in self.folder.split("/"))


@dataclass(frozen=True)
class Publishing:
    committer_name: str = "github-actions[bot]"
    committer_email: str = "41898282+github-actions[bot]@users.noreply.github.com"
    repository_url: str = ""
    """Of the measured code, for the links in data.js."""
    push: bool = True
    """Otherwise the commit is left on the checkout's local branch."""
    export_data_js: bool = True
    """Whether a data.js that is there is kept up to date. None is ever created."""
