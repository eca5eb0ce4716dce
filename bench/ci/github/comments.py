"""One comment for each key, edited in place. A hidden first line says whose it is and what it is about."""

import hashlib
import re
from dataclasses import dataclass
from http import HTTPStatus
from typing import Literal, Self

from pydantic import AliasPath, Field

from bench.ci.github.api import Api, Reply
from bench.ci.github.faults import GitHubError, unless_refused

_WORKFLOW_BOT = "github-actions[bot]"
_MARKER = re.compile(
    r"<!-- kernelwatch key=(?P<key>\w+) commit=(?P<commit>\w*) order=(?P<order>\d{1,20}) -->"
)


@dataclass(frozen=True)
class Thread:
    """Where a comment goes."""

    path: str
    comments_path: str
    pull_number: int | None = None

    @classmethod
    def pull_request(cls, number: int) -> Self:
        return cls(f"issues/{number}/comments", "issues/comments", number)

    @classmethod
    def commit(cls, sha: str) -> Self:
        return cls(f"commits/{sha}/comments", "comments")


@dataclass(frozen=True)
class Stamp:
    """What a comment is about."""

    commit: str
    order: int = 0
    """Larger for a later push, as a workflow run's id is."""


@dataclass(frozen=True)
class Posted:
    action: Literal["created", "updated", "superseded", "absent"]
    url: str = ""


class _Comment(Reply):
    id: int
    body: str | None = None
    html_url: str = ""
    author: str | None = Field(None, validation_alias=AliasPath("user", "login"))


def upsert(api: Api, thread: Thread, key: str, body: str, stamp: Stamp, *, create: bool = True) -> Posted:
    """Leaves one comment of ours for `key`, with this body unless it already tells of a newer commit."""
    return api.retrying(_Upsert(api, thread, key, body, stamp, create).attempt)


class _Upsert:
    """Each attempt starts from the list of comments, because a request that failed may have taken effect."""

    def __init__(self, api: Api, thread: Thread, key: str, body: str, stamp: Stamp, create: bool) -> None:
        self.api, self.thread, self.stamp, self.create = api, thread, stamp, create
        self.key = hashlib.sha256(key.encode(errors="backslashreplace")).hexdigest()[:16]
        self.body = (
            f"<!-- kernelwatch key={self.key} commit={stamp.commit} order={stamp.order} -->\n{body}".rstrip()
        )
        self.login: str | None = None
        self.created: _Comment | None = None

    def attempt(self) -> Posted:
        ours = self._ours()
        if not ours and self.create and not self.created:
            self.created = self.api.send(_Comment, "POST", self._url(self.thread.path), {"body": self.body})
            self.login = self.created.author
            # Another job may have posted at the same moment.
            ours = self._ours()
        if not ours:
            return Posted("created", self.created.html_url) if self.created else Posted("absent")

        # Jobs that race all keep the oldest comment, so they cannot delete each other's choice.
        kept, *extra = ours
        newer = next((comment for comment, stamp in ours.items() if self._is_newer(stamp)), None)
        body = newer.body if newer and newer.body else self.body
        if kept.body != body:
            self.api.send(object, "PATCH", self._comment_url(kept), {"body": body})
        for comment in extra:
            self._delete(comment)
        if newer:
            return Posted("superseded", kept.html_url)
        return Posted("created" if self.created and self.created.id == kept.id else "updated", kept.html_url)

    def _ours(self) -> dict[_Comment, Stamp]:
        """Oldest first. Anyone can paste the marker, so the author must be this token's too."""
        marked = {
            comment: Stamp(marker["commit"], int(marker["order"]))
            for comment in self.api.pages(_Comment, self._url(self.thread.path))
            if (marker := _MARKER.match(comment.body or "")) and marker["key"] == self.key
        }
        if marked and not self.login:
            self.login = self.api.login() or _WORKFLOW_BOT
        return {comment: stamp for comment, stamp in marked.items() if comment.author == self.login}

    def _is_newer(self, theirs: Stamp) -> bool:
        if theirs.commit == self.stamp.commit or self.thread.pull_number is None:
            return False
        with unless_refused():
            head = self.api.pull_request(self.thread.pull_number).head_sha
            if head in (theirs.commit, self.stamp.commit):
                return head == theirs.commit
        return theirs.order > self.stamp.order

    def _delete(self, comment: _Comment) -> None:
        try:
            self.api.send(object, "DELETE", self._comment_url(comment))
        except GitHubError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise

    def _comment_url(self, comment: _Comment) -> str:
        return self._url(f"{self.thread.comments_path}/{comment.id}")

    def _url(self, path: str) -> str:
        return f"{self.api.root}/{path}"
