"""What the runner tells a step, and the files through which the step answers."""

import logging
import re
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from bench.errors import InputError

logger = logging.getLogger(__name__)

GITHUB = "https://github.com"


@dataclass(frozen=True)
class Repository:
    """A repository's addresses: for git, for people, and for its Pages site."""

    server_url: str
    name: str
    """As `owner/name`."""

    @property
    def url(self) -> str:
        return f"{self.server_url}/{self.name}"

    @property
    def git_url(self) -> str:
        return f"{self.url}.git"

    @property
    def pages_url(self) -> str:
        if self.server_url != GITHUB:
            return f"{self.server_url}/pages/{self.name}"
        owner, _, name = self.name.partition("/")
        host = f"{owner.lower()}.github.io"
        return f"https://{host}" if name.lower() == host else f"https://{host}/{name}"

    def other(self, address: str) -> "Repository":
        """The repository that `gh-repository` names. Without a host, it is on this server."""
        parts = re.fullmatch(
            r"(?:(?P<scheme>https?)://)?(?:(?P<host>[\w.:-]+)/)?(?P<name>\w[\w.-]*/[\w.-]+?)(?:\.git)?/?",
            address,
        )
        if not parts:
            raise InputError("input 'gh-repository' should be owner/name or github.com/owner/name")
        if parts["host"] in (None, urlsplit(self.server_url).netloc):
            return Repository(self.server_url, parts["name"])
        return Repository(f"{parts['scheme'] or 'https'}://{parts['host']}", parts["name"])


@dataclass(frozen=True)
class Runner:
    repository: Repository
    api_url: str
    workspace: Path
    run_id: str | None
    attempt: int | None
    output_file: Path | None
    summary_file: Path | None
    in_container: bool
    """In Kernelwatch's own image, as opposed to the runner's machine or the job's container."""

    @classmethod
    def of(cls, environment: Mapping[str, str]) -> Self:
        def path(name: str) -> Path | None:
            return Path(environment[name]).absolute() if environment.get(name) else None

        for name in ("GITHUB_REPOSITORY", "GITHUB_SHA"):
            if not environment.get(name):
                raise InputError(f"{name} is not set. Outside a workflow, use the kernelwatch command.")
        server_url = (environment.get("GITHUB_SERVER_URL") or GITHUB).rstrip("/")
        usual_api = "https://api.github.com" if server_url == GITHUB else f"{server_url}/api/v3"
        attempt = environment.get("GITHUB_RUN_ATTEMPT", "")
        return cls(
            repository=Repository(server_url, environment["GITHUB_REPOSITORY"]),
            api_url=environment.get("GITHUB_API_URL") or usual_api,
            workspace=(path("GITHUB_WORKSPACE") or Path.cwd()).resolve(),
            run_id=environment.get("GITHUB_RUN_ID"),
            attempt=int(attempt) if attempt.isdecimal() else None,
            output_file=path("GITHUB_OUTPUT"),
            summary_file=path("GITHUB_STEP_SUMMARY"),
            in_container=bool(environment.get("KERNELWATCH_CONTAINER")),
        )

    @property
    def run_url(self) -> str | None:
        return f"{self.repository.url}/actions/runs/{self.run_id}" if self.run_id else None

    def set_outputs(self, outputs: Mapping[str, object]) -> None:
        _append(self.output_file, "".join(_assignment(name, str(value)) for name, value in outputs.items()))

    def add_to_summary(self, markdown: str) -> None:
        _append(self.summary_file, f"{markdown}\n\n")


def _assignment(name: str, value: str) -> str:
    if value.isprintable():
        return f"{name}={value}\n"
    delimiter = uuid.uuid4().hex
    return f"{name}<<{delimiter}\n{value}\n{delimiter}\n"


def _append(path: Path | None, text: str) -> None:
    if not path:
        return
    try:
        with path.open("a", encoding="utf-8", errors="backslashreplace", newline="") as file:
            file.write(text)
    except OSError as error:
        logger.warning("Cannot write to the runner's file %s: %s", path, error.strerror)
