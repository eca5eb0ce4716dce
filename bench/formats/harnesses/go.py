"""Go: `go test -bench`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from bench.formats.kinds import TextFormat
from bench.formats.rows import Row, machine
from bench.formats.source import Source
from bench.model import Better, Status

STANDARD_UNITS = ("ns/op", "MB/s", "B/op", "allocs/op")

_NAME = re.compile(r"Benchmark(?![a-z])\S*+")
_UNIT = re.compile(r"^Unit (\S++)((?: \S++)++)", re.MULTILINE)
_OUTCOME = re.compile(r"--- (FAIL|SKIP): (Benchmark\S*+)")
_END = re.compile(r"(ok|FAIL)[ \t]++(\S++)[ \t]++[\d(\[]")
_CRASH = re.compile(r"(?:^|\t)(?:panic|fatal error|signal): .*")


def figure(name: str, value: float, unit: str) -> Row:
    """A metric of the user's own is named by its unit: `rows/s` and `req/s` are two different rates."""
    return Row(name, value, unit, metric=None if unit in STANDARD_UNITS else unit)


def keep_procs_where_needed(rows: Sequence[tuple[Row, str]]) -> list[Row]:
    """A case that ran with several `-cpu` values keeps the count in its name, as Go prints it."""
    counts: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for row, procs in rows:
        if row.status is Status.OK:
            counts[row.scope, row.name].add(procs)
    return [
        row._replace(name=f"{row.name}-{procs}") if procs and len(counts[row.scope, row.name]) > 1 else row
        for row, procs in rows
    ]


def read(source: Source) -> Iterator[Row]:
    printed = list(_printed_rows(source))
    several_packages = len({row.scope for row in printed if row.scope}) > 1
    stated = _stated_units(source)
    for row in keep_procs_where_needed(list(_without_procs(_without_echoes(printed)))):
        name, former = row.name, None
        if row.scope and (source.always_name_package or not _mentions(name, row.scope)):
            # A series goes on when a second package comes or goes.
            full = f"{name} ({row.scope})"
            name, former = (full, name) if several_packages else (name, full)
        yield row._replace(name=name, former_name=former, **stated.get(row.unit, {}))


def _without_echoes(rows: Sequence[Row]) -> list[Row]:
    """A sub-benchmark's failure is reported for its parents too. A skip is not."""
    failed = sorted((row.scope, f"{row.name}/") for row in rows if row.status.failed)
    parents = {
        (scope, path)
        for (scope, path), (next_scope, next_path) in pairwise(failed)
        if scope == next_scope and path != next_path and next_path.startswith(path)
    }
    return [row for row in rows if not row.status.failed or (row.scope, f"{row.name}/") not in parents]


def _stated_units(source: Source) -> dict[str, dict[str, Any]]:
    """Lines such as `Unit hits/op better=higher assume=exact`, as fields of a row."""
    meanings: dict[str, dict[str, Any]] = {
        "better=higher": {"better": Better.HIGHER},
        "better=lower": {"better": Better.LOWER},
        "assume=exact": {"exact": True},
    }
    stated: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for line in _UNIT.finditer(source.text):
        for word in line[2].split():
            stated[line[1]] |= meanings.get(word, {})
    return stated


def _without_procs(rows: Sequence[Row]) -> Iterator[tuple[Row, str]]:
    """Go adds `-8` to every name. With one thread it adds nothing, and `Sort/size-8` is the user's own."""
    suffixes: defaultdict[str, set[str]] = defaultdict(set)
    for row in rows:
        if row.status is Status.OK:
            name, procs = _split_procs(row.name)
            suffixes[name].add(procs)
    shared = set.intersection(*suffixes.values()) - {""} if suffixes else set()
    # The name of a function holds no hyphen.
    certain = {procs for name, found in suffixes.items() if "/" not in name for procs in found}
    for row in rows:
        name, procs = _split_procs(row.name)
        if row.status is Status.OK:
            is_count = shared or "" in suffixes[name] or procs in certain
        else:  # A failure in the trial run is printed without the count.
            is_count = procs in shared | certain or "/" not in name or not suffixes
        name, procs = (name, procs) if is_count else (row.name, "")
        yield row._replace(name=name, workload=f"GOMAXPROCS={procs or 1}"), procs


def _split_procs(printed: str) -> tuple[str, str]:
    name, _, procs = printed.rpartition("-")
    return (name, procs) if name and procs.isdecimal() else (printed, "")


def _mentions(name: str, package: str) -> bool:
    """As github-action-benchmark decides it, so that names stay the same."""
    tail = package.split("/")[-2:]
    return len(tail) == 2 and ("/".join(tail) in name or "_".join(tail) in name)


def _printed_rows(source: Source) -> Iterator[Row]:
    # Go prints its header only with a package's first figures, so a failure may come before it.
    cpu = re.search(r"^cpu: (.+)", source.text, re.MULTILINE)
    facts = machine(cpu[1] if cpu else None)
    for package, rows in _packages(source):
        yield from (row._replace(scope=package, facts=facts) for row in rows)


def _packages(source: Source) -> Iterator[tuple[str, list[Row]]]:
    package, name = "", ""
    rows: list[Row] = []
    for number, line in source.lines():
        fields = _from_name(line).split()
        if named := bool(fields and _NAME.fullmatch(fields[0])):
            name = fields.pop(0)
        if line.startswith("pkg: "):
            if package:
                yield package, rows
                rows = []
            package = fields[1]
        elif end := _END.match(line):
            if end[1] == "FAIL" and not any(row.status.failed for row in rows):
                source.note(f"package {end[2]} failed, so some of its benchmarks may be missing")
            yield package or (end[2] if end[1] == "FAIL" else ""), rows
            package, name, rows = "", "", []
        elif (
            name
            and (pairs := _pairs(fields) or _pairs_after_output(line))
            and (named or pairs[0][1] == "ns/op")
        ):
            if number == source.last_line and _is_cut(pairs[-1][1]):
                raise source.error(f"the file is cut short in the figures of {name}", number)
            rows += [figure(name, value, unit) for value, unit in pairs]
            name = ""
        elif failure := _failure(line, name):
            rows.append(failure)
            name = ""
        elif named and (number == source.last_line or _lacks_end(fields)):
            raise source.error(f"the figures of {name} are incomplete; is the file cut short?", number)
    if package and not re.search(r"^(?:PASS|FAIL) *+$", source.text[-2000:], re.MULTILINE):
        source.note(f"package {package} ends without PASS, so some of its benchmarks may be missing")
    yield package, rows


def _from_name(line: str) -> str:
    """What the program prints without a line end stands before the name, which a tab follows."""
    first_cell, tab, _ = line.partition("\t")
    last_word = first_cell.rstrip().rpartition(" ")[2]
    name = _NAME.search(last_word) if tab else None
    return line[first_cell.rindex(last_word) + name.start() :] if name else line


def _failure(line: str, running: str) -> Row | None:
    if outcome := _OUTCOME.search(line):
        if outcome[1] == "SKIP":
            return Row(outcome[2], status=Status.SKIPPED, message="the benchmark called Skip")
        return Row(outcome[2], status=Status.ERROR, message="the benchmark failed; see its log")
    if running and (crash := _CRASH.search(line)):
        return Row(running, status=Status.ERROR, message=crash[0].strip())
    return None


def _pairs(fields: list[str]) -> list[tuple[float, str]]:
    """The values and units after the iteration count. What a benchmark logs can push them to a later line."""
    if len(fields) % 2 == 0 or not fields[0].isdecimal():
        return []
    try:
        return [(float(value), unit) for value, unit in zip(fields[1::2], fields[2::2], strict=True)]
    except ValueError:
        return []


def _pairs_after_output(line: str) -> list[tuple[float, str]]:
    """What the benchmark prints without a line end runs into the iteration count."""
    figures = re.search(r"\d\t( *+[\d.]++ ns/op.*)", line)
    return _pairs(["1", *figures[1].split()]) if figures else []


def _lacks_end(fields: list[str]) -> bool:
    """Whether these are figures that lack their end, rather than a log message that begins with a number."""
    return bool(fields) and fields[0].isdecimal() and (len(fields) <= 2 or "ns/op" in fields)


def _is_cut(unit: str) -> bool:
    return unit not in STANDARD_UNITS and any(whole.startswith(unit) for whole in STANDARD_UNITS)


_TELLTALE = (
    r"^(?:Benchmark(?![a-z])\S*+[ \t]++\d++[ \t]++\d|goos: |--- (?:FAIL|SKIP): Benchmark)"
    r"|\d\t *+[\d.]++ ns/op"
)
FORMAT = TextFormat("the output of `go test -bench`", _TELLTALE, read)
