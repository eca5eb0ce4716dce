"""The git command: no prompts, no hooks, a bound on every wait, and the token only in its environment."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_random_exponential

from bench.errors import UnavailableError
from bench.redaction import git_credentials, redact

_TIMEOUT_SECONDS = 600
_OLDEST_GIT = (2, 31)
"""An older one ignores the settings in its environment, and so would run hooks and send no token."""
_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "safe.directory": "*",
    "safe.bareRepository": "all",
    "gc.auto": "0",
    "maintenance.auto": "false",
    "protocol.version": "2",
    "protocol.ext.allow": "never",
    "http.lowSpeedLimit": "100",
    "http.lowSpeedTime": "45",
}
# These would point git at another repository, make it log its requests, or hand it the runner's secrets.
_WITHHELD = re.compile(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|(ALTERNATE_)?OBJECT_DIRECTOR(Y|IES)"
    r"|TRACE.*|CURL_VERBOSE)|(INPUT|ACTIONS)_.*"
)
_DENIED = re.compile(
    r"returned error: 40[13]|Authentication failed|could not read (Username|Password)"
    r"|Permission to \S+ denied|Write access to repository not granted|Permission denied \(publickey"
)
_TRANSIENT = re.compile(
    r"returned error: (5\d\d|408|429)|HTTP (5\d\d|408|429)|RPC failed; curl|Could not resolve host"
    r"|(Failed to|Couldn't|Could not) connect|Connection (reset|refused|timed out)|Empty reply from server"
    r"|Operation (too slow|timed out)|(Recv|Send) failure|transfer closed|end of response with|early EOF"
    r"|unexpected disconnect|hung up unexpectedly|gnutls_handshake|SSL_(read|connect)|Internal Server Error"
    r"|rate limit"
)


class GitError(UnavailableError):
    """Git failed. `output` is what it said, less the token."""

    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output


class GitDeniedError(GitError):
    """The token is missing, wrong or lacks the permission."""


class GitTransientError(GitError):
    """The network or the server failed in a way that may pass."""


@dataclass(frozen=True)
class Remote:
    url: str
    token: str | None = field(default=None, repr=False)

    @property
    def credentials(self) -> str:
        return git_credentials(self.token or "")

    def settings(self) -> list[tuple[str, str]]:
        server = re.match(r"https?://[^/]+", self.url)
        if not self.token or not server:
            return []
        key = f"http.{server[0]}/.extraHeader"
        # The empty value drops a header that actions/checkout left: GitHub refuses two.
        return [(key, ""), (key, f"Authorization: Basic {self.credentials}"), ("credential.helper", "")]

    def redact(self, text: str) -> str:
        return re.sub(r"(?<=://)[^/@\s]+@", "***@", redact(text, filter(None, [self.token])))


class Git:
    """Runs git in `folder`, whoever owns it. Only requests to `remote`'s server carry its token."""

    retrying = Retrying(
        retry=retry_if_exception_type(GitTransientError),
        stop=stop_after_attempt(6),
        wait=wait_random_exponential(multiplier=1, max=15),
        reraise=True,
    )

    def __init__(self, folder: Path, remote: Remote | None = None) -> None:
        self.folder = folder
        self.remote = remote or Remote("")

    def run(self, *args: str, input: bytes | None = None, env: Mapping[str, str] | None = None) -> bytes:
        """The command's standard output. Put `--end-of-options` before any text of the user's."""
        command = next((arg for arg in args if not arg.startswith("-") and "=" not in arg), "")
        try:
            _require_recent_git(os.environ.get("PATH"))
            done = subprocess.run(
                ["git", *args],
                cwd=self.folder,
                env=self._environment() | dict(env or {}),
                input=input or b"",
                capture_output=True,
                timeout=_TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise GitError(f"git {command} did not end within {_TIMEOUT_SECONDS} s") from None
        except OSError as error:
            raise GitError(f"git could not start in {self.folder}; is it installed? {error}") from None
        if done.returncode:
            raise _failure(command, self.remote.redact(done.stderr.decode(errors="replace").strip()))
        return done.stdout

    def text(self, *args: str, input: bytes | None = None, env: Mapping[str, str] | None = None) -> str:
        return self.run(*args, input=input, env=env).decode(errors="replace").strip()

    def transfer(self, *args: str, input: bytes | None = None) -> bytes:
        """Like `run`, for a command that uses the network: a fault that may pass is tried again."""
        return self.retrying.copy()(self.run, *args, input=input)

    def tips(self, refs: Sequence[str]) -> dict[str, str]:
        """The commits of those full ref names that exist."""
        lines = self.text("for-each-ref", "--format=%(refname) %(objectname)", *refs).split("\n")
        return {ref: commit for ref, _, commit in (line.partition(" ") for line in lines) if ref in refs}

    def _environment(self) -> dict[str, str]:
        env = {name: value for name, value in os.environ.items() if not _WITHHELD.fullmatch(name)}
        settings = [*_SETTINGS.items(), *self.remote.settings()]
        inherited = int(env.get("GIT_CONFIG_COUNT") or 0)
        for number, (key, value) in enumerate(settings, inherited):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return env | {
            "GIT_CONFIG_COUNT": str(inherited + len(settings)),
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_LITERAL_PATHSPECS": "1",
            "LC_ALL": "C",
        }


@cache
def _require_recent_git(_search_path: str | None) -> None:
    """Not a GitError, which callers take to mean that a repository or a commit is absent."""
    answer = subprocess.run(["git", "version"], capture_output=True, timeout=_TIMEOUT_SECONDS).stdout
    found = re.search(rb"(\d+)\.(\d+)", answer)
    if found and (int(found[1]), int(found[2])) < _OLDEST_GIT:
        oldest = ".".join(map(str, _OLDEST_GIT))
        raise UnavailableError(f"Kernelwatch needs git {oldest} or later, and this is {found[0].decode()}")


def _failure(command: str, output: str) -> UnavailableError:
    message = f"git {command} failed: {output}"
    if re.search("dubious ownership|unsafe repository", output):
        # Not a GitError, or the checkout would pass for absent. An older git ignores our `safe.directory`.
        return UnavailableError(f"A checkout that another user owns needs git 2.38 or later. {message}")
    if _DENIED.search(output) and "rate limit" not in output:
        return GitDeniedError(message, output)
    # A server that rejects a push may hang up as well, and would reject the same push again.
    if _TRANSIENT.search(output) and "rejected]" not in output:
        return GitTransientError(message, output)
    return GitError(message, output)
