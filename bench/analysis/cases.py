"""The cases of a job that can be analysed without a device."""

from collections.abc import Container
from dataclasses import replace

from bench.analysis.compilers.clang import find_clang
from bench.analysis.compilers.nvvm import require_nvvm
from bench.analysis.device import device_facts
from bench.analysis.profile import Profile
from bench.measure.cases import Selection
from bench.measure.session import Session
from bench.measure.workers import Workers

SECONDS_A_STAGE = 120.0
"""Only a backstop: the emulator's budgets end a long kernel sooner, and at the same point on any machine."""


def kernel_cases(
    session: Session, workers: Workers, profile: Profile, only: Container[str] | None
) -> Selection:
    """Head's, each with the base's. `only` names those wanted, in place of the job's shard.

    Raises UnavailableError, with the cure, where a compiler is missing.
    """
    head = session.sides.by_role["head"]
    names = {"device": device_facts(profile)}
    selection = session.select(workers, ("opencl", "cuda"), names, dealt=0 if only is None else None)
    if only is None and not selection.pairs:
        others = [name for name, one in head.suite.benchmarks.items() if not one.source]
        session.filter.require_a_match([*selection.names, *others])
    pairs = [
        (case, base)
        for case, base in selection.pairs
        if not case.skipped and head.benchmark(case).source and (only is None or case.name in only)
    ]
    if not all(head.benchmark(case).is_cuda for case, _ in pairs):
        find_clang()
        require_nvvm()
    return replace(selection, pairs=pairs)
