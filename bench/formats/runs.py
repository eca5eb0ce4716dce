"""Result files become runs, one for each testbed."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.document import parse_document
from bench.errors import InputError, suggestion
from bench.formats.files import SUFFIXES, find_files, read_limited
from bench.formats.harnesses import FORMATS, TOOLS, go
from bench.formats.recognition import own_documents, recognise
from bench.formats.results import has_number, qualify, to_results
from bench.formats.rows import Row
from bench.formats.source import NOT_UTF8, Source
from bench.model import DEFAULT_SUITE_NAME, Run, Status, Testbed

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Reading:
    """What one file holds for one machine."""

    path: Path
    tool: str
    rows: list[Row]
    notes: list[str]


def read_runs(
    patterns: Sequence[str],
    *,
    tool: str | None = None,
    suite: str = DEFAULT_SUITE_NAME,
    label: str = "",
    go_force_package_suffix: bool = False,
) -> list[Run]:
    """Read files, folders and globs. One bad file fails them all: a part must not pass for the whole."""
    if tool and tool not in TOOLS:
        raise InputError(f"unknown tool '{tool}'; {suggestion(tool, TOOLS)}")
    own: dict[str, Run] = {}
    machines: defaultdict[tuple[tuple[str, str], ...], list[_Reading]] = defaultdict(list)
    for path in result_files(patterns, tool):
        source = Source(read_limited(path), str(path))
        if own_documents(source):
            own |= {run.id: run for run in _own_runs(source, suite, label)}
            continue
        name, form = recognise(source, tool)
        if name == "go" and go_force_package_suffix:
            form = go.FORMAT_WITH_PACKAGES
        by_machine: defaultdict[tuple[tuple[str, str], ...], list[Row]] = defaultdict(list)
        for row in _usable(list(form.rows(source)), source):
            by_machine[tuple(sorted(row.facts.items()))].append(row)
        for facts, rows in by_machine.items():
            machines[facts].append(_Reading(path, name, rows, source.notes))
    runs = [_run(files, suite, Testbed(label=label, facts=dict(facts))) for facts, files in machines.items()]
    for note in dict.fromkeys(note for run in runs for note in run.notes):
        log.warning("%s", note)
    _refuse_overlap([*own.values(), *runs])
    return [*own.values(), *runs]


def result_files(patterns: Sequence[str], tool: str | None) -> list[Path]:
    """The files that `read_runs` reads."""
    suffixes = [suffix for form in FORMATS.get(tool or "", ()) for suffix in form.suffixes]
    return find_files(patterns, suffixes or SUFFIXES)


def _own_runs(source: Source, suite: str, label: str) -> list[Run]:
    if source.broken_json:
        raise source.broken_json
    runs = [run for document in own_documents(source) for run in parse_document(document, source.origin)]
    if not any(run.results for run in runs):
        raise source.error("the file lists no benchmarks")
    return [
        run.replace(
            suite=run.suite if suite == DEFAULT_SUITE_NAME else suite,
            testbed=Testbed(label=label or run.testbed.label, facts=run.testbed.facts),
        )
        for run in runs
    ]


def _usable(rows: list[Row], source: Source) -> list[Row]:
    if not rows:
        raise source.error("the file lists no benchmarks; did a filter match nothing?")
    for row in rows:
        if not row.name.strip():
            raise source.error("a benchmark has no name")
        if NOT_UTF8 in row.name + row.unit:
            raise source.error(f"'{row.name}' ({row.unit}) is not UTF-8; save the file as UTF-8")
    lost = dict.fromkeys(
        f"{row.metric or 'a value'} of {row.name}"
        for row in rows
        if row.status is Status.OK and not has_number(row)
    )
    if lost:
        more = f" and {len(lost) - 3} more" if len(lost) > 3 else ""
        source.note(f"dropped what is not a finite number: {', '.join(list(lost)[:3])}{more}")
    # A main figure stays, as a skipped result, so that its case doesn't look removed.
    return [row for row in rows if row.metric is None or has_number(row)]


def _run(readings: list[_Reading], suite: str, testbed: Testbed) -> Run:
    root = Path(os.path.commonpath([reading.path.absolute().parent for reading in readings]))
    rows: list[Row] = []
    places: list[str] = []
    files_of_case: Counter[tuple[str, str, str]] = Counter()
    for reading in readings:
        file = reading.path.absolute().relative_to(root)
        # Files of one folder repeat each other only where they say that they come from the same program.
        file_name, folder = file.as_posix(), file.parent.as_posix()
        own_places = [folder if row.scope else file_name for row in reading.rows]
        files_of_case.update({(row.name, row.scope, folder) for row in reading.rows if row.scope})
        rows += reading.rows
        places += own_places
    notes = [note for reading in readings for note in reading.notes]
    if repeated := sum(count > 1 for count in files_of_case.values()):
        notes.append(f"Cases that are in several files of one program were read as repetitions: {repeated}.")
    try:
        results = to_results(qualify(rows, places))
    except ValueError as error:
        raise InputError(f"{readings[0].path}: {error}") from None
    tools = "+".join(sorted({reading.tool for reading in readings}))
    return Run(suite=suite, testbed=testbed, tool=tools, results=tuple(results), notes=tuple(notes))


def _refuse_overlap(runs: list[Run]) -> None:
    seen = set()
    for run in runs:
        for result in run.results:
            if (key := (run.suite, run.testbed.id, result.key)) in seen:
                raise InputError(
                    f"two runs give '{result.name}' for the same testbed; read them one at a time, "
                    "or compare them with `kernelwatch diff`"
                )
            seen.add(key)
