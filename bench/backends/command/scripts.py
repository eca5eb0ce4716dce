"""With `bench-on`, both sides run one tree's benchmark scripts on their own code."""

import filecmp
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bench.measure.protocol import Fault
from bench.suite.cases import Side

COPY_PREFIX = "kernelwatch_copy_of_"
"""A borrowed script lies beside the side's own, which may be the user's uncommitted work."""

_WORD = re.compile(r"[\w./\\+@-]+")
_SUFFIXES = {".py", ".sh", ".bash", ".ps1", ".jl", ".js", ".mjs", ".ts", ".rb", ".pl", ".lua", ".luau", ".r"}
_BENCHMARK_FOLDER = re.compile(r"(^|[_-])(bench|benches|benchmarks?|tests?|perf)($|[_-])", re.IGNORECASE)


def named_paths(command: str, folder: Path, root: Path) -> dict[str, Path]:
    """The words of a command that name a file or a folder below `root`."""
    paths = {word: Path(os.path.normpath(folder / word)) for word in _WORD.findall(command)}
    return {
        word: path
        for word, path in paths.items()
        if root in path.parents and path != folder and os.path.lexists(path)
    }


def scripts_of(command: str, side: Side) -> dict[str, Path]:
    """The scripts and folders of benchmarks that the command names, in the tree of the side's suite."""
    if not side.data.root:
        return {}
    named = named_paths(command, side.data.folder, side.data.root)
    return {word: path for word, path in named.items() if _is_script(path) and not Path(word).is_absolute()}


@contextmanager
def borrowed(command: str, side: Side) -> Iterator[str]:
    """The command, turned to copies of those scripts that the side's own tree has otherwise or lacks."""
    copies = {}
    with ExitStack() as cleanup:
        for word, script in scripts_of(command, side).items() if side.data.root != side.code.root else ():
            own = side.code.place(word)
            if own.is_file() and script.is_file() and filecmp.cmp(own, script, shallow=False):
                continue
            copy = own.with_name(COPY_PREFIX + own.name)
            try:
                copy.parent.mkdir(parents=True, exist_ok=True)
                if script.is_dir():
                    cleanup.callback(shutil.rmtree, copy, ignore_errors=True)
                    shutil.copytree(script, copy, symlinks=True)
                else:
                    cleanup.callback(copy.unlink, missing_ok=True)
                    copy.unlink(missing_ok=True)  # A link left there would be written through.
                    shutil.copy2(script, copy)
            except OSError as error:
                raise Fault(f"bench-on's {word} could not be copied: {error}") from None
            before, _, after = word.rpartition(Path(word).name)
            copies[word] = before + copy.name + after
        yield _WORD.sub(lambda word: copies.get(word[0], word[0]), command)


def _is_script(path: Path) -> bool:
    if path.is_symlink():
        return False
    if path.is_dir():
        return bool(_BENCHMARK_FOLDER.search(path.name)) and any(path.rglob("*.py"))
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return path.suffix.lower() in _SUFFIXES or file.read(2) == b"#!"
