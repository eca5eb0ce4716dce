"""Why the time changed: which kind of work took the difference, and on which line."""

import re

from bench.analysis.forecast.analysis import Analysis
from bench.analysis.forecast.counters import Lines
from bench.analysis.forecast.explanations import EXPLANATIONS, TOTALS, Explanation, sum_of
from bench.analysis.forecast.model import DISPATCHING, LAUNCHING, total_by
from bench.analysis.forecast.trace import Counts
from bench.analysis.ptx.syntax import Place
from bench.model import Cause

MOST_CAUSES = 4

_LEAST_SHARE = 0.08
_LEAST_CHANGE = 0.02
_ACCESS_PATTERNS = ("coalescing", "bank-conflicts")
"""One changed index often spoils several accesses alike, and each of them has to be mended."""
_MOST_OTHER_LINES = 2
_SHARED_ARRAY = re.compile(r"\b(__shared__|__local|local)\b.*\[")


def explain(base: Analysis, head: Analysis) -> tuple[Cause, ...]:
    """The causes that work in the direction of the whole change, largest first."""
    sign = 1 if head.estimate.seconds >= base.estimate.seconds else -1
    theirs = base.lines_in(head)
    attributed = _attributed(theirs, base, head, sign)
    found = [(seconds * sign, cause) for seconds, cause in attributed if seconds * sign > 0]
    whole = sum(seconds for seconds, _ in found)
    ranked = sorted(found, key=lambda entry: -entry[0])[:MOST_CAUSES]
    shared = (cause.replace(share=round(seconds / whole, 2)) for seconds, cause in ranked)
    kept = (cause for cause in shared if (cause.share or 0) >= _LEAST_SHARE)
    return tuple(one for cause in kept for one in (cause, *_other_lines(cause, theirs, head.lines, sign)))


def _attributed(theirs: Lines, base: Analysis, head: Analysis, sign: int) -> list[tuple[float, Cause]]:
    """Each cause with the seconds that it adds. The launch's shape takes what the work does not explain."""
    before, after = (
        total_by((charge.subject, charge.seconds) for charge in side.estimate.charges)
        for side in (base, head)
    )
    launches = [side.counts.fills + sum(times for _, times in side.counts.launches) for side in (base, head)]
    found = [(after[LAUNCHING] - before[LAUNCHING], _cause("launches", None, "takes {} launches", *launches))]
    shape = _shape(base, head)
    # The worse side's work is priced as if it were spread as well as the other's.
    handicap = _crowding(head) / _crowding(base) if shape else 1.0
    for subject in sorted({*before, *after} - {LAUNCHING, DISPATCHING}):
        if cause := _line_cause(subject, theirs, base, head, sign):
            found.append((after[subject] / max(handicap, 1) - before[subject] * min(handicap, 1), cause))
    if shape:
        rest = head.estimate.seconds - base.estimate.seconds - sum(seconds for seconds, _ in found)
        found.append((rest, shape))
    return found


def _crowding(side: Analysis) -> float:
    """A work-group that fills only a part of its last warp wastes the other lanes too."""
    return side.estimate.crowding * side.main.warps * side.profile.warp_size / side.main.items


def _shape(base: Analysis, head: Analysis) -> Cause | None:
    """What changed in how the work is spread over the card."""
    old, new, multiprocessors = base.main, head.main, head.profile.multiprocessors
    items = [launch.groups * launch.items for launch in (old, new)]
    parallelism = _cause("parallelism", None, "has {} work-items", *items) if items[0] != items[1] else None
    if parallelism and any(one.groups < one.occupancy.groups * multiprocessors for one in (old, new)):
        return parallelism
    if old.items != new.items:
        return _cause("work-group-size", None, "has work-groups of {} work-items", old.items, new.items)
    room = min(old.occupancy.groups, new.occupancy.groups) * multiprocessors
    if old.occupancy.groups != new.occupancy.groups and max(old.groups, new.groups) > room:
        return _occupancy(base, head)
    return parallelism


def _occupancy(base: Analysis, head: Analysis) -> Cause:
    old, new = base.main.occupancy, head.main.occupancy
    had, has = old.resources, new.resources
    if min(old, new, key=lambda room: room.groups).limit == "registers":
        taken, place = f"{has.registers} registers (was {had.registers})", None
    else:
        taken = f"{has.shared_bytes:,} bytes of shared memory (was {had.shared_bytes:,})"
        place = _declaration(base, head)
    message = f"takes {taken}, so occupancy is {has.occupancy:.0%}, was {had.occupancy:.0%}"
    return _cause("occupancy", place, "", had.occupancy, has.occupancy).replace(message=message)


def _declaration(base: Analysis, head: Analysis) -> Place | None:
    """A line that declares an array in shared memory, a new or changed one if there is any."""
    known = {line.strip() for lines in base.counts.sources.values() for line in lines}
    declared = [
        (line.strip() in known, Place(file, number))
        for file, lines in head.counts.sources.items()
        for number, line in enumerate(lines, 1)
        if _SHARED_ARRAY.search(line)
    ]
    return min(declared)[1] if declared else None


def _explanation(subject: str, worse: Counts, better: Counts) -> Explanation | None:
    """The most particular one that accounts for a good part of the subject's growth."""
    total = TOTALS.get(subject, sum_of())
    for one in EXPLANATIONS[subject]:
        least = max(_LEAST_CHANGE * one.amount(worse), (total(worse) - total(better)) / 3)
        if one.excess(worse, better) > least:
            return one
    return None


def _line_cause(subject: str, theirs: Lines, base: Analysis, head: Analysis, sign: int) -> Cause | None:
    explanation = _explanation(subject, *(head.totals, base.totals)[::sign])
    if not explanation:
        return None
    # Lanes idle on the lines after a branch, but it is the branch that parts them.
    whole_kernel = explanation.kind == "divergence"
    locator = sum_of("divergent_branches") if whole_kernel else explanation.amount
    places = sorted(place for place in {*theirs, *head.lines} if place)
    place = max(places, key=lambda at: sign * (locator(head.lines[at]) - locator(theirs[at])), default=None)

    def figure(counts: Counts, totals: Counts) -> float:
        if not explanation.per:
            return explanation.shown(counts)
        counts = counts if explanation.per(counts) and not whole_kernel else totals
        return explanation.shown(counts) / (explanation.per(counts) or 1)

    old, new = figure(theirs[place], base.totals), figure(head.lines[place], head.totals)
    return _cause(explanation.kind, place, explanation.says, old, new)


def _other_lines(cause: Cause, theirs: Lines, ours: Lines, sign: int) -> list[Cause]:
    """Where an access changed at least half as much as on the cause's own line. Its share includes them."""
    if cause.kind not in _ACCESS_PATTERNS:
        return []
    explanations = (one for each in EXPLANATIONS.values() for one in each if one.kind == cause.kind)
    found = []
    for one in explanations:
        for place in sorted(filter(None, theirs.keys() & ours.keys())):
            old, new = theirs[place], ours[place]
            if one.per and one.per(old) and one.per(new):
                figures = (one.shown(counts) / one.per(counts) for counts in (old, new))
                found.append((one.excess(*(new, old)[::sign]), _cause(one.kind, place, one.says, *figures)))
    own = max((size for size, one in found if one == cause.replace(share=None)), default=0)
    found.sort(key=lambda entry: -entry[0])
    by_line = {(cause.file, cause.line): cause}
    for size, other in found:
        if size >= own / 2 > 0 and sign * (other.head - other.base) > 0:
            by_line.setdefault((other.file, other.line), other)
    return [*by_line.values()][1 : 1 + _MOST_OTHER_LINES]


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
