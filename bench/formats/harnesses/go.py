"""Go: `go test -bench`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from bench.formats.kinds import TextFormat
from bench.formats.rows import Row, machine
from bench.formats.source import Source
from bench.model import Status

STANDARD_UNITS = ("ns/op", "MB/s", "B/op", "allocs/op")

_NAME = re.compile(r"Benchmark(?![a-z])\S*+")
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


def read(source: Source, always_name_package: bool = False) -> Iterator[Row]:
    printed = list(_printed_rows(source))
    # A sub-benchmark's failure is reported for its parents too, which are no cases.
    parents = {(row.scope, row.name.rpartition("/")[0]) for row in printed}
    several_packages = len({row.scope for row in printed if row.scope}) > 1
    counts = {_split_procs(row.name)[1] for row in printed if row.status is Status.OK}
    split = []
    for row in printed:
        if row.status is Status.OK or (row.scope, row.name) not in parents:
            name, procs = _split_procs(row.name)
            if row.status is not Status.OK and counts and procs not in counts:
                name, procs = row.name, ""  # A failure in the trial run is printed without the count.
            split.append((row._replace(name=name, workload=f"GOMAXPROCS={procs or 1}"), procs))
    for row in keep_procs_where_needed(split):
        if several_packages and row.scope and (always_name_package or not _mentions(row.name, row.scope)):
            yield row._replace(name=f"{row.name} ({row.scope})")
        else:
            yield row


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
        fields = line.split()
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
        elif name and (pairs := _pairs(fields)) and (named or pairs[0][1] == "ns/op"):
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


def _lacks_end(fields: list[str]) -> bool:
    """Whether these are figures that lack their end, rather than a log message that begins with a number."""
    return bool(fields) and fields[0].isdecimal() and (len(fields) <= 2 or "ns/op" in fields)


def _is_cut(unit: str) -> bool:
    return unit not in STANDARD_UNITS and any(whole.startswith(unit) for whole in STANDARD_UNITS)


_TELLTALE = r"^(?:Benchmark(?![a-z])\S*+[ \t]++\d++[ \t]++\d|goos: |--- (?:FAIL|SKIP): Benchmark)"
FORMAT = TextFormat("the output of `go test -bench`", _TELLTALE, read)
FORMAT_WITH_PACKAGES = replace(FORMAT, read=partial(read, always_name_package=True))
