"""Which of a folder's files are read, and which results that leaves out."""

from collections.abc import Sequence
from pathlib import Path

from bench.errors import InputError
from bench.formats.files import SUFFIXES, find_files, read_limited
from bench.formats.harnesses import FORMATS, RECOGNISED
from bench.formats.kinds import Format
from bench.formats.source import Mentions, Source

_SECOND_CHOICES = tuple(
    form for forms in RECOGNISED.values() for form in forms if set(form.suffixes).isdisjoint(SUFFIXES)
)
"""With no tool named. Most XML in a build's folder is a test report, which would be refused."""


def result_files(patterns: Sequence[str], tool: str | None) -> list[Path]:
    """The files that `read_runs` reads."""
    if forms := FORMATS.get(tool or ""):
        return find_files(patterns, *(form.suffixes for form in forms))
    return find_files(patterns, SUFFIXES, *(form.suffixes for form in _SECOND_CHOICES))


def notes_on_passed_over(patterns: Sequence[str], tool: str | None, chosen: Sequence[Path]) -> list[str]:
    """A file that lost to another ending may repeat the chosen ones, but it may as well hold other cases."""
    forms = FORMATS.get(tool or "", _SECOND_CHOICES)
    suffixes = {suffix for form in forms for suffix in form.suffixes}
    taken, left_out = {path.resolve() for path in chosen}, Mentions()
    for path in find_files(patterns, suffixes | {path.suffix.lower() for path in chosen}):
        if path.resolve() not in taken and _may_hold_results(path, forms):
            left_out.add(str(path))
    if not left_out:
        return []
    return [f"{left_out}: left out, since the folder has results with another ending; name a file to read it"]


def _may_hold_results(path: Path, forms: Sequence[Format]) -> bool:
    try:
        source = Source(read_limited(path), str(path))
        return any(form.recognises(source) for form in forms)
    except (InputError, MemoryError):
        return True
