"""The few routes of GitLab's REST API that a merge request's comment and labels need."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Self, TypeVar

from pydantic import AliasPath, Field
from requests import Response

from bench.ci.comments import Comment
from bench.ci.faults import MAX_PAGES, Reply, Retries, ServerError, check_token, read_reply
from bench.ci.http import request
from bench.errors import InputError

# GitLab obeys a line such as /merge or /close, with the rights of the token.
_QUICK_ACTION = re.compile(r"^(?=[ \t]*/\w+(\s|$))", re.MULTILINE)

T = TypeVar("T")


class MergeRequest(Reply):
    sha: str | None = None
    state: str = ""
    labels: tuple[str, ...] = ()


class _Note(Reply):
    id: int
    body: str | None = None
    author: str | None = Field(None, validation_alias=AliasPath("author", "username"))


class _User(Reply):
    username: str


@dataclass(frozen=True)
class Api:
    """One project, as one token sees it."""

    url: str
    project: str
    project_url: str
    token: str = field(repr=False)
    retries: Retries = field(default_factory=Retries)

    @classmethod
    def of(cls, environment: Mapping[str, str], token: str) -> Self:
        """A fork's pipeline runs in the fork, but its merge request is the parent project's."""
        project = environment.get("CI_MERGE_REQUEST_PROJECT_ID") or environment.get("CI_PROJECT_ID")
        if not project or not (url := environment.get("CI_API_V4_URL")):
            raise InputError("CI_API_V4_URL and CI_PROJECT_ID must be set, as they are in GitLab's jobs")
        page = environment.get("CI_MERGE_REQUEST_PROJECT_URL") or environment.get("CI_PROJECT_URL", "")
        return cls(url.rstrip("/"), f"projects/{project}", page, check_token(token, "GitLab"))

    def merge_request(self, number: int) -> MergeRequest:
        return self.get(MergeRequest, f"{self.project}/merge_requests/{number}")

    def merged_labels(self, sha: str) -> set[str]:
        """The labels of the merge request that brought this commit in."""
        found = self.get(list[MergeRequest], f"{self.project}/repository/commits/{sha}/merge_requests")
        return {label for one in found if one.state == "merged" for label in one.labels}

    def get(self, kind: type[T], path: str) -> T:
        return self.retries.run(lambda: read_reply(kind, self.send("GET", path).content, "GitLab"))

    def send(self, verb: str, path: str, body: object = None) -> Response:
        return request("GitLab", verb, f"{self.url}/{path}", {"PRIVATE-TOKEN": self.token}, body)


@dataclass(frozen=True)
class Notes:
    """A merge request's thread of comments."""

    api: Api
    number: int

    @property
    def retries(self) -> Retries:
        return self.api.retries

    def comments(self) -> Iterator[Comment]:
        for page in range(1, MAX_PAGES + 1):
            response = self.api.send("GET", f"{self._path}?sort=asc&per_page=100&page={page}")
            yield from read_reply(list[_Note], response.content, "GitLab")
            if not response.headers.get("x-next-page"):
                return
        raise ServerError(f"GitLab lists more than {MAX_PAGES} pages of comments")

    def post(self, body: str) -> Comment:
        return read_reply(_Note, self.api.send("POST", self._path, _note(body)).content, "GitLab")

    def edit(self, comment: Comment, body: str) -> None:
        self.api.send("PUT", f"{self._path}/{comment.id}", _note(body))

    def delete(self, comment: Comment) -> None:
        self.api.send("DELETE", f"{self._path}/{comment.id}")

    def url(self, comment: Comment) -> str:
        return f"{self.api.project_url}/-/merge_requests/{self.number}#note_{comment.id}"

    def login(self) -> str:
        return self.api.get(_User, "user").username

    def head(self) -> str | None:
        return self.api.merge_request(self.number).sha

    @property
    def _path(self) -> str:
        return f"{self.api.project}/merge_requests/{self.number}/notes"


def _note(body: str) -> dict[str, str]:
    return {"body": _QUICK_ACTION.sub("\u200b", body)}
