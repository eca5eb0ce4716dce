"""What a run file and the manifest hold."""

import re

from pydantic import ValidationError

from bench.compact_json import dump_model
from bench.errors import InputError
from bench.model import Method, Record, Result, Run

FORMAT = 1
MAX_SAMPLES = 100
_EMAIL_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@(?:[\w-]+\.)+[A-Za-z]{2,}")


class NewerFormatError(InputError):
    def __init__(self, origin: str, version: int) -> None:
        super().__init__(
            f"{origin} has history format {version}, and this Kernelwatch reads up to format {FORMAT}; "
            "upgrade it. Nothing was changed."
        )


class Versioned(Record):
    format: int


class Manifest(Versioned):
    data_js: str | None = None
    """The git object id of the data.js whose every point is stored."""


class _RunFile(Versioned):
    run: Run


def storable(run: Run) -> Run:
    """What the history keeps of a run: its measurements, and nothing that can be worked out again."""
    commit, base = (
        commit
        and commit.model_copy(
            update={field: _EMAIL_ADDRESS.sub("…", getattr(commit, field)) for field in ("subject", "author")}
        )
        for commit in (run.commit, run.base)
    )
    paired = tuple(
        comparison.model_copy(update={"ratios": (), "trend": (), "history_value": None, "drift": None})
        for comparison in run.comparisons
        if comparison.method is Method.PAIRED
    )
    results = tuple(map(_thinned, run.results))
    return run.model_copy(
        update={"commit": commit, "base": base, "results": results, "comparisons": paired, "baseline": None}
    )


def _thinned(result: Result) -> Result:
    if len(result.samples) <= MAX_SAMPLES:
        return result
    ordered = sorted(result.samples)
    step = (len(ordered) - 1) / (MAX_SAMPLES - 1)
    return result.model_copy(update={"samples": tuple(ordered[round(i * step)] for i in range(MAX_SAMPLES))})


def encode(run: Run) -> bytes:
    return dump_model(_RunFile(format=FORMAT, run=run), exclude_defaults=True)


def decode(content: bytes, origin: str) -> Run:
    """Raises ValueError for a damaged file."""
    try:
        stored = _RunFile.model_validate_json(content)
    except ValidationError as error:
        check_format(content, origin)
        first = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()) from None
    if stored.format > FORMAT:
        raise NewerFormatError(origin, stored.format)
    return stored.run


def check_format(content: bytes, origin: str) -> None:
    """Refuse a file from a later release, whatever else has changed in it."""
    try:
        version = Versioned.model_validate_json(content).format
    except ValidationError:
        return
    if version > FORMAT:
        raise NewerFormatError(origin, version)
