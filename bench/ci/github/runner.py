"""What the runner tells a step, and the files through which the step answers."""

import logging
import re
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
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
    mounts: Mapping[str, Path]
    """In the container, the folders that outlive it, by the names that the workflow knows them by."""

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
        workspace = (path("GITHUB_WORKSPACE") or Path.cwd()).resolve()
        in_container = bool(environment.get("KERNELWATCH_CONTAINER"))
        return cls(
            repository=Repository(server_url, environment["GITHUB_REPOSITORY"]),
            api_url=environment.get("GITHUB_API_URL") or usual_api,
            workspace=workspace,
            run_id=environment.get("GITHUB_RUN_ID"),
            attempt=int(attempt) if attempt.isdecimal() else None,
            output_file=path("GITHUB_OUTPUT"),
            summary_file=path("GITHUB_STEP_SUMMARY"),
            in_container=in_container,
            mounts=_mounts(environment, workspace) if in_container else {},
        )

    @property
    def run_url(self) -> str | None:
        return f"{self.repository.url}/actions/runs/{self.run_id}" if self.run_id else None

    def locate(self, text: str) -> str:
        """The runner translates a host's path only at the very start of an input, and no shell expands ~."""
        if not self.in_container:
            return re.sub(r"(?m)^[ \t]*~(?=[/\\]|$)", lambda _: str(Path.home()), text)
        for outside, inside in self.mounts.items():
            text = re.sub(rf"(?<![^\s='\"]){re.escape(outside)}(?![^\s/])", inside.as_posix(), text)
        return text

    def check_destination(self, path: Path, input_name: str) -> None:
        """A file outside the mounts would be written, and then vanish with the container."""
        if not self.in_container:
            return
        target, kept = (self.workspace / path).resolve(), (self.workspace, *self.mounts.values())
        if path.parts[:1] == ("~",) or not any(target.is_relative_to(folder) for folder in kept):
            raise InputError(
                f"input '{input_name}': {path} is not in a folder that the runner shares with a container "
                "action, so no later step would find it. Use a path in the workspace or under "
                "${{ runner.temp }}, or use the host action."
            )

    def set_outputs(self, outputs: Mapping[str, object]) -> None:
        _append(self.output_file, "".join(_assignment(name, str(value)) for name, value in outputs.items()))

    def add_to_summary(self, markdown: str) -> None:
        _append(self.summary_file, f"{markdown}\n\n")


def _mounts(environment: Mapping[str, str], workspace: Path) -> dict[str, Path]:
    """RUNNER_WORKSPACE lies above every mount, so it still holds the host's path, such as _work/NAME."""
    host = PurePosixPath(environment.get("RUNNER_WORKSPACE") or f"/__w/{workspace.name}")
    temporary = Path(environment.get("RUNNER_TEMP") or "/github/runner_temp")
    mounts = {"/github/home": Path("/github/home")}
    # In a job that has a container of its own, the same folders are under /__w.
    for work in (host.parent, PurePosixPath("/__w")):
        mounts[str(work / host.name / host.name)] = workspace
        if temporary.is_dir():  # Runners before 2.329 do not mount it.
            mounts[str(work / "_temp")] = temporary.resolve()
    return mounts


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
