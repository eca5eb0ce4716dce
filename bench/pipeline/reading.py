"""Runs that were measured elsewhere: by another harness, or by the other jobs of a matrix."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from bench.compact_json import dump
from bench.document import read_document
from bench.errors import InputError
from bench.formats import find_files, result_files
from bench.formats.files import read_limited
from bench.model import DEFAULT_SUITE_NAME, Run
from bench.pipeline.diagnostics import Diagnostics
from bench.redaction import redact


def narrow(runs: list[Run], wanted: re.Pattern[str] | None, tolerance: float | None) -> list[Run]:
    """Give a harness's runs the filter and the tolerance that a suite's get while they are measured."""
    if wanted:
        runs = [
            run.replace(results=tuple(one for one in run.results if wanted.search(one.name)), partial=True)
            for run in runs
        ]
        if not any(run.results for run in runs):
            raise InputError(f"the filter '{wanted.pattern}' matches no result")
    if tolerance is None:
        return runs
    return [run.replace(results=tuple(r.replace(tolerance=tolerance) for r in run.results)) for run in runs]


def named_by_content(run: Run) -> Run:
    """A file that is read again is the same measurement, which the history then knows by its id."""
    origin = [run.suite, run.testbed.id, run.commit and run.commit.sha, run.branch, str(run.shard)]
    content = ascii(origin).encode() + dump(run.results)
    return run.replace(id=hashlib.sha256(content).hexdigest()[:32])


def without_secrets(run: Run, secrets: Sequence[str]) -> Run:
    """A build's log may show a token that the checkout left on disk."""
    text = dump(run).decode()
    hidden = redact(text, secrets)
    return run if hidden == text else msgspec.json.decode(hidden, type=Run)


def originals(patterns: Sequence[str], tool: str | None, diagnostics: Diagnostics) -> list[tuple[str, bytes]]:
    """A harness's files by name and content, less the secrets."""
    files = []
    with diagnostics.surviving("The original files were not kept"):
        for path in result_files(patterns, tool):
            # Latin-1 gives every byte back as it was.
            text = redact(read_limited(path).decode("latin-1"), diagnostics.secrets)
            files.append((path.name, text.encode("latin-1")))
    return files


def collect(patterns: Iterable[str], suite: str, diagnostics: Diagnostics) -> tuple[list[Run], list[str]]:
    """The runs of a matrix's legs, and the patterns that name no file. A bad file costs only its own leg."""
    runs: list[Run] = []
    unmatched = []
    for pattern in patterns:
        try:
            files = find_files([pattern], suffixes=[".json"])
        except InputError:
            unmatched.append(pattern)
            continue
        for path in files:
            try:
                runs += _read_leg(path, suite)
            except InputError as error:
                runs.append(diagnostics.failed_run(error, suite, path.name))
    return runs, unmatched


def _read_leg(path: Path, suite: str) -> list[Run]:
    if not (runs := read_document(path)):
        raise InputError(f"{path}: it holds no results")
    return [run.replace(suite=suite) if run.suite == DEFAULT_SUITE_NAME else run for run in runs]
