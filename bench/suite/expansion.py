"""From benchmarks to cases: the matrix, its params and its constraint."""

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any

from bench.suite.cases import Case, Setting, label
from bench.suite.expressions import Scope
from bench.suite.schema import Benchmark, Mistake, Suite, Where, listed

MAX_CASES = 10_000
MAX_COMBINATIONS = 200_000
"""Before `where` thins them out."""


def expand(suite: Suite, context: Mapping[str, Any]) -> list[Case]:
    """`context` holds what the benchmarks' back end offers them, such as `device`."""
    cases: dict[str, Case] = {}
    for name, benchmark in suite.benchmarks.items():
        found = list(_cases(name, benchmark, context))
        for case in found:
            if case.name in cases:
                raise Mistake(
                    (*case.at, "matrix"), f"two cases are named {case.name}; remove the repeated value"
                )
            cases[case.name] = case
        if len(cases) > MAX_CASES:
            raise _too_many(found[0].at, len(cases))
    return list(cases.values())


def case_scope(benchmark: Benchmark, axes: Mapping[str, Any], context: Mapping[str, Any], at: Where) -> Scope:
    scope = Scope({**context, **axes})
    for name, value in benchmark.params.items():
        scope |= {name: scope.value_or_text(value, (*at, "params", name))}
    return scope


def _cases(name: str, benchmark: Benchmark, context: Mapping[str, Any]) -> Iterator[Case]:
    at: Where = ("benchmarks", name)
    axes = _axes(benchmark, context, at)
    count = math.prod(map(len, axes.values()))
    if benchmark.where is True and count > MAX_CASES:
        raise _too_many(at, count)
    if count > MAX_COMBINATIONS:
        problem = f"{count:,} combinations before `where` thins them out; the limit is {MAX_COMBINATIONS:,}"
        raise Mistake((*at, "matrix"), f"the matrix has {problem}")
    any_left = False
    for combination in itertools.product(*axes.values()):
        chosen = dict(zip(axes, combination, strict=True))
        scope = case_scope(benchmark, chosen, context, at)
        if all(scope.holds(condition, (*at, "where")) for condition in listed(benchmark.where)):
            any_left = True
            suffix = ",".join(f"{axis}={label(value)}" for axis, value in chosen.items())
            commands = {"build": benchmark.build, "command": benchmark.command}
            yield Case(
                f"{name}[{suffix}]" if suffix else name,
                name,
                chosen,
                commands={key: scope.text(text, (*at, key)) for key, text in commands.items() if text},
            )
    if not any_left:
        yield Case(name, name, {}, skipped=f"`where` does not hold here: {benchmark.where}")


def _axes(benchmark: Benchmark, context: Mapping[str, Any], at: Where) -> dict[str, tuple[Setting, ...]]:
    scope, per_case = Scope(context), set(benchmark.matrix)
    for name, value in benchmark.params.items():
        if per_case & scope.names(value):
            per_case.add(name)
        else:
            scope |= {name: scope.value_or_text(value, (*at, "params", name))}
    axes = {}
    for axis, values in benchmark.matrix.items():
        axes[axis] = tuple(listed(scope.value_or_text(values, (*at, "matrix", axis))))
        if not axes[axis]:
            raise Mistake((*at, "matrix", axis), f"the axis '{axis}' has no values; give it one or remove it")
    return axes


def _too_many(at: Where, count: int) -> Mistake:
    return Mistake(
        (*at, "matrix"), f"the suite expands to {count:,} cases or more; the limit is {MAX_CASES:,}"
    )
