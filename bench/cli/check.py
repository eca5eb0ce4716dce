"""`kernelwatch check`."""

from contextlib import ExitStack
from typing import Any

import click

from bench.cli.jobs import case_options, measuring
from bench.cli.measure import checkout_of
from bench.cli.output import finish, output_options, take_files
from bench.errors import InputError, UnavailableError, counted


@click.command()
@case_options
@click.option("--base", metavar="GIT_REF", help="Findings that this commit has too are shown, but pass.")
@click.option(
    "--gpu", default="h100", show_default=True, metavar="NAME", help="The profile that `device` describes."
)
@output_options
def check(base: str | None, gpu: str, **options: Any) -> None:
    """Look for races, accesses out of bounds, uninitialised reads and divergent barriers. Needs no GPU."""
    from bench.analysis.profile import load_profile
    from bench.analysis.sanitiser.suite import check_session
    from bench.measure.session import open_session
    from bench.model import Run
    from bench.pipeline.gate import Gate
    from bench.pipeline.measuring import Base, paired_trees

    profile, files = load_profile(gpu), take_files(options)
    with ExitStack() as stack:
        checkout = stack.enter_context(checkout_of(options["suite"], base)) if base else None
        job = stack.enter_context(measuring(**options))
        pairing = checkout and base and stack.enter_context(paired_trees(Base(checkout, base), job.launcher))
        session = stack.enter_context(open_session(job, pairing or None))
        found = check_session(session, changed_only=False, profile=profile)
    if not (found.checked or found.failures):
        if found.notes:
            raise UnavailableError("\n".join(["nothing was checked.", *found.notes]))
        if not job.shard:
            raise InputError(f"{job.suite} has no OpenCL or CUDA kernel to check")
    faulty = len({finding.name for finding in found.findings})
    outcome = f"{faulty} with findings" if faulty else "no findings"
    summary = [f"The sanitiser checked {counted(len(found.checked), 'case')}: {outcome}."]
    run = Run(
        suite=job.name,
        shard=job.shard,
        partial=bool(job.filter),
        base=pairing.base_commit if pairing else None,
        results=found.failures,
        findings=found.findings,
        notes=(*found.notes, *(summary if found.checked else ())),
    )
    finish([run], files, Gate(fail_on_finding=True))
