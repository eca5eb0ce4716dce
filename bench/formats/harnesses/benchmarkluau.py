"""Luau: the output of its `bench.py`."""

import re
from collections.abc import Iterator

from bench.formats.kinds import TextFormat
from bench.formats.rows import Row, around, numbered
from bench.formats.source import Source

_FIGURES = re.compile(r": *+(\d++(?:\.\d++)?)([a-zµ]++) ++\+/- *+(\d++(?:\.\d++)?)% on ([^(]++)")


def _rows(source: Source) -> Iterator[Row]:
    for number, line in source.lines():
        outcome, _, rest = line.strip().partition(":")
        if outcome == "FAILED" and (failure := re.fullmatch(r" ++'([^']++)' on '([^']++)'", rest)):
            yield Row(failure[1], scope=failure[2].rpartition("/")[2]).failed("the benchmark failed")
        elif outcome == "SUCCESS" and (match := _FIGURES.search(rest)):
            value = float(match[1])
            spread = around(value, value * float(match[3]) / 100)
            yield Row(
                rest[: match.start()].strip(), value, match[2], spread=spread, scope=match[4].strip()
            ).unjudged_if_zero()
        elif outcome == "SUCCESS" and (":" in rest or number == source.last_line):
            raise source.error("this line's figures are incomplete; is the file cut short?", number)


FORMAT = TextFormat(
    "the output of Luau's bench.py",
    r"^ *+SUCCESS: .*: *+\d[\d.]*+[a-zµ]++ ++\+/-|^ *+FAILED: ++'[^']++' on '",
    lambda source: numbered(_rows(source)),
)
