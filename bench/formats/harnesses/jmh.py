"""Java: JMH's `-rf json`."""

import json
from collections.abc import Iterator
from statistics import median
from typing import Any

from pydantic import Field, TypeAdapter

from bench.formats.kinds import JsonFormat, Number, Shape, first, has
from bench.formats.rows import Row, numbered
from bench.formats.source import Source
from bench.model import Better


class _Metric(Shape):
    score: Number
    unit: str = Field(alias="scoreUnit")
    forks: list[list[float]] = Field([], alias="rawData")


class _Benchmark(Shape):
    benchmark: str
    mode: str = ""
    threads: int = 1
    params: dict[str, str] | None = None
    primary: _Metric = Field(alias="primaryMetric")
    secondary: dict[str, _Metric] = Field({}, alias="secondaryMetrics")


def read(document: Any, _: Source) -> Iterator[Row]:
    benchmarks = TypeAdapter(list[_Benchmark]).validate_python(document)
    # Throughput and average time are two metrics of one case, so they are no namesakes.
    for rates in (True, False):
        yield from numbered(row for one in benchmarks if (one.mode == "thrpt") == rates for row in _rows(one))


def _rows(benchmark: _Benchmark) -> Iterator[Row]:
    name = benchmark.benchmark
    if benchmark.params is not None:
        name += f" ( {json.dumps(benchmark.params, separators=(',', ':'), ensure_ascii=False)} )"
    scope = f"threads={benchmark.threads}"
    case = Row(name, scope=f"{benchmark.mode}, {scope}" if benchmark.mode in ("sample", "ss") else scope)
    yield _figure(case, benchmark.primary)
    for label, metric in benchmark.secondary.items():
        # Profilers' figures grow with the work done, except those normalised to one operation.
        better = None if label.endswith(".norm") else Better.UNKNOWN
        yield _figure(case, metric)._replace(metric=label.removeprefix("·"), better=better)


def _figure(case: Row, metric: _Metric) -> Row:
    if samples := [value for fork in metric.forks for value in fork]:
        case = case._replace(statistic="median", mean=metric.score, samples=samples)
    return case._replace(value=median(samples) if samples else metric.score, unit=metric.unit)


FORMAT = JsonFormat(
    "the JSON of JMH's -rf json", lambda document: has(first(document), "primaryMetric"), read
)
