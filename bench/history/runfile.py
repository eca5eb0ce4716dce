"""What a run file and the manifest hold."""

import re
from collections.abc import Set

import msgspec

from bench.compact_json import UNREADABLE, describe_fault, dump
from bench.errors import InputError
from bench.model import TIME, Method, Record, Result, Run, Verdict

FORMAT = 1
MAX_SAMPLES = 100
_EMAIL_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@(?:[\w-]+\.)+[A-Za-z]{2,}")


class NewerFormatError(InputError):
    def __init__(self, origin: str, version: int) -> None:
        super().__init__(
            f"{origin} has history format {version}, and this Kernelwatch reads up to format {FORMAT}; "
            "upgrade it. Nothing was changed."
        )


class Versioned(Record, frozen=True):
    format: int


class Manifest(Versioned, frozen=True):
    data_js: str | None = None
    """The git object id of the data.js whose every point is stored."""
    runs: int = 0
    ids: str | None = None
    """The number and a digest of the runs, removed ones included, when this was written."""


class _RunFile(Versioned, frozen=True):
    run: Run


def storable(run: Run) -> Run:
    """What the history keeps of a run: what was measured, and the changes that were reported."""
    commit, base = (
        commit and commit.replace(subject=_public(commit.subject), author=_public(commit.author))
        for commit in (run.commit, run.base)
    )
    comparisons = tuple(
        comparison.replace(ratios=(), trend=(), history_value=None, drift=None)
        for comparison in run.comparisons
        if comparison.method is Method.PAIRED or comparison.verdict in (Verdict.SLOWER, Verdict.FASTER)
    )
    return run.replace(
        commit=commit,
        base=base,
        results=tuple(map(_thinned, run.results)),
        comparisons=comparisons,
        culprits=tuple(culprit.replace(subject=_public(culprit.subject)) for culprit in run.culprits),
        baseline=None,
    )


def _public(text: str) -> str:
    return _EMAIL_ADDRESS.sub("…", text)


def _thinned(result: Result) -> Result:
    if len(result.samples) <= MAX_SAMPLES:
        return result
    ordered = sorted(result.samples)
    step = (len(ordered) - 1) / (MAX_SAMPLES - 1)
    return result.replace(samples=tuple(ordered[round(i * step)] for i in range(MAX_SAMPLES)))


def encode(run: Run) -> bytes:
    return dump(_RunFile(FORMAT, run))


def decode(content: bytes, origin: str) -> Run:
    """Raises ValueError for a damaged file."""
    try:
        stored = msgspec.json.decode(content, type=_RunFile)
    except UNREADABLE as error:
        check_format(content, origin)
        raise ValueError(describe_fault(error)) from None
    if stored.format > FORMAT:
        raise NewerFormatError(origin, stored.format)
    return stored.run


def without_series(content: bytes, keys: Set[tuple[str, str]]) -> bytes:
    """A run file less these series. Fields that a later release has added stay."""
    stored = msgspec.json.decode(content)
    for section in ("results", "comparisons", "forecasts", "findings", "culprits"):
        if entries := stored["run"].get(section):
            entries[:] = [
                entry for entry in entries if (entry["name"], entry.get("metric", TIME)) not in keys
            ]
    return dump(stored)


def check_format(content: bytes, origin: str) -> None:
    """Refuse a file from a later release, whatever else has changed in it."""
    try:
        version = msgspec.json.decode(content, type=Versioned).format
    except UNREADABLE:
        return
    if version > FORMAT:
        raise NewerFormatError(origin, version)
