"""Each side's suite: loaded from the right tree, and set up."""

import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.errors import InputError
from bench.measure.job import Job, Pairing
from bench.measure.protocol import Fault, Role, Unpaired
from bench.measure.shell import Shell
from bench.model import Verdict
from bench.suite.cases import Side, Tree
from bench.suite.load import BUILTIN, SuiteFile, find_suite, load_suite
from bench.suite.schema import Mistake

_SETUP_TIMEOUT = 1800.0
_NEUTRAL_EDIT = """
#ifdef __CUDACC__
__global__
#else
__kernel
#endif
void kernelwatch_unused(void) {}
"""


@dataclass(frozen=True)
class Sides:
    file: SuiteFile
    """Head's suite, whose mistakes stop the run. The base's only make its cases incomparable."""
    by_role: dict[Role, Side] = field(default_factory=dict)
    no_base: Unpaired | None = None
    """Why a paired run has no base side."""


def open_sides(job: Job, pairing: Pairing | None, scratch: Path) -> Sides:
    path = _suite_path(job.suite, pairing)
    file = load_suite(path, job.suite)
    head = _side(file, pairing.head if pairing else None, pairing)
    base = _base(job, pairing, path, head, scratch) if pairing else None
    try:
        _set_up(head, job, scratch)
    except Fault as error:
        raise file.explain(Mistake(("setup",), str(error))) from None
    if isinstance(base, Side):
        return Sides(file, {"head": head, "base": base})
    return Sides(file, {"head": head}, base)


def _base(job: Job, pairing: Pairing, path: Path, head: Side, scratch: Path) -> Side | Unpaired:
    if pairing.base == pairing.head:
        return replace(head, epilogue=_NEUTRAL_EDIT)
    if not pairing.bench_on:
        path = Tree(path.parent, pairing.base, (pairing.head,)).place(path.name)
    if not path.is_file():
        return Unpaired(Verdict.NEW)
    started = time.time()
    try:
        base = _side(load_suite(path, job.suite), pairing.base, pairing)
        cache = pairing.cache and pairing.cache / f"base-{pairing.base_commit.sha}"
        base = replace(base, packages=pairing.base_packages, build_cache=cache)
        _set_up(base, job, scratch)
    except (InputError, Fault) as error:
        cause = error.summary if isinstance(error, Fault) else error
        return Unpaired(Verdict.INCOMPARABLE, f"base broken: {cause}")
    return replace(base, set_up_at=started)


def _suite_path(spec: str, pairing: Pairing | None) -> Path:
    if not pairing or not pairing.bench_on or spec.startswith(BUILTIN):
        return find_suite(spec)
    path = Tree(Path.cwd(), pairing.bench_on, (pairing.head,)).place(spec)
    if not path.is_file():
        raise InputError(f"{spec}: no such suite file in the commit that bench-on names")
    return path


def _side(file: SuiteFile, root: Path | None, pairing: Pairing | None) -> Side:
    def tree(own: Path | None) -> Tree:
        roots = (pairing.checkout, pairing.head, pairing.base, pairing.bench_on) if pairing else ()
        others = tuple(other for other in roots if other and other != own)
        return Tree(Tree(file.path.parent, own, others).place("."), own, others)

    return Side(file.suite, code=tree(root), data=tree((pairing and pairing.bench_on) or root))


def _set_up(side: Side, job: Job, scratch: Path) -> None:
    if side.suite.setup:
        shell = Shell.of(side, job.launcher, scratch)
        shell.execute("setup command", side.suite.setup, side.code.folder, _SETUP_TIMEOUT)
