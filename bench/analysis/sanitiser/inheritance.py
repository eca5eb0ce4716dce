"""Whether the base has a defect too, although lines have moved or were edited."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

from bench.analysis.sanitiser.defects import Defect


def inherited(ours: Sequence[Defect], theirs: Sequence[Defect], head: Path, base: Path) -> set[Defect]:
    """Those of head's that the base has. Each of the base's excuses one. The paths are the trees' roots."""

    @cache
    def lines(root: Path, file: str) -> list[str]:
        text = (root / file).read_text("utf-8-sig", "replace") if (root / file).is_file() else ""
        return ["".join(line.split()) for line in text.split("\n")]

    @cache
    def edits(old_file: str, new_file: str) -> Sequence[tuple[str, int, int, int, int]]:
        return SequenceMatcher(None, lines(base, old_file), lines(head, new_file), False).get_opcodes()

    def likeness(old: Defect, new: Defect) -> int:
        was, now = old.place.line - 1, new.place.line - 1
        for how, start, end, new_start, new_end in edits(old.place.file, new.place.file):
            if start <= was < end and new_start <= now < new_end:
                if how == "equal" and was - start == now - new_start:
                    return 3
                if how == "replace" and (old.subject == new.subject or end - start == new_end - new_start):
                    return 1 + (old.subject == new.subject)
        moved = lines(base, old.place.file)[was : was + 1] == lines(head, new.place.file)[now : now + 1]
        return int(moved and old.subject == new.subject)

    pairs = [(likeness(old, new), old, new) for old in theirs for new in ours if old.kind == new.kind]
    partners: dict[Defect, Defect] = {}
    for score, old, new in sorted(pairs, key=lambda pair: -pair[0]):
        if score and new not in partners and old not in partners.values():
            partners[new] = old
    return set(partners)
