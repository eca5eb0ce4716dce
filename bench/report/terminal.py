"""Runs as tables in the terminal. Users' text is only ever printed as `Text`, which is never markup."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from io import TextIOWrapper
from itertools import chain
from textwrap import indent
from typing import Generic, Literal, TypeVar

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from bench.model import TIME, Run, Status
from bench.report import explanations
from bench.report.changes import format_change
from bench.report.devices import device_name
from bench.report.efficiency import best_configurations
from bench.report.forecasts import ForecastRow
from bench.report.grid import Entry, Grid
from bench.report.importance import Importance
from bench.report.merge import Merged
from bench.report.quantities import format_number, format_quantity
from bench.report.rows import Row
from bench.report.text import lines, one_line

_Row = TypeVar("_Row", bound=Entry)

_NAMES_SHOWN = 3
_GAP = "  "
_WIDEST_COLUMN = 100
_STYLES = {
    Importance.FAILED: Style(color="red", bold=True),
    Importance.WORSE: Style(color="red"),
    Importance.LIKELY_WORSE: Style(color="yellow"),
    Importance.BETTER: Style(color="green"),
}


@dataclass(frozen=True)
class _Column(Generic[_Row]):
    heading: str
    text: Callable[[_Row], str]
    justify: Literal["left", "right"] = "right"
    dropped: int = 0
    """On a narrow terminal the highest number goes first; 0 always stays."""


def _giga(rate: float | None) -> str:
    return format_number(rate / 1e9) if rate else ""


def _flags(row: Row) -> str:
    flags = {
        "unchecked": row.unchecked,
        f"drifted {row.drift}": row.drift,
        "muted": row.muted,
        "fails": row.fails,
        "alert": row.alert and not row.fails,
    }
    return ", ".join(flag for flag, holds in flags.items() if holds)


def _columns(rows: Sequence[Row]) -> list[_Column[Row]]:
    statistics = {row.result.statistic for row in rows if row.result and row.value}
    heading = one_line(statistics.pop().capitalize()) if len(statistics) == 1 else "Value"
    only_times = all(row.metric == TIME for row in rows)
    return [
        _Column("Benchmark", lambda row: row.name, "left"),
        _Column("Metric", lambda row: "" if only_times else row.label, "left"),
        _Column("Base", lambda row: row.base_value, dropped=3),
        _Column(heading, lambda row: row.value if row.status is Status.OK else row.status),
        _Column("Spread", lambda row: row.spread, dropped=4),
        _Column("Change", lambda row: row.change if row.status is Status.OK else "", "left"),
        _Column("Interval", lambda row: row.interval, "left", dropped=1),
        _Column("GB/s", lambda row: _giga(row.result.bandwidth if row.result else None), dropped=5),
        _Column("GFLOP/s", lambda row: _giga(row.result.flop_rate if row.result else None), dropped=6),
        _Column("Roofline", lambda row: row.peak, "left", dropped=2),
        _Column("vs host", lambda row: row.speedup, dropped=7),
        _Column("History", lambda row: f"{row.history_value} {row.trend}".strip(), "left", dropped=8),
        _Column("", _flags, "left"),
    ]


_FORECAST_COLUMNS: list[_Column[ForecastRow]] = [
    _Column("Benchmark", lambda row: row.name, "left"),
    _Column("Forecast", lambda row: row.change, "left"),
    _Column("Interval", lambda row: row.interval, "left", dropped=1),
    _Column("Limited by", lambda row: row.forecast.bottleneck or "", "left", dropped=2),
    _Column("", lambda row: "fails" if row.fails else "muted" if row.muted else "", "left"),
]


def print_report(merged: Merged, *, limit: int | None = None, console: Console | None = None) -> None:
    """A table for each run and each forecast GPU. With a `limit`, only that many rows: the most important."""
    console = console or Console()
    if isinstance(console.file, TextIOWrapper):
        # A redirected stream on Windows cannot encode every sign, and that must not cost the whole table.
        console.file.reconfigure(errors="replace")
    grid = Grid(merged)
    forecasts = [row for case in grid.cases for row in case.forecasts]
    ranked: list[Entry] = sorted([*chain.from_iterable(merged.tables), *forecasts], key=lambda row: row.rank)
    left_out = set(ranked[limit:]) if limit is not None else set()

    def say(*parts: Iterable[Text]) -> None:
        for line in chain(*parts):
            console.print(line, soft_wrap=True)

    for run, every_row in zip(merged.runs, merged.tables, strict=True):
        rows = [row for row in every_row if row not in left_out]
        say(_heading(run) if every_row else ())
        _print_table(rows, _columns(rows), console)
        say(_tunings(rows), _remarks(rows), _notes(run), _failures(rows), [Text()] if every_row else ())
    for gpu, validated in dict.fromkeys((row.gpu, row.forecast.validated) for row in forecasts):
        own = [row for row in forecasts if row.gpu == gpu and row not in left_out]
        caveat = "not measured" if validated else "not measured, and its profile is not validated"
        say([Text(one_line(f"Forecast for {gpu} ({caveat})"), "bold")])
        _print_table(own, _FORECAST_COLUMNS, console)
        say(_remarks(own), [Text()])
    say(_explanations(grid), _disagreements(grid), _faults(merged.runs), _culprits(merged.runs))
    if left_out:
        console.print(Text(f"{len(left_out):,} less important rows are not shown."))


def _heading(run: Run) -> Iterator[Text]:
    has_values = any(result.value is not None for result in run.results)
    parts = [
        run.testbed.label,
        device_name(run.testbed) or (run.testbed.hardware if has_values else "Not timed"),
        f"shard {run.shard}" if run.shard else "",
    ]
    yield Text(one_line(" · ".join(filter(None, parts))), "bold")
    if run.peak:
        rates = [("memory", run.peak.bandwidth, "B/s"), ("fp32", run.peak.fp32, "FLOP/s")]
        rates += [("fp64", run.peak.fp64, "FLOP/s")] if run.peak.fp64 else []
        yield Text(
            "Peak: " + ", ".join(f"{name} {format_quantity(rate, unit)}" for name, rate, unit in rates), "dim"
        )
    if run.base:
        yield Text(one_line(f"Paired with {run.base.sha[:7]} {run.base.subject}"), "dim")


def _print_table(rows: Sequence[_Row], columns: Sequence[_Column[_Row]], console: Console) -> None:
    """Padded here rather than by rich's Table, which is slow over thousands of rows."""
    if not rows:
        return
    every_cell = {column: [one_line(column.text(row)) for row in rows] for column in columns}
    cells = {column: texts for column, texts in every_cell.items() if any(texts)}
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

    def padded(column: _Column[_Row], text: str) -> str:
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


def _names(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")


def _remarks(rows: Sequence[Entry]) -> Iterator[Text]:
    for remark in explanations.remarks(rows):
        yield Text.assemble((one_line(f"{_names(remark.names)}: "), "yellow"), lines(remark.text))
    if reason := explanations.short_history(rows):
        yield Text(reason, "dim")


def _notes(run: Run) -> Iterator[Text]:
    return (Text(lines(note), "yellow") for note in run.notes)


def _failures(rows: Sequence[Row]) -> Iterator[Text]:
    for row in rows:
        if row.status.failed:
            yield Text(one_line(f"{row.name}: {row.status}"), "bold red")
            yield Text(indent(lines(row.reason), "  "))


def _explanations(grid: Grid) -> Iterator[Text]:
    for each in explanations.explanations(grid.changes):
        before, after = each.title
        yield Text(one_line(f"{before} {_names(each.names)} {after}:"), "bold")
        for cause in each.causes:
            place = ":".join(str(part) for part in (cause.file, cause.line) if part) or "the kernel:"
            yield Text(one_line(f"  {place} {explanations.cause_text(cause)}"))
        if each.resources:
            yield Text(f"  {each.resources}")


def _disagreements(grid: Grid) -> Iterator[Text]:
    for each in explanations.disagreements(grid.changes):
        yield Text(one_line(f"The CPU and the GPU disagree. {_names(each.names)} {each.story}."), "yellow")


def _faults(runs: Sequence[Run]) -> Iterator[Text]:
    for fault in explanations.faults(runs):
        finding = fault.finding
        excuse = "; allowed" if finding.allowed else "; the base has it too" if finding.in_base else ""
        text = f"{fault.kind}: {finding.message} (in {_names(fault.names)}{excuse})"
        yield Text(one_line(f"{finding.file}:{finding.line}: {text}"), "red" if fault.new else "dim")


def _culprits(runs: Sequence[Run]) -> Iterator[Text]:
    for culprit in dict.fromkeys(each for run in runs for each in run.culprits):
        commit = " ".join(filter(None, (culprit.commit[:12], culprit.subject)))
        request = f" (pull request {culprit.pull_request})" if culprit.pull_request else ""
        doubt = f": {culprit.reason}" if culprit.reason else ""
        yield Text(one_line(f"{culprit.name} {explanations.culprit_text(culprit)} {commit}{request}{doubt}"))
