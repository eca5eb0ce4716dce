""".NET: BenchmarkDotNet's JSON exporters."""

from collections.abc import Iterator
from typing import Any

from pydantic import ConfigDict
from pydantic.alias_generators import to_pascal

from bench.formats.kinds import JsonFormat, Number, Shape, has
from bench.formats.rows import Row, machine, numbered
from bench.formats.source import Source
from bench.model import Status


class _Pascal(Shape):
    model_config = ConfigDict(alias_generator=to_pascal)


class _Statistics(_Pascal):
    mean: Number
    median: Number | None = None
    original_values: list[float] | None = None


class _Memory(_Pascal):
    bytes_allocated_per_operation: Number | None = None


class _Benchmark(_Pascal):
    full_name: str | None = None
    namespace: str | None = None
    type: str = ""
    method: str = ""
    parameters: str = ""
    display_info: str = ""
    statistics: _Statistics | None = None
    memory: _Memory | None = None

    @property
    def name(self) -> str:
        """Older releases write only its parts."""
        path = ".".join(filter(None, (self.namespace, self.type, self.method)))
        return self.full_name or (f"{path}({self.parameters})" if self.parameters else path)


class _Host(_Pascal):
    processor_name: str | dict[str, Any] | None = None
    """Older releases write the lazy value that holds it."""
    logical_core_count: int | None = None


class _File(_Pascal):
    host_environment_info: _Host | None = None
    benchmarks: list[_Benchmark]


def _rows(file: _File) -> Iterator[Row]:
    host = file.host_environment_info or _Host()
    cpu = host.processor_name.get("Value") if isinstance(host.processor_name, dict) else host.processor_name
    facts = machine(cpu and str(cpu), host.logical_core_count)
    for benchmark in file.benchmarks:
        job = benchmark.display_info.partition(": ")[2].partition(" [")[0]
        # A job that the user didn't name is called Job-XXXXXX, at random, before its settings.
        scope = job.partition("(")[2].removesuffix(")") if job.startswith("Job-") else job
        case = Row(benchmark.name, unit="ns", scope=scope, facts=facts)
        if not (stats := benchmark.statistics):
            yield case._replace(status=Status.ERROR, message="BenchmarkDotNet has no measurements for it")
            continue
        if stats.median is None:
            yield case._replace(value=stats.mean).unjudged_if_zero()
        else:
            samples = stats.original_values or ()
            row = case._replace(value=stats.median, statistic="median", mean=stats.mean, samples=samples)
            yield row.unjudged_if_zero()
        if benchmark.memory and benchmark.memory.bytes_allocated_per_operation is not None:
            yield case.beside("memory", benchmark.memory.bytes_allocated_per_operation, "B")


def read(document: Any, _: Source) -> Iterator[Row]:
    return numbered(_rows(_File.model_validate(document)))


FORMAT = JsonFormat(
    "the JSON of BenchmarkDotNet's --exporters json", lambda document: has(document, "Benchmarks"), read
)
