"""How many planted faults the sanitiser finds on the right line, beside Oclgrind; its false alarms; its time.

    python -m evaluation.sanitiser planted [--every 5]
    python -m evaluation.sanitiser oclgrind
    python -m evaluation.sanitiser correct [--variants] [SUITE...]

`planted` checks each faulty kernel at its full size. Oclgrind runs OpenCL only. It gets the small sizes,
unoptimised code and buffers without guards; first two work-groups, and after a miss all, for up to 30 s.
`correct` takes the built-in, example and corpus kernels, or else the suites named. A case's time is the CPU
time of its process and its compilers.
"""

import argparse
import multiprocessing
import os
import re
import resource
import statistics
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from bench.analysis.device import device_facts
from bench.analysis.profile import DEFAULT_GPU, load_profile
from bench.analysis.sanitiser.case import CaseCheck
from bench.backends.kernel.plan import Plan
from bench.backends.kernel.trial import Trial
from bench.measure.protocol import Fault
from bench.model import FindingKind
from bench.suite.cases import Case, Side, Tree
from bench.suite.expansion import expand
from bench.suite.load import load_suite
from evaluation.forecast_pairs import ORIGINAL, Variant, kernels
from evaluation.tables import Row, print_table

T = TypeVar("T")
Found = set[tuple[str, int]]

_ROOT = Path(__file__).parents[1]
_OUR_SUITES = ("bench/suites/*.yml", "examples/kernelwatch.yml", "examples/suites/*.yml")
_OCLGRIND = "/usr/lib/oclgrind/liboclgrind-rt-icd.so"
_OCLGRIND_SECONDS = 30
_OCLGRIND_KINDS = {
    "data race": FindingKind.RACE,
    "Invalid": FindingKind.OUT_OF_BOUNDS,
    "exceeds static array size": FindingKind.OUT_OF_BOUNDS,
    "ninitialized": FindingKind.UNINITIALISED,
    "divergence": FindingKind.DIVERGENT_BARRIER,
}


class Planted(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    line: int
    old: str
    kind: FindingKind
    at: list[int]
    new: str = ""

    def is_among(self, found: Found) -> bool:
        return any((self.kind, line) in found for line in self.at)


def planted_faults() -> Iterator[tuple[Variant, Planted]]:
    listed = yaml.safe_load(Path(__file__).with_name("sanitiser_faults.yml").read_text())
    originals = {kernel.name: kernel.variants[ORIGINAL] for kernel in kernels()}
    for kernel, faults in msgspec.convert(listed, dict[str, dict[str, Planted]]).items():
        for name, fault in faults.items():
            lines = originals[kernel].source.split("\n")
            assert fault.old in lines[fault.line - 1], (kernel, name)
            lines[fault.line - 1] = lines[fault.line - 1].replace(fault.old, fault.new, 1)
            yield replace(originals[kernel], edit=name, source="\n".join(lines)), fault


def sanitise(case: Case, side: Side, scratch: Path) -> tuple[Found, list[str], float]:
    """The findings, what was left unchecked, and the seconds."""
    start = sum(os.times()[:4])
    try:
        check = CaseCheck(case, side, load_profile(DEFAULT_GPU), scratch)
        found, gaps = {(str(one.kind), one.place.line) for one in check.run()}, check.gaps
    except Fault as fault:
        found, gaps = set(), [fault.summary]
    return found, gaps, sum(os.times()[:4]) - start


def run_under_oclgrind(case: Case, side: Side, scratch: Path, quick: bool) -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (_OCLGRIND_SECONDS, _OCLGRIND_SECONDS))
    (scratch / "oclgrind.icd").write_text(_OCLGRIND)
    os.environ.update(
        OCL_ICD_VENDORS=str(scratch),
        OCLGRIND_LOG=str(scratch / "log"),
        OCLGRIND_QUICK=str(int(quick)),
        OCLGRIND_DATA_RACES="1",
        OCLGRIND_UNINITIALIZED="1",
        OCLGRIND_NUM_THREADS="1",
        OCLGRIND_MAX_ERRORS="100000",
        OCLGRIND_BUILD_OPTIONS="-cl-opt-disable",
    )
    from bench.backends.opencl.device import OpenCLDevice

    device = OpenCLDevice(0, scratch)
    device.limits = replace(device.limits, guard=0)
    Trial(Plan(case, side, device, scratch)).run_once()


def oclgrind_findings(variant: Variant, *, quick: bool) -> Found:
    with tempfile.TemporaryDirectory() as folder:
        with suppress(BrokenProcessPool):
            _in_own_process(run_under_oclgrind, *variant.load(Path(folder), small=True), Path(folder), quick)
        log = Path(folder, "log").read_text(errors="replace")
    return {
        (str(kind), int(line))
        for report in re.split(r"\n(?=\S)", log)
        for words, kind in _OCLGRIND_KINDS.items()
        if words in report.partition("\n")[0]
        for line in re.findall(r"At line (\d+)", report)
    }


def planted(every: int) -> Iterator[Row]:
    hits, counts, times = Counter[str](), Counter[str](), []
    for variant, fault in list(planted_faults())[::every]:
        with tempfile.TemporaryDirectory() as folder:
            found, gaps, seconds = _in_own_process(sanitise, *variant.load(Path(folder)), Path(folder))
        print(variant.name, "found" if fault.is_among(found) else "MISSED", *found, *gaps, f"{seconds:.1f} s")
        for key in ("all faults", fault.kind, variant.kernel.language):
            hits[key] += fault.is_among(found)
            counts[key] += 1
        times.append(seconds)
    for key, count in counts.items():
        yield f"Found on the right line: {key}", "≥ 95%", f"{hits[key]} of {count}", hits[key] >= 0.95 * count
    yield _time_row(times)


def oclgrind(every: int) -> Iterator[Row]:
    outcomes = []
    for variant, fault in [one for one in planted_faults() if one[0].kernel.language == "OpenCL"][::every]:
        found = oclgrind_findings(variant, quick=True)
        if not fault.is_among(found):
            found |= oclgrind_findings(variant, quick=False)
        outcomes.append((fault.is_among(found), any(kind == fault.kind for kind, _ in found)))
        print(variant.name, "found" if outcomes[-1][0] else "MISSED", *found)
    for measure, hits in zip(("the right line", "any line"), zip(*outcomes, strict=True), strict=True):
        yield f"Oclgrind, on {measure}", "", f"{sum(hits)} of {len(hits)}", True


def correct(suites: list[Path], every: int, *, variants: bool) -> Iterator[Row]:
    outcomes = []
    with tempfile.TemporaryDirectory() as folder:
        for case, side in list(_correct_cases(suites, Path(folder), variants))[::every]:
            outcomes.append(_in_own_process(sanitise, case, side, Path(folder)))
            found, gaps, seconds = outcomes[-1]
            print(side.code.folder.name, case.name, *found, *gaps, f"{seconds:.1f} s")
    alarms, partly = (sum(bool(outcome[index]) for outcome in outcomes) for index in (0, 1))
    yield "Correct cases with a finding", "0", f"{alarms} of {len(outcomes)}", not alarms
    yield "Cases not checked to the end", "", f"{partly} of {len(outcomes)}", True
    yield _time_row([seconds for _, _, seconds in outcomes])


def _correct_cases(suites: list[Path], scratch: Path, variants: bool) -> Iterator[tuple[Case, Side]]:
    names = {"device": device_facts(load_profile(DEFAULT_GPU))}
    for path in suites or [path for pattern in _OUR_SUITES for path in sorted(_ROOT.glob(pattern))]:
        tree = Tree(path.resolve().parent)
        side = Side(load_suite(path, path.name).suite, tree, tree)
        cases = [one for one in expand(side.suite, names) if side.benchmark(one).source and not one.skipped]
        firsts = {case.benchmark: case for case in reversed(cases)}.values()
        yield from ((case, side) for case in (cases if variants else firsts))
    for kernel in () if suites else kernels():
        for variant in kernel.variants.values() if variants else [kernel.variants[ORIGINAL]]:
            yield variant.load(scratch)


def _time_row(times: list[float]) -> Row:
    median = statistics.median(times)
    return "Median time a case", "≤ 3 s", f"{median:.1f} s (longest {max(times):.1f} s)", median <= 3


def _in_own_process(function: Callable[..., T], *arguments: Any) -> T:
    """Nothing that an earlier case compiled is kept."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
        return process.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["planted", "oclgrind", "correct"])
    parser.add_argument("suites", nargs="*", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every N-th case")
    parser.add_argument(
        "--variants", action="store_true", help="every case of a matrix, and the corpus's edits"
    )
    options = parser.parse_args()
    if options.part == "correct":
        print_table(list(correct(options.suites, options.every, variants=options.variants)))
    else:
        print_table(list((planted if options.part == "planted" else oclgrind)(options.every)))


if __name__ == "__main__":
    main()
