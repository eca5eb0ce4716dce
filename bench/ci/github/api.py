"""GitHub's API through PyGithub, by the routes that Gitea shares, with retries that end.

PyGithub's own retries would repeat a POST, and its objects follow links that Gitea does not send.
So requests go through its requester, and replies are read into the few fields that are needed.
"""

import time
from collections.abc import Callable, Iterator
from http import HTTPStatus
from typing import Any, TypeVar
from urllib.parse import urlsplit

from github import Auth, Github, GithubException
from pydantic import AliasChoices, AliasPath, AwareDatetime, Field
from requests import RequestException

from bench.ci.faults import (
    MAX_PAGES,
    PassingError,
    Reply,
    Retries,
    ServerError,
    check_token,
    read_reply,
    refusal,
    unless_refused,
)
from bench.errors import InputError
from bench.model import Commit

_WORKFLOW_BOT = "github-actions[bot]"

T = TypeVar("T")


class _Label(Reply):
    name: str


class PullRequest(Reply):
    number: int
    head_sha: str = Field(validation_alias=AliasPath("head", "sha"))
    head_repository: str = Field("", validation_alias=AliasPath("head", "repo", "full_name"))
    base_ref: str = Field("", validation_alias=AliasPath("base", "ref"))
    merged_at: str | None = None
    label_objects: tuple[_Label, ...] = Field((), validation_alias="labels")

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(label.name for label in self.label_objects)


class _Parent(Reply):
    sha: str


class _Commit(Reply):
    sha: str
    message: str = Field(validation_alias=AliasPath("commit", "message"))
    author: str = Field("", validation_alias=AliasPath("commit", "author", "name"))
    date: AwareDatetime | None = Field(None, validation_alias=AliasPath("commit", "committer", "date"))
    parents: tuple[_Parent, ...] = ()


class _Release(Reply):
    tag_name: str


class _User(Reply):
    login: str = Field(validation_alias=AliasChoices("login", AliasPath("data", "viewer", "login")))


class Api:
    """One repository, as one token sees it."""

    def __init__(
        self,
        api_url: str,
        repository: str,
        token: str,
        *,
        timeout: int = 15,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        token = check_token(token, "GitHub")
        if urlsplit(api_url).scheme not in ("http", "https"):
            raise InputError(f"GitHub's API address must start with https://, but it is {api_url!r}")
        self.root = f"/repos/{repository}"
        self.is_app = token.startswith("ghs_")
        self.retries = Retries(sleep)
        self._pulls: dict[int, PullRequest] = {}
        self._requester = Github(
            auth=Auth.Token(token) if token else None,
            base_url=api_url.rstrip("/"),
            timeout=timeout,
            retry=None,
            seconds_between_requests=None,
            # GitHub asks for pauses within a large number of writes, and a step makes one or two.
            seconds_between_writes=None,
        ).requester

    def pull_request(self, number: int) -> PullRequest:
        """As it is now, which the event of a slow or repeated run does not say."""
        if number not in self._pulls:
            self._pulls[number] = self.get(PullRequest, f"{self.root}/pulls/{number}")
        return self._pulls[number]

    def find_pull_request(self, head_sha: str, head_repository: str, head_branch: str) -> PullRequest | None:
        """The open pull request whose head is this commit; None also where it has moved on since."""
        head = f"{head_repository.partition('/')[0]}:{head_branch}"
        pulls = self.retries.run(lambda: list(self.pages(PullRequest, f"{self.root}/pulls", head=head)))
        for pull in pulls:
            if (pull.head_sha, pull.head_repository.lower()) == (head_sha, head_repository.lower()):
                return self._pulls.setdefault(pull.number, pull)
        return None

    def commit(self, ref: str) -> Commit:
        # Gitea has no route for one commit by its ref, and calls the size of a page `limit`.
        commits = self.get(list[_Commit], f"{self.root}/commits", sha=ref, per_page=1, limit=1)
        if not commits:
            raise ServerError(f"GitHub has no commit for {ref!r}", HTTPStatus.NOT_FOUND)
        found = commits[0]
        return Commit(
            sha=found.sha,
            subject=found.message.partition("\n")[0],
            author=found.author,
            date=found.date,
            parents=tuple(parent.sha for parent in found.parents),
        )

    def merged_pull_request(self, sha: str) -> PullRequest | None:
        """The one that brought this commit in."""
        with unless_refused():
            pulls = self.get(list[PullRequest], f"{self.root}/commits/{sha}/pulls")
            return next((pull for pull in pulls if pull.merged_at), None)
        with unless_refused():
            return self.get(PullRequest, f"{self.root}/commits/{sha}/pull")  # Gitea's route
        return None

    def latest_release(self) -> str | None:
        """The tag of the release that GitHub shows as the latest: no draft, and no pre-release."""
        try:
            return self.get(_Release, f"{self.root}/releases/latest").tag_name
        except ServerError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            return None

    def login(self) -> str:
        """Whom the token acts as. One that may not ask is a workflow's own."""
        with unless_refused():
            if not self.is_app:
                return self.get(_User, "/user").login
            # An App's token, a workflow's own included, is refused at /user.
            query = {"query": "{ viewer { login } }"}
            return self.retries.run(
                lambda: self.send(_User, "POST", self._requester.graphql_url, query)
            ).login
        return _WORKFLOW_BOT

    def get(self, kind: type[T], path: str, **query: str | int) -> T:
        return self.retries.run(lambda: _read(kind, self._request("GET", path, query)[1]))

    def send(self, kind: type[T], verb: str, path: str, body: dict[str, str] | None = None) -> T:
        """One attempt: only the caller knows how to repeat a write safely."""
        return _read(kind, self._request(verb, path, body=body)[1])

    def pages(self, kind: type[T], path: str, **query: str | int) -> Iterator[T]:
        """One attempt at every item of a list."""
        for page in range(1, MAX_PAGES + 1):
            headers, items = self._request("GET", path, query | {"per_page": 100, "page": page})
            yield from (_read(kind, item) for item in _read(list[object], items))
            if 'rel="next"' not in headers.get("link", ""):
                return
        raise ServerError(f"GitHub lists more than {MAX_PAGES} pages at {path}")

    def _request(
        self, verb: str, path: str, query: dict[str, Any] | None = None, body: dict[str, str] | None = None
    ) -> tuple[dict[str, Any], Any]:
        try:
            return self._requester.requestJsonAndCheck(verb, path, query, input=body)
        except GithubException as error:
            said = error.data.get("message") if isinstance(error.data, dict) else None
            message = f"GitHub answered {error.status} to {verb} {path}" + (f": {said}" if said else "")
            raise refusal(message, error.status, error.headers or {}) from error
        except (RequestException, ValueError) as error:
            raise PassingError(f"no whole answer from GitHub to {verb} {path}: {error}") from error
        except RuntimeError as error:
            # PyGithub's word for a redirection that it will not follow.
            raise ServerError(str(error)) from error


def _read(kind: type[T], reply: object) -> T:
    return read_reply(kind, reply, "GitHub")
