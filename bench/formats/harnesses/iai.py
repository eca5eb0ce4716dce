"""Rust: Iai, which counts instructions under Cachegrind."""

import re
from collections.abc import Iterator

from bench.formats.harnesses.rust import is_panic, lines_by_target
from bench.formats.kinds import TextFormat
from bench.formats.rows import Row
from bench.formats.source import Source
from bench.model import Better

INSTRUCTIONS = "instructions"

_LABELS = "Instructions|L1 Accesses|L2 Accesses|RAM Accesses|Estimated Cycles"
_COUNT = re.compile(rf"  ({_LABELS}): ++(\d++)(?: \([^()]*+\))?")


def count(name: str, label: str, value: float, target: str = "") -> Row:
    """Only instructions are exact: what the simulated caches do depends on addresses."""
    metric = re.sub(r"\W+", "_", label.lower())
    if metric == INSTRUCTIONS:
        return Row(name, value, INSTRUCTIONS, "count", exact=True, scope=target)
    better = Better.UNKNOWN if "hit_rate" in metric else Better.LOWER
    unit = "B" if metric.endswith("bytes") else "%" if metric.endswith("rate") else ""
    return Row(name, value, unit, "count", metric, better, scope=target)


def read(source: Source) -> Iterator[Row]:
    name, is_open = "", False
    for number, line, target in lines_by_target(source):
        if match := _COUNT.fullmatch(line):
            is_open = match[1] != "Estimated Cycles"
            yield count(name, match[1], float(match[2]), target)
            name = name if is_open else ""
        elif is_open:
            raise source.error(f"the figures of '{name}' are incomplete; is the file cut short?", number)
        elif name and is_panic(line):
            yield Row(name, unit=INSTRUCTIONS, scope=target).failed("the benchmark panicked")
            name = ""
        elif line.isidentifier() and not name:  # What the benchmark prints comes after its name.
            name = line
    if is_open:
        raise source.error(
            f"the figures of '{name}' are incomplete; is the file cut short?", source.last_line
        )


FORMAT = TextFormat("Iai's output", r"^  Instructions: ++\d++.*\n  L1 Accesses: ", read)
