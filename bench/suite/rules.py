"""Which keys of a suite go together, and which values they take."""

import re
from dataclasses import MISSING, fields
from typing import Any

from bench.suite.schema import (
    Argument,
    Benchmark,
    Expectation,
    Launch,
    Mistake,
    Origin,
    Source,
    Step,
    Suite,
    Where,
    key_of,
)

_LAUNCH = {"kernel", "global", "cover", "groups", "grid", "local", "block", "shared", "offset", "args"}
_ANY_CASE = {"params", "matrix", "where", "timeout", "budget", "tolerance", "alert", "renamed-from"}
_ON_DEVICE = _ANY_CASE | {
    *("source", "include", "defines", "options", "requires", "args", "data", "inputs", "cache"),
    *("expect", "work", "baseline", "precision", "allow"),
}
# Each kind of section is named by one key, and takes these others.
_BENCHMARKS = {
    "kernel": _ON_DEVICE | _LAUNCH,
    "steps": _ON_DEVICE,
    "host": _ON_DEVICE,
    "command": _ANY_CASE | {"build", "tool", "trace"},
    "python": _ANY_CASE | {"interpreter", "expect", "work", "precision"},
}
_STEPS = {
    "kernel": _LAUNCH,
    "repeat": {"index", "steps"},
    "while": {"index", "steps", "limit"},
    "swap": set(),
    "fill": set(),
    "upload": {"pinned"},
    "download": {"pinned"},
}
_FEATURES = ("fp64", "fp16", "images")
_VALUES = {
    "local": {"shape"},
    "value": {"type"},
    "sampler": {"address", "normalized"},
    "within": {"offset", "shape"},
    "nullptr": set(),
}


def percentage(text: str) -> float:
    """'2%' as 0.02. Raises ValueError for anything but a percentage over 0 and up to 100."""
    number, sign, rest = text.strip().partition("%")
    if not sign or rest or not 0 < float(number) <= 100:
        raise ValueError(text)
    return float(number) / 100


def check_suite(suite: Suite) -> None:
    for name, benchmark in suite.benchmarks.items():
        _check_benchmark(("benchmarks", name), benchmark)


def _check_benchmark(at: Where, benchmark: Benchmark) -> None:
    if not str(at[-1]).strip():
        raise Mistake(at, "a benchmark needs a name")
    _kind(at, benchmark, _BENCHMARKS)
    for place, step in benchmark.walk(at):
        _check_step(place, step)
    for place, launch in benchmark.launches(at):
        _check_launch(place, launch, benchmark.is_cuda)
    if benchmark.source is None and (benchmark.host or benchmark.launches(at)):
        raise Mistake(at, "'source' is missing; name the file that holds the kernel")
    if benchmark.python and not re.fullmatch(r".+\.py:[\w{}]+", benchmark.python):
        raise Mistake((*at, "python"), f"python must be FILE.py:FUNCTION, not '{benchmark.python}'")
    for source in benchmark.sources:
        _check_source((*at, "source"), source)
    for section, arguments in (("args", benchmark.args), ("data", benchmark.data)):
        for name, argument in arguments.items():
            if isinstance(argument, Argument):
                _check_argument((*at, section, name), argument)
    for name, expectation in benchmark.expect.items():
        if isinstance(expectation, Expectation):
            _one_of((*at, "expect", name), expectation, ("want", "file", "call"))
    for need in benchmark.requires:
        if need not in _FEATURES and not need.startswith("cl_"):
            advice = f"choose from {', '.join(_FEATURES)}, or an extension's whole name"
            raise Mistake((*at, "requires"), f"unknown requirement '{need}'; {advice}")
    for name in benchmark.params.keys() & benchmark.matrix.keys():
        raise Mistake((*at, "params", name), f"'{name}' is in both params and matrix; remove one")
    for name in benchmark.args.keys() & benchmark.data.keys():
        raise Mistake((*at, "args", name), f"'{name}' is in both args and data; remove one")
    for key, seconds in (("timeout", benchmark.timeout), ("budget", benchmark.budget)):
        if seconds is not None and not 0 < seconds <= 86400:
            raise Mistake((*at, key), f"{key} must be over 0 and at most 86400 seconds, not {seconds:g}")
    for key, text in (("tolerance", benchmark.tolerance), ("precision", benchmark.precision)):
        try:
            percentage("1%" if text is None else text)
        except ValueError:
            raise Mistake(
                (*at, key), f"{key} must be a percentage over 0, such as 2%, not '{text}'"
            ) from None


def _check_source(at: Where, source: Source) -> None:
    if source.name and not source.extract:
        raise Mistake(at, "'name' picks a string literal; add `extract`, such as cpp-raw-string")
    if source.extract in ("c-string", "python-string") and not source.name:
        raise Mistake(at, f"{source.extract} needs a 'name': the literal's variable, or a kernel in it")


def _check_step(at: Where, step: Step) -> None:
    kind = _kind(at, step, _STEPS)
    if kind in ("repeat", "while") and not step.steps:
        raise Mistake(at, f"'{kind}' needs `steps:` to repeat")
    for name, argument in step.args.items():
        if isinstance(argument, Argument):
            if not _given(argument) & _VALUES.keys():
                raise Mistake(
                    (*at, "args", name), f"declare the buffer '{name}' under `data:`, and name it here"
                )
            _check_argument((*at, "args", name), argument)


def _check_launch(at: Where, launch: Launch, is_cuda: bool) -> None:
    size = _one_of(at, launch, ("global", "cover", "groups", "grid"))
    if _given(launch) & {"local", "block"}:
        _one_of(at, launch, ("local", "block"))
    elif is_cuda or size == "grid":
        raise Mistake(at, f"'{size}' needs 'block', the number of threads in a block")
    elif size != "global":
        raise Mistake(at, "'cover' and 'groups' need 'local', the work-group's size")
    if launch.shared and not is_cuda:
        raise Mistake((*at, "shared"), "'shared' is for CUDA; in OpenCL, declare an argument as `local`")
    if launch.offset is not None and is_cuda:
        raise Mistake((*at, "offset"), "'offset' is for OpenCL; CUDA has no global offset")


def _check_argument(at: Where, argument: Argument) -> None:
    if _given(argument) & _VALUES.keys():
        if _kind(at, argument, _VALUES) == "local" and argument.shape is None:
            raise Mistake(at, "local memory needs a 'shape'")
        if argument.address.endswith("repeat") and not argument.normalized:
            raise Mistake((*at, "address"), f"a sampler can {argument.address} only with `normalized: true`")
    elif stray := sorted(_given(argument) & {"offset", "address"}):
        needed = "within" if stray[0] == "offset" else "sampler"
        raise Mistake((*at, stray[0]), f"'{stray[0]}' has no meaning without '{needed}'")
    elif argument.shape is None and argument.like is None and argument.init is None:
        raise Mistake(at, f"'{at[-1]}' needs a 'shape' to be a buffer, or a 'value' to be a scalar")
    if isinstance(argument.init, Origin):
        _one_of((*at, "init"), argument.init, ("file", "call"))


def _given(section: Any) -> set[str]:
    return {
        key_of(field.name)
        for field in fields(section)
        if getattr(section, field.name)
        != (field.default if field.default_factory is MISSING else field.default_factory())
    }


def _one_of(at: Where, section: Any, keys: tuple[str, ...]) -> str:
    given = [key for key in keys if key in _given(section)]
    if not given:
        raise Mistake(at, f"one of these keys is needed: {', '.join(keys)}")
    if given[1:]:
        raise Mistake((*at, given[1]), f"'{given[0]}' and '{given[1]}' exclude each other; remove one")
    return given[0]


def _kind(at: Where, section: Any, kinds: dict[str, set[str]]) -> str:
    kind = _one_of(at, section, tuple(kinds))
    for key in sorted(_given(section) - kinds[kind] - {kind}):
        raise Mistake((*at, key), f"'{key}' has no meaning beside '{kind}'; remove it")
    return kind
