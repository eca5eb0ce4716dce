"""Python: pytest-benchmark's `--benchmark-json`, and its saved runs."""

from collections.abc import Iterator
from typing import Any

from bench.formats.kinds import JsonFormat, Number, Shape, first, has
from bench.formats.rows import Row, machine, numbered
from bench.formats.source import Source


class _Stats(Shape):
    mean: Number
    median: Number | None = None
    q1: Number | None = None
    q3: Number | None = None
    rounds: int = 0
    data: list[float | str] | None = None


class _Benchmark(Shape):
    fullname: str
    stats: _Stats


class _Cpu(Shape):
    brand_raw: str | None = None
    brand: str | None = None
    count: int | None = None


class _Machine(Shape):
    cpu: _Cpu | None = None
    python_implementation: str = "Python"
    python_version: str = ""


class _File(Shape):
    machine_info: _Machine | None = None
    benchmarks: list[_Benchmark]


def _rows(file: _File) -> Iterator[Row]:
    host = file.machine_info or _Machine()
    facts = machine(host.cpu.brand_raw or host.cpu.brand, host.cpu.count) if host.cpu else {}
    for benchmark in file.benchmarks:
        stats = benchmark.stats
        samples = [value for value in stats.data or () if isinstance(value, float)]
        yield Row(
            benchmark.fullname,
            stats.mean if stats.median is None else stats.median,
            statistic="mean" if stats.median is None else "median",
            mean=stats.mean,
            # People trim `data` to keep the file small, and what is left doesn't stand for the run.
            samples=samples if len(samples) >= stats.rounds else (),
            spread=None if stats.q1 is None or stats.q3 is None else (stats.q1, stats.q3),
            scope=f"{host.python_implementation} {host.python_version}".strip(),
            facts=facts,
        )


def read(document: Any, _: Source) -> Iterator[Row]:
    return numbered(_rows(_File.model_validate(document)))


def _matches(document: Any) -> bool:
    return has(document, "benchmarks") and (
        "machine_info" in document or has(first(document["benchmarks"]), "stats")
    )


FORMAT = JsonFormat("the JSON of pytest's --benchmark-json", _matches, read)
