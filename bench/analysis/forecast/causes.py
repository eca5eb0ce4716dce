"""Why the time changed: which kind of work took the difference, and on which line."""

import difflib
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from bench.analysis.forecast.counters import CaseCounts, LaunchCounts, Lines
from bench.analysis.forecast.model import DISPATCHING, LAUNCHING, Estimate, total_by
from bench.analysis.forecast.trace import Counts
from bench.analysis.profile import Profile
from bench.analysis.ptx.syntax import Place
from bench.model import Cause

MOST_CAUSES = 4

_LEAST_SHARE = 0.08
_LEAST_CHANGE = 0.02
_CALLS_A_FUNCTION = re.compile(
    r"\b(a?(sin|cos|tan)h?|atan2|sincos|(exp|log)(2|10|m1|1p)?|pow[nr]?|r?sqrt|cbrt|erfc?|hypot)f?\s*\("
)

Measure = Callable[[Counts], float]


def _sum(*names: str, **weighted: float) -> Measure:
    weights = dict.fromkeys(names, 1.0) | weighted
    return lambda counts: sum(counts.get(name, 0) * weight for name, weight in weights.items())


@dataclass(frozen=True)
class _Explanation:
    kind: str
    amount: Measure
    """What grows with it, in the units of its subject's `_TOTALS`."""
    shown: Measure
    says: str
    per: Measure | None = None
    """Where the figure that is shown is a mean, what it is divided by."""


_SECTORS = _sum("load_sectors", "store_sectors")
_INSTRUCTIONS = _sum("instructions")
_TOTALS: dict[str, Measure] = {
    "global": _SECTORS,
    "shared": _sum("shared_wavefronts", "shuffles"),
    "arithmetic": _INSTRUCTIONS,
}
_EXPLANATIONS: dict[str, list[_Explanation]] = {
    "global": [
        _Explanation(
            "coalescing",
            _sum("wasted_load_sectors"),
            _sum("load_sectors"),
            "reads {} sectors a request",
            _sum("load_requests"),
        ),
        _Explanation(
            "coalescing",
            _sum("wasted_store_sectors"),
            _sum("store_sectors"),
            "writes {} sectors a request",
            _sum("store_requests"),
        ),
        _Explanation("memory-traffic", _SECTORS, _SECTORS, "asks for {} sectors of global memory"),
        _Explanation(
            "memory-traffic",
            _sum("dram_read_bytes", "dram_write_bytes"),
            _sum("dram_read_bytes", "dram_write_bytes"),
            "moves {} bytes to and from DRAM",
        ),
        _Explanation(
            "memory-traffic",
            _sum("l2_load_sectors"),
            _sum("l2_load_sectors"),
            "misses the L1 cache in {} sectors",
        ),
        _Explanation(
            "memory-traffic",
            _sum("load_requests", "store_requests"),
            _sum("load_requests", "store_requests"),
            "makes {} requests to global memory",
        ),
        _Explanation(
            "memory-latency",
            _sum("wait_global"),
            _sum("wait_global"),
            "waits {} cycles a work-group for global memory",
            _sum("groups"),
        ),
    ],
    "shared": [
        _Explanation(
            "bank-conflicts",
            _sum("bank_conflicts"),
            _sum("shared_wavefronts"),
            "takes {} passes an access to shared memory",
            _sum("shared_requests"),
        ),
        _Explanation(
            "shared-traffic",
            _TOTALS["shared"],
            _TOTALS["shared"],
            "makes {} accesses to shared memory or other lanes",
        ),
    ],
    "arithmetic": [
        _Explanation(
            "divergence",
            _sum("idle_instructions"),
            _sum("lane_instructions"),
            "branches, which leaves {} lanes of a warp at work",
            _INSTRUCTIONS,
        ),
        _Explanation("fp64", _sum(fp64=3), _sum("fp64"), "runs {} double-precision instructions"),
        _Explanation("division", _sum(divisions=12), _sum("divisions"), "runs {} divisions"),
        _Explanation(
            "special-functions",
            _sum("function_instructions"),
            _sum("function_instructions"),
            "runs {} instructions around a mathematical function",
        ),
        _Explanation("instructions", _INSTRUCTIONS, _INSTRUCTIONS, "runs {} instructions"),
    ],
    "constant": [
        _Explanation(
            "constant-memory",
            _sum("constant_cycles"),
            _sum("constant_addresses"),
            "reads {} addresses of constant memory",
        ),
    ],
    "stack": [
        _Explanation(
            "spills",
            _sum("stack_lines"),
            _sum("stack_requests"),
            "makes {} accesses to spilled registers or private arrays",
        ),
    ],
    "barriers": [_Explanation("barriers", _sum("barriers"), _sum("barriers"), "waits at {} barriers")],
    "atomics": [
        _Explanation(
            "atomics",
            _sum("atomic_operations"),
            _sum("atomic_operations"),
            "makes {} atomic updates of global memory",
        ),
        _Explanation(
            "atomics",
            _sum("atomic_collisions"),
            _sum("atomic_collisions"),
            "makes {} atomic updates of one word",
        ),
        _Explanation(
            "atomics",
            _sum("shared_atomic_cycles"),
            _sum("shared_atomic_turns"),
            "takes {} turns at atomic updates of shared memory",
        ),
    ],
}
"""For each subject, from the most particular explanation to the most general."""


class Evidence:
    """One side's counts by line, and the model's estimate from them."""

    def __init__(self, counts: CaseCounts, estimate: Estimate, profile: Profile) -> None:
        self.counts = counts
        self.estimate = estimate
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

    def _derived(self, place: Place | None, counts: Counts, launch: LaunchCounts) -> Counts:
        lines = self.counts.sources.get(place.file, ()) if place else ()
        text = lines[place.line - 1] if place and place.line <= len(lines) else ""
        instructions = counts.get("instructions", 0)
        return {
            "groups": launch.groups,
            "idle_instructions": instructions
            - counts.get("lane_instructions", 0) * launch.warps / launch.items,
            "function_instructions": instructions
            if _CALLS_A_FUNCTION.search(text) or counts.get("functions")
            else 0,
            **{
                f"wasted_{kind}_sectors": counts.get(f"{kind}_sectors", 0)
                - counts.get(f"{kind}_bytes", 0) / self.profile.sector_bytes
                for kind in ("load", "store")
            },
        }


def explain(base: Evidence, head: Evidence) -> tuple[Cause, ...]:
    """The causes that work in the direction of the whole change, largest first."""
    before, after = base.estimate, head.estimate
    sign = 1 if after.seconds >= before.seconds else -1
    spent = [
        total_by((charge.subject, charge.seconds) for charge in side.charges) for side in (before, after)
    ]
    found: list[tuple[float, Cause]] = []
    scale = 1.0
    if shape := _shape(base, head):
        scale = before.crowding / after.crowding
        found.append(((after.seconds - spent[1][LAUNCHING]) * (1 - scale), shape))
    launches = [side.counts.fills + sum(times for _, times in side.counts.launches) for side in (base, head)]
    found.append(
        (spent[1][LAUNCHING] - spent[0][LAUNCHING], _cause("launches", None, "takes {} launches", *launches))
    )

    theirs = _moved(base, head)
    for subject in sorted(spent[1].keys() & _EXPLANATIONS.keys() | spent[0].keys() & _EXPLANATIONS.keys()):
        seconds = spent[1][subject] * scale - spent[0][subject]
        if cause := _line_cause(subject, theirs, base, head, sign):
            found.append((seconds, cause))
        elif shape:  # The same work takes longer or less long in the new shape.
            found[0] = found[0][0] + seconds, shape
    if shape:
        found[0] = found[0][0] + spent[1][DISPATCHING] * scale - spent[0][DISPATCHING], shape
    whole = sum(seconds * sign for seconds, _ in found if seconds * sign > 0)
    shares = [(round(seconds * sign / whole, 2), cause) for seconds, cause in found if whole]
    ranked = sorted(shares, key=lambda entry: -entry[0])[:MOST_CAUSES]
    return tuple(cause.replace(share=share) for share, cause in ranked if share >= _LEAST_SHARE)


def _shape(base: Evidence, head: Evidence) -> Cause | None:
    """What changed in how the work is spread over the card."""
    old, new = base.main, head.main
    multiprocessors = head.profile.multiprocessors
    starved = any(launch.groups < launch.occupancy.groups * multiprocessors for launch in (old, new))
    items = [launch.groups * launch.items for launch in (old, new)]
    if old.items != new.items and not (starved and items[0] != items[1]):
        return _cause("work-group-size", None, "has work-groups of {} work-items", old.items, new.items)
    had, has = old.occupancy.resources, new.occupancy.resources
    tighter = min(old.occupancy, new.occupancy, key=lambda room: room.resources.occupancy)
    if (
        had.occupancy != has.occupancy
        and max(old.groups, new.groups) > tighter.groups * multiprocessors
        and not (starved and items[0] != items[1])
    ):
        if tighter.limit == "registers":
            reason, place = f"{has.registers} registers (was {had.registers})", None
        else:
            reason, place = (
                f"{has.shared_bytes:,} bytes of shared memory (was {had.shared_bytes:,})",
                _declaration(base, head),
            )
        cause = _cause("occupancy", place, "", had.occupancy, has.occupancy)
        return cause.replace(
            message=f"takes {reason}, so occupancy is {has.occupancy:.0%}, was {had.occupancy:.0%}"
        )
    if items[0] != items[1]:
        return _cause("parallelism", None, "has {} work-items", *items)
    return None


def _declaration(base: Evidence, head: Evidence) -> Place | None:
    """A new or changed line that declares an array in shared memory."""
    for file, lines in sorted(head.counts.sources.items()):
        known = {line.strip() for line in base.counts.sources.get(file, ())}
        for number, line in enumerate(lines, 1):
            if re.search(r"\b(__shared__|__local|local)\b.*\[", line) and line.strip() not in known:
                return Place(file, number)
    return None


def _moved(base: Evidence, head: Evidence) -> Lines:
    """The base's counts on the lines of head that took the place of theirs."""
    places = {}
    for file, old in base.counts.sources.items():
        new = head.counts.sources.get(file, [])
        matcher = difflib.SequenceMatcher(
            None, [line.strip() for line in old], [line.strip() for line in new]
        )
        for change, start, end, new_start, new_end in matcher.get_opcodes():
            candidates = range(new_start, max(new_end, min(new_start + 1, len(new))))
            for index in range(start, end):
                if Place(file, index + 1) in base.lines and candidates:
                    match = new_start + index - start
                    if change != "equal":
                        match = max(
                            candidates,
                            key=lambda n: difflib.SequenceMatcher(None, old[index], new[n]).ratio(),
                        )
                    places[Place(file, index + 1)] = Place(file, match + 1)
    moved: Lines = defaultdict(lambda: defaultdict(float))
    for place, counts in base.lines.items():
        for name, count in counts.items():
            moved[places.get(place) if place else None][name] += count
    return moved


def _line_cause(subject: str, theirs: Lines, base: Evidence, head: Evidence, sign: int) -> Cause | None:
    def growth(measure: Measure) -> float:
        return sign * (measure(head.totals) - measure(base.totals))

    def has_grown(measure: Measure) -> bool:
        return growth(measure) > _LEAST_CHANGE * max(measure(head.totals), measure(base.totals))

    total = _TOTALS.get(subject, _sum())
    explanation = next(
        (
            one
            for one in _EXPLANATIONS[subject]
            if has_grown(one.amount) and growth(one.amount) >= growth(total) / 3
        ),
        None,
    )
    if not explanation:
        return None
    # Lanes idle on the lines after a branch, but it is the branch that parts them.
    whole_kernel = explanation.kind == "divergence"
    locator = _sum("divergent_branches") if whole_kernel else explanation.amount
    places = sorted(place for place in {*theirs, *head.lines} if place)
    place = max(
        places, key=lambda one: sign * (locator(head.lines[one]) - locator(theirs[one])), default=None
    )

    def figure(counts: Counts, totals: Counts) -> float:
        if not explanation.per:
            return explanation.shown(counts)
        counts = counts if explanation.per(counts) and not whole_kernel else totals
        return explanation.shown(counts) / (explanation.per(counts) or 1)

    return _cause(
        explanation.kind,
        place,
        explanation.says,
        figure(theirs[place], base.totals),
        figure(head.lines[place], head.totals),
    )


def _cause(kind: str, place: Place | None, says: str, base: float, head: float) -> Cause:
    base, head = (float(f"{value:.4g}") if value < 1000 else round(value) for value in (base, head))
    return Cause(
        kind=kind,
        file=place.file if place else None,
        line=place.line if place else None,
        base=base,
        head=head,
        message=f"{says.format(_spelled(head))}, was {_spelled(base)}",
    )


def _spelled(number: float) -> str:
    for size, word in ((1e12, "trillion"), (1e9, "billion"), (1e6, "million")):
        if number >= size:
            return f"{number / size:.3g} {word}"
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"
