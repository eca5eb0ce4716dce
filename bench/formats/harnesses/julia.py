"""Julia: `BenchmarkTools.save` of groups, trials or estimates, and PkgBenchmark's `writeresults`."""

import json
import re
from collections.abc import Iterator
from statistics import fmean, median
from typing import Any

from pydantic import Field, ValidationError

from bench.formats.kinds import JsonFormat, Number, Shape, first, has
from bench.formats.rows import Row, machine, numbered
from bench.formats.source import Source, invalid, plain_json

ESTIMATE = "estimate"
"""The file doesn't say whether a TrialEstimate is a minimum, a median or a mean."""

_KINDS = ("BenchmarkGroup", "Trial", "TrialEstimate")


class _Group(Shape):
    data: dict[str, Any]


class _Allocations(Shape):
    memory: Number | None = None
    allocs: Number | None = None


class _Estimate(_Allocations):
    time: Number


class _Trial(_Allocations):
    times: list[float] = Field(min_length=1)


class _PkgBenchmark(Shape):
    benchmarkgroup: str
    vinfo: str = ""


def read(document: Any, source: Source) -> Iterator[Row]:
    facts = {}
    if isinstance(document, dict):
        package = _PkgBenchmark.model_validate(document)
        if cpu := re.search(r"^ *+CPU: (.+)", package.vinfo, re.MULTILINE):
            facts = machine(cpu[1].strip().removesuffix(":"))
        try:
            document, _ = source.decode(plain_json(package.benchmarkgroup))
        except json.JSONDecodeError as error:
            raise source.error(f"at benchmarkgroup, character {error.pos}: invalid JSON") from None
    has_versions = isinstance(first(document), dict) and isinstance(document[-1], list)
    nodes = document[-1] if has_versions else [document]
    return numbered(row for node in nodes for row in _walk(node, Row("", unit="ns", facts=facts), source))


def _walk(node: Any, case: Row, source: Source) -> Iterator[Row]:
    place = case.name or "the top"
    if first(node) not in _KINDS or len(node) != 2:
        raise source.error(f"at {place}: expected a {', '.join(_KINDS)}; save what `run` returns")
    kind, fields = node
    try:
        if kind == "BenchmarkGroup":
            for key, child in _Group.model_validate(fields).data.items():
                yield from _walk(
                    child, case._replace(name=f"{case.name}/{key}" if case.name else key), source
                )
        else:
            # A result saved outside any group has no name, and its file's name often holds a date.
            yield from _figures(case._replace(name=case.name or "benchmark"), kind, fields)
    except ValidationError as error:
        raise invalid(source.origin, error, place) from None


def _figures(case: Row, kind: str, fields: Any) -> Iterator[Row]:
    result = (_Trial if kind == "Trial" else _Estimate).model_validate(fields)
    if isinstance(result, _Trial):
        times = result.times
        yield case._replace(value=median(times), statistic="median", mean=fmean(times), samples=times)
    else:
        yield case._replace(value=result.time, statistic=ESTIMATE)
    for metric, value, unit in (("memory", result.memory, "B"), ("allocations", result.allocs, "allocs")):
        if value is not None:
            yield case.beside(metric, value, unit)._replace(statistic="minimum")


def _matches(document: Any) -> bool:
    head = first(document)
    return has(document, "benchmarkgroup") or has(head, "Julia") or head in _KINDS


FORMAT = JsonFormat("the JSON of BenchmarkTools.save or PkgBenchmark", _matches, read)
