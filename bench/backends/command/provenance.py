"""Evidence that the base side runs the base's code. Head against itself would pass any regression."""

import filecmp
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from bench.backends.command.scripts import named_paths
from bench.backends.command.watch import Opened, watching
from bench.measure.protocol import Fault
from bench.measure.relocation import Relocation, walk
from bench.measure.shell import Shell
from bench.processes import split_words


class LeakError(Fault):
    """The base side ran, but perhaps with head's code."""


@contextmanager
def kept_from_head(trees: Relocation) -> Iterator[None]:
    """Fail if a file of head's is opened meanwhile, unless the base has the same."""
    with watching(trees.other) as opened:
        yield
    for file in sorted(opened.files):
        name = file.relative_to(trees.other)
        twin = trees.own / name
        same = (
            twin.is_file() and file.is_file() and not twin.samefile(file) and filecmp.cmp(twin, file, False)
        )
        if file.exists() and not same:
            raise LeakError(f"the base side opened head's {name.as_posix()}")


@contextmanager
def audited(shell: Shell, command: str, folder: Path, heads_command: str) -> Iterator[tuple[Shell, Opened]]:
    """The shell for one watched run of the base's command, and afterwards what it opened of its own tree."""
    if not (trees := shell.relocation):
        yield shell, Opened()
        return
    report = shell.scratch / "installed-copy"
    report.unlink(missing_ok=True)
    shell.forget_bytecode()
    with kept_from_head(trees), watching(trees.own) as opened:
        yield replace(shell, extra={"KERNELWATCH_COPY_REPORT": str(report)}), opened
    if report.is_file() and not report.is_symlink():
        package = report.read_text(encoding="utf-8")
        raise LeakError(f"the base side imported a copy of head's '{package}'; install it with pip -e")

    word = _first_word(shell.own(command))
    if (os.sep in word or "/" in word) and not Path(word).is_absolute():
        return
    found = shutil.which(word, path=shell.variables(folder).get("PATH"))
    if found and not Path(found).is_relative_to(trees.own) and _has_program(trees.other, Path(found).name):
        raise LeakError(f"the base side ran {found}, which looks like an installed copy of head's")
    # A command can read a file's size without opening it.
    touched = shell.own_packages or opened.files or named_paths(shell.own(command), folder, trees.own)
    if opened.known and not touched and command == heads_command:
        raise LeakError("the command opens no file of the repository, so both sides run the same code")


def _first_word(command: str) -> str:
    with suppress(ValueError):
        return next((word for word in split_words(command) if "=" not in word), "")
    return ""


def _has_program(root: Path, name: str) -> bool:
    return any(name in files and os.access(folder / name, os.X_OK) for folder, files, _ in walk(root))
