"""Rust: Criterion.rs's default output."""

import re
from collections import Counter
from collections.abc import Iterator

from bench.formats.harnesses.rust import is_panic, lines_by_target, zero_time_failure
from bench.formats.kinds import TextFormat
from bench.formats.rows import Row
from bench.formats.source import Source
from bench.formats.units import parse_unit

_NAME_WIDTH = 24
_FIGURE = r" *+(\d[\d.]*+) ++([^\s\]%]++)"
_ESTIMATE = re.compile(rf"(time:   |thrpt:  )\[{_FIGURE}{_FIGURE}{_FIGURE}\]$")
_STAGE = re.compile(r"Benchmarking (.+): (Warming up|Collecting|Analyzing)")


def read(source: Source) -> Iterator[Row]:
    above, running, case = "", "", Row("")
    # Progress goes to stderr, which a log may put ahead of the figures of the benchmark before.
    begun: Counter[tuple[str, str]] = Counter()
    ended: Counter[tuple[str, str]] = Counter()
    for number, line, target in lines_by_target(source):
        if failure := zero_time_failure(line):
            ended[failure.name, target] += 1
            running = ""
            yield failure._replace(scope=target)
        elif stage := _STAGE.match(line):
            running = stage[1].strip()
            begun[running, target] += stage[2] == "Warming up"
        elif (estimate := _ESTIMATE.search(line)) and estimate[1].startswith("time"):
            # A long name has the line above to itself. What the benchmark printed may stand before either.
            name = line[: estimate.start()][-_NAME_WIDTH:].strip() or above.strip()
            case = _row(running if running and name.endswith(running) else name, estimate, target)
            ended[case.name, target] += 1
            running = ""
            yield case
        elif estimate and case.name:
            rate = _row(case.name, estimate, target)
            yield rate._replace(metric=parse_unit(rate.unit).metric)
        elif running and is_panic(line):
            yield Row(running, scope=target).failed("the benchmark panicked")
            ended[running, target] += 1
            running = ""
        elif "time:   [" in line and number == source.last_line and "%" not in line:
            raise source.error("this line's figures are incomplete; is the file cut short?", number)
        above = line
    for name, target in begun - ended:
        yield Row(name, scope=target).failed("the benchmark began, but gave no figures")


def _row(name: str, estimate: re.Match[str], target: str) -> Row:
    """Each of the three figures has a unit of its own."""
    (low, low_unit), (value, unit), (high, high_unit) = (
        _plain(float(estimate[group]), estimate[group + 1]) for group in (2, 4, 6)
    )
    own = parse_unit(unit)
    spread = (
        own.from_base(parse_unit(low_unit).to_base(low)),
        own.from_base(parse_unit(high_unit).to_base(high)),
    )
    return Row(name, value, unit, spread=spread, scope=target)


def _plain(value: float, unit: str) -> tuple[float, str]:
    """Bits as bytes, so that a series keeps its unit when the prefix changes."""
    return (value / 8, unit.replace("b/s", "B/s")) if re.fullmatch("[KMG]?b/s", unit) else (value, unit)


FORMAT = TextFormat(
    "Criterion.rs's output", r"time:   \[ *+\d[\d.]*+ |^Benchmarking .*: Warming up for ", read
)
