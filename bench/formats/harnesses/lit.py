"""LLVM: the JSON of `lit -o`, with the metrics of the LLVM test suite."""

from collections.abc import Iterator
from typing import Any

from bench.formats.kinds import JsonFormat, Shape, first, has
from bench.formats.rows import REPORTED, Row, numbered
from bench.formats.source import Source
from bench.model import Better, Status

_STATUSES = {
    **dict.fromkeys(("PASS", "FLAKYPASS", "FIXED"), Status.OK),
    **dict.fromkeys(("UNSUPPORTED", "SKIPPED", "EXCLUDED", "XFAIL", "NOCHANGE"), Status.SKIPPED),
    "TIMEOUT": Status.TIMEOUT,
}


class _Test(Shape):
    name: str
    code: str
    elapsed: float | None = None
    output: str | None = None
    metrics: dict[str, Any] = {}  # noqa: RUF012


class _File(Shape):
    tests: list[_Test]


def read(document: Any, _: Source) -> Iterator[Row]:
    return numbered(row for test in _File.model_validate(document).tests for row in _rows(test))


def _rows(test: _Test) -> Iterator[Row]:
    case = Row(test.name, statistic=REPORTED)
    figures = {metric: value for metric, value in test.metrics.items() if type(value) in (int, float)}
    if (status := _STATUSES.get(test.code, Status.ERROR)) is not Status.OK:
        yield case._replace(status=status, message=f"{test.code}\n{(test.output or '')[-2000:]}".strip())
    elif figures:
        for metric, value in sorted(figures.items(), key=lambda figure: figure[0] != "exec_time"):
            yield _figure(case._replace(value=float(str(value))), metric, is_part=test.elapsed is None)
    elif test.elapsed is not None:
        yield case._replace(value=test.elapsed).unjudged_if_zero()


def _figure(case: Row, metric: str, *, is_part: bool) -> Row:
    if metric == "exec_time" and is_part:
        # A microbenchmark's time is in whichever unit its program chose, and the file doesn't say which.
        return case._replace(metric=metric, unit="", better=Better.LOWER)
    if metric == "exec_time":
        return case.unjudged_if_zero()
    if metric == "size" or metric.startswith("size."):
        return case._replace(metric=metric, unit="B", exact=True)
    return case._replace(metric=metric, unit="s" if metric.endswith("_time") else "")


def _matches(document: Any) -> bool:
    return has(document, "tests") and (
        "__version__" in document or has(first(document["tests"]), "code", "name")
    )


FORMAT = JsonFormat("the JSON of lit's -o", _matches, read)
