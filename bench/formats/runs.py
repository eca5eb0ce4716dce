"""Result files become runs, one for each testbed."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bench.document import parse_document
from bench.errors import InputError, UnavailableError, suggestion
from bench.formats.files import read_limited
from bench.formats.folders import notes_on_passed_over, result_files
from bench.formats.harnesses import REPEATING, TOOLS, asv
from bench.formats.kinds import Format
from bench.formats.programs import noting_repetitions
from bench.formats.recognition import own_documents, recognise
from bench.formats.results import ResultBuilder
from bench.formats.rows import Row
from bench.formats.screening import screened
from bench.formats.source import Source
from bench.model import DEFAULT_SUITE_NAME, Run, Testbed

log = logging.getLogger(__name__)


@dataclass
class _Machine:
    """What the files hold for one testbed."""

    builder: ResultBuilder = field(default_factory=ResultBuilder)
    tools: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    first_files: dict[tuple[str, str, str], str] = field(default_factory=dict)
    repeated: set[tuple[str, str, str]] = field(default_factory=set)

    def add(self, row: Row, file: str, folder: str) -> None:
        # Files of one folder repeat each other only where they say that they come from the same program.
        self.builder.add(row, folder if row.scope else file)
        if row.scope and self.first_files.setdefault(case := (row.name, row.scope, folder), file) != file:
            self.repeated.add(case)

    def run(self, suite: str, testbed: Testbed) -> Run:
        if count := len(self.repeated):
            self.notes.append(
                f"Cases that are in several files of one program were read as repetitions: {count}."
            )
        results, tools = tuple(self.builder.results()), "+".join(sorted(self.tools))
        return Run(suite=suite, testbed=testbed, tool=tools, results=results, notes=tuple(self.notes))


_Machines = defaultdict[tuple[tuple[str, str], ...], _Machine]


def read_runs(
    patterns: Sequence[str],
    *,
    tool: str | None = None,
    suite: str = DEFAULT_SUITE_NAME,
    label: str = "",
    go_force_package_suffix: bool = False,
    log_notes: bool = True,
) -> list[Run]:
    """Read files, folders and globs. One bad file fails them all: a part must not pass for the whole.

    The runs carry their notes, so a caller that prints those turns `log_notes` off.
    """
    if tool and tool not in TOOLS:
        raise InputError(f"unknown tool '{tool}'; {suggestion(tool, TOOLS)}")
    own: dict[str, Run] = {}
    machines: _Machines = defaultdict(_Machine)
    commits: set[str] = set()
    paths = result_files(patterns, tool)
    root = Path(os.path.commonpath([path.absolute().parent for path in paths]))
    for path in paths:
        try:
            source = Source(read_limited(path), str(path), always_name_package=go_force_package_suffix)
            if own_documents(source):
                own |= {run.id: run for run in _own_runs(source, suite, label)}
            elif len(paths) == 1 or not asv.is_description(source):
                _read(source, tool, path.absolute().relative_to(root), machines)
        except MemoryError:
            machines.clear()
            raise UnavailableError(f"{path}: there is not enough memory to read this file") from None
        if len(commits := commits | source.commits) > 1:
            raise source.error("the files hold results of several commits; name those of one")
    try:
        runs = [one.run(suite, Testbed(label=label, facts=dict(facts))) for facts, one in machines.items()]
    except ValueError as error:
        raise InputError(f"{paths[0]}: {error}") from None
    if not (own or runs):
        raise InputError(f"{paths[0]}: these files describe benchmarks, but none holds their results")
    passed_over = notes_on_passed_over(patterns, tool, paths)
    if log_notes:
        for note in dict.fromkeys([*(note for run in runs for note in run.notes), *passed_over]):
            log.warning("%s", note)
    first, *others = (*own.values(), *runs)
    if own:
        _refuse_overlap([first, *others])
    return [first.replace(notes=(*first.notes, *passed_over)), *others]


def _own_runs(source: Source, suite: str, label: str) -> list[Run]:
    if source.broken_json:
        raise source.broken_json
    runs = [run for document in own_documents(source) for run in parse_document(document, source.origin)]
    if not any(run.results or run.forecasts or run.findings for run in runs):
        raise source.error("the file lists no benchmarks")
    return [
        run.replace(
            suite=run.suite if suite == DEFAULT_SUITE_NAME else suite,
            testbed=Testbed(label=label or run.testbed.label, facts=run.testbed.facts),
        )
        for run in runs
    ]


def _read(source: Source, tool: str | None, place: Path, machines: _Machines) -> None:
    found = recognise(source, tool)
    file, folder = place.as_posix(), place.parent.as_posix()
    concerned = {}
    try:
        for row in screened(_rows(found, source), source):
            facts = tuple(sorted(row.facts.items())) if row.facts else ()
            concerned[facts] = machine = machines[facts]
            machine.add(row, file, folder)
    except ValueError as error:
        raise source.error(str(error)) from None
    for machine in concerned.values():
        machine.tools.update(found)
        machine.notes += source.notes


def _rows(found: dict[str, Format], source: Source) -> Iterator[Row]:
    for tool, form in found.items():
        rows = form.rows(source) if tool in REPEATING else noting_repetitions(form.rows(source), source)
        # Two harnesses' namesakes are no repetitions.
        yield from (row._replace(scope=row.scope or tool) for row in rows) if len(found) > 1 else rows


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
