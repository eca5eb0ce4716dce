"""What the checks have found in a case, once for each line and kind, and the words for it."""

import re
from dataclasses import dataclass

import numpy as np

from bench.analysis.emulator.batch import Batch
from bench.analysis.emulator.memory import Region
from bench.analysis.ptx.syntax import Instruction, Place
from bench.model import FindingKind

VERBS = {"load": "reads", "store": "writes", "atomic": "atomically updates"}


@dataclass(frozen=True)
class Defect:
    kind: FindingKind
    place: Place
    subject: str
    """The array that it concerns, if any."""
    message: str


class Defects:
    def __init__(self, *, is_cuda: bool, source: str) -> None:
        """`source` is the file to name for an instruction that has no line."""
        self.is_cuda = is_cuda
        self.item, self.group = ("thread", "block") if is_cuda else ("work-item", "group")
        self._nowhere = Place(source, 1)
        self._found: dict[tuple[FindingKind, Place], Defect] = {}

    @property
    def found(self) -> list[Defect]:
        return sorted(self._found.values(), key=lambda defect: (defect.place, defect.kind))

    def has(self, kind: FindingKind, instruction: Instruction) -> bool:
        return (kind, instruction.place or self._nowhere) in self._found

    def add(self, kind: FindingKind, instruction: Instruction, region: Region | None, message: str) -> None:
        place = instruction.place or self._nowhere
        self._found.setdefault(
            (kind, place), Defect(kind, place, self.name(region) if region else "", message)
        )

    def who(self, batch: Batch, lane: int) -> str:
        launch = batch.launch
        item = _coordinates(lane % launch.width, launch.group_size)
        return f"{self.item} {item} of {self.group_of(batch, lane)}"

    def group_of(self, batch: Batch, lane: int) -> str:
        launch = batch.launch
        return f"{self.group} {_coordinates(int(batch.groups[lane // launch.width]), launch.groups)}"

    def name(self, region: Region) -> str:
        """As the source has it. clang writes kernel_$_tile, and NVRTC _ZZ6kernelPfE4tile."""
        if region.space == "local":
            return "a local array" if self.is_cuda else "a private array"
        name = re.sub(r"_\$_\d+$", "", region.name).rpartition("_$_")[2]
        if name.startswith("_Z"):
            for digits in reversed(list(re.finditer(r"(?=(\d+)([A-Za-z_]\w*))", name))):
                length = int(digits[1])
                if len(digits[2]) >= length and re.fullmatch(r"E?(_\d+)?", digits[2][length:]):
                    return digits[2][:length]
        return name


def line_of(instruction: Instruction, beside: Instruction) -> str:
    """Where one instruction is, in a message about another."""
    place = instruction.place
    if not place or place == beside.place:
        return "on the same line"
    return f"on line {place.line}" if beside.place and beside.place.file == place.file else f"at {place}"


def _coordinates(linear: int, size: tuple[int, ...]) -> str:
    axes = max((axis + 1 for axis, length in enumerate(size) if length > 1), default=1)
    found = [str(part) for part in np.unravel_index(linear, size, order="F")[:axes]]
    return f"({', '.join(found)})" if found[1:] else found[0]
