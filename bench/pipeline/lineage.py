"""Where this run's commit stands in the repository: what it is, its base, and what came before it."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from bench.errors import KernelwatchError
from bench.git.checkout import Checkout
from bench.git.command import Git
from bench.limits import MAX_ANCESTORS
from bench.model import Commit

logger = logging.getLogger(__name__)

_ALL_ANCESTORS = 10**9


class Kind(Enum):
    PUSH = auto()
    TIP = auto()
    """A scheduled or manual run, which names no commit of its own."""
    PULL_REQUEST = auto()
    MERGE_QUEUE = auto()
    OTHER = auto()


@dataclass(frozen=True, kw_only=True)
class Event:
    """Why the job runs, in words that every CI system has."""

    kind: Kind
    commit: Commit
    """What the results describe: on a pull request the author's commit, not the test merge."""
    branch: str | None = None
    """The branch that `commit` is on; None for a tag, a pull request or a merge queue."""
    default_branch: str | None = None
    base_sha: str | None = None
    """A pull request's or a queue's base, or the tip before a push."""
    base_branch: str | None = None
    merge_sha: str | None = None
    """A pull request's test merge."""
    number: int | None = None
    """The pull request's."""
    labels: tuple[str, ...] = ()
    order: int = 0
    """Larger for a later push."""

    @property
    def on_default_branch(self) -> bool:
        return self.branch is not None and self.branch == self.default_branch


def local_event(checkout: Checkout, ref: str | None, *, storing: bool) -> Event:
    """Where no CI system speaks, the checkout does. Outside one, the commit's hash is `ref`, or empty."""
    try:
        commit = checkout.commit(ref or "HEAD")
    except KernelwatchError:
        if ref and not re.fullmatch(r"[0-9a-fA-F]{7,64}", ref):
            raise
        return Event(kind=Kind.PUSH, commit=Commit(sha=(ref or "").lower()))
    if ref:
        return Event(kind=Kind.PUSH, commit=commit)
    git = Git(checkout.root)
    # Uncommitted edits are a change to this commit, so its own stored runs are their baseline. A job that
    # stores may have edited files as it built, and its retry must not find its regression in the baseline.
    edited = not storing and git.text("--no-optional-locks", "status", "--porcelain", "--untracked-files=no")
    branch = git.text("branch", "--show-current") or None
    return Event(kind=Kind.TIP if edited else Kind.PUSH, commit=commit, branch=branch)


@dataclass
class Lineage:
    event: Event
    checkout: Checkout
    baseline: str | None = None
    """The commit that the user wants compared with, such as a release's."""
    _listed: dict[tuple[str, int], list[str] | None] = field(default_factory=dict, init=False)

    @cached_property
    def commit(self) -> Commit:
        """The commit that the results describe."""
        if self.event.kind is Kind.PULL_REQUEST:
            return self.event.commit
        found = self._look_up(self.event.commit.sha)
        return found.replace(username=self.event.commit.username) if found else self.event.commit

    @cached_property
    def checked_out(self) -> Commit | None:
        return self._look_up("HEAD")

    @cached_property
    def target(self) -> str | None:
        """What a pull request or a queue entry is to be merged into."""
        event = self.event
        if event.kind is not Kind.PULL_REQUEST:
            return event.base_sha if event.kind is Kind.MERGE_QUEUE else None
        head = event.merge_sha and (self.checked_out or self._look_up(event.merge_sha))
        if head and head.parents[1:] == (event.commit.sha,):
            # The payload's base can lag behind the commit that the test merge was really made on.
            return head.parents[0]
        if head and head.sha == event.commit.sha and event.base_sha:
            # Without the test merge, the target's newer commits would count against the pull request.
            shared = set(self._list(event.base_sha) or ())
            own = self._list(head.sha) or ()
            return next((sha for sha in own if sha in shared), event.base_sha)
        return event.base_sha

    @cached_property
    def ancestors(self) -> Sequence[str] | None:
        """The commits whose runs may be the baseline, nearest first. None where git could not say."""
        start = self._look_up(self.baseline or self.target or self.event.commit.sha)
        return self._list(start.sha) if start else None

    def since(self, sha: str) -> list[str]:
        """This commit and those of its ancestors that `sha` lacks, nearest first, as far as git can say."""
        known = set(self._list(sha) or ())
        return [own for own in self._list(self.commit.sha) or () if own not in known] if known else []

    def leads_to(self, sha: str, tip: str) -> bool:
        """Whether `sha` is known to be `tip` or one of its ancestors, however old."""
        depths = (MAX_ANCESTORS, _ALL_ANCESTORS)
        return sha == tip or any(sha in (self._list(tip, depth) or ()) for depth in depths)

    def _list(self, sha: str, depth: int = MAX_ANCESTORS) -> list[str] | None:
        """Git is asked once: in a shallow checkout each answer is a fetch, and every leg of a matrix asks."""
        if (sha, depth) not in self._listed:
            try:
                self._listed[sha, depth] = self.checkout.ancestors(sha, depth)
            except KernelwatchError as error:
                logger.info("The ancestors of %.7s could not be listed: %s", sha, error)
                self._listed[sha, depth] = None
        return self._listed[sha, depth]

    def _look_up(self, ref: str) -> Commit | None:
        try:
            return self.checkout.commit(ref) if ref else None
        except KernelwatchError:
            return None
