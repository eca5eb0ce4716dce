"""Commands: hyperfine's `--export-json`."""

from collections.abc import Iterator
from statistics import median
from typing import Any

from bench.formats.kinds import JsonFormat, Number, Shape, first, has
from bench.formats.rows import Row, numbered
from bench.formats.source import Source
from bench.model import Status


class _Command(Shape):
    command: str
    mean: Number
    median: Number | None = None
    user: Number | None = None
    system: Number | None = None
    times: list[float] | None = None
    exit_codes: list[int | None] | None = None
    parameters: dict[str, str] | None = None


class _File(Shape):
    results: list[_Command]


def read(document: Any, _: Source) -> Iterator[Row]:
    return numbered(row for command in _File.model_validate(document).results for row in _rows(command))


def _rows(command: _Command) -> Iterator[Row]:
    scope = ", ".join(f"{name}={value}" for name, value in (command.parameters or {}).items())
    row = Row(command.command, command.mean, scope=scope)
    if failures := [code for code in command.exit_codes or () if code != 0]:
        cause = "a signal" if failures[0] is None else f"exit status {failures[0]}"
        yield row._replace(status=Status.ERROR, message=f"{len(failures)} of its runs ended with {cause}")
        return
    middle = median(command.times) if command.times else command.median
    if middle is not None:
        row = row._replace(value=middle, statistic="median", mean=command.mean, samples=command.times or ())
    yield row.unjudged_if_zero()
    if command.user is not None and command.system is not None:
        yield row.beside("cpu_time", command.user + command.system, "s")


def _matches(document: Any) -> bool:
    return has(document, "results") and has(first(document["results"]), "command")


FORMAT = JsonFormat("the JSON of hyperfine's --export-json", _matches, read)
