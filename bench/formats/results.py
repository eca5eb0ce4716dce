"""Rows become results: base units, repetitions as samples, and a name of its own for each case."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median, quantiles
from typing import Any

from bench.formats.rows import REPORTED, Row
from bench.formats.units import parse_unit
from bench.model import Result, Status

MAX_SAMPLES = 100


def qualify(rows: Sequence[Row], places: Sequence[str]) -> list[Row]:
    """Where cases share a name, add each one's scope to it and, if that is not enough, its place on disk."""
    origins: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
    for row, place in zip(rows, places, strict=True):
        origins[row.name].add((row.scope, place))
    scopes = {name: len({scope for scope, _ in found}) for name, found in origins.items()}
    names: dict[tuple[str, str, str], str] = {}
    taken = set(origins)
    for name, found in origins.items():
        for scope, place in sorted(found) if len(found) > 1 else ():
            parts = (scope if scopes[name] > 1 else "", place if scopes[name] < len(found) else "")
            qualifier = ", ".join(filter(None, parts))
            qualified = f"{name} ({qualifier})" if qualifier else name
            while qualifier and qualified in taken:
                qualified += "'"
            taken.add(qualified)
            names[name, scope, place] = qualified
    return [
        row._replace(name=names[row.name, row.scope, place]) if len(origins[row.name]) > 1 else row
        for row, place in zip(rows, places, strict=True)
    ]


def to_results(rows: Iterable[Row], max_samples: float = MAX_SAMPLES) -> list[Result]:
    """One result for each name and metric, in the order of their first rows."""
    series: defaultdict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        series[row.name, row.metric or parse_unit(row.unit).metric].append(row)
    return [_result(metric, repetitions, max_samples) for (_, metric), repetitions in series.items()]


def has_number(row: Row) -> bool:
    return math.isfinite(row.value * parse_unit(row.unit).scale)


def _result(metric: str, rows: list[Row], max_samples: float) -> Result:
    measured = [row for row in rows if row.status is Status.OK and has_number(row)]
    first = measured[0] if measured else rows[0]
    unit = parse_unit(first.unit)
    fields: dict[str, Any] = {
        "name": first.name,
        "metric": metric,
        "unit": unit.base,
        "better": first.better or unit.better,
    }
    if len(measured) < len(rows) and (failed := next((row for row in rows if row.status.failed), None)):
        fields |= {"status": failed.status, "message": failed.message or "the harness reported an error"}
    elif not measured:
        fields |= {"status": Status.SKIPPED, "message": first.message or "the harness gave no finite number"}
    else:
        fields |= _figures(first if len(measured) == 1 else _combined(measured), max_samples)
        fields["printed_unit"] = None if first.metric else first.unit
    if first.extra:
        fields["extra"] = first.extra
    if first.printed_range and len(rows) == 1:
        fields["printed_range"] = first.printed_range
    if first.former_name:
        fields["renamed_from"] = first.former_name
    if first.workload:
        fields["workload"] = first.workload
    if first.benchmark:
        fields |= {"benchmark": first.benchmark, "axes": dict(first.axes)}
    return Result(**fields)


def _combined(rows: list[Row]) -> Row:
    """Repetitions as the samples of one row."""
    samples = [parse_unit(row.unit).to_base(row.value) for row in rows]
    means = [parse_unit(row.unit).to_base(_mean_of(row)) / len(rows) for row in rows]
    unit = parse_unit(rows[0].unit).base
    return Row(rows[0].name, median(samples), unit, "median", samples=samples, mean=sum(means))


def _mean_of(row: Row) -> float:
    if row.mean is not None:
        return row.mean
    return row.value if row.statistic in ("mean", REPORTED) else math.nan


def _figures(row: Row, max_samples: float) -> dict[str, object]:
    to_base = parse_unit(row.unit).to_base
    figures: dict[str, object] = {"value": to_base(row.value), "statistic": row.statistic}
    spread: Sequence[float] | None = row.spread
    if row.samples and len(samples := list(filter(math.isfinite, row.samples))) > 1:
        spread = spread or quantiles(samples, method="inclusive")[::2]
        figures["samples"] = tuple(
            map(to_base, samples if len(samples) <= max_samples else _batch_medians(samples))
        )
    if spread and math.isfinite(spread[0]) and math.isfinite(spread[1]):
        figures["low"], figures["high"] = to_base(spread[0]), to_base(spread[1])
    if row.mean is not None and math.isfinite(row.mean):
        figures["mean"] = to_base(row.mean)
    return figures


def _batch_medians(samples: list[float]) -> list[float]:
    """Neighbouring timings rise and fall together, so ten thousand of them say little more than these."""
    edges = [index * len(samples) // MAX_SAMPLES for index in range(MAX_SAMPLES + 1)]
    return [median(samples[start:end]) for start, end in pairwise(edges)]
