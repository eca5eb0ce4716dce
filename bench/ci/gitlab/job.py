"""What GitLab's predefined variables say about a job."""

from collections.abc import Mapping
from dataclasses import replace

from bench.model import Commit
from bench.pipeline.lineage import Event, Kind
from bench.report.comment import Context


def in_gitlab(environment: Mapping[str, str]) -> bool:
    return bool(environment.get("GITLAB_CI") and environment.get("CI_COMMIT_SHA"))


def read_event(environment: Mapping[str, str]) -> Event:
    def text(name: str) -> str | None:
        return environment.get(f"CI_{name}") or None

    def number(name: str) -> int | None:
        return int(digits) if (digits := text(name) or "").isdecimal() else None

    sha = environment["CI_COMMIT_SHA"]
    event = Event(
        kind=Kind.PUSH if text("PIPELINE_SOURCE") == "push" else Kind.TIP,
        commit=Commit(sha=sha, subject=text("COMMIT_TITLE") or ""),
        branch=text("COMMIT_BRANCH"),
        default_branch=text("DEFAULT_BRANCH"),
        order=number("PIPELINE_ID") or 0,
    )
    if not number("MERGE_REQUEST_IID"):
        return event
    # GitLab sets the two branches' commits only where the job runs on a merged result.
    source = text("MERGE_REQUEST_SOURCE_BRANCH_SHA")
    return replace(
        event,
        kind=Kind.PULL_REQUEST,
        commit=Commit(sha=source or sha, subject=text("MERGE_REQUEST_TITLE") or ""),
        branch=None,
        base_sha=text("MERGE_REQUEST_TARGET_BRANCH_SHA") or text("MERGE_REQUEST_DIFF_BASE_SHA"),
        base_branch=text("MERGE_REQUEST_TARGET_BRANCH_NAME"),
        merge_sha=sha if source else None,
        number=number("MERGE_REQUEST_IID"),
        labels=tuple(filter(None, (text("MERGE_REQUEST_LABELS") or "").split(","))),
    )


def with_links(context: Context, environment: Mapping[str, str]) -> Context:
    return replace(
        context,
        forge="gitlab",
        repository_url=environment.get("CI_PROJECT_URL"),
        run_url=environment.get("CI_JOB_URL"),
    )
