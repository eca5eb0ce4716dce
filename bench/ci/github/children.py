"""Keeping the token, and in the container root, from the suite's code. SECURITY.md says how far this goes."""

import ctypes
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bench.ci.github.runner import Runner
from bench.errors import UnavailableError
from bench.processes import Launcher

NOBODY = 65534
_PR_SET_DUMPABLE = 4


def hide_from_children() -> None:
    """Close this process's environment and memory in /proc to other processes of the same user."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)


@contextmanager
def launcher_for(runner: Runner, secrets: Sequence[str]) -> Iterator[Launcher]:
    """In the container, children become the workspace's owner and get a home that they can write to."""
    if not runner.in_container or os.geteuid() != 0:
        yield Launcher(secrets=tuple(secrets))
        return
    # Not the owner's group: on a runner that is often `docker`, which opens the mounted Docker socket.
    launcher = Launcher(user=(runner.workspace.stat().st_uid or NOBODY, NOBODY), secrets=tuple(secrets))
    with launcher.scratch() as home:
        os.environ.update(HOME=str(home), XDG_CACHE_HOME=str(home))
        # Git runs as root and with the token, so it must not obey a file that a child can write.
        os.environ["GIT_CONFIG_GLOBAL"] = os.devnull
        yield launcher


@contextmanager
def writable_tree(workspace: Path, suite: Path, launcher: Launcher) -> Iterator[Path]:
    """The workspace, or a copy of it where the suite was checked out by a user that children cannot be."""
    if not launcher.user or not suite.is_file() or suite.stat().st_uid == launcher.user[0]:
        yield workspace
        return
    with launcher.scratch() as scratch:
        copy = scratch / "workspace"
        try:
            shutil.copytree(workspace, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        except OSError as error:
            raise UnavailableError(
                f"the workspace could not be copied for the suite's user: {error}"
            ) from None
        launcher.hand_over(copy)
        yield copy
