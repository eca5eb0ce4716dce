"""GitHub's threads of comments: a pull request's, an issue's and a commit's."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from pydantic import AliasPath, Field

from bench.ci.comments import Comment
from bench.ci.faults import Reply, Retries
from bench.ci.github.api import Api


class _Comment(Reply):
    id: int
    body: str | None = None
    html_url: str = ""
    author: str | None = Field(None, validation_alias=AliasPath("user", "login"))


@dataclass(frozen=True)
class GitHubThread:
    api: Api
    path: str
    comments_path: str
    pull_number: int | None = None

    @classmethod
    def pull_request(cls, api: Api, number: int) -> Self:
        return cls(api, f"{api.root}/issues/{number}/comments", f"{api.root}/issues/comments", number)

    @classmethod
    def issue(cls, api: Api, number: int) -> Self:
        return cls(api, f"{api.root}/issues/{number}/comments", f"{api.root}/issues/comments")

    @classmethod
    def commit(cls, api: Api, sha: str) -> Self:
        return cls(api, f"{api.root}/commits/{sha}/comments", f"{api.root}/comments")

    @property
    def retries(self) -> Retries:
        return self.api.retries

    def comments(self) -> Iterator[Comment]:
        return self.api.pages(_Comment, self.path)

    def post(self, body: str) -> Comment:
        return self.api.send(_Comment, "POST", self.path, {"body": body})

    def edit(self, comment: Comment, body: str) -> None:
        self.api.send(object, "PATCH", f"{self.comments_path}/{comment.id}", {"body": body})

    def delete(self, comment: Comment) -> None:
        self.api.send(object, "DELETE", f"{self.comments_path}/{comment.id}")

    def url(self, comment: Comment) -> str:
        return comment.html_url if isinstance(comment, _Comment) else ""

    def login(self) -> str:
        return self.api.login()

    def head(self) -> str | None:
        return self.api.pull_request(self.pull_number).head_sha if self.pull_number else None
