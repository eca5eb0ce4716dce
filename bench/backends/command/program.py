"""One run of one side's command: timed whole, or read from its harness's output."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from bench.backends.command.scripts import COPY_PREFIX
from bench.backends.command.trace import traced
from bench.errors import InputError
from bench.measure.protocol import Fault
from bench.measure.shell import CommandError, Shell, quoted
from bench.model import Result, Status

_PYTEST_TESTS_FAILED = 1
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_PYTEST_FAILURE = re.compile(r"^(?:FAILED|ERROR) (\S+?::[^\s\[]+(?:\[.*?\])?)(?: - (.*))?$", re.MULTILINE)
_PYTEST_COUNT = re.compile(r"(\d+) (?:failed|errors?)\b")


@dataclass(frozen=True)
class Program:
    shell: Shell
    command: str
    folder: Path
    tool: str | None
    timeout: float
    trace: bool = False

    def run(self) -> list[Result]:
        if self.trace:
            return traced(
                lambda shell: replace(self, shell=shell, trace=False).run(), self.shell, self.folder
            )
        if not self.tool and "{output}" not in self.command:
            return [
                Result(name="", value=self.shell.execute("command", self.command, self.folder, self.timeout))
            ]
        with self.shell.launcher.scratch() as folder:
            # Julia's BenchmarkTools saves under no other ending.
            output = folder / "output.json"
            try:
                seconds = self._execute(output)
            except CommandError as error:
                return self._survivors(output, error)
            return _read(output, self.tool) if self.tool else [Result(name="", value=seconds)]

    def _execute(self, output: Path) -> float:
        command = self.command.replace("{output}", quoted(str(output)))
        if command != self.command:
            return self.shell.execute("command", command, self.folder, self.timeout)
        with output.open("w+b") as out:
            self.shell.launcher.hand_over(output.parent)  # A harness may open /dev/stdout anew.
            return self.shell.execute("command", command, self.folder, self.timeout, out)

    def _survivors(self, output: Path, error: CommandError) -> list[Result]:
        """Where a harness failed only for the benchmarks that it names, the others still count."""
        if not self.tool or error.exit_status is None or not 0 < error.exit_status < 126:
            raise error  # It was killed, or never started.
        try:
            results = _read(output, self.tool)
        except Fault:
            raise error from None
        if error.exit_status == _PYTEST_TESTS_FAILED and self.tool in ("pytest", "auto"):
            results = _with_failed_tests(results, _COLOUR.sub("", str(error)).replace(COPY_PREFIX, ""))
        if not any(result.status.failed for result in results):
            raise error
        return results


def _with_failed_tests(results: list[Result], log: str) -> list[Result]:
    """A test that fails after its timing is in the JSON like any other, so only the log can tell."""
    failures = _PYTEST_FAILURE.findall(log.replace("\r\n", "\n"))
    counted = [line for line in log.splitlines() if _PYTEST_COUNT.search(line)]
    if not counted or len(failures) < sum(map(int, _PYTEST_COUNT.findall(counted[-1]))):
        return results
    failed = {}
    for test, message in failures:
        # The log's paths start at the working folder, and the JSON's at pytest's root.
        same = (
            one.name
            for one in results
            if f"/{one.name}".endswith(f"/{test}") or test.endswith(f"/{one.name}")
        )
        name = next(same, test)
        failed[name] = Result(name=name, status=Status.ERROR, message=message or "the test failed")
    return [*(result for result in results if result.name not in failed), *failed.values()]


def _read(output: Path, tool: str) -> list[Result]:
    from bench.formats import read_runs  # Slow to import, and a suite of kernels has no use for it.

    # A link would be followed with the parent's rights rather than the child's.
    if output.is_symlink() or not output.is_file():
        raise Fault("the command wrote no file at {output}")
    try:
        runs = read_runs([str(output)], tool=tool)
    except InputError as error:
        raise Fault(str(error).replace(str(output), "the command's output")) from None
    results = (_without_copies(result) for run in runs for result in run.results)
    return list({result.key: result for result in results}.values())


def _without_copies(result: Result) -> Result:
    """pytest names a benchmark after its file."""
    if COPY_PREFIX not in result.name:
        return result
    benchmark = result.benchmark and result.benchmark.replace(COPY_PREFIX, "")
    return result.replace(name=result.name.replace(COPY_PREFIX, ""), benchmark=benchmark)
