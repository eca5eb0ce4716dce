"""Runs as tables in the terminal. Users' text is only ever printed as `Text`, which is never markup."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from io import TextIOWrapper
from textwrap import indent
from typing import Literal

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from bench.model import TIME, Run, Status
from bench.report.changes import format_change
from bench.report.efficiency import best_configurations
from bench.report.merge import Merged
from bench.report.quantities import format_number, format_quantity
from bench.report.rows import Importance, Row, remarks_on
from bench.report.text import lines, one_line

_GAP = "  "
_WIDEST_COLUMN = 100
_STYLES = {
    Importance.FAILED: Style(color="red", bold=True),
    Importance.WORSE: Style(color="red"),
    Importance.BETTER: Style(color="green"),
}


@dataclass(frozen=True)
class _Column:
    heading: str
    text: Callable[[Row], str]
    justify: Literal["left", "right"] = "right"
    dropped: int = 0
    """On a narrow terminal the highest number goes first; 0 always stays."""


def _giga(rate: float | None) -> str:
    return format_number(rate / 1e9) if rate else ""


def _flags(row: Row) -> str:
    fails = bool(row.comparison and row.comparison.fails)
    flags = {
        "unchecked": row.unchecked,
        f"drifted {row.drift}": row.drift,
        "muted": row.muted,
        "fails": fails,
        "alert": row.alert and not fails,
    }
    return ", ".join(flag for flag, holds in flags.items() if holds)


def _columns(rows: Sequence[Row]) -> list[_Column]:
    """Those with anything to show."""
    statistics = {row.result.statistic for row in rows if row.result and row.value}
    heading = one_line(statistics.pop().capitalize()) if len(statistics) == 1 else "Value"
    only_times = all(row.metric == TIME for row in rows)
    columns = [
        _Column("Benchmark", lambda row: row.name, "left"),
        _Column("Metric", lambda row: "" if only_times else row.metric, "left"),
        _Column("Base", lambda row: row.base_value, dropped=2),
        _Column(heading, lambda row: row.value if row.status is Status.OK else row.status),
        _Column("Spread", lambda row: row.spread, dropped=3),
        _Column("Verdict", lambda row: row.change, "left"),
        _Column("Ratio", lambda row: row.ratio, "left"),
        _Column("GB/s", lambda row: _giga(row.result.bandwidth if row.result else None), dropped=4),
        _Column("GFLOP/s", lambda row: _giga(row.result.flop_rate if row.result else None), dropped=5),
        _Column("Roofline", lambda row: row.peak, "left", dropped=1),
        _Column("vs host", lambda row: row.speedup, dropped=6),
        _Column("History", lambda row: f"{row.history_value} {row.trend}".strip(), "left", dropped=7),
        _Column("", _flags, "left"),
    ]
    return [column for column in columns if any(map(column.text, rows))]


def print_report(merged: Merged, *, limit: int | None = None, console: Console | None = None) -> None:
    """A table for each run. With a `limit`, only that many rows in all: the most important."""
    console = console or Console()
    if isinstance(console.file, TextIOWrapper):
        # A redirected stream on Windows cannot encode every sign, and that must not cost the whole table.
        console.file.reconfigure(errors="replace")
    ranked = sorted((row for rows in merged.tables for row in rows), key=lambda row: row.rank)
    left_out = {id(row) for row in ranked[limit:]} if limit is not None else set()
    for run, every_row in zip(merged.runs, merged.tables, strict=True):
        rows = [row for row in every_row if id(row) not in left_out]
        for line in _heading(run):
            console.print(line, soft_wrap=True)
        if rows:
            _print_table(rows, console)
        for line in (*_tunings(rows), *_notes(run, rows), *_failures(rows), Text()):
            console.print(line, soft_wrap=True)
    if left_out:
        console.print(Text(f"{len(left_out):,} less important rows are not shown."))


def _heading(run: Run) -> Iterator[Text]:
    parts = [run.testbed.label, run.testbed.hardware, f"shard {run.shard}" if run.shard else ""]
    yield Text(one_line(" · ".join(filter(None, parts))), "bold")
    if run.peak:
        rates = [("memory", run.peak.bandwidth, "B/s"), ("fp32", run.peak.fp32, "FLOP/s")]
        rates += [("fp64", run.peak.fp64, "FLOP/s")] if run.peak.fp64 else []
        yield Text(
            "Peak: " + ", ".join(f"{name} {format_quantity(rate, unit)}" for name, rate, unit in rates), "dim"
        )
    if run.base:
        yield Text(one_line(f"Paired with {run.base.sha[:7]} {run.base.subject}"), "dim")


def _print_table(rows: Sequence[Row], console: Console) -> None:
    """Padded here rather than by rich's Table, which is slow over thousands of rows."""
    cells = {column: [one_line(column.text(row)) for row in rows] for column in _columns(rows)}
    # One very long text pushes its own row aside, not every row.
    widths = {
        column: min(max(map(cell_len, (column.heading, *texts))), _WIDEST_COLUMN)
        for column, texts in cells.items()
    }
    hidden = []
    # A log or a pipe has no width, and there a whole row on one line is easier to search.
    for column in sorted(cells, key=lambda column: -column.dropped) if console.is_terminal else ():
        if column.dropped and sum(widths.values()) + len(_GAP) * (len(widths) - 1) > console.width:
            hidden.append(column.heading)
            del widths[column]

    def padded(column: _Column, text: str) -> str:
        padding = " " * (widths[column] - cell_len(text))
        return padding + text if column.justify == "right" else text + padding

    heading = _GAP.join(padded(column, column.heading) for column in widths).rstrip()
    segments = [Segment(heading, Style(bold=True)), Segment.line()]
    for index, row in enumerate(rows):
        line = _GAP.join(padded(column, cells[column][index]) for column in widths).rstrip()
        segments += [Segment(line, _STYLES.get(row.importance)), Segment.line()]
    console.print(Segments(segments), crop=False)
    if hidden:
        console.print(Text(f"A wider terminal also shows: {', '.join(reversed(hidden))}", "dim"))


def _tunings(rows: Sequence[Row]) -> Iterator[Text]:
    for tuning in best_configurations(row.result for row in rows if row.result):
        lead = f"{format_change(tuning.lead)} ahead of the next"
        yield Text(one_line(f"Best of {tuning.tried} for {tuning.job}: {tuning.choice}, {lead}"))


def _notes(run: Run, rows: Sequence[Row]) -> Iterator[Text]:
    for remark in remarks_on(rows):
        names = ", ".join(remark.names) + (f" and {remark.more} more" if remark.more else "")
        yield Text.assemble((one_line(f"{names}: "), "yellow"), lines(remark.text))
    for note in run.notes:
        yield Text(lines(note), "yellow")


def _failures(rows: Sequence[Row]) -> Iterator[Text]:
    for row in rows:
        if row.status.failed:
            yield Text(one_line(f"{row.name}: {row.status}"), "bold red")
            yield Text(indent(lines(row.reason), "  "))
