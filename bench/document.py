"""The `--json` document: flat lists of results and comparisons, and the runs that they belong to.

It also carries results from a `measure` job to a `report` job, so what is read here is untrusted.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from pydantic_core import from_json

from bench.compact_json import UNREADABLE, describe_fault, dump
from bench.destination import open_for_writing
from bench.errors import InputError
from bench.limits import check_size
from bench.model import (
    UNKNOWN_FINGERPRINT,
    Comparison,
    Culprit,
    Finding,
    Forecast,
    Record,
    Result,
    Run,
    Testbed,
)

VERSION = 1

_LISTS: dict[str, type[Record]] = {
    "results": Result,
    "comparisons": Comparison,
    "forecasts": Forecast,
    "findings": Finding,
    "culprits": Culprit,
}
"""The fields of a run that the document lists flat."""
_REPEATABLE = ("forecasts", "findings")

_ALWAYS_WRITTEN: dict[type[Record], tuple[str, ...]] = {
    Result: ("name", "metric", "unit", "better", "status", "checked", "statistic"),
    Comparison: ("name", "metric"),
    Forecast: ("name", "gpu", "verdict", "causes"),
}


class _Owner(Record, frozen=True):
    """How a result or a comparison names its run. A hand-written one names a testbed at most."""

    run: str | None = None
    testbed: str = UNKNOWN_FINGERPRINT


class _Document(Record, frozen=True):
    results: tuple[dict[str, Any], ...]
    comparisons: tuple[dict[str, Any], ...] = ()
    forecasts: tuple[dict[str, Any], ...] = ()
    findings: tuple[dict[str, Any], ...] = ()
    culprits: tuple[dict[str, Any], ...] = ()
    runs: tuple[Run, ...] = ()


def to_document(runs: Sequence[Run]) -> dict[str, Any]:
    return {"version": VERSION} | {section: list(entries) for section, entries in _sections(runs).items()}


def _sections(runs: Sequence[Run]) -> dict[str, Iterator[dict[str, Any]]]:
    def listed(section: str) -> Iterator[dict[str, Any]]:
        for run in runs:
            owner = {"testbed": run.testbed.id, "run": run.id}
            # What is not timed is the same every time, and a run's id would hide that.
            if section in _REPEATABLE and len(runs) == 1:
                del owner["run"]
            yield from (_entry(one, owner) for one in getattr(run, section))

    return {section: listed(section) for section in _LISTS} | {
        "runs": (_with_defaults(run, *_LISTS) for run in runs)
    }


def write_document(runs: Sequence[Run], path: Path) -> None:
    """An entry to a line, which suits grep and diff."""
    with open_for_writing(path) as file:
        file.write(f'{{"version": {VERSION}')
        for section, entries in _sections(runs).items():
            file.write(f',\n"{section}": [\n' + b",\n".join(map(dump, entries)).decode() + "\n]")
        file.write("}\n")


def read_document(path: Path) -> list[Run]:
    try:
        check_size(path.stat().st_size, str(path))
        if not path.is_file():
            raise InputError(f"{path}: not a file")
        # This parser bounds the nesting, and names the line and column of a fault.
        data = from_json(path.read_text(encoding="utf-8-sig"), allow_inf_nan=False)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from error
    return parse_document(data, str(path))


def parse_document(data: object, origin: str) -> list[Run]:
    """The runs in a document that has been parsed as JSON. `origin` names it in messages."""
    version = data.get("version") if isinstance(data, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f"{origin}: not a Kernelwatch result file: it has no valid 'version'")
    if version > VERSION:
        raise InputError(
            f"{origin}: format version {version} is newer than this Kernelwatch reads ({VERSION}); upgrade it"
        )
    try:
        document = msgspec.convert(data, _Document, strict=False)
    except UNREADABLE as error:
        raise InputError(f"{origin}: {describe_fault(error)}") from error

    owners = _Owners(document.runs, origin)
    lists = {name: owners.sort(kind, getattr(document, name), name) for name, kind in _LISTS.items()}
    return [
        run.replace(**{name: tuple(by_run[id_]) for name, by_run in lists.items()})
        for id_, run in owners.runs.items()
    ]


def _entry(entry: Record, owner: Mapping[str, object]) -> dict[str, Any]:
    fields = {field: getattr(entry, field) for field in _ALWAYS_WRITTEN.get(type(entry), ())}
    rates = _rates(entry) if isinstance(entry, Result) else {}
    return {**fields, **msgspec.to_builtins(entry), **owner, **rates}


def _with_defaults(record: Record, *left_out: str) -> dict[str, Any]:
    return {
        field: _with_defaults(value) if isinstance(value, Record) else msgspec.to_builtins(value)
        for field, value in msgspec.structs.asdict(record).items()
        if value is not None and field not in left_out
    }


def _rates(result: Result) -> dict[str, float]:
    rates = {"bandwidth": result.bandwidth, "flop_rate": result.flop_rate}
    return {name: rate for name, rate in rates.items() if rate is not None and math.isfinite(rate)}


class _Owners:
    """Finds each entry's run, and makes one for a testbed that the document does not describe."""

    def __init__(self, runs: Sequence[Run], origin: str) -> None:
        self.origin = origin
        self.runs = {run.id: run for run in runs}
        self._by_testbed = {run.testbed.id: run.id for run in runs}
        if len(self.runs) < len(runs):
            [(repeated, _)] = Counter(run.id for run in runs).most_common(1)
            raise InputError(f"{origin}: runs: {repeated} is listed twice")

    def sort(
        self, kind: type[Record], entries: Sequence[dict[str, Any]], section: str
    ) -> dict[str, list[Record]]:
        by_run: dict[str, list[Record]] = defaultdict(list)
        seen = set()
        for index, fields in enumerate(entries):
            try:
                entry, owner = msgspec.convert(fields, kind, strict=False), msgspec.convert(fields, _Owner)
            except UNREADABLE as error:
                raise InputError(f"{self.origin}: {describe_fault(error, f'{section}[{index}]')}") from error
            run = owner.run or self._run_on(owner.testbed)
            if run not in self.runs:
                raise InputError(f"{self.origin}: {section}[{index}]: its run is not listed under 'runs'")
            if isinstance(entry, Result | Comparison):
                if (run, entry.key) in seen:
                    raise InputError(
                        f"{self.origin}: {section}[{index}]: {entry.name!r} has metric {entry.metric!r} twice"
                    )
                seen.add((run, entry.key))
            by_run[run].append(entry)
        return by_run

    def _run_on(self, testbed: str) -> str:
        if testbed not in self._by_testbed:
            label = "" if testbed == UNKNOWN_FINGERPRINT else testbed.removesuffix(f"@{UNKNOWN_FINGERPRINT}")
            run = Run(testbed=Testbed(label=label))
            self.runs[run.id] = run
            self._by_testbed[testbed] = run.id
        return self._by_testbed[testbed]
