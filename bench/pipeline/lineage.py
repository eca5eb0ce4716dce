"""Where this run's commit stands in the repository: what it is, its base, and what came before it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from bench.ci.github.event import Event, Kind
from bench.errors import KernelwatchError
from bench.git.checkout import Checkout
from bench.limits import MAX_ANCESTORS
from bench.model import Commit

logger = logging.getLogger(__name__)

_ALL_ANCESTORS = 10**9


@dataclass
class Lineage:
    event: Event
    checkout: Checkout

    @cached_property
    def commit(self) -> Commit:
        """The commit that the results describe."""
        if self.event.kind is Kind.PULL_REQUEST:
            return self.event.commit
        return self._start or self.event.commit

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
        return self._list(self._start.sha) if self._start else None

    def leads_to(self, sha: str, tip: str) -> bool:
        """Whether `sha` is known to be `tip` or one of its ancestors, however old."""
        depths = (MAX_ANCESTORS, _ALL_ANCESTORS)
        return sha == tip or any(sha in (self._list(tip, depth) or ()) for depth in depths)

    @cached_property
    def _start(self) -> Commit | None:
        return self._look_up(self.target or self.event.commit.sha)

    def _list(self, sha: str, depth: int = MAX_ANCESTORS) -> list[str] | None:
        try:
            return self.checkout.ancestors(sha, depth)
        except KernelwatchError as error:
            logger.info("The ancestors of %.7s could not be listed: %s", sha, error)
            return None

    def _look_up(self, ref: str) -> Commit | None:
        try:
            return self.checkout.commit(ref)
        except KernelwatchError:
            return None
