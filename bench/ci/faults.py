"""What can go wrong with a request to a server, which of it passes, and how long to wait for that."""

import logging
import random
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from tenacity import RetryCallState, Retrying, retry_if_exception_type

from bench.errors import InputError, UnavailableError

ATTEMPTS = 5
MAX_WAIT = 120
"""Seconds that one operation may spend waiting between its attempts."""
MAX_PAGES = 100
_RATE_LIMIT_WAIT = 60

log = logging.getLogger(__name__)
T = TypeVar("T")


class ServerError(UnavailableError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class ReadOnlyTokenError(ServerError):
    """The token lacks the permission, as it does on a pull request from a fork."""


class PassingError(ServerError):
    """A fault that another attempt may not meet. The request may have taken effect."""

    def __init__(self, message: str, status: int | None = None, wait: float = 0) -> None:
        super().__init__(message, status)
        self.wait = wait


class Reply(BaseModel):
    """The fields of an answer that we use."""

    model_config = ConfigDict(frozen=True, defer_build=True)


@dataclass
class Retries:
    sleep: Callable[[float], None] = time.sleep
    _running: bool = False

    def run(self, operation: Callable[[], T]) -> T:
        """Within another operation there is one attempt, so that the outer bound holds for the whole."""
        if self._running:
            return operation()
        self._running = True
        try:
            return Retrying(
                retry=retry_if_exception_type(PassingError),
                wait=_wait,
                stop=lambda state: (
                    state.attempt_number >= ATTEMPTS or state.idle_for + state.upcoming_sleep > MAX_WAIT
                ),
                before_sleep=lambda state: log.info("%s; trying again", _fault(state)),
                sleep=self.sleep,
                reraise=True,
            )(operation)
        finally:
            self._running = False


def check_token(token: str, server: str) -> str:
    token = token.strip()
    if not (token.isascii() and token.isprintable()):
        raise InputError(f"the {server} token has a line break or another character that no token has")
    return token


def read_reply(kind: type[T], reply: object, server: str) -> T:
    """`reply` is JSON's bytes, or what they were parsed into."""
    adapter = TypeAdapter(kind)
    try:
        return adapter.validate_json(reply) if isinstance(reply, bytes) else adapter.validate_python(reply)
    except ValidationError as error:
        fault = error.errors()[0]
        raise ServerError(
            f"{server}'s answer is not as documented: {fault['loc']}: {fault['msg']}"
        ) from error


@contextmanager
def unless_refused() -> Iterator[None]:
    """For a question that the caller can do without. A fault that may pass is still raised."""
    try:
        yield
    except PassingError:
        raise
    except ServerError as error:
        log.debug("%s", error)


def refusal(message: str, status: int, headers: Mapping[str, str]) -> ServerError:
    if (after := headers.get("retry-after", "")).isdecimal():
        return PassingError(f"{message} (it asks for a wait of {after} s)", status, int(after))
    if status in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS):
        reset = headers.get("x-ratelimit-reset", "")
        if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
            wait = max(0, int(reset) - time.time())
            return PassingError(f"{message} (the rate limit resets in {wait:.0f} s)", status, wait)
        if status == HTTPStatus.TOO_MANY_REQUESTS or "rate limit" in message.lower():
            return PassingError(message, status, _RATE_LIMIT_WAIT)
        return ReadOnlyTokenError(message, status)
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return PassingError(message, status)
    return ServerError(message, status)


def _fault(state: RetryCallState) -> PassingError:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, PassingError)
    return error


def _wait(state: RetryCallState) -> float:
    """Jittered, so that the legs of a matrix do not all come back at once."""
    return _fault(state).wait + random.uniform(0.5, 1) * 2.0 ** (state.attempt_number - 1)
