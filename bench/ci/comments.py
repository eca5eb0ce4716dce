"""One comment for each key, edited in place. A hidden first line says whose it is and what it is about."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from http import HTTPStatus
from typing import Literal, Protocol

from bench.ci.faults import Retries, ServerError, unless_refused

_MARKER = re.compile(
    r"<!-- kernelwatch key=(?P<key>\w+) commit=(?P<commit>\w*) order=(?P<order>\d{1,20}) -->"
)


class Comment(Protocol):
    @property
    def id(self) -> int: ...
    @property
    def body(self) -> str | None: ...
    @property
    def author(self) -> str | None: ...


class Thread(Protocol):
    """Where a comment goes. A write is one attempt: only `upsert` knows how to repeat it safely."""

    @property
    def retries(self) -> Retries: ...

    def comments(self) -> Iterable[Comment]:
        """Oldest first."""

    def post(self, body: str) -> Comment: ...
    def edit(self, comment: Comment, body: str) -> None: ...
    def delete(self, comment: Comment) -> None: ...
    def url(self, comment: Comment) -> str: ...

    def login(self) -> str:
        """Whom the token acts as."""

    def head(self) -> str | None:
        """The newest commit of a pull request; None for a thread that is no pull request's."""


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


def digest(key: str) -> str:
    """A key in the form that a marker holds."""
    return hashlib.sha256(key.encode(errors="backslashreplace")).hexdigest()[:16]


def upsert(thread: Thread, key: str, body: str, stamp: Stamp, *, create: bool = True) -> Posted:
    """Leaves one comment of ours for `key`, with this body unless it already tells of a newer commit."""
    return thread.retries.run(_Upsert(thread, key, body, stamp, create).attempt)


class _Upsert:
    """Each attempt starts from the list of comments, because a request that failed may have taken effect."""

    def __init__(self, thread: Thread, key: str, body: str, stamp: Stamp, create: bool) -> None:
        self.thread, self.key, self.stamp, self.create = thread, digest(key), stamp, create
        self.body = (
            f"<!-- kernelwatch key={self.key} commit={stamp.commit} order={stamp.order} -->\n{body}".rstrip()
        )
        self.login: str | None = None
        self.created: Comment | None = None

    def attempt(self) -> Posted:
        thread, ours = self.thread, self._ours()
        if not ours and self.create and not self.created:
            self.created = thread.post(self.body)
            self.login = self.created.author
            # Another job may have posted at the same moment.
            ours = self._ours()
        if not ours:
            return Posted("created", thread.url(self.created)) if self.created else Posted("absent")

        # Jobs that race all keep the oldest comment, so they cannot delete each other's choice.
        kept, *extra = ours
        newer = next((comment for comment, stamp in ours.items() if self._is_newer(stamp)), None)
        body = newer.body if newer and newer.body else self.body
        if kept.body != body:
            thread.edit(kept, body)
        for comment in extra:
            self._delete(comment)
        if newer:
            return Posted("superseded", thread.url(kept))
        return Posted(
            "created" if self.created and self.created.id == kept.id else "updated", thread.url(kept)
        )

    def _ours(self) -> dict[Comment, Stamp]:
        """Oldest first. Anyone can paste the marker, so the author must be this token's too."""
        marked = {
            comment: Stamp(marker["commit"], int(marker["order"]))
            for comment in self.thread.comments()
            if (marker := _MARKER.match(comment.body or "")) and marker["key"] == self.key
        }
        if marked and not self.login:
            self.login = self.thread.login()
        return {comment: stamp for comment, stamp in marked.items() if comment.author == self.login}

    def _is_newer(self, theirs: Stamp) -> bool:
        if theirs.commit == self.stamp.commit:
            return False
        with unless_refused():
            if (head := self.thread.head()) in (theirs.commit, self.stamp.commit):
                return head == theirs.commit
        return theirs.order > self.stamp.order

    def _delete(self, comment: Comment) -> None:
        try:
            self.thread.delete(comment)
        except ServerError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
