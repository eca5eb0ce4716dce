"""A private bare repository, filled by fetching or with a working copy's objects on loan."""

import io
import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bench.git.command import Git, GitError, Remote
from bench.model import Commit

# A partial clone fetches what it lacks as soon as it is read, and stores it. Older gits know only the second.
OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules")
NO_FILES = "blob:none"
NO_TREES = "tree:0"

_FILES_PER_ANSWER = 100
_CONFIG = """
[fetch]
    unpackLimit = 1
[fastimport]
    unpackLimit = 0
[pack]
    # Most of what is committed is compressed already.
    compression = 1
    # Either would make a push download files that the server has already.
    window = 0
    useSparse = false
"""


class TreeEntry(NamedTuple):
    mode: str
    kind: str
    oid: str


class Clone:
    """None of a working copy's own settings apply here, so its filters and hooks never run.

    A fetch gets `depth` generations, less the objects that `omit` names.
    """

    def __init__(
        self,
        scratch: Path,
        remote: Remote | None = None,
        *,
        depth: int | None = None,
        omit: str | None = None,
        object_format: str = "sha1",
    ) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=scratch))
        self.git = Git(self.folder, remote)
        self._limits = [f"--depth={depth}"] * bool(depth) + [f"--filter={omit}"] * bool(omit)
        self._partial = bool(omit)
        self._present: set[str] = set()
        self.git.run("init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")
        with (self.folder / "config").open("a") as config:
            config.write(_CONFIG)
        if remote:
            self.git.run("remote", "add", "--", "origin", remote.url)

    def borrow(self, git_folder: Path) -> None:
        """Read another repository's objects in place. Git may touch what it borrows when it next fetches."""
        with (self.folder / "objects" / "info" / "alternates").open("ab") as alternates:
            alternates.write(os.fsencode(git_folder / "objects") + b"\n")

    def borrow_history(self, git_folder: Path) -> None:
        self.borrow(git_folder)
        if (git_folder / "shallow").is_file():
            shutil.copyfile(git_folder / "shallow", self.folder / "shallow")

    def fetch(self, wanted: Sequence[str]) -> None:
        """Get commits by hash or by the remote's name for them. The first is then FETCH_HEAD."""
        self.git.transfer(*FETCH, "--refmap=", *self._limits, "--end-of-options", "origin", *wanted)

    def fetch_refs(self, refs: Sequence[str]) -> dict[str, str]:
        """The commits of those full ref names that the server has."""
        # A pattern may match nothing, where a plain name would be an error or cost a request to check.
        command = (*FETCH, "--prune", *self._limits, "origin", *(f"+{ref}*:{ref}*" for ref in refs))
        try:
            self.git.transfer(*command)
        except GitError as error:
            # A shallow fetch of nothing fails without a word.
            if error.output:
                raise
            if not self.git.transfer("ls-remote", "origin", *refs):
                return {}
            self.git.transfer(*command)
        return self.git.tips(refs)

    def fetch_files(self, oids: Collection[str]) -> None:
        """Fetch in one request the files that are not here yet; git would ask for each on its own."""
        if not self._partial or self._present.issuperset(oids):
            return
        listing = self.ask("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
        self._present.update(listing.decode().split())
        if missing := set(oids) - self._present:
            # Told of our commits, the server would take it that we have their files too.
            unannounced = ("-c", "fetch.negotiationAlgorithm=noop", *FETCH)
            self.git.transfer(
                *unannounced, f"--filter={NO_FILES}", "--stdin", "origin", input=_lines(missing)
            )
            self._present |= missing

    def ask(self, *args: str, env: Mapping[str, str] | None = None) -> bytes:
        """The output of a command that must not reach the network."""
        return self.git.run(*args, env=OFFLINE | dict(env or {}))

    def peel(self, name: str) -> str | None:
        """The hash of the commit that an object or a tag stands for, if it is here."""
        try:
            return self.ask("rev-parse", "--verify", f"{name}^{{commit}}").decode().strip()
        except GitError:
            return None

    def parents(self, sha: str) -> tuple[str, ...]:
        # At the edge of a shallow clone only the commit's own text names them.
        header = self.ask("cat-file", "commit", sha).partition(b"\n\n")[0]
        return tuple(parent.decode() for parent in re.findall(rb"^parent (\w+)$", header, re.MULTILINE))

    def describe(self, sha: str) -> Commit:
        options = ["--no-walk", "--no-show-signature", "--encoding=UTF-8", "--format=%cI%x00%an%x00%s"]
        date, author, subject = self.ask("log", *options, sha, "--").decode(errors="replace").split("\0")
        return Commit(
            sha=sha,
            subject=subject.strip(),
            author=re.sub(r"(?<=\S)@\S+", "", author),
            date=datetime.fromisoformat(date) if date else None,
            parents=self.parents(sha),
        )

    def ancestors(self, sha: str, limit: int) -> list[str]:
        return self.ask("rev-list", "--date-order", f"--max-count={limit}", sha, "--").decode().split()

    def graph(self, sha: str, limit: int) -> dict[str, list[str]]:
        listing = self.ask("rev-list", "--date-order", "--parents", f"--max-count={limit}", sha, "--")
        return {child: parents for child, *parents in map(str.split, listing.decode().splitlines())}

    def contains(self, commit: str, ancestor: str) -> bool:
        return not self.git.text("rev-list", "--max-count=1", ancestor, f"^{commit}")

    def cut_off(self, commits: Sequence[str]) -> list[str]:
        """The parents that a shallow clone hides from these commits."""
        shallow = self.folder / "shallow"
        edge = set(shallow.read_text(encoding="ascii").split()) if shallow.is_file() else set()
        parents = (parent for sha in commits if sha in edge for parent in self.parents(sha))
        return list(dict.fromkeys(parents))

    def has_files(self, sha: str) -> bool:
        try:
            self.ask("rev-list", "--quiet", "--objects", f"{sha}^{{tree}}", "--")
        except GitError:
            return False
        return True

    def entries(self, commit: str, *paths: str, recursive: bool = False) -> dict[str, TreeEntry]:
        listing = self.git.run("ls-tree", "-z", *["-r"] * recursive, commit, "--", *filter(None, paths))
        rows = (row.split("\t", 1) for row in listing.decode(errors="surrogateescape").split("\0")[:-1])
        return {path: TreeEntry(*details.split()) for details, path in rows}

    def read(self, oids: Collection[str]) -> dict[str, bytes]:
        self.fetch_files(oids)
        blobs: dict[str, bytes] = {}
        waiting = iter(oids)
        # Git's answer is in memory twice over, so it is taken in parts.
        while part := list(islice(waiting, _FILES_PER_ANSWER)):
            stream = io.BytesIO(self.git.run("cat-file", "--batch=%(objectsize)", input=_lines(part)))
            blobs |= {oid: stream.read(int(stream.readline()) + 1)[:-1] for oid in part}
        return blobs

    def write_tree(self, sha: str, folder: Path, settings: Mapping[str, str]) -> None:
        """Write the files as a checkout would. `git archive` would obey export-ignore and export-subst."""
        without_lfs = {"filter.lfs.process": "", "filter.lfs.smudge": "", "filter.lfs.required": "false"}
        for key, value in {**settings, **without_lfs}.items():
            self.ask("config", "--end-of-options", key, value)
        (self.folder / "index").unlink(missing_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
        options = ["--reset", "-u", "--no-recurse-submodules", "--no-sparse-checkout"]
        self.ask("read-tree", *options, sha, env=self._with_tree(folder))

    def lfs_paths(self, folder: Path) -> list[str]:
        """The files that Git LFS tracks, in the tree that was written last."""
        env = self._with_tree(folder) | {"GIT_LITERAL_PATHSPECS": "0"}
        listing = self.ask("ls-files", "-z", "--", ":(attr:filter=lfs)", env=env)
        return [os.fsdecode(path) for path in listing.split(b"\0") if path]

    def _with_tree(self, folder: Path) -> dict[str, str]:
        return {"GIT_DIR": str(self.folder), "GIT_WORK_TREE": str(folder)}


def _lines(words: Iterable[str]) -> bytes:
    return "".join(f"{word}\n" for word in words).encode()
