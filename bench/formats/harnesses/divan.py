"""Rust: Divan's tree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from bench.formats.harnesses.rust import lines_by_target
from bench.formats.kinds import TextFormat
from bench.formats.rows import Row
from bench.formats.source import Source
from bench.formats.units import duration, parse_unit
from bench.model import Better

_HEADING = r"^(\S++) ++fastest ++│ slowest ++│ median ++│ mean ++│"
_BRANCH = re.compile(r"((?:[│ ]  )*+)[├╰]─ (.*)")
_FIGURE = re.compile(r"(\d[\d.]*+)(?: (\S++))?")
_TIME = re.compile(r"(?<![\d.])\d[\d.]*+ (?:[pnµm]?s|[mhd])$")
_COLUMNS = 6
_RATES = {"char": "chars_per_second", "Hz": "cycles_per_second"}


@dataclass
class _Tree:
    """Where the output has got to."""

    path: list[str] = field(default_factory=list)
    running: bool = False
    """The last name has no figures yet. What its benchmark prints pushes them to a later line."""
    operation: str = ""
    """The allocator's operation that the next rows count."""

    def case(self) -> Row:
        return Row("::".join(self.path))


def read(source: Source) -> Iterator[Row]:
    tree = _Tree()
    for number, line, _ in lines_by_target(source):
        start, *cells = (cell.strip() for cell in line.rsplit(" │", _COLUMNS - 1))
        is_row = len(cells) == _COLUMNS - 1
        if heading := re.match(_HEADING, line):
            tree = _Tree([heading[1]])
        elif tree.path and (branch := _BRANCH.match(line)):
            name = branch[2].partition("  ")[0].removesuffix(" │")
            tree = _Tree([*tree.path[: 1 + len(branch[1]) // 3], name], running=not is_row or any(cells))
            if start.endswith("(ignored)"):
                yield tree.case().skipped("the benchmark is ignored")
        if tree.running and is_row and _TIME.search(start):
            tree.running = False
            yield _time(tree.case(), cells, source, number)
        elif tree.running and " panicked at " in line:
            yield tree.case().failed("the benchmark panicked")
            tree = _Tree()
        elif tree.path[1:] and is_row and not tree.running:
            yield from _counter(tree, start.lstrip("│ "), cells[1])
    if tree.running:
        raise source.error(f"'{tree.case().name}' has no result; is the file cut short?", source.last_line)


def _time(case: Row, cells: list[str], source: Source, line: int) -> Row:
    median, mean = (_FIGURE.fullmatch(cell) for cell in cells[1:3])
    if not (median and mean and median[2] and mean[2]):
        raise source.error(f"the figures of '{case.name}' are incomplete", line)
    unit = duration(median[2])
    own_mean = parse_unit(unit).from_base(parse_unit(duration(mean[2])).to_base(float(mean[1])))
    return case._replace(
        value=float(median[1]), unit=unit, statistic="median", mean=own_mean
    ).unjudged_if_zero()


def _counter(tree: _Tree, label: str, median: str) -> Iterator[Row]:
    """A rate, or below a label such as `alloc:` first a count and then a size."""
    if label.endswith(":"):
        tree.operation = label.removesuffix(":").replace(" ", "_")
    elif figure := _FIGURE.fullmatch(median):
        value, unit, case = float(figure[1]), figure[2] or "", tree.case()._replace(statistic="median")
        if tree.operation:
            metric = f"{tree.operation}_{'bytes' if unit else 'count'}"
            yield case._replace(metric=metric, value=value, unit=unit, better=Better.LOWER)
        else:
            metric = next((name for word, name in _RATES.items() if word in unit), parse_unit(unit).metric)
            yield case._replace(metric=metric, value=value, unit=unit.replace("Hz", "1/s"))


FORMAT = TextFormat("Divan's output", _HEADING, read)
