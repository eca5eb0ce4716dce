"""This job's own runs: from its suite, or from another harness's files."""

import hashlib
from collections.abc import Sequence

import msgspec

from bench.ci.github.event import Kind
from bench.compact_json import dump
from bench.errors import InputError
from bench.formats import read_runs
from bench.model import Result, Run
from bench.pipeline.archive import Archive
from bench.pipeline.stand_in import stand_in
from bench.pipeline.step import Step
from bench.redaction import redact


def gather(step: Step, archive: Archive) -> list[Run]:
    inputs = step.inputs
    try:
        runs = _measure(step, step.suite, archive) if step.suite else _read(step)
    except Exception as error:
        runs = [stand_in(step, error, inputs.testbed)]
    # A manual run often checks out something else, such as a pull request, and must not be stored as the tip.
    measured = step.lineage.checked_out if step.suite and step.event.kind is Kind.TIP else None
    origin = {
        "commit": measured or step.lineage.commit,
        "branch": step.event.branch,
        "shard": inputs.shard,
        "attempt": step.runner.attempt,
        "leg": inputs.leg_digest,
    }
    runs = [_without_secrets(run.replace(**origin), inputs.secrets) for run in runs]
    return runs if step.suite else [_named_by_content(run) for run in runs]


def _measure(step: Step, suite: str, archive: Archive) -> list[Run]:
    # A step that only reads files should not wait for the engine's imports.
    from bench.pipeline.measuring import measure

    return measure(step, suite, archive)


def _read(step: Step) -> list[Run]:
    inputs = step.inputs
    runs = read_runs(
        inputs.output_file_path,
        tool=inputs.tool,
        suite=inputs.name,
        label=inputs.testbed,
        go_force_package_suffix=inputs.go_force_package_suffix,
    )
    if wanted := inputs.filter:
        runs = [_with(run, [r for r in run.results if wanted.search(r.name)], partial=True) for run in runs]
        if not any(run.results for run in runs):
            raise InputError(f"the filter '{wanted.pattern}' matches no result")
    if inputs.tolerance is not None:
        runs = [_with(run, [r.replace(tolerance=inputs.tolerance) for r in run.results]) for run in runs]
    return runs


def _with(run: Run, results: Sequence[Result], **changes: object) -> Run:
    return run.replace(results=tuple(results), **changes)


def _named_by_content(run: Run) -> Run:
    """A file that is read again is the same measurement, which the history then knows by its id."""
    origin = [run.suite, run.testbed.id, run.commit and run.commit.sha, run.branch, str(run.shard)]
    content = ascii(origin).encode() + dump(run.results)
    return run.replace(id=hashlib.sha256(content).hexdigest()[:32])


def _without_secrets(run: Run, secrets: Sequence[str]) -> Run:
    """A build's log may show a token that the checkout left on disk."""
    text = dump(run).decode()
    hidden = redact(text, secrets)
    return run if hidden == text else msgspec.json.decode(hidden, type=Run)
