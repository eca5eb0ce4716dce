"""Which parts of one file come from one program, and which of its cases are repetitions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from bench.formats.rows import Row
from bench.formats.source import Mentions, Source
from bench.formats.units import parse_unit


@dataclass
class _Program:
    lists: set[frozenset[str]] = field(default_factory=set)
    cases: set[str] = field(default_factory=set)


def told_apart(parts: Iterable[tuple[str, list[Row]]], source: Source) -> Iterator[Row]:
    """Each part is what one run printed, with its program's name, which may be empty or another's too.

    The same list of cases means the same program. A list that only overlaps an earlier one is another's.
    """
    namesakes: defaultdict[str, list[_Program]] = defaultdict(list)
    repeated: set[str] = set()
    for name, rows in parts:
        cases, programs = frozenset(row.name for row in rows), namesakes[name]
        same = (index for index, program in enumerate(programs) if cases in program.lists)
        free = (index for index, program in enumerate(programs) if cases.isdisjoint(program.cases))
        if (index := next(same, None)) is not None:
            repeated |= cases
        elif (index := next(free, len(programs))) == len(programs):
            programs.append(_Program())
        programs[index].lists.add(cases)
        programs[index].cases |= cases
        scope = f"{name} #{index + 1}".lstrip() if index else name
        yield from (row._replace(scope=scope) for row in rows)
    _note(repeated, source)


def noting_repetitions(rows: Iterable[Row], source: Source) -> Iterator[Row]:
    """For a harness that gives a case once in a run. A second run may as well be of another program."""
    seen, repeated = set(), set()
    for row in rows:
        key = row.name, row.scope, row.metric or parse_unit(row.unit).metric, *row.facts.values()
        if key in seen:
            repeated.add(row.name)
        seen.add(key)
        yield row
    _note(repeated, source)


def _note(repeated: set[str], source: Source) -> None:
    names = Mentions()
    for name in sorted(repeated):
        names.add(name)
    if names:
        source.note(f"entries that share a name were read as repetitions of one program: {names}")
