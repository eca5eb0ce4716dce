"""Runs as data.js, in the names, units and statistics that users' charts already have."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from statistics import stdev
from typing import Any

from bench.formats.datajs.read import EPOCH, MARK
from bench.formats.datajs.series import STATISTICS
from bench.formats.units import parse_unit
from bench.model import TIME, Better, Commit, Result, Run, Status

_Point = dict[str, Any]
_SCALING_TOOLS = ("cargo", "catch2")
"""These choose a unit for each value that they print. With the others, the unit is the user's choice."""


def suite_of(run: Run) -> str:
    return f"{run.suite} ({run.testbed.label})" if run.testbed.label else run.suite


def entry_of(run: Run, charts: "Charts", repository_url: str) -> dict[str, Any] | None:
    """None for a run that has no commit or no measured value."""
    if not run.commit or not (points := charts.points(run)):
        return None
    return {
        "commit": _commit(run.commit, repository_url),
        "date": (run.measured_at - EPOCH) // timedelta(milliseconds=1),
        "tool": run.tool if run.tool in STATISTICS else "customSmallerIsBetter",
        "benches": points,
        MARK: run.id,
    }


def _commit(commit: Commit, repository_url: str) -> dict[str, object]:
    # The stock page shows the committer's user name in each tooltip.
    person = {"name": commit.author, "username": commit.username or commit.author}
    return {
        "author": person,
        "committer": person,
        "id": commit.sha,
        "message": commit.subject,
        "timestamp": commit.date.isoformat() if commit.date else "",
        "url": f"{repository_url}/commit/{commit.sha}",
    }


class Charts:
    """One suite's charts. A chart's axis is labelled with its first point's unit, so the rest follow that."""

    def __init__(self, earlier: Iterable[Mapping[str, Any]]) -> None:
        self._units: dict[tuple[str, str], str] = {}
        for entry in earlier:
            for point in entry["benches"]:
                unit = str(point.get("unit", ""))
                self._units.setdefault((point["name"], parse_unit(unit).base), unit)

    def points(self, run: Run) -> list[_Point]:
        if run.tool in STATISTICS and run.tool not in _SCALING_TOOLS:
            self._units = {}
        measured = [result for result in run.results if result.status is Status.OK]
        if run.tool == "go":
            return list(self._go(measured))
        if run.tool not in STATISTICS:
            return [self._point(result, _full_name(result)) for result in measured]
        main = [result for result in measured if result.printed_unit is not None]
        if run.tool == "googlecpp":
            return list(self._googlecpp(main))
        if run.tool == "pytest":
            return [_pytest(result) for result in main if _mean(result)]
        as_mean = STATISTICS[run.tool] == "mean"
        return [
            self._point(one, one.renamed_from or one.name, _mean(one) if as_mean else None) for one in main
        ]

    def _point(self, result: Result, name: str, value: float | None = None, printed: str = "") -> _Point:
        printed = self._units.setdefault((name, result.unit), printed or result.printed_unit or result.unit)
        unit = parse_unit(printed)
        figure = unit.from_base((result.value or 0.0) if value is None else value)
        point: _Point = {"name": name, "value": figure, "unit": printed}
        if result.printed_range and printed == result.printed_unit:
            point["range"] = result.printed_range
        elif result.low is not None and result.high is not None:
            point["range"] = f"± {unit.from_base(result.high - result.low) / 2:.4g}"
        if result.extra:
            point["extra"] = result.extra
        return point

    def _go(self, results: list[Result]) -> Iterator[_Point]:
        cases: defaultdict[str, list[Result]] = defaultdict(list)
        for result in results:
            cases[result.name].append(result)
        for name, metrics in cases.items():
            if name.endswith(" - ns/op") and name.removesuffix(" - ns/op") in cases:
                continue  # An imported restatement, which its case gives again.
            for result in sorted(metrics, key=lambda result: result.metric != TIME):
                unit = result.printed_unit or result.metric
                if len(metrics) == 1 or result.metric == TIME:
                    yield self._point(result, name, printed=unit)
                if len(metrics) > 1:
                    yield self._point(result, f"{name} - {unit}", printed=unit)

    def _googlecpp(self, results: list[Result]) -> Iterator[_Point]:
        imported = {result.name for result in results}
        for result in results:
            repeated = result.statistic == "median" and result.better is not Better.UNKNOWN
            if result.samples or not repeated:
                yield self._point(result, result.name)
            if repeated:
                aggregates = {"mean": result.mean, "median": result.value, "stddev": _deviation(result)}
                for aggregate, value in aggregates.items():
                    if value is not None and (name := f"{result.name}_{aggregate}") not in imported:
                        yield self._point(result, name, value)


def _full_name(result: Result) -> str:
    is_main = result.metric == TIME or result.printed_unit is not None
    return result.name if is_main else f"{result.name} - {result.metric}"


def _mean(result: Result) -> float:
    return (result.value or 0.0) if result.mean is None else result.mean


def _deviation(result: Result) -> float | None:
    if len(result.samples) > 1:
        return stdev(result.samples)
    return None if result.high is None or result.value is None else result.high - result.value


def _pytest(result: Result) -> _Point:
    mean = _mean(result)
    extra = result.extra or f"mean: {mean:.6g} sec"
    point: _Point = {"name": result.name, "value": 1 / mean, "unit": "iter/sec", "extra": extra}
    return point | ({"range": result.printed_range} if result.printed_range else {})
