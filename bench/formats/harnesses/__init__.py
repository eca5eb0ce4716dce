"""One file for each harness, and the table of them."""

from bench.formats.harnesses import (
    benchmarkdotnet,
    benchmarkjs,
    benchmarkluau,
    cargo,
    catch2,
    criterion,
    custom,
    go,
    googlecpp,
    hyperfine,
    jmh,
    julia,
    nvbench,
    plain_csv,
    pytest_benchmark,
    tasty_bench,
)
from bench.formats.kinds import Format

FORMATS: dict[str, tuple[Format, ...]] = {
    "benchmarkdotnet": (benchmarkdotnet.FORMAT,),
    "benchmarkjs": (benchmarkjs.FORMAT,),
    "benchmarkluau": (benchmarkluau.FORMAT,),
    "cargo": (cargo.FORMAT,),
    "catch2": (catch2.FORMAT,),
    "criterion": (criterion.CSV, criterion.JSON),
    "csv": (plain_csv.FORMAT,),
    "customBiggerIsBetter": (custom.BIGGER,),
    "customSmallerIsBetter": (custom.SMALLER,),
    "go": (go.FORMAT,),
    "googlecpp": (googlecpp.FORMAT,),
    "hyperfine": (hyperfine.FORMAT,),
    "jmh": (jmh.FORMAT,),
    "julia": (julia.FORMAT,),
    "nvbench": (nvbench.FORMAT,),
    "pytest": (pytest_benchmark.FORMAT,),
    "tasty-bench": (tasty_bench.FORMAT,),
}
TOOLS = (*FORMATS, "kernelwatch")
"""Our own JSON holds whole runs rather than rows, so `bench.document` reads it."""
