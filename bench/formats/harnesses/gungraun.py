"""Rust: Gungraun, formerly Iai-Callgrind, as text or with `--output-format json`."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import AliasPath, Field, TypeAdapter

from bench.formats.harnesses.iai import INSTRUCTIONS, count
from bench.formats.harnesses.rust import lines_by_target
from bench.formats.kinds import JsonFormat, Shape, TextFormat, has
from bench.formats.rows import Row, numbered
from bench.formats.source import Mentions, Source

# The arguments follow the id. They are cut to fit, and are no part of the case's identity.
_CASE = re.compile(r"(\w++(?:::\w++){2,}+)(?: (\w++)(?::.*)?| .*)?")
_TOOL = re.compile(r"[ |=]{2}={7} ([A-Z-]++) =++")
_FIGURE = r"[ |] (\w[\w +-]*+): *+(\d[\d.]*+|N/A)\|(?:\d[\d.]*+|N/A) *+\("
_FAILURE = re.compile(r"Error(?: running '| in )")
_MAIN_TOOLS = ("", "callgrind", "cachegrind")
_LABELS = {"Ir": "Instructions", "TotalRW": "Total read+write", "L1hits": "L1 Hits", "LLhits": "LL Hits"}
_WORD_START = re.compile(r"(?<=[a-z\d])(?=[A-Z][a-zA-Z])")


def read_text(source: Source) -> Iterator[Row]:
    return numbered(_printed(source))


def _printed(source: Source) -> Iterator[Row]:
    name, tool, is_own, running = "", "", True, False
    unmeasured = Mentions()
    for _, line, _ in lines_by_target(source):
        if case := _CASE.fullmatch(line):
            if running:  # No failure, since another harness's line may look like a case.
                unmeasured.add(name)
            name, tool, is_own, running = " ".join(filter(None, case.groups())), "", True, True
        elif heading := _TOOL.fullmatch(line):
            tool, is_own = heading[1], True
        elif line[2:].startswith(("## ", "Comparison with ")):
            # Each thread's share comes before the total, and a comparison restates other cases' figures.
            is_own = line[2:] == "## Total"
        elif name and is_own and (figure := re.match(_FIGURE, line)) and figure[2] != "N/A":
            running = False
            yield _row(name, tool, figure[1], float(figure[2]))
        elif running and (failure := _FAILURE.search(line)):
            running = False
            yield Row(name, unit=INSTRUCTIONS).failed(line[failure.start() :])
    if running:
        yield Row(name, unit=INSTRUCTIONS).failed("the output ends before this benchmark does")
    if unmeasured:
        source.note(f"no figures follow {unmeasured}; a failure shows only with `cargo bench 2>&1`")


def _row(name: str, tool: str, label: str, value: float) -> Row:
    """Several of Valgrind's tools count `Errors`."""
    return count(name, label if tool.lower() in _MAIN_TOOLS else f"{tool} {label}", value)


class _Figure(Shape):
    metrics: dict[str, dict[str, float] | list[dict[str, float]]]
    """`Left` is this run's, `Right` the one before, and `Both` lists the two."""

    @property
    def values(self) -> list[float]:
        new = self.metrics.get("Left") or self.metrics.get("Both") or {}
        return list((new[0] if isinstance(new, list) else new).values())


class _Profile(Shape):
    tool: str
    summary: dict[str, dict[str, _Figure]] | str = Field(
        validation_alias=AliasPath("summaries", "total", "summary")
    )


class _Summary(Shape):
    module_path: str
    id: str | None = None
    profiles: list[_Profile]


def read_json(documents: Any, _: Source) -> Iterator[Row]:
    summaries = TypeAdapter(list[_Summary]).validate_python(documents)
    return numbered(row for summary in summaries for row in _rows(summary))


def _rows(summary: _Summary) -> Iterator[Row]:
    name = f"{summary.module_path} {summary.id or ''}".strip()
    for profile in summary.profiles:
        for figures in profile.summary.values() if isinstance(profile.summary, dict) else ():
            for key, figure in figures.items():
                label = _LABELS.get(key) or _WORD_START.sub(" ", key.replace("AtT", "At t "))
                yield from (_row(name, profile.tool, label, value) for value in figure.values)


TEXT = TextFormat("Gungraun's output", f"^{_FIGURE}", read_text)
JSON = JsonFormat(
    "the JSON of its --output-format json",
    lambda document: has(document, "module_path", "benchmark_exe"),
    read_json,
    as_lines=True,
)
