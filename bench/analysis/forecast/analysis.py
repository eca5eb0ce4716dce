"""One side of a case, line by line."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from bench.analysis.forecast.counters import CaseCounts, LaunchCounts, Lines
from bench.analysis.forecast.model import estimate, total_by
from bench.analysis.forecast.trace import Counts
from bench.analysis.profile import Profile
from bench.analysis.ptx.syntax import Place

_REACH = 40
"""Lines within which an edited line's successor is sought."""
_CALLS_A_FUNCTION = re.compile(
    r"\b(a?(sin|cos|tan)h?|atan2|sincos|(exp|log)(2|10|m1|1p)?|pow[nr]?|r?sqrt|cbrt|erfc?|hypot)f?\s*\("
)


class Analysis:
    """One side's counts by line, and the model's estimate from them."""

    def __init__(self, counts: CaseCounts, profile: Profile) -> None:
        self.counts = counts
        self.estimate = estimate(counts, profile)
        self.profile = profile

    @cached_property
    def lines(self) -> Lines:
        lines: Lines = defaultdict(lambda: defaultdict(float))
        for launch, times in self.counts.launches:
            for place, counts in launch.lines.items():
                for name, count in (counts | self._derived(place, counts, launch)).items():
                    lines[place][name] += count * times
        return lines

    @cached_property
    def totals(self) -> Counts:
        return total_by(item for counts in self.lines.values() for item in counts.items())

    @cached_property
    def main(self) -> LaunchCounts:
        """The launch that its work-groups spend longest in."""

        def waits(entry: tuple[LaunchCounts, int]) -> float:
            counts = (item for counts in entry[0].lines.values() for item in counts.items())
            return entry[1] * sum(count for name, count in counts if name.startswith("wait_"))

        return max(self.counts.launches, key=waits)[0]

    @property
    def unreached(self) -> set[str]:
        """The text of the lines in loops that the sample never entered."""
        places = {place for launch, _ in self.counts.launches for place in launch.unreached}
        return {self._text(place).strip() for place in places}

    def _text(self, place: Place | None) -> str:
        lines = self.counts.sources.get(place.file, ()) if place else ()
        return lines[place.line - 1] if place and place.line <= len(lines) else ""

    def _derived(self, place: Place | None, counts: Counts, launch: LaunchCounts) -> Counts:
        instructions = counts.get("instructions", 0)
        return {
            "groups": launch.groups,
            "idle_instructions": instructions
            - counts.get("lane_instructions", 0) * launch.warps / launch.items,
            "function_instructions": instructions
            if _CALLS_A_FUNCTION.search(self._text(place)) or counts.get("functions")
            else 0,
            **{
                f"wasted_{kind}_sectors": counts.get(f"{kind}_sectors", 0)
                - counts.get(f"{kind}_bytes", 0) / self.profile.sector_bytes
                for kind in ("load", "store")
            },
        }

    def lines_in(self, head: "Analysis") -> Lines:
        """These counts, on the lines of head that took the place of theirs."""
        places = {
            Place(file, old + 1): Place(file, new + 1)
            for file, text in self.counts.sources.items()
            for old, new in _matches(text, head.counts.sources.get(file, []))
        }
        moved: Lines = defaultdict(lambda: defaultdict(float))
        for place, counts in self.lines.items():
            for name, count in counts.items():
                moved[places.get(place) if place else None][name] += count
        return moved


def _matches(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """An edited line goes to the one most like it among those that replaced it."""
    old, new = [line.strip() for line in old], [line.strip() for line in new]
    for change, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        for index in range(start, end):
            place = new_start + index - start
            if change == "equal":
                yield index, place
                continue
            middle = min(place, max(new_start, new_end - 1))
            near = range(max(new_start, middle - _REACH), min(max(new_end, new_start + 1), middle + _REACH))
            if likeness := {n: _likeness(old[index], new[n]) for n in near if n < len(new)}:
                yield index, max(likeness, key=likeness.__getitem__)


def _likeness(one: str, other: str) -> float:
    words, others = (set(re.findall(r"\w+", line)) for line in (one, other))
    return len(words & others) / (len(words | others) or 1)
