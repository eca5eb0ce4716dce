"""What started the workflow, and what follows from it. No other module looks at an event's name."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

from pydantic import AliasPath, AwareDatetime, BaseModel, Field, ValidationError

from bench.errors import InputError
from bench.model import Commit
from bench.pipeline.lineage import Event, Kind

_QUEUE_PREFIX = "gh-readonly-queue/"


@dataclass(frozen=True, kw_only=True)
class WorkflowEvent(Event):
    name: str
    head: tuple[str, str] | None = None
    """The repository and the branch of a pull request, where `workflow_run` gives these and no number."""
    privileged: bool = False
    """The job has a write token, although anyone may have written the commit."""
    has_pages: bool = False
    repository_bytes: int = 0

    def why_not_stored(self, branches: Sequence[str]) -> str | None:
        """None where the run belongs in the history. No `branches` means the default branch."""
        if self.branch is None:
            return f"only branches are stored, and this '{self.name}' event is not a run of one"
        if not branches and not self.on_default_branch:
            return f"'{self.branch}' is not the default branch; 'store-branches' adds others"
        if branches and not any(fnmatchcase(self.branch, pattern) for pattern in branches):
            return f"'{self.branch}' is not among 'store-branches'"
        return None


class _Label(BaseModel):
    name: str


class _PullRequest(BaseModel):
    number: int
    title: str = ""
    head_sha: Annotated[str, Field(validation_alias=AliasPath("head", "sha"))]
    base_sha: Annotated[str | None, Field(validation_alias=AliasPath("base", "sha"))] = None
    base_ref: Annotated[str | None, Field(validation_alias=AliasPath("base", "ref"))] = None
    labels: list[_Label] | None = None


class _HeadCommit(BaseModel):
    id: str
    message: str = ""
    timestamp: AwareDatetime | None = None
    author: Annotated[str, Field(validation_alias=AliasPath("author", "name"))] = ""
    username: Annotated[str | None, Field(validation_alias=AliasPath("author", "username"))] = None

    def as_commit(self) -> Commit:
        subject = self.message.partition("\n")[0]
        return Commit(
            sha=self.id, subject=subject, author=self.author, date=self.timestamp, username=self.username
        )


class _WorkflowRun(BaseModel):
    id: int = 0
    head_sha: str
    head_branch: str | None = None
    event: str = "pull_request"
    repository: Annotated[str, Field(validation_alias=AliasPath("head_repository", "full_name"))] = ""


class _MergeGroup(BaseModel):
    base_sha: str
    base_ref: str = ""


class _Payload(BaseModel):
    """The few fields of GitHub's webhook payloads that matter here."""

    default_branch: Annotated[
        str | None, Field(validation_alias=AliasPath("repository", "default_branch"))
    ] = None
    has_pages: Annotated[bool, Field(validation_alias=AliasPath("repository", "has_pages"))] = False
    kilobytes: Annotated[int, Field(validation_alias=AliasPath("repository", "size"))] = 0
    before: str = ""
    deleted: bool = False
    head_commit: _HeadCommit | None = None
    pull_request: _PullRequest | None = None
    workflow_run: _WorkflowRun | None = None
    merge_group: _MergeGroup | None = None


def read_event(environment: Mapping[str, str]) -> WorkflowEvent:
    name = environment.get("GITHUB_EVENT_NAME", "")
    payload = _read_payload(environment.get("GITHUB_EVENT_PATH"))
    event = WorkflowEvent(
        name=name,
        kind=Kind.OTHER,
        commit=Commit(sha=environment.get("GITHUB_SHA", "")),
        default_branch=payload.default_branch,
        order=int(run_id) if (run_id := environment.get("GITHUB_RUN_ID", "")).isdecimal() else 0,
        privileged=name in ("pull_request_target", "workflow_run"),
        has_pages=payload.has_pages,
        repository_bytes=payload.kilobytes * 1024,
    )
    ref = environment.get("GITHUB_REF", "")
    branch = ref.removeprefix("refs/heads/")
    on_branch = branch != ref and not branch.startswith(_QUEUE_PREFIX) and not payload.deleted

    if name == "push":
        return replace(
            event,
            kind=Kind.PUSH,
            commit=payload.head_commit.as_commit() if payload.head_commit else event.commit,
            branch=branch if on_branch else None,
            base_sha=payload.before if payload.before.strip("0") else None,
        )
    if name in ("schedule", "workflow_dispatch"):
        return replace(
            event,
            kind=Kind.TIP,
            branch=branch if on_branch else None,
            # A schedule always runs on the default branch, and its payload need not name it.
            default_branch=branch if name == "schedule" else payload.default_branch,
        )
    if pull := payload.pull_request:
        return replace(
            event,
            kind=Kind.PULL_REQUEST,
            commit=Commit(sha=pull.head_sha, subject=pull.title),
            base_sha=pull.base_sha,
            base_branch=pull.base_ref,
            merge_sha=None if event.privileged else event.commit.sha,
            number=pull.number,
            labels=tuple(label.name for label in pull.labels or ()),
        )
    if run := payload.workflow_run:
        event = replace(event, commit=Commit(sha=run.head_sha), order=run.id)
        if not run.event.startswith("pull_request"):
            return event
        return replace(event, kind=Kind.PULL_REQUEST, head=(run.repository, run.head_branch or ""))
    if queue := payload.merge_group:
        entry = re.search(r"/pr-(\d+)-\w+$", ref)
        return replace(
            event,
            kind=Kind.MERGE_QUEUE,
            base_sha=queue.base_sha,
            base_branch=queue.base_ref.removeprefix("refs/heads/"),
            number=int(entry[1]) if entry else None,
        )
    return event


def _read_payload(path: str | None) -> _Payload:
    try:
        return _Payload.model_validate_json(Path(path).read_bytes() if path else b"{}")
    except OSError as error:
        raise InputError(f"GITHUB_EVENT_PATH: cannot read {path}: {error.strerror}") from None
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise InputError(f"{path} is not a GitHub event: {place} {fault['msg']}") from None
