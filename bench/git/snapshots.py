"""Private bare repositories, each filled once: with a checkout's objects on loan, or by one fetch."""

import os
import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

from bench.git.command import Git, GitError, Remote
from bench.model import Commit

# A partial clone fetches what it lacks as soon as it is read, and stores it. Older gits know only the second.
OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


class Snapshot:
    """None of a checkout's own settings apply here, so its filters and hooks never run."""

    def __init__(self, scratch: Path, object_format: str) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=scratch)) / ".git"
        Git(self.folder.parent).run("init", "--quiet", "--template=", f"--object-format={object_format}")

    def borrow(self, git_folder: Path) -> None:
        """Read another repository's objects in place. Only after a fetch: git may touch what it borrows."""
        with (self.folder / "objects" / "info" / "alternates").open("ab") as alternates:
            alternates.write(os.fsencode(git_folder / "objects") + b"\n")

    def borrow_history(self, git_folder: Path) -> None:
        self.borrow(git_folder)
        if (git_folder / "shallow").is_file():
            shutil.copyfile(git_folder / "shallow", self.folder / "shallow")

    def fetch(self, remote: Remote, wanted: Sequence[str], *, depth: int, files: bool) -> None:
        """Get commits by hash or by the remote's name for them. The first is then FETCH_HEAD."""
        git = Git(self.folder.parent, remote)
        git.run("remote", "add", "--end-of-options", "source", remote.url)
        options = ["--quiet", "--no-tags", "--no-recurse-submodules", "--refmap=", f"--depth={depth}"]
        if not files:
            options.append("--filter=tree:0")
        git.transfer("fetch", *options, "--end-of-options", "source", *wanted)

    def read(self, *args: str, env: Mapping[str, str] | None = None) -> bytes:
        return Git(self.folder.parent).run(*args, env=OFFLINE | dict(env or {}))

    def peel(self, name: str) -> str | None:
        """The hash of the commit that an object or a tag stands for, if it is here."""
        try:
            return self.read("rev-parse", "--verify", f"{name}^{{commit}}").decode().strip()
        except GitError:
            return None

    def has_files(self, sha: str) -> bool:
        try:
            self.read("rev-list", "--quiet", "--objects", f"{sha}^{{tree}}", "--")
        except GitError:
            return False
        return True

    def parents(self, sha: str) -> tuple[str, ...]:
        # At the edge of a shallow clone only the commit's own text names them.
        header = self.read("cat-file", "commit", sha).partition(b"\n\n")[0]
        return tuple(parent.decode() for parent in re.findall(rb"^parent (\w+)$", header, re.MULTILINE))

    def describe(self, sha: str) -> Commit:
        options = ["--no-walk", "--no-show-signature", "--encoding=UTF-8", "--format=%cI%x00%an%x00%s"]
        date, author, subject = self.read("log", *options, sha, "--").decode(errors="replace").split("\0")
        return Commit(
            sha=sha,
            subject=subject.strip(),
            author=re.sub(r"(?<=\S)@\S+", "", author),
            date=datetime.fromisoformat(date) if date else None,
            parents=self.parents(sha),
        )

    def ancestors(self, sha: str, limit: int) -> list[str]:
        return self.read("rev-list", "--date-order", f"--max-count={limit}", sha, "--").decode().split()

    def cut_off(self, commits: Sequence[str]) -> list[str]:
        """The parents that a shallow clone hides from these commits."""
        shallow = self.folder / "shallow"
        edge = set(shallow.read_text(encoding="ascii").split()) if shallow.is_file() else set()
        parents = (parent for sha in commits if sha in edge for parent in self.parents(sha))
        return list(dict.fromkeys(parents))

    def write_tree(self, sha: str, folder: Path, settings: Mapping[str, str]) -> None:
        """Write the files as a checkout would. `git archive` would obey export-ignore and export-subst."""
        without_lfs = {"filter.lfs.process": "", "filter.lfs.smudge": "", "filter.lfs.required": "false"}
        for key, value in {**settings, **without_lfs}.items():
            self.read("config", "--end-of-options", key, value)
        (self.folder / "index").unlink(missing_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
        options = ["--reset", "-u", "--no-recurse-submodules", "--no-sparse-checkout"]
        self.read("read-tree", *options, sha, env={"GIT_DIR": str(self.folder), "GIT_WORK_TREE": str(folder)})

    def lfs_paths(self, folder: Path) -> list[str]:
        """The files that Git LFS tracks, in the tree that was written last."""
        env = {"GIT_DIR": str(self.folder), "GIT_WORK_TREE": str(folder), "GIT_LITERAL_PATHSPECS": "0"}
        listing = self.read("ls-files", "-z", "--", ":(attr:filter=lfs)", env=env)
        return [os.fsdecode(path) for path in listing.split(b"\0") if path]
