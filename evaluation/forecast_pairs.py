"""The forecast's corpus: kernels, their named edits, and the times that real cards took.

A kernel is a folder in forecast_corpus/ with a source, an ordinary suite of one case, and `edits.yml`. Each
edit makes a variant of the kernel, or of another variant, and with it one before-and-after pair.
"""

import hashlib
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import msgspec
import yaml

from bench.suite.cases import Case, Side, Tree
from bench.suite.load import load_suite

CORPUS = Path(__file__).with_name("forecast_corpus")
FITTING, SET_ASIDE = "fitting", "set_aside"
ORIGINAL = "original"
SUITE = "kernelwatch.yml"
LANGUAGES = {".cl": "OpenCL", ".cu": "CUDA"}


class Replacement(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Of every occurrence; there must be one."""

    old: str
    new: str


class Edit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    kind: Literal["planted", "tuning", "neutral"]
    """What was intended before any timing. A neutral edit may turn out to matter, and a planted one not."""
    cause: str | None = None
    at: tuple[str, ...] = ()
    """Text on the lines of head that a planted cause lies on. None where it lies in the launch."""
    base: str = ORIGINAL
    file: str | None = None
    """Another source."""
    source: tuple[Replacement, ...] = ()
    suite: tuple[Replacement, ...] = ()


class _Edits(msgspec.Struct, forbid_unknown_fields=True):
    small: dict[str, int]
    """Params for a quick check that every variant is correct."""
    edits: dict[str, Edit]


class Timing(msgspec.Struct, frozen=True):
    """Seconds."""

    median: float
    low: float
    high: float
    """The quartiles."""
    digest: str
    """Of the variant that was timed."""


@dataclass(frozen=True)
class Kernel:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def source(self) -> Path:
        return next(path for path in self.folder.glob(f"{self.name}.*") if path.suffix in LANGUAGES)

    @property
    def language(self) -> str:
        return LANGUAGES[self.source.suffix]

    @cached_property
    def listed(self) -> _Edits:
        return msgspec.convert(yaml.safe_load((self.folder / "edits.yml").read_text()), _Edits)

    @cached_property
    def variants(self) -> dict[str, "Variant"]:
        made = {ORIGINAL: Variant(self, ORIGINAL, self.source.read_text(), (self.folder / SUITE).read_text())}
        for name, edit in self.listed.edits.items():
            base = made[edit.base]
            source = (self.folder / edit.file).read_text() if edit.file else base.source
            made[name] = Variant(self, name, _edited(source, edit.source), _edited(base.suite, edit.suite))
        return made

    @property
    def pairs(self) -> list["Pair"]:
        edits = self.listed.edits.items()
        return [Pair(self.variants[edit.base], self.variants[name], edit) for name, edit in edits]


@dataclass(frozen=True)
class Variant:
    kernel: Kernel
    edit: str
    source: str
    suite: str

    @property
    def name(self) -> str:
        return f"{self.kernel.name}/{self.edit}"

    @property
    def digest(self) -> str:
        return hashlib.sha256((self.source + self.suite).encode()).hexdigest()[:8]

    def write(self, folder: Path, *, small: bool = False) -> Path:
        """Writes the variant's tree, and returns its suite file."""
        folder.mkdir(parents=True, exist_ok=True)
        for hooks in self.kernel.folder.glob("*.py"):
            shutil.copy(hooks, folder)
        suite = self.suite
        if small:
            data = yaml.safe_load(suite)
            data["benchmarks"][self.kernel.name]["params"] |= self.kernel.listed.small
            suite = yaml.safe_dump(data, sort_keys=False)
        (folder / self.kernel.source.name).write_text(self.source)
        (folder / SUITE).write_text(suite)
        return folder / SUITE

    def load(self, scratch: Path, *, small: bool = False) -> tuple[Case, Side]:
        """Writes the variant's tree under `scratch`, and returns its one case."""
        path = self.write(scratch.resolve() / self.name, small=small)
        tree = Tree(path.parent)
        return Case(self.kernel.name, self.kernel.name, {}), Side(load_suite(path, SUITE).suite, tree, tree)


@dataclass(frozen=True)
class Pair:
    base: Variant
    head: Variant
    edit: Edit

    @property
    def name(self) -> str:
        return self.head.name

    @property
    def lines(self) -> set[int]:
        """Where in head's source a planted cause lies."""
        numbered = enumerate(self.head.source.splitlines(), 1)
        return {number for number, line in numbered if any(text in line for text in self.edit.at)}

    def write(self, folder: Path) -> tuple[Path, Path]:
        """Writes the trees base/ and head/, and returns their suite files."""
        return self.base.write(folder / "base"), self.head.write(folder / "head")

    def ratio(self, timings: dict[str, Timing]) -> float | None:
        """Head's time over base's; None unless both were timed as they are now."""
        base, head = timings.get(self.base.name), timings.get(self.head.name)
        if base and head and (base.digest, head.digest) == (self.base.digest, self.head.digest):
            return head.median / base.median
        return None


def kernels(part: str = FITTING) -> list[Kernel]:
    return [Kernel(path.parent) for path in sorted((CORPUS / part).glob("*/edits.yml"))]


def pairs(part: str = FITTING) -> list[Pair]:
    return [pair for kernel in kernels(part) for pair in kernel.pairs]


def timings_file(device: str, part: str) -> Path:
    return CORPUS / part / f"timings-{device}.json"


def timings(device: str, part: str = FITTING) -> dict[str, Timing]:
    """By variant. `device` is h100, h200 or pocl."""
    file = timings_file(device, part)
    return msgspec.json.decode(file.read_bytes(), type=dict[str, Timing]) if file.exists() else {}


def write_by_variant(file: Path, records: Mapping[str, object]) -> None:
    lines = [f'  "{name}": {msgspec.json.encode(records[name]).decode()}' for name in sorted(records)]
    file.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _edited(text: str, replacements: tuple[Replacement, ...]) -> str:
    for replacement in replacements:
        if replacement.old not in text:
            raise ValueError(f"there is no {replacement.old!r} to replace")
        text = text.replace(replacement.old, replacement.new)
    return text
