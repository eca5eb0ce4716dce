"""Finding result files, and taking them off the disk."""

import glob
import os
from collections.abc import Collection, Sequence
from pathlib import Path

from bench.errors import InputError
from bench.limits import MAX_BYTES, check_size

SUFFIXES = (".json", ".csv", ".tsv", ".txt", ".log", ".out")


def find_files(
    patterns: Sequence[str], suffixes: Collection[str] = SUFFIXES, *second_choices: Collection[str]
) -> list[Path]:
    """The files that paths, folders and globs name, each once. A pattern may hold several lines.

    A folder gives the first choice of suffixes that it has, since a log often repeats a report.
    """
    found: dict[str, Path] = {}
    for pattern in (line.strip() for lines in patterns for line in lines.splitlines() if line.strip()):
        try:
            files = [
                file for match in _expand(pattern) for file in _files_in(match, [suffixes, *second_choices])
            ]
        except OSError as error:
            raise InputError(f"{pattern}: {error.strerror}") from error
        if not files and Path(pattern).is_dir():
            raise InputError(f"{pattern}: this folder has no file that ends in {', '.join(suffixes)}")
        if not files:
            raise InputError(f"{pattern}: no such file, and no file matches it")
        for file in files:
            found.setdefault(os.path.realpath(file), file)
    if not found:
        raise InputError("no result file was named")
    return list(found.values())


def read_limited(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size, str(path))
        with path.open("rb") as file:
            # A pipe has no size until it is read.
            content = file.read() if path.is_file() else file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    check_size(len(content), str(path))
    return content


def _expand(pattern: str) -> list[Path]:
    if Path(pattern).exists():  # Also where its name has brackets, which a glob would take for a set.
        return [Path(pattern)]
    return sorted(map(Path, glob.glob(pattern, recursive=True)))  # noqa: PTH207  Path.glob can't be absolute.


def _files_in(path: Path, choices: Sequence[Collection[str]]) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(
        file
        for file in path.rglob("*")
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
    chosen = ([file for file in files if file.suffix.lower() in suffixes] for suffixes in choices)
    return next(filter(None, chosen), [])
