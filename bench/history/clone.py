"""The private bare clone in which history is read and committed, with plumbing and no work tree."""

import hashlib
import io
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bench.git.command import Git, GitError, Remote

FOLDER_MODE = "040000"
_FILES_PER_ANSWER = 100
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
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
_OVERTAKEN = re.compile(
    r"fetch first|non-fast-forward|cannot lock ref|failed to (lock|update ref)|incorrect old value"
    r"|reference already exists|shallow update not allowed"
    r"|Internal Server Error|error in commit_refs|\(failure\)"
)


class OvertakenError(GitError):
    """Another job pushed first, or the server stumbled over pushes that came at once."""


class PushRefusedError(GitError):
    """The server will not take the commit however often it is offered, as on a protected branch."""


class TreeEntry(NamedTuple):
    mode: str
    kind: str
    oid: str


@dataclass(frozen=True)
class Committer:
    name: str
    email: str

    def __str__(self) -> str:
        name, email = (re.sub(r"[<>\x00-\x1f]", "", part) for part in (self.name, self.email))
        return f"{name} <{email}>"


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


class Clone:
    """A `shallow` one fetches only the newest commit; a `partial` one fetches a file when it is read."""

    def __init__(self, folder: Path, remote: Remote, *, shallow: bool, partial: bool) -> None:
        self.folder = folder
        self.git = Git(folder, remote)
        self._limits = ["--depth=1"] * shallow + ["--filter=blob:none"] * partial
        self._partial = partial
        self._present: set[str] = set()
        self.git.run("init", "--quiet", "--bare", "--template=", "--object-format=sha1")
        with (folder / "config").open("a") as config:
            config.write(_CONFIG)
        self.git.run("remote", "add", "--", "origin", remote.url)

    def fetch(self, refs: Sequence[str]) -> dict[str, str]:
        """The commits of those `refs` that the server has."""
        # A pattern may match nothing, where a plain name would be an error or cost a request to check.
        command = (*_FETCH, "--prune", *self._limits, "origin", *(f"+{ref}*:{ref}*" for ref in refs))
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

    def contains(self, commit: str, ancestor: str) -> bool:
        return not self.git.text("rev-list", "--max-count=1", ancestor, f"^{commit}")

    def entries(self, commit: str, *paths: str, recursive: bool = False) -> dict[str, TreeEntry]:
        listing = self.git.run("ls-tree", "-z", *["-r"] * recursive, commit, "--", *filter(None, paths))
        rows = (row.split("\t", 1) for row in listing.decode(errors="surrogateescape").split("\0")[:-1])
        return {path: TreeEntry(*details.split()) for details, path in rows}

    def download(self, oids: Collection[str]) -> None:
        """Fetch in one request the files that are not here yet; git would ask for each on its own."""
        if not self._partial or self._present.issuperset(oids):
            return
        listing = self.git.text(
            "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)"
        )
        self._present.update(listing.split())
        if missing := set(oids) - self._present:
            # Told of our commits, the server would take it that we have their files too.
            unannounced = ("-c", "fetch.negotiationAlgorithm=noop", *_FETCH)
            self.git.transfer(*unannounced, "--filter=blob:none", "--stdin", "origin", input=_lines(missing))
            self._present |= missing

    def read(self, oids: Collection[str]) -> dict[str, bytes]:
        self.download(oids)
        blobs: dict[str, bytes] = {}
        waiting = iter(oids)
        # Git's answer is in memory twice over, so it is taken in parts.
        while part := list(islice(waiting, _FILES_PER_ANSWER)):
            stream = io.BytesIO(self.git.run("cat-file", "--batch=%(objectsize)", input=_lines(part)))
            blobs |= {oid: stream.read(int(stream.readline()) + 1)[:-1] for oid in part}
        return blobs

    def commit(
        self, parent: str | None, changes: Mapping[str, bytes | TreeEntry | None], by: Committer, message: str
    ) -> str:
        """A commit that gives each changed path new content, an existing object, or (None) no file."""
        script = [f"reset refs/draft\ncommit refs/draft\nmark :1\ncommitter {by} now\n".encode()]
        script += [_data(message.encode()), f"from {parent}\n".encode() if parent else b""]
        for path, change in changes.items():
            if change is None:
                script.append(b"D %b\n" % _quoted(path))
            elif isinstance(change, bytes):
                script += [b"M 100644 inline %b\n" % _quoted(path), _data(change)]
            else:
                script.append(f"M {change.mode} {change.oid} ".encode() + _quoted(path) + b"\n")
        script.append(b"\nget-mark :1\n")
        # It would try each file as a delta of the unrelated one before it.
        options = ["--quiet", "--force", "--date-format=now", "--depth=0"]
        return self.git.text("fast-import", *options, input=b"".join(script))

    def push(self, commits: Mapping[str, str]) -> None:
        """Move all these refs forwards, or none of them."""
        options = ["--quiet", "--no-follow-tags", "--no-signed", *["--atomic"] * (len(commits) > 1)]
        try:
            self.git.transfer("push", *options, "origin", *(f"{sha}:{ref}" for ref, sha in commits.items()))
        except GitError as error:
            if "rejected]" not in error.output and "--atomic" not in error.output:
                raise
            if _OVERTAKEN.search(error.output):
                raise OvertakenError(f"other pushes kept coming first: {error}", error.output) from None
            advice = "if the branch is protected, let this token push to it or choose another gh-pages-branch"
            raise PushRefusedError(f"the push was refused; {advice}. {error}", error.output) from None


def _lines(words: Iterable[str]) -> bytes:
    return "".join(f"{word}\n" for word in words).encode()


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)


def _quoted(path: str) -> bytes:
    raw = path.encode(errors="surrogateescape")
    return b'"%b"' % re.sub(rb'["\\\n]', lambda match: b"\\%03o" % ord(match[0]), raw)
