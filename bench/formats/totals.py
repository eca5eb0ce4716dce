"""The rows that a spreadsheet adds below a table, which are no benchmarks."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from bench.formats.rows import Row
from bench.formats.source import Mentions, Source
from bench.formats.units import parse_unit

_LABEL = re.compile(r"(?:grand |sub-?)?totals?:?|(?:sum|average|mean):?", re.IGNORECASE)
_ROUNDING = 0.002


class _Sums:
    """Of rows, by metric and unit."""

    def __init__(self) -> None:
        self._totals: defaultdict[tuple[str | None, str], float] = defaultdict(float)
        self._counts: Counter[tuple[str | None, str]] = Counter()

    def add(self, row: Row) -> None:
        if math.isfinite(row.value):
            self._totals[row.metric, row.unit] += row.value
            self._counts[row.metric, row.unit] += 1

    def come_to(self, row: Row) -> bool:
        """Whether the row's figure is their sum or mean, with or without regard to units."""
        own = parse_unit(row.unit)
        scales = {key: parse_unit(key[1]) for key in self._totals if key[0] == row.metric}
        converted = {key: unit.scale / own.scale for key, unit in scales.items() if unit.base == own.base}
        for weights in (converted, dict.fromkeys(scales, 1.0)):
            total = sum(self._totals[key] * weight for key, weight in weights.items())
            count = sum(self._counts[key] for key in weights)
            expected = total / max(count, 1) if row.name.lower().startswith(("average", "mean")) else total
            if count > 1 and math.isclose(row.value, expected, rel_tol=_ROUNDING):
                return True
        return False


def without_totals(rows: Iterable[Row], source: Source) -> Iterator[Row]:
    """A benchmark may be called `sum` too, so the figure must also be that of the rows above."""
    whole, part = _Sums(), _Sums()
    is_total, left_out = False, Mentions()
    for row in rows:
        if not _LABEL.fullmatch(row.name):
            is_total = False
        elif not (is_total and row.metric):  # A line's further figures go the way of its first.
            is_total = whole.come_to(row) or part.come_to(row)
        if is_total:
            left_out.add(row.name)
            part = _Sums()
            continue
        whole.add(row)
        part.add(row)
        yield row
    if left_out:
        source.note(f"left out as no benchmark, since it only sums up the rows above: {left_out}")
