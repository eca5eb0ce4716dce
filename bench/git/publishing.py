"""Commits made in a private clone, with plumbing and no work tree, and pushed."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass

from bench.git.clone import Clone, TreeEntry
from bench.git.command import GitError

FOLDER_MODE = "040000"
_OVERTAKEN = re.compile(
    r"fetch first|non-fast-forward|cannot lock ref|failed to (lock|update ref)|incorrect old value"
    r"|reference already exists|shallow update not allowed"
    r"|Internal Server Error|error in commit_refs|\(failure\)"
)


class OvertakenError(GitError):
    """Another job pushed first, or the server stumbled over pushes that came at once."""


class PushRefusedError(GitError):
    """The server will not take the commit however often it is offered, as on a protected branch."""


@dataclass(frozen=True)
class Committer:
    name: str
    email: str

    def __str__(self) -> str:
        name, email = (re.sub(r"[<>\x00-\x1f]", "", part) for part in (self.name, self.email))
        return f"{name} <{email}>"


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def write_commit(
    clone: Clone,
    parent: str | None,
    changes: Mapping[str, bytes | TreeEntry | None],
    by: Committer,
    message: str,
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
    return clone.git.text("fast-import", *options, input=b"".join(script))


def push(clone: Clone, commits: Mapping[str, str]) -> None:
    """Move all these refs forwards, or none of them."""
    options = ["--quiet", "--no-follow-tags", "--no-signed", *["--atomic"] * (len(commits) > 1)]
    try:
        clone.git.transfer("push", *options, "origin", *(f"{sha}:{ref}" for ref, sha in commits.items()))
    except GitError as error:
        if "rejected]" not in error.output and "--atomic" not in error.output:
            raise
        if _OVERTAKEN.search(error.output):
            raise OvertakenError(f"other pushes kept coming first: {error}", error.output) from None
        advice = "if the branch is protected, let this token push to it or choose another gh-pages-branch"
        raise PushRefusedError(f"the push was refused; {advice}. {error}", error.output) from None


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)


def _quoted(path: str) -> bytes:
    raw = path.encode(errors="surrogateescape")
    return b'"%b"' % re.sub(rb'["\\\n]', lambda match: b"\\%03o" % ord(match[0]), raw)
