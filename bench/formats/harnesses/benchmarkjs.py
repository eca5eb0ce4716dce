"""JavaScript: the lines that Benchmark.js prints for each cycle."""

import re
from collections.abc import Iterator

from bench.formats.kinds import TextFormat
from bench.formats.rows import Row, around, grouped_number, numbered
from bench.formats.source import Mentions, Source

_RATE = r"(\d[\d,]*+(?:\.\d++)?) (\w++/\w++)"
_FIGURES = re.compile(rf"{_RATE} ++[^\d ]{{1,3}}(\d++(?:\.\d++)?)% \(\d++ runs? sampled\)")
_THREW = re.compile(r"^(\S.*): $", re.MULTILINE)


def _rows(source: Source) -> Iterator[Row]:
    for number, line in source.lines():
        name, separator, figures = line.rpartition(" x ")
        if not separator:
            continue
        if match := _FIGURES.fullmatch(figures):
            value = grouped_number(match[1])
            yield Row(name, value, match[2], spread=around(value, value * float(match[3]) / 100))
        elif " ops/sec" in figures or (number == source.last_line and figures[:1].isdecimal()):
            raise source.error(f"the figures of '{name}' are incomplete; is the file cut short?", number)
    threw = Mentions()
    for match in _THREW.finditer(source.text):
        threw.add(match[1])
    if threw:
        source.note(f"no figures follow {threw}, which is how Benchmark.js prints a benchmark that threw")


FORMAT = TextFormat(
    "the output of Benchmark.js",
    r" x \d[\d,.]*+ (?:ops/sec|\w++/\w++ ++(?:±|\+-))",
    lambda source: numbered(_rows(source)),
)
