"""JavaScript: `vitest bench`, with `--outputJson` or as it prints its tables."""

import math
import re
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from bench.formats.kinds import JsonFormat, Number, Shape, TextFormat, first, has
from bench.formats.rows import Row, around, grouped_number, numbered
from bench.formats.source import Source

_HEADING = r"^ ++name ++hz ++min ++max ++mean ++p75 "
_GROUP = re.compile(r" *+[✓❯×] (.+)")
_DURATION = re.compile(r"(?: \(\d++\))?(?: \d++m?s)?$")
_FIGURES = re.compile(r"(\d[\d,.]*+)(?: \d[\d,.]*+){7} ±(\d[\d.]*+)% \d++(?: fastest| slowest)?$")


class _Benchmark(Shape):
    name: str
    mean: Number | None = None
    median: Number | None = None
    moe: Number = math.nan
    samples: list[float] = []  # noqa: RUF012


class _Group(Shape):
    name: str = Field(alias="fullName")
    benchmarks: list[_Benchmark]


class _Module(Shape):
    groups: list[_Group]


class _File(Shape):
    files: list[_Module]


def read_json(document: Any, _: Source) -> Iterator[Row]:
    groups = (group for module in _File.model_validate(document).files for group in module.groups)
    return numbered(_row(group, benchmark) for group in groups for benchmark in group.benchmarks)


def _row(group: _Group, benchmark: _Benchmark) -> Row:
    case = Row(f"{group.name} > {benchmark.name}", unit="ms")
    if benchmark.mean is None:
        return case.failed("the benchmark threw")
    if not benchmark.median:  # It is zero where a call takes less than the clock's tick.
        return case._replace(value=benchmark.mean, spread=around(benchmark.mean, benchmark.moe))
    return case._replace(
        value=benchmark.median, statistic="median", mean=benchmark.mean, samples=benchmark.samples
    )


def read_text(source: Source) -> Iterator[Row]:
    source.note("Vitest prints no table for a group in which a benchmark threw; --outputJson has them all")
    # It prints some tables twice.
    return numbered({(row.name, row.value): row for row in _printed(source)}.values())


def _printed(source: Source) -> Iterator[Row]:
    group = ""
    for number, line in source.lines():
        if heading := _GROUP.fullmatch(line):
            group = _DURATION.sub("", heading[1], count=1)
        elif group and line.lstrip().startswith("· "):
            words = line.split()
            if not (figures := _FIGURES.search(" ".join(words[-11:]))):
                raise source.error("this line's figures are incomplete; is the file cut short?", number)
            name = " ".join(words[1 : -len(figures[0].split())])
            # The rate has more digits than the printed mean.
            mean = 1000 / rate if (rate := grouped_number(figures[1])) else math.nan
            yield Row(f"{group} > {name}", mean, "ms", spread=around(mean, mean * float(figures[2]) / 100))


JSON = JsonFormat(
    "the JSON of Vitest's --outputJson",
    lambda document: has(document, "files") and has(first(document["files"]), "groups"),
    read_json,
)
TEXT = TextFormat("its tables", _HEADING, read_text)
