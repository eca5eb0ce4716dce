"""How often a paired comparison finds +10% under Google Benchmark and pytest, and 2× in one run of four.

It needs g++, Debian's libbenchmark-dev and pytest-benchmark. The null is a neutral edit, built separately.
"""

import json
import statistics
import sysconfig
import tempfile
import time
import venv
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import click

from bench.measure.job import Job, Pairing
from bench.measure.session import compare_suite
from bench.model import Commit, Run, Verdict
from bench.processes import import_path
from evaluation.tables import Row, print_table, share

_SLOWER = ("10000", "11000")
_NEUTRAL = ("12345", "54321")
_SOMETIMES_SLOWER = ("slow_in_four = 0", "slow_in_four = 1")
_PEER_THRESHOLD = 1.05

_MIX_CPP = """
#include <benchmark/benchmark.h>

#include <cstdint>

constexpr int kSteps = 10000;

static void Mix(benchmark::State& state) {
  std::uint64_t value = 12345;
  for (auto _ : state) {
    for (int step = 0; step < kSteps; ++step) value = (value ^ (value >> 29)) * 0x9E3779B97F4A7C15u + 1;
    benchmark::DoNotOptimize(value);
  }
}

BENCHMARK(Mix);
BENCHMARK_MAIN();
"""
_SOMETIMES_CPP = """
#include <cstdint>
#include <random>

int main() {
  const unsigned slow_in_four = 0;
  const long steps = std::random_device()() % 4 < slow_in_four ? 20000000 : 10000000;
  volatile std::uint64_t value = 12345;
  for (long step = 0; step < steps; ++step) value = (value ^ (value >> 29)) * 0x9E3779B97F4A7C15u + 1;
}
"""
_MIX_PY = """
def mix():
    value = 12345
    for step in range(10000):
        value = (value * 31 + step) % 65521
    return value
"""
_TEST_PY = """
from mixer import mix

def test_mix(benchmark):
    benchmark(mix)
"""
_CONFTEST_PY = """
# pytest-benchmark's own description of the machine takes a second to make.
def pytest_benchmark_generate_machine_info():
    return {}

def pytest_benchmark_generate_commit_info():
    return {}
"""


@dataclass(frozen=True)
class Project:
    title: str
    files: Mapping[str, str]
    benchmark: Mapping[str, object]

    def write(self, folder: Path, edit: tuple[str, str] = ("", "")) -> Path:
        for name, text in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text.replace(*edit), encoding="utf-8")
        (folder / "kernelwatch.yml").write_text(json.dumps({"benchmarks": {"mix": self.benchmark}}))
        return folder

    def compare(self, head: Path, base: Path) -> Run:
        [run] = compare_suite(Job(str(head / "kernelwatch.yml")), Pairing(head, base, Commit(sha="base")))
        if not run.comparisons or run.comparisons[0].ratio is None:
            raise click.ClickException(f"{self.title} was not compared: {run.results} {run.comparisons}")
        return run


def google_benchmark(budget: float | None) -> Project:
    build = "test -e mix || g++ -O2 mix.cpp -o mix -lbenchmark -pthread"
    command = "./mix --benchmark_min_time=0.02 --benchmark_out={output}"
    benchmark = {"command": command, "build": build, "tool": "googlecpp", "budget": budget}
    return Project("Google Benchmark", {"mix.cpp": _MIX_CPP}, benchmark)


def pytest_benchmark(budget: float | None) -> Project:
    """A src layout, in an environment where head is installed as editable."""
    command = (
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 ../environment/bin/python -m pytest -q -p no:cacheprovider"
        " -p pytest_benchmark.plugin --benchmark-max-time=0.5 --benchmark-json={output}"
    )
    files = {"src/mixer/__init__.py": _MIX_PY, "test_mix.py": _TEST_PY, "conftest.py": _CONFTEST_PY}
    return Project("pytest-benchmark", files, {"command": command, "tool": "pytest", "budget": budget})


def install_editable(head: Path) -> None:
    environment = head.parent / "environment"
    venv.create(environment, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
    (packages / "mixer.pth").write_text("\n".join([str(head / "src"), *import_path()]), encoding="utf-8")


def trials(project: Project, folder: Path, edit: tuple[str, str], count: int) -> list[Run]:
    head, base = project.write(folder / "head", edit), project.write(folder / "base")
    install_editable(head)
    return [project.compare(head, base) for _ in range(count)]


def alarms(runs: list[Run]) -> list[bool]:
    return [any(comparison.verdict is Verdict.SLOWER for comparison in run.comparisons) for run in runs]


def peer_alarms(runs: list[Run], earlier: list[Run]) -> list[bool]:
    """The previous-run rule: one process of each run against one of an earlier run."""
    pairs = zip(runs, earlier, strict=False)
    return [now.results[0].samples[0] > _PEER_THRESHOLD * then.results[0].samples[0] for now, then in pairs]


def rows(project: Project, folder: Path, slow_runs: int, null_runs: int) -> Iterator[Row]:
    started = time.monotonic()
    null = trials(project, folder / "null", _NEUTRAL, null_runs)
    slow = trials(project, folder / "slow", _SLOWER, slow_runs)
    seconds = (time.monotonic() - started) / (slow_runs + null_runs)
    size = statistics.median(run.comparisons[0].ratio or 1 for run in slow) - 1
    wrongly = [f"{run.comparisons[0].ratio:.3f}" for run in compress(null, alarms(null))]
    peer = f"previous-run rule at {_PEER_THRESHOLD:.0%}"
    yield (
        f"{project.title}: +10% found (measured {size:+.1%}; {seconds:.1f} s a run)",
        "≥ 9 of 10",
        f"{share(alarms(slow))}; {peer}: {share(peer_alarms(slow, null))}",
        10 * sum(alarms(slow)) >= 9 * slow_runs,
    )
    yield (
        f"{project.title}: false alarms" + (f" (at {', '.join(wrongly)})" if wrongly else ""),
        "≤ 1 of 20",
        f"{share(alarms(null))}; {peer}: {share(peer_alarms(null[1:], null))}",
        20 * sum(alarms(null)) <= null_runs,
    )


def sometimes_slower(folder: Path, count: int, budget: float | None) -> Row:
    benchmark = {"command": "./mix", "build": "test -e mix || g++ -O2 mix.cpp -o mix", "budget": budget}
    project = Project("A whole program", {"mix.cpp": _SOMETIMES_CPP}, benchmark)
    found = [run.comparisons[0] for run in trials(project, folder, _SOMETIMES_SLOWER, count)]
    same = [one.verdict is Verdict.SAME for one in found]
    reported = sum(bool(one.mean) or one.verdict is Verdict.SLOWER for one in found)
    title = f"2× in a quarter of the runs is `same` ({reported} reported as a change)"
    return title, "≤ 5%", share(same), 20 * sum(same) <= count


_HARNESSES = {"google": google_benchmark, "pytest": pytest_benchmark}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice([*_HARNESSES, "sometimes"]))
@click.option("--slow-runs", default=10, show_default=True, type=click.IntRange(1))
@click.option("--null-runs", default=20, show_default=True, type=click.IntRange(2))
@click.option("--budget", type=float, help="Seconds for each comparison, in place of the default.")
def main(parts: tuple[str, ...], slow_runs: int, null_runs: int, budget: float | None) -> None:
    table: list[Row] = []
    with tempfile.TemporaryDirectory() as scratch:
        for part in parts or (*_HARNESSES, "sometimes"):
            folder = Path(scratch, part).resolve()
            if part in _HARNESSES:
                table += rows(_HARNESSES[part](budget), folder, slow_runs, null_runs)
            else:
                table.append(sometimes_slower(folder, slow_runs, budget))
    print_table(table)


if __name__ == "__main__":
    main()
