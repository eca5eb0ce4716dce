"""One file for each harness, and the table of them."""

from bench.formats.harnesses import (
    asv,
    bencher,
    benchmarkdotnet,
    benchmarkjs,
    benchmarkluau,
    catch2,
    catch2_xml,
    criterion,
    criterion_rs,
    custom,
    divan,
    go,
    go_json,
    googlecpp,
    googlecpp_tables,
    gungraun,
    hyperfine,
    iai,
    jmh,
    julia,
    libtest,
    lit,
    nvbench,
    plain_csv,
    pytest_benchmark,
    tasty_bench,
    triton,
    vitest,
)
from bench.formats.kinds import Format

RECOGNISED: dict[str, tuple[Format, ...]] = {
    "asv": (asv.JSON, asv.TEXT),
    "bencher": (bencher.FORMAT,),
    "benchmarkdotnet": (benchmarkdotnet.FORMAT,),
    "benchmarkjs": (benchmarkjs.FORMAT,),
    "benchmarkluau": (benchmarkluau.FORMAT,),
    "cargo": (libtest.TEXT, libtest.JSON),
    "catch2": (catch2.FORMAT, catch2_xml.FORMAT),
    "criterion": (criterion.CSV, criterion.JSON),
    "criterion-rs": (criterion_rs.FORMAT,),
    "csv": (plain_csv.FORMAT,),
    "custom": (custom.BY_UNIT,),
    "divan": (divan.FORMAT,),
    "go": (go.FORMAT, go_json.FORMAT),
    "googlecpp": (googlecpp.FORMAT, googlecpp_tables.CSV, googlecpp_tables.CONSOLE),
    "gungraun": (gungraun.TEXT, gungraun.JSON),
    "hyperfine": (hyperfine.FORMAT,),
    "iai": (iai.FORMAT,),
    "jmh": (jmh.FORMAT,),
    "julia": (julia.FORMAT,),
    "lit": (lit.FORMAT,),
    "nvbench": (nvbench.FORMAT,),
    "pytest": (pytest_benchmark.FORMAT,),
    "tasty-bench": (tasty_bench.FORMAT,),
    "triton": (triton.TEXT, triton.CSV),
    "vitest": (vitest.JSON, vitest.TEXT),
}
"""What is found with no tool named. Of one tool's formats in a file or a folder, the first counts."""

LAST_RESORT = "triton"
"""Its tables look like any that pandas prints."""

REPEATING = ("csv", "go", "googlecpp")
"""These give a case several times in one run, so that needs no note."""

_RUST = tuple(
    form for tool in ("cargo", "criterion-rs", "divan", "gungraun", "iai") for form in RECOGNISED[tool]
)

FORMATS = RECOGNISED | {
    "cargo": _RUST,
    "criterion": (*RECOGNISED["criterion"], criterion_rs.FORMAT),
    "customBiggerIsBetter": (custom.BIGGER,),
    "customSmallerIsBetter": (custom.SMALLER,),
    "triton": (*RECOGNISED["triton"], triton.UNLABELLED_CSV),
}
"""What each tool's name stands for."""

TOOLS = (*sorted(FORMATS), "kernelwatch")
"""Our own JSON holds whole runs rather than rows, so `bench.document` reads it."""
