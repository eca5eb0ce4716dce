"""Child processes for the user's code: no credentials, no root in the container, none left behind."""

import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import psutil

_WITHHELD = re.compile(
    r"^(INPUT_|ACTIONS_|GIT_CONFIG_)"
    r"|^GITHUB_(ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)$|^(SSH_AUTH_SOCK|GIT_ASKPASS)$"
    r"|(^|_)(TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|KEY|PAT)(_|$)",
    re.IGNORECASE,
)
_OUTPUT_TAIL_BYTES = 8000


@dataclass(frozen=True)
class Finished:
    """How a command ended. `status` is None where it ran out of time."""

    status: int | None
    output: str
    """The end of its standard output and error."""


@dataclass(frozen=True)
class Launcher:
    """Starts everything that runs a suite's code: workers, hooks and commands."""

    user: tuple[int, int] | None = None
    """The uid and gid that children take, where the parent is root in a container."""
    packages: Path | None = None
    """A folder of extra Python packages for hooks and commands."""
    secrets: tuple[str, ...] = ()
    """A variable that holds one of these is withheld, whatever its name."""
    inherited: Mapping[str, str] | None = None
    """The variables to start from, in place of this process's own."""

    def for_worker(self) -> "Launcher":
        """It knows no secrets, and hands on none of the worker's variables, which lead to our packages."""
        return Launcher(packages=self.packages, inherited=replace(self, packages=None).environment())

    def environment(self) -> dict[str, str]:
        kept = {
            name: value
            for name, value in (self.inherited or os.environ).items()
            if not _WITHHELD.search(name) and not any(secret in value for secret in self.secrets if secret)
        }
        if self.packages:
            kept["PYTHONPATH"] = os.pathsep.join(filter(None, [kept.get("PYTHONPATH"), str(self.packages)]))
        return kept | {"PYTHONDONTWRITEBYTECODE": "1"}

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A temporary folder that children may write to."""
        with tempfile.TemporaryDirectory(prefix="kernelwatch-", ignore_cleanup_errors=True) as name:
            folder = Path(name).resolve()
            self.hand_over(folder)
            yield folder

    def hand_over(self, folder: Path) -> None:
        """Give the children a folder that the parent made, with all that is in it."""
        if self.user and sys.platform != "win32":
            for path in [folder, *folder.rglob("*")]:
                os.chown(path, *self.user, follow_symlinks=False)

    @contextmanager
    def start(
        self, command: Sequence[str] | str, *, cwd: Path, env: Mapping[str, str] | None = None, **streams: Any
    ) -> Iterator[subprocess.Popen[bytes]]:
        """Start a child, and end it with all its descendants on leaving. A string goes to the shell."""
        streams.setdefault("stdin", subprocess.DEVNULL)
        if self.user:
            streams |= {"user": self.user[0], "group": self.user[1], "extra_groups": []}
        with subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=cwd,
            env=self.environment() | dict(env or {}),
            start_new_session=True,
            **streams,
        ) as process:
            try:
                yield process
            finally:
                kill_tree(process)
                if process.stdin:
                    with suppress(OSError):  # What a dead child left unread can't be flushed.
                        process.stdin.close()

    def run(
        self, command: Sequence[str] | str, *, cwd: Path, timeout: float, env: Mapping[str, str] | None = None
    ) -> Finished:
        with tempfile.TemporaryFile() as log:
            with self.start(command, cwd=cwd, env=env, stdout=log, stderr=log) as process:
                try:
                    status: int | None = process.wait(timeout)
                except subprocess.TimeoutExpired:
                    status = None
            return Finished(status, tail(log))


def import_path() -> list[str]:
    """Where a Python child in another folder finds the very modules that this process has."""
    return [os.path.abspath(folder) for folder in sys.path]  # noqa: PTH100


def kill_descendants(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        for descendant in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                descendant.kill()


def kill_tree(process: subprocess.Popen[bytes]) -> None:
    """End a child of `Launcher.start` and whatever it started."""
    if process.poll() is None:
        kill_descendants(process.pid)
        process.kill()
    if sys.platform != "win32":
        # Orphans are no longer descendants, but they are still in the child's group.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def tail(log: Any) -> str:
    """The end of an open binary log file."""
    log.seek(max(0, log.seek(0, os.SEEK_END) - _OUTPUT_TAIL_BYTES))
    text: str = log.read().decode(errors="replace")
    return text.strip()


def split_words(line: str) -> list[str]:
    """As a shell would, but on Windows a backslash is part of a path. Raises ValueError for an open quote."""
    return shlex.split(line.replace("\\", "\\\\") if sys.platform == "win32" else line)


def describe_exit(status: int) -> str:
    """Such as 'signal SIGSEGV' or 'exit status 2'."""
    if -status in signal.Signals.__members__.values():
        return f"signal {signal.Signals(-status).name}"
    # Windows reports a crash as a status such as 0xC0000005, and documents it in that form.
    return f"exit status {status}" if status < 2**31 else f"exit status 0x{status:X}"


def stop_on_signals() -> None:
    """Let SIGTERM and Ctrl-C both unwind the stack, so that children and scratch folders go too."""

    def stop(number: int, _frame: object) -> None:
        # A child that is just being started is not yet in any `finally`.
        kill_descendants(os.getpid())
        raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)

    signal.signal(signal.SIGTERM, stop)
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, stop)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, stop)
