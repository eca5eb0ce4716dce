"""Rows become results: base units, repetitions as samples, and a name of its own for each case.

Each row is used up as it comes, so that memory grows with the results and not with the rows.
"""

import math
import sys
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median, quantiles
from typing import Any, NamedTuple

from bench.formats.rows import REPORTED, Row
from bench.formats.units import parse_unit
from bench.model import Result, Status

MAX_SAMPLES = 100

_NO_AXES: dict[str, int | float | str] = {}
"""Shared, since an empty dict of its own would add a sixth to each result's size."""


class _Origin(NamedTuple):
    scope: str
    place: str


@dataclass(slots=True)
class _Repetitions:
    values: "array[float]"
    sum_of_means: float


class ResultBuilder:
    """One result for each name, metric and origin, in the order of their first rows."""

    def __init__(self, max_samples: float = MAX_SAMPLES) -> None:
        self._max_samples = max_samples
        self._results: list[Result] = []
        self._positions: defaultdict[tuple[str, str, str], dict[str, int]] = defaultdict(dict)
        self._repeated: dict[int, _Repetitions] = {}

    def add(self, row: Row, place: str = "") -> None:
        """`place` is where on disk the row was found. Rows from two places are no repetitions."""
        metric = row.metric or parse_unit(row.unit).metric
        position = self._positions[row.scope, place, metric].setdefault(row.name, len(self._results))
        if position == len(self._results):
            self._results.append(_result(row, metric, self._max_samples))
            return
        earlier = self._results[position]
        if earlier.status is Status.OK and row.status is Status.OK and has_number(row):
            self._repeat(position, row)
        elif not earlier.status.failed and (row.status.failed or has_number(row)):
            self._results[position] = _result(row, metric, self._max_samples)
            self._repeated.pop(position, None)

    def results(self) -> list[Result]:
        """Nothing may be added afterwards."""
        results = self._results
        while self._repeated:
            position, repetitions = self._repeated.popitem()
            results[position] = _combined(results[position], repetitions, self._max_samples)
        names = self._qualified_names()
        for (scope, place, _), positions in self._positions.items() if names else ():
            for name, position in positions.items():
                if qualified := names.get((name, _Origin(scope, place))):
                    results[position] = results[position].replace(name=qualified)
        self._positions.clear()
        _drop_contested_former_names(results)
        return results

    def _repeat(self, position: int, row: Row) -> None:
        if (repetitions := self._repeated.get(position)) is None:
            first = self._results[position]
            assert first.value is not None
            repetitions = _Repetitions(
                array("d", [first.value]), _mean(first.mean, first.value, first.statistic)
            )
            self._repeated[position] = repetitions
        to_base = parse_unit(row.unit).to_base
        repetitions.values.append(value := to_base(row.value))
        repetitions.sum_of_means += _mean(row.mean and to_base(row.mean), value, row.statistic)

    def _qualified_names(self) -> dict[tuple[str, _Origin], str]:
        """Where cases share a name, each one's scope joins it and, if that is not enough, its place."""
        if len({key[:2] for key in self._positions}) == 1:
            return {}
        origins: defaultdict[str, set[_Origin]] = defaultdict(set)
        for (scope, place, _), positions in self._positions.items():
            for name in positions:
                origins[name].add(_Origin(scope, place))
        names, taken = {}, set(origins)
        for name, found in origins.items():
            scopes = len({origin.scope for origin in found})
            for origin in sorted(found) if len(found) > 1 else ():
                parts = (origin.scope if scopes > 1 else "", origin.place if scopes < len(found) else "")
                if qualifier := ", ".join(filter(None, parts)):
                    qualified = f"{name} ({qualifier})"
                    while qualified in taken:
                        qualified += "'"
                    taken.add(qualified)
                    names[name, origin] = qualified
        return names


def to_results(rows: Iterable[Row], max_samples: float = MAX_SAMPLES) -> list[Result]:
    builder = ResultBuilder(max_samples)
    for row in rows:
        builder.add(row)
    return builder.results()


def has_number(row: Row) -> bool:
    return math.isfinite(row.value * parse_unit(row.unit).scale)


def _drop_contested_former_names(results: list[Result]) -> None:
    """A history belongs to one case: a name that is in use, or that two cases claim, is nobody's."""
    claims: defaultdict[str, set[str]] = defaultdict(set)
    for result in results:
        if result.renamed_from:
            claims[result.renamed_from].add(result.name)
    contested = {former for former, names in claims.items() if len(names) > 1}
    contested.update(result.name for result in results if result.name in claims)
    for position, result in enumerate(results):
        if result.renamed_from in contested:
            results[position] = result.replace(renamed_from=None)


def _result(row: Row, metric: str, max_samples: float) -> Result:
    unit = parse_unit(row.unit)
    if row.status.failed:
        fields: dict[str, Any] = {
            "status": row.status,
            "message": row.message or "the harness reported an error",
        }
    elif row.status is Status.SKIPPED or not has_number(row):
        fields = {"status": Status.SKIPPED, "message": row.message or "the harness gave no finite number"}
    else:
        fields = _figures(row, max_samples) | {"printed_unit": None if row.metric else sys.intern(row.unit)}
    return Result(
        name=row.name,
        metric=metric,
        unit=unit.base,
        better=row.better or unit.better,
        exact=row.exact,
        muted=row.muted,
        notes=row.notes,
        extra=row.extra or None,
        printed_range=row.printed_range or None,
        renamed_from=row.former_name,
        workload=row.workload,
        benchmark=row.benchmark,
        axes=dict(row.axes) if row.axes else _NO_AXES,
        **fields,
    )


def _combined(first: Result, repetitions: _Repetitions, max_samples: float) -> Result:
    """Repetitions as the samples of one result."""
    values = repetitions.values
    mean = repetitions.sum_of_means / len(values)
    row = Row(first.name, median(values), first.unit, "median", samples=values, mean=mean)
    return first.replace(**({"mean": None, "printed_range": None} | _figures(row, max_samples)))


def _mean(stated: float | None, value: float, statistic: str) -> float:
    if stated is not None:
        return stated
    return value if statistic in ("mean", REPORTED) else math.nan


def _figures(row: Row, max_samples: float) -> dict[str, Any]:
    to_base = parse_unit(row.unit).to_base
    figures: dict[str, Any] = {"value": to_base(row.value), "statistic": row.statistic}
    spread: Sequence[float] | None = row.spread
    if row.samples and len(samples := array("d", filter(math.isfinite, row.samples))) > 1:
        spread = spread or quantiles(samples, method="inclusive")[::2]
        figures["samples"] = tuple(
            map(to_base, samples if len(samples) <= max_samples else _batch_medians(samples))
        )
    if spread and math.isfinite(spread[0]) and math.isfinite(spread[1]):
        figures["low"], figures["high"] = to_base(spread[0]), to_base(spread[1])
    if row.mean is not None and math.isfinite(row.mean):
        figures["mean"] = to_base(row.mean)
    return figures


def _batch_medians(samples: Sequence[float]) -> list[float]:
    """Neighbouring timings rise and fall together, so ten thousand of them say little more than these."""
    edges = [index * len(samples) // MAX_SAMPLES for index in range(MAX_SAMPLES + 1)]
    return [median(samples[start:end]) for start, end in pairwise(edges)]
