"""What can go wrong with a request to GitHub, which of it passes, and how long to wait for that."""

import logging
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import TypeVar

from github import GithubException, RateLimitExceededException
from tenacity import RetryCallState, Retrying, retry_if_exception_type

from bench.errors import UnavailableError

ATTEMPTS = 5
MAX_WAIT = 120
"""Seconds that one operation may spend waiting between its attempts."""
_RATE_LIMIT_WAIT = 60

log = logging.getLogger(__name__)
T = TypeVar("T")


class GitHubError(UnavailableError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class ReadOnlyTokenError(GitHubError):
    """The token lacks the permission, as it does on a pull request from a fork."""


class PassingError(GitHubError):
    """A fault that another attempt may not meet. The request may have taken effect."""

    def __init__(self, message: str, status: int | None = None, wait: float = 0) -> None:
        super().__init__(message, status)
        self.wait = wait


def retry(operation: Callable[[], T], sleep: Callable[[float], None]) -> T:
    return Retrying(
        retry=retry_if_exception_type(PassingError),
        wait=_wait,
        stop=lambda state: (
            state.attempt_number >= ATTEMPTS or state.idle_for + state.upcoming_sleep > MAX_WAIT
        ),
        before_sleep=lambda state: log.info("%s; trying again", _fault(state)),
        sleep=sleep,
        reraise=True,
    )(operation)


@contextmanager
def unless_refused() -> Iterator[None]:
    """For a question that the caller can do without. A fault that may pass is still raised."""
    try:
        yield
    except PassingError:
        raise
    except GitHubError as error:
        log.debug("%s", error)


def refusal(error: GithubException, request: str) -> GitHubError:
    status, headers = error.status, error.headers or {}
    said = error.data.get("message") if isinstance(error.data, dict) else None
    message = f"GitHub answered {status} to {request}" + (f": {said}" if said else "")
    if (after := headers.get("retry-after", "")).isdecimal():
        return PassingError(f"{message} (it asks for a wait of {after} s)", status, int(after))
    if status in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS):
        reset = headers.get("x-ratelimit-reset", "")
        if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
            wait = max(0, int(reset) - time.time())
            return PassingError(f"{message} (the rate limit resets in {wait:.0f} s)", status, wait)
        if status == HTTPStatus.TOO_MANY_REQUESTS or isinstance(error, RateLimitExceededException):
            return PassingError(message, status, _RATE_LIMIT_WAIT)
        return ReadOnlyTokenError(message, status)
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return PassingError(message, status)
    return GitHubError(message, status)


def _fault(state: RetryCallState) -> PassingError:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, PassingError)
    return error


def _wait(state: RetryCallState) -> float:
    """Jittered, so that the legs of a matrix do not all come back at once."""
    return _fault(state).wait + random.uniform(0.5, 1) * 2.0 ** (state.attempt_number - 1)
