"""`extra-packages`: what hooks and commands import, installed where it can't change Kernelwatch itself."""

import re
import sys
from dataclasses import replace
from pathlib import Path

from bench.errors import InputError, UnavailableError
from bench.processes import Launcher, describe_exit, split_words

_TIMEOUT_SECONDS = 1800
# As in a requirements file: `scipy >= 1.13`, `name @ URL`, or a marker after a semicolon.
_SPACED_REQUIREMENT = re.compile(r"\w\S*(;|\s+[<>=!~@;]|[<>=,]\s)")
_UNREACHABLE = re.compile(r"NewConnectionError|ProxyError|ConnectTimeoutError|ReadTimeoutError|SSLError")


def install_packages(
    requirements: str, folder: Path, launcher: Launcher, cwd: Path | None = None
) -> Launcher:
    """Install into `folder`, and give the launcher whose children find the packages.

    `requirements` is what would follow `pip install`, on any number of lines. Its paths start at `cwd`.
    """
    arguments = _arguments(requirements)
    if not arguments:
        return launcher
    folder.mkdir(parents=True, exist_ok=True)
    launcher.hand_over(folder)
    options = ["--no-input", "--no-cache-dir", "--disable-pip-version-check", f"--target={folder}"]
    command = [sys.executable, "-P", "-m", "pip", "install", *options, *arguments]
    done = launcher.run(command, cwd=cwd or Path.cwd(), timeout=_TIMEOUT_SECONDS)
    if done.status is None:
        raise UnavailableError(f"extra-packages: pip did not end within {_TIMEOUT_SECONDS} s\n{done.output}")
    if done.status:
        fault = UnavailableError if _UNREACHABLE.search(done.output) else InputError
        raise fault(f"extra-packages: pip ended with {describe_exit(done.status)}\n{done.output}")
    return replace(launcher, packages=folder)


def _arguments(requirements: str) -> list[str]:
    arguments = []
    for text in requirements.splitlines():
        line = re.sub(r"(^|\s)#.*", "", text).strip()
        try:
            arguments += [line] if _SPACED_REQUIREMENT.match(line) else split_words(line)
        except ValueError as error:
            raise InputError(f"extra-packages: {error} in {line!r}") from None
    return arguments
