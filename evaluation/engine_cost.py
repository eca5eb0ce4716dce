"""The engine's own cost: start-up, time outside sampling, memory, and what skipping unchanged cases saves."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from evaluation.tables import Row, print_table

COMMAND = str(Path(sys.executable).with_name("kernelwatch"))
KERNEL = """__kernel void saxpy(float a, __global const float *x, __global float *y) {{
    size_t i = get_global_id(0);
    y[i] = a * x[i] + y[i] + {}.0f;
}}
"""
BENCHMARK = """
  kernel{0}:
    source: kernel{0}.cl
    kernel: saxpy
    matrix: {{n: {1}}}
    global: n
    local: 64
    args: {{a: 2.0, x: {{shape: n, init: uniform}}, y: {{shape: n, init: uniform}}}}
    expect: {{y: a * x + y + {0}}}
"""
SIZES = [2**16, 2**17, 2**18, 2**19, 2**20]
ROUND_SECONDS = 0.15
"""How long each process samples a case, at the default budget."""


def write_suite(folder: Path, kernels: int, sizes: list[int]) -> Path:
    folder.mkdir()
    for number in range(kernels):
        (folder / f"kernel{number}.cl").write_text(KERNEL.format(number))
    benchmarks = "".join(BENCHMARK.format(number, sizes) for number in range(kernels))
    (folder / "kernelwatch.yml").write_text(f"benchmarks:{benchmarks}")
    return folder


def timed(*command: str, cwd: Path | None = None) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def peak_memory(*command: str, cwd: Path) -> int:
    """The most that the command and its workers hold together, looked at every 10 ms."""
    most = 0
    with psutil.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                most = max(most, sum(process.memory_info().rss for process in [run, *run.children(True)]))
            time.sleep(0.01)
    assert run.returncode == 0
    return most


def rows(kernels: int) -> Iterator[Row]:
    cases = kernels * len(SIZES)
    ours, bare = (
        statistics.median(timed(*command) for _ in range(9))
        for command in ((COMMAND, "--help"), (sys.executable, "-c", ""))
    )
    yield ("`--help`", "≤ 0.3 s", f"{ours:.2f} s (Python alone: {bare:.2f} s)", ours <= 0.3)

    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"XDG_CACHE_HOME": scratch, "POCL_CACHE_DIR": str(Path(scratch, "pocl"))}
        quick = timed(COMMAND, "run", "builtin:quick")
        yield ("`builtin:quick`, nothing cached", "< 30 s", f"{quick:.1f} s", quick < 30)

        suite = write_suite(Path(scratch, "many"), kernels, SIZES)
        timed(COMMAND, "run", "--budget", "0.001", "--filter", str(SIZES[0]), cwd=suite)
        whole = timed(COMMAND, "run", "--json", "../run.json", cwd=suite)
        rounds = sum(
            len(result["samples"]) for result in json.loads(Path(scratch, "run.json").read_text())["results"]
        )
        each = (whole - rounds * ROUND_SECONDS) / cases
        yield (f"Outside sampling, for each of {cases} cases", "≤ 0.4 s", f"{each:.2f} s", each <= 0.4)

        for arguments in (
            "init -q",
            "add .",
            "-c user.name=Evaluation -c user.email=e@example.invalid commit -qm Base",
        ):
            timed("git", *arguments.split(), cwd=suite)
        (suite / "kernel0.cl").write_text(KERNEL.format(0).replace("a * x[i]", "x[i] * a"))
        edited, everything = (
            timed(COMMAND, "compare", "--base", "HEAD", *more, cwd=suite) for more in ([], ["--all"])
        )
        figure = f"{everything / edited:.1f}× ({edited:.0f} s against {everything:.0f} s)"
        yield ("One kernel edited, against `--all`", "≥ 4×", figure, everything / edited >= 4)

        size = 2**26
        most = peak_memory(COMMAND, "run", cwd=write_suite(Path(scratch, "large"), 1, [size])) / 1e6
        limit = 3 * 8 * size / 1e6 + 300
        yield (
            f"Peak memory, {8 * size / 1e6:.0f} MB of buffers",
            f"≤ {limit:.0f} MB",
            f"{most:.0f} MB",
            most <= limit,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernels", type=int, default=10, help=f"each has {len(SIZES)} cases")
    print_table(rows(parser.parse_args().kernels))


if __name__ == "__main__":
    main()
