"""One side of one case: its runs, and what they have measured so far."""

import logging
import shlex
import statistics
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from bench.backends.command.workplace import ProgramError, Workplace
from bench.errors import InputError
from bench.formats import read_runs
from bench.model import TIME, Result, Status
from bench.suite.cases import Program

Key = tuple[str, str]
Reading = dict[Key, Result]
"""One run's results, by the harness's own name for each, which is empty for a timed command, and metric."""


@dataclass
class Contender:
    program: Program
    place: Workplace
    failure: ProgramError | None = None
    rows: Reading = field(default_factory=dict)
    """Every result seen so far: a failure where there was one, else the first."""
    samples: dict[Key, list[Result]] = field(default_factory=dict)

    def warm_up(self, setting: AbstractContextManager[Workplace] | None = None) -> float:
        """Fill the caches with a run that is not kept, and give the seconds that it took."""
        started = time.perf_counter()
        if not self.failure:
            try:
                with setting or nullcontext(self.place) as place:
                    self._run(place)
            except ProgramError as error:
                self.failure = error
        return time.perf_counter() - started

    def _run(self, place: Workplace) -> Reading:
        program = self.program
        with place.launcher.scratch() as folder:
            # Julia's BenchmarkTools saves under no other ending.
            output = folder / "output.json"
            command = program.command.replace("{output}", shlex.quote(str(output)))
            if not program.tool:
                seconds = place.execute("command", command, program.folder, program.timeout)
                timed = Result(name="", value=seconds)
                return {timed.key: timed}
            if command != program.command:
                place.execute("command", command, program.folder, program.timeout)
            else:
                with output.open("w+b") as out:
                    place.launcher.hand_over(folder)  # A harness may open /dev/stdout anew.
                    place.execute("command", command, program.folder, program.timeout, out)
            return _read(output, program.tool)

    def sample(self) -> Reading:
        """Run the command and keep its values. A side that has failed runs no more."""
        if self.failure:
            return {}
        try:
            with _readers_quiet():
                reading = self._run(self.place)
        except ProgramError as error:
            self.failure = error
            return {}
        for key, row in reading.items():
            if key not in self.rows or row.status.failed:
                self.rows[key] = row
            if row.status is Status.OK:
                self.samples.setdefault(key, []).append(row)
        return reading

    def row(self, key: Key) -> Result | None:
        """A benchmark that failed or was skipped has one row, its time, which stands for all its metrics."""
        whole = self.rows.get((key[0], TIME))
        return whole if whole and whole.status is not Status.OK else self.rows.get(key)

    def values(self, key: Key) -> list[float]:
        return [row.value for row in self.samples.get(key, []) if row.value is not None]

    def results(self) -> Reading:
        if self.failure:
            failed = Result(name="", status=self.failure.status, message=str(self.failure))
            return {failed.key: self._placed(failed)}
        return {key: self._placed(self._summary(row)) for key, row in self.rows.items()}

    def _summary(self, row: Result) -> Result:
        if row.status is not Status.OK:
            return row
        values = self.values(row.key)
        low, median, high = statistics.quantiles(
            values * 2 if len(values) == 1 else values, method="inclusive"
        )
        means = [sample.mean for sample in self.samples[row.key] if sample.mean is not None]
        mean = statistics.fmean(means) if means else None
        return row.replace(value=median, low=low, high=high, samples=tuple(values), mean=mean)

    def _placed(self, row: Result) -> Result:
        """The result under the case's name, so that two programs' benchmarks never share one."""
        program = self.program
        return row.replace(
            name=qualified(program.name, row.name),
            benchmark=qualified(program.benchmark, row.benchmark or row.name),
            axes=program.axes | row.axes,
            tolerance=program.tolerance,
            muted=program.muted,
            renamed_from=program.renamed_from and qualified(program.renamed_from, row.name),
        )


def qualified(case: str, name: str) -> str:
    return f"{case}/{name}" if name else case


@contextmanager
def _readers_quiet() -> Iterator[None]:
    """The first run has given the reader's notices, and every later one would repeat them."""
    logger = logging.getLogger("bench.formats")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)


def _read(output: Path, tool: str) -> Reading:
    # A link would be followed with the parent's rights rather than the child's.
    if output.is_symlink() or not output.is_file():
        raise ProgramError("the command wrote no file at {output}")
    try:
        runs = read_runs([str(output)], tool=tool)
    except InputError as error:
        raise ProgramError(str(error).replace(str(output), "the command's output")) from None
    return {result.key: result for run in runs for result in run.results}
