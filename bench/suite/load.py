"""Find and validate a suite file. Nothing in it is evaluated here: that is for the workers."""

import re
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from bench.errors import InputError, suggestion
from bench.model import Shard
from bench.suite import schema
from bench.suite.rules import check_suite
from bench.suite.schema import Mistake, Suite, Where, key_of
from bench.suite.yaml_file import YamlFile

BUILTIN = "builtin:"
_BUILTIN_FOLDER = Path(__file__).parents[1] / "suites"
_RULE_HINTS = {"mute": "alert: false", "direction": "better: higher", "name": "match: NAME"}
_KINDS = {
    "bool": "true or false",
    "int": "a number",
    "float": "a number",
    "finite": "a number",
    "string": "text",
    "list": "a list",
    "tuple": "a list",
    "dict": "a mapping",
    "dataclass": "a mapping",
}


@dataclass(frozen=True)
class SuiteFile:
    path: Path
    suite: Suite
    yaml: YamlFile

    def explain(self, mistake: Mistake) -> InputError:
        return _explain(self.yaml, mistake)


def find_suite(spec: str) -> Path:
    """The absolute path that `kernelwatch.yml` or `builtin:quick` stands for."""
    if spec.startswith(BUILTIN):
        builtins = {BUILTIN + path.stem: path for path in sorted(_BUILTIN_FOLDER.glob("*.yml"))}
        if spec not in builtins:
            raise InputError(f"{spec}: no such built-in suite; {suggestion(spec, builtins)}")
        return builtins[spec]
    path = Path(spec)
    if not path.is_file():
        near = [str(other) for other in sorted(path.parent.glob("*.y*ml"))]
        advice = suggestion(spec, near) if near else "write one with `kernelwatch init`, or try builtin:quick"
        raise InputError(f"{spec}: no such suite file; {advice}")
    return path.parent.resolve() / path.name


def load_suite(path: Path, name: str) -> SuiteFile:
    """`name` is what messages call the file."""
    file = _read(path, name)
    try:
        if not _has_benchmarks(file.data):
            _validate(_without_benchmarks(file.data))
            raise Mistake(("benchmarks",), "the suite is empty; add a benchmark under `benchmarks:`")
        suite = validate_suite(file.data)
    except Mistake as mistake:
        raise _explain(file, mistake) from None
    return SuiteFile(path, suite, file)


def validate_suite(data: Any) -> Suite:
    """Raises a Mistake."""
    suite = _validate(data)
    check_suite(suite)
    return suite


def load_settings(path: Path, name: str) -> SuiteFile:
    """The file less its benchmarks, for a job that measures none of them."""
    file = _read(path, name)
    try:
        return SuiteFile(path, _validate(_without_benchmarks(file.data)), file)
    except Mistake as mistake:
        raise _explain(file, mistake) from None


def holds_rules_alone(path: Path, name: str) -> bool:
    data = _read(path, name).data
    return isinstance(data, dict) and "rules" in data and not _has_benchmarks(data)


def parse_shard(text: str) -> Shard:
    match = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise InputError(f"shard '{text}' must be I/N with I from 1 to N, such as 2/4")
    return Shard(index=int(match[1]), total=int(match[2]))


def json_schema() -> dict[str, Any]:
    described = _adapter().json_schema()
    for name, section in described["$defs"].items():
        # Pydantic leaves out the docstrings of inherited fields.
        parents: list[Any] = list(filter(is_dataclass, getattr(schema, name).__bases__))
        for parent in parents:
            for key, inherited in TypeAdapter(parent).json_schema()["properties"].items():
                section["properties"][key]["description"] = inherited["description"]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | described


@cache
def _adapter() -> TypeAdapter[Suite]:
    return TypeAdapter(Suite)


def _explain(file: YamlFile, mistake: Mistake) -> InputError:
    benchmark = f"{mistake.at[1]}: " if mistake.at[:1] == ("benchmarks",) and mistake.at[1:] else ""
    return InputError(f"{file.name}:{file.line(mistake.at)}: {benchmark}{mistake}")


def _read(path: Path, name: str) -> YamlFile:
    try:
        return YamlFile(path, name)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None


def _has_benchmarks(data: Any) -> bool:
    return isinstance(data, dict) and bool(data.get("benchmarks"))


def _without_benchmarks(data: Any) -> Any:
    return data | {"benchmarks": {}} if isinstance(data, dict) else data or {}


def _validate(data: Any) -> Suite:
    try:
        return _adapter().validate_python(data)
    except ValidationError as invalid:
        errors = [(_place(data, error), error) for error in invalid.errors()]
    # Each member of a union reports its own error: the one that got furthest is the one meant.
    at, error = max(errors, key=lambda pair: (pair[1]["type"] == "unexpected_keyword_argument", len(pair[0])))
    key = next((step for step in reversed(at) if isinstance(step, str)), "the suite")
    match error["type"]:
        case "unexpected_keyword_argument" if at[:1] == ("rules",) and key in _RULE_HINTS:
            raise Mistake(at, f"unknown key '{key}'; write `{_RULE_HINTS[key]}`")
        case "unexpected_keyword_argument":
            raise Mistake(at, f"unknown key '{key}'; {suggestion(key, _keys_beside(at))}")
        case "missing" if isinstance(error["loc"][-1], str):
            raise Mistake(at, f"'{error['loc'][-1]}' is missing from {key}")
    kinds = {_KINDS.get(other["type"].split("_")[0]) for place, other in errors if place == at}
    if key in ("tolerance", "precision"):
        kinds = {"a percentage, such as 2%"}
    elif key == "accept":
        kinds = {"a commit's hash in quotes"}
    elif key.endswith("-threshold"):
        kinds = {"a percentage of the baseline, such as 150%"}
    wanted = " or ".join(sorted(filter(None, kinds)))
    problem = f"must be {wanted}" if wanted else error["msg"].removeprefix("Input ")
    given = "empty" if error["input"] is None else f"{error['input']!r:.60}"
    raise Mistake(at, f"{key} {problem}, not {given}")


def _place(data: Any, error: ErrorDetails) -> Where:
    """An error's location without the names that pydantic gives to the members of a union."""
    at: list[str | int] = []
    for step in error["loc"]:
        if step in (data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()):
            at.append(step)
            data = data[step]
    return tuple(at)


def _keys_beside(at: Where) -> list[str]:
    section: Any
    match at[:-1]:
        case ():
            section = Suite
        case ("benchmarks", _):
            section = schema.Benchmark
        case ("rules", _):
            section = schema.Rule
        case (*_, "steps", int()):
            section = schema.Step
        case (*_, "args" | "data", _):
            section = schema.Argument
        case (*_, "source", int()):
            section = schema.Source
        case (*_, "expect", _):
            section = schema.Expectation
        case (*_, last):
            section = {"init": schema.Origin, "source": schema.Source, "work": schema.Work}.get(
                str(last), schema.Call
            )
    return [key_of(field.name) for field in fields(section)]
