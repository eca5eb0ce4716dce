"""CUDA: nvbench's `--json`. Each GPU model is a testbed."""

import math
from collections.abc import Iterator
from typing import Any

from bench.formats.kinds import JsonFormat, Shape, has
from bench.formats.rows import Row, around, numbered
from bench.formats.source import Source
from bench.model import Status

# The first of these that a state has is its time.
_TIMES = ("nv/cold/time/gpu", "nv/cpu_only/time/cpu", "nv/batch/time/gpu")
_OTHER_FIGURES = {
    "nv/cold/time/cpu/mean": ("cpu_time", "s"),
    "nv/batch/time/gpu/mean": ("batch_time", "s"),
    "nv/cold/bw/item_rate": ("throughput", "1/s"),
    "nv/cold/bw/global/bytes_per_second": ("bandwidth", "B/s"),
    "nv/cpu_only/bw/item_rate": ("throughput", "1/s"),
    "nv/cpu_only/bw/global/bytes_per_second": ("bandwidth", "B/s"),
}


class _Value(Shape):
    name: str
    type: str = "string"
    value: str | None = None

    def number(self) -> float:
        try:
            return float(self.value or "nan")
        except ValueError:
            return math.nan


class _Summary(Shape):
    tag: str
    data: list[_Value] | None = None


class _State(Shape):
    name: str
    device: int | None = None
    axis_values: list[_Value] | None = None
    summaries: list[_Summary] | None = None
    is_skipped: bool = False
    skip_reason: str = ""


class _Benchmark(Shape):
    name: str
    states: list[_State]


class _Device(Shape):
    id: int
    name: str


class _File(Shape):
    devices: list[_Device] | None
    benchmarks: list[_Benchmark]


def read(document: Any, _: Source) -> Iterator[Row]:
    file = _File.model_validate(document)
    devices: dict[int | None, dict[str, str]] = {one.id: {"device": one.name} for one in file.devices or ()}
    return numbered(
        row
        for benchmark in file.benchmarks
        for state in benchmark.states
        for row in _rows(_case(benchmark.name, state, devices.get(state.device, {})), state)
    )


def _case(benchmark: str, state: _State, facts: dict[str, str]) -> Row:
    place = state.name.removeprefix(f"Device={state.device}").strip()
    return Row(
        f"{benchmark}[{place}]" if place else benchmark,
        scope=f"Device={state.device}",
        facts=facts,
        benchmark=benchmark,
        axes={axis.name: _axis_value(axis) for axis in state.axis_values or ()},
    )


def _axis_value(axis: _Value) -> int | float | str:
    if axis.type == "string" or not math.isfinite(number := axis.number()):
        return axis.value or ""
    return int(number) if axis.type == "int64" else number


def _rows(case: Row, state: _State) -> Iterator[Row]:
    if state.is_skipped:
        # nvbench reports an exception as a skip.
        status = Status.ERROR if state.skip_reason.startswith("Unexpected error") else Status.SKIPPED
        yield case._replace(status=status, message=state.skip_reason)
        return
    figures = {
        summary.tag: value.number()
        for summary in state.summaries or ()
        for value in summary.data or ()
        if value.name == "value"
    }
    time = next((tag for tag in _TIMES if f"{tag}/mean" in figures), _TIMES[0])
    mean = figures.get(f"{time}/mean", math.nan)
    if (middle := figures.get(f"{time}/median")) is not None:
        case = case._replace(value=middle, statistic="median", mean=mean)
    else:
        case = case._replace(value=mean)
    yield case._replace(spread=around(case.value, mean * figures.get(f"{time}/stdev/relative", math.nan)))
    for tag, (metric, unit) in _OTHER_FIGURES.items():
        if tag in figures and tag != f"{time}/mean":
            yield case.beside(metric, figures[tag], unit)


FORMAT = JsonFormat(
    "the JSON of nvbench's --json", lambda document: has(document, "devices", "benchmarks"), read
)
