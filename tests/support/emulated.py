"""One case on the emulator, from the text of its source and its benchmark."""

import textwrap

from bench.analysis.device import EmulatedDevice
from bench.analysis.forecast.counting import Counting
from bench.analysis.profile import load_profile
from bench.analysis.sanitiser.case import CaseCheck
from bench.backends.kernel.plan import Plan
from bench.backends.kernel.trial import Trial
from bench.suite.cases import Case, Side, Tree
from bench.suite.load import load_suite

H100 = load_profile("h100")


def case_in(folder, source, benchmark):
    """The source is CUDA if it has a `__global__` function. Its first line is the one after the quotes."""
    folder.mkdir(parents=True, exist_ok=True)
    name = "k.cu" if "__global__" in source else "k.cl"
    (folder / name).write_text(textwrap.dedent(source).lstrip("\n"))
    body = textwrap.indent(textwrap.dedent(benchmark), "    ")
    suite = folder / "kernelwatch.yml"
    suite.write_text(f"version: 1\nbenchmarks:\n  k:\n    source: {name}\n{body}\n")
    tree = Tree(folder)
    return Case("k", "k", {}), Side(load_suite(suite, suite.name).suite, tree, tree)


def counting(folder, source, benchmark, profile=H100):
    return Counting(*case_in(folder, source, benchmark), profile, folder)


def totals(counts, line=None):
    """A case's counters, summed over its launches, and over its lines unless one is named."""
    found = {}
    for launch, times in counts.launches:
        for place, counters in launch.lines.items():
            if line is None or (place and place.line == line):
                for name, count in counters.items():
                    found[name] = found.get(name, 0) + count * times
    return found


def defects_in(folder, source, benchmark):
    """What the sanitiser finds in a case that it can check to the end."""
    check = CaseCheck(*case_in(folder, source, benchmark), H100, folder)
    found = check.run()
    assert check.launches
    assert not check.gaps
    return found


def computes_what_is_expected(folder, source, benchmark, builds=(False, True)):
    """Optimised, as for the forecast, and as written, in which the sanitiser must find nothing."""
    case, side = case_in(folder, source, benchmark)
    for as_written in builds:
        device = EmulatedDevice(H100, side.code, folder, lambda *_: None, as_written=as_written)
        trial = Trial(Plan(case, side, device, folder))
        trial.run_once()
        assert trial.mismatch() is None
    return not defects_in(folder, source, benchmark)
