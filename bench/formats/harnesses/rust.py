"""What `cargo bench` prints around the output of whichever harness it runs."""

import re
from collections.abc import Iterator

from bench.formats.rows import Row
from bench.formats.source import Source

_TARGET = re.compile(r" *+Running .*[/\\](\w++)-[0-9a-f]++(?:\.exe)?\)?")
_PANIC = re.compile(r"^thread '.*' (?:\(\d++\) )?panicked at .*", re.MULTILINE)
_FAILURE = re.compile(r"^error: (?:could not compile|\d++ targets? failed)", re.MULTILINE)
_ZERO_TIME = re.compile(
    r"Criterion\.rs ERROR: At least one measurement of benchmark (.{1,300}) took zero time"
)


def target_of(line: str) -> str | None:
    """The binary that Cargo announces on stderr."""
    return match[1] if (match := _TARGET.fullmatch(line)) else None


def lines_by_target(source: Source) -> Iterator[tuple[int, str, str]]:
    """Each line with its number and the binary that printed it."""
    target = ""
    for number, line in source.lines():
        target = target_of(line) or target
        yield number, line, target
    note_failure(source)


def is_panic(line: str) -> bool:
    return _PANIC.match(line) is not None


def zero_time_failure(line: str) -> Row | None:
    """Criterion.rs gives such a benchmark up and exits with 0. After its other errors the figures follow."""
    match = _ZERO_TIME.search(line)
    return Row(match[1].strip()).failed("Criterion.rs measured zero time per iteration") if match else None


def says_bench_failed(text: str) -> bool:
    """Anywhere in a line, because a binary that a signal ends leaves its line open."""
    return "error: bench failed" in text


def note_failure(source: Source) -> None:
    if says_bench_failed(source.text) or _FAILURE.search(source.text):
        source.note("cargo failed, so some benchmarks may be missing")
