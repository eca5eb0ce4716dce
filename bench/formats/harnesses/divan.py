"""Rust: Divan's tree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from bench.formats.harnesses.rust import is_panic, note_failure, says_bench_failed
from bench.formats.kinds import TextFormat
from bench.formats.rows import Row, numbered
from bench.formats.source import Source
from bench.formats.units import duration, parse_unit
from bench.model import Better

# A binary that dies leaves its line open, so the next one's heading may not begin a line.
_HEADING = r"(?<!\S)(\S++) ++(?=fastest ++│ slowest ++│ median ++│ mean ++│)"
_BRANCH = re.compile(r"((?:[│ ]  )*+)([├╰])─ ")
_FIGURE = re.compile(r"(\d[\d.]*+|inf)(?: (\S++))?")
_TIME = re.compile(r"(?<![\d.])\d[\d.]*+ (?:[pnµm]?s|[mhd])$")
_COLUMNS = 6
_GAP = "  "
_RATES = {"char": "chars_per_second", "Hz": "cycles_per_second"}
_UNMEASURED = "the function gave its Bencher nothing to run"


@dataclass
class _Tree:
    """Where the output has got to."""

    path: list[str]
    width: int
    """Names are padded to this column. Only that tells where one ends, since it may hold anything."""
    is_last: bool = False
    running: bool = False
    """The last name has no figures yet. What its benchmark prints pushes them to a later line."""
    panicked: bool = False
    """Not yet a failure, as the benchmark may catch it."""
    operation: str = ""
    """The allocator's operation that the next rows count."""

    def case(self) -> Row:
        return Row("::".join(self.path))

    def died(self) -> Row:
        return self.case().failed(f"the benchmark {'panicked' if self.panicked else 'crashed'}")

    def enter(self, line: str) -> "tuple[_Tree, str] | None":
        """The node that the line begins, and what follows its name."""
        branch, gap = _BRANCH.match(line), self.width - len(_GAP)
        if not branch or (self.running and _GAP not in line[gap:]):
            return None
        end = (line.ljust(self.width) + _GAP).index(_GAP, max(gap, branch.end()))
        path = [*self.path[: 1 + len(branch[1]) // 3], line[branch.end() : end].rstrip()]
        is_last = branch[2] == "╰" and "│" not in branch[1]
        return _Tree(path, end + len(_GAP), is_last, running=True), line[end:]


def read(source: Source) -> Iterator[Row]:
    note_failure(source)
    headings = list(re.finditer(_HEADING, source.text))
    ends = [*(heading.start() for heading in headings[1:]), len(source.text)]
    line, counted = 1, 0
    for heading, end in zip(headings, ends, strict=True):
        line, counted = line + source.text.count("\n", counted, heading.start()), heading.start()
        yield from numbered(_rows(source, heading, end, line))


def _rows(source: Source, heading: re.Match[str], end: int, first: int) -> Iterator[Row]:
    """One binary's, from its heading on line `first` to the position `end`."""
    tree = _Tree([heading[1]], len(heading[0]))
    lines = source.text[heading.end() : end].split("\n")
    blank = False  # Since the last name. A binary that runs to its end prints a blank line.
    last = first + len(lines) - 1
    for number, line in enumerate(lines[1:], start=first + 1):
        if node := tree.enter(line):
            if tree.running:
                yield tree.case().skipped(_UNMEASURED)
            (tree, line), blank = node, False
        start, *cells = (cell.strip() for cell in line.rsplit(" │", _COLUMNS - 1))
        if len(cells) < _COLUMNS - 1:
            if tree.running and says_bench_failed(line):
                yield tree.died()
                return
            tree.panicked |= is_panic(line)
            blank |= not line and number < last
        elif tree.path[1:] and not tree.running:
            yield from _counter(tree, start.lstrip("│ "), cells[1])
        elif node and not any(cells):
            tree.running, tree.is_last = False, tree.is_last and bool(start)
            if start:
                yield tree.case().skipped("the benchmark is ignored")
        elif tree.running and _TIME.search(start):
            tree.running = False
            yield _time(tree.case(), cells, source, number)

    if tree.running and tree.is_last and blank and not tree.panicked:
        yield tree.case().skipped(_UNMEASURED)
    elif tree.running and (tree.panicked or end < len(source.text)):
        yield tree.died()
    elif tree.running or not tree.is_last:
        raise source.error(
            f"the output ends at '{tree.case().name}'; is the file cut short? "
            "A benchmark's crash shows only with `cargo bench 2>&1`",
            last,
        )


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
