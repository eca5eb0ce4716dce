"""A benchmark with its matrix values chosen, and the side of a comparison that it comes from."""

import math
import os
from dataclasses import dataclass, field
from pathlib import Path

from bench.errors import suggestion
from bench.suite.schema import Benchmark, Mistake, Suite, Where

Value = bool | int | float | str
Setting = Value | tuple[Value, ...]


@dataclass(frozen=True)
class Case:
    name: str
    benchmark: str
    axes: dict[str, Setting]
    skipped: str | None = None
    commands: dict[str, str] = field(default_factory=dict)
    """A program's `build` and `command`, with the case's values substituted."""

    @property
    def at(self) -> Where:
        return "benchmarks", self.benchmark

    @property
    def labels(self) -> dict[str, int | float | str]:
        """The matrix values as results carry them."""
        return {axis: _number_or_label(value) for axis, value in self.axes.items()}

    def renamed(self, benchmark: str | None) -> str | None:
        """This case's name under the benchmark's earlier one."""
        return benchmark and benchmark + self.name.removeprefix(self.benchmark)


def label(value: Setting) -> str:
    if isinstance(value, tuple):
        return "x".join(map(label, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _number_or_label(value: Setting) -> int | float | str:
    if isinstance(value, bool | tuple) or (isinstance(value, float) and not math.isfinite(value)):
        return label(value)
    return value


@dataclass(frozen=True)
class Tree:
    """Where a suite's paths lead: from `folder`, but to `root` wherever they enter a foreign tree."""

    folder: Path
    root: Path | None = None
    foreign: tuple[Path, ...] = ()

    def place(self, path: str | Path) -> Path:
        # Once as written and once with links followed, since either may lead into the other side.
        return self._own(self._own(Path(os.path.normpath(self.folder / path))).resolve())

    def find(self, path: str, at: Where, *, folder: bool = False) -> Path:
        found = self.place(path)
        if found.is_dir() if folder else found.is_file():
            return found
        siblings = sorted(os.listdir(found.parent)) if found.parent.is_dir() else []  # noqa: PTH208
        near = [(Path(path).parent / name).as_posix() for name in siblings]
        advice = suggestion(path, near) if near else "paths are relative to the suite file"
        raise Mistake(at, f"no such {'folder' if folder else 'file'} '{path}'; {advice}")

    def is_foreign(self, path: Path) -> bool:
        return self._own(path) != path

    def _own(self, path: Path) -> Path:
        for other in self.foreign:
            if self.root and path.is_relative_to(other):
                return self.root / path.relative_to(other)
        return path


@dataclass(frozen=True)
class Side:
    """A suite, the tree that holds its kernels, and the tree that holds its hooks and data."""

    suite: Suite
    code: Tree
    data: Tree
    set_up_at: float | None = None
    """For the base, when its `setup` began. Head's runs later, and overwrites any file that they share."""
    epilogue: str = ""
    """Added to each program, to have identical code compiled separately."""
    packages: Path | None = None
    """Extra Python packages for its commands, where they are not the job's."""
    build_cache: Path | None = None
    """Where its built tree may be kept; the folder is for this commit alone."""

    def benchmark(self, case: Case) -> Benchmark:
        return self.suite.benchmarks[case.benchmark]
