"""Luau: the output of its `bench.py`."""

import re
from collections.abc import Iterator

from bench.formats.kinds import TextFormat
from bench.formats.rows import Row, around, numbered
from bench.formats.source import Source
from bench.model import Status

_FIGURES = re.compile(r": *+(\d++(?:\.\d++)?)([a-zµ]++) ++\+/- *+(\d++(?:\.\d++)?)% on ([^(]++)")


def _rows(source: Source) -> Iterator[Row]:
    for number, line in source.lines():
        outcome, _, rest = line.strip().partition(":")
        if outcome == "FAILED" and (failure := re.fullmatch(r" '([^']++)' on '([^']++)'", rest)):
            yield Row(failure[1], status=Status.ERROR, message="the benchmark failed", scope=failure[2])
        elif outcome == "SUCCESS" and (match := _FIGURES.search(rest)):
            value = float(match[1])
            spread = around(value, value * float(match[3]) / 100)
            yield Row(rest[: match.start()].strip(), value, match[2], spread=spread, scope=match[4].strip())
        elif outcome == "SUCCESS" and (":" in rest or number == source.last_line):
            raise source.error("this line's figures are incomplete; is the file cut short?", number)


FORMAT = TextFormat(
    "the output of Luau's bench.py",
    r"^ *+SUCCESS: .*: *+\d[\d.]*+[a-zµ]++ ++\+/-",
    lambda source: numbered(_rows(source)),
)
