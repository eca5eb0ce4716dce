"""What every format's rows must pass. Whatever is left out is said in a note."""

from collections.abc import Iterable, Iterator

from bench.formats.results import has_number
from bench.formats.rows import Row
from bench.formats.source import NOT_UTF8, Mentions, Source
from bench.formats.units import parse_unit
from bench.model import Better, Status

_NEVER_NEGATIVE = ("s", "1/s", "B/s", "FLOP/s")


def screened(rows: Iterable[Row], source: Source) -> Iterator[Row]:
    not_finite, is_empty = Mentions(), True
    for row in rows:
        is_empty = False
        if not row.name.strip():
            raise source.error("a benchmark has no name")
        if NOT_UTF8 in row.name or NOT_UTF8 in row.unit:
            raise source.error(f"'{row.name}' ({row.unit}) is not UTF-8; save the file as UTF-8")
        if row.status is not Status.OK:
            yield row
        elif not has_number(row):
            not_finite.add(f"{row.metric or 'a value'} of {row.name}")
            if row.metric is None:
                yield row  # As a skipped result, so that its case doesn't look removed.
        elif _is_impossible(row):
            yield row.failed(f"{min((row.value, *row.samples)):g} {row.unit} is impossible; was it measured?")
        else:
            yield row
    if is_empty:
        raise source.error("the file lists no benchmarks; did a filter match nothing?")
    if not_finite:
        source.note(f"dropped what is not a finite number: {not_finite}")


def _is_impossible(row: Row) -> bool:
    """Scripts write -1 or 0 for a failure. Only a part of a case, such as linking, may take no time."""
    if row.value > 0 and not (row.samples and any(sample < 0 for sample in row.samples)):
        return False
    base = parse_unit(row.unit).base
    if base not in _NEVER_NEGATIVE or row.better is Better.UNKNOWN:
        return False
    return row.value != 0 or (base == "s" and row.metric is None)
