"""The back end for commands. Each sample is one run: timed whole, or read from its harness's output."""

import logging
import shlex
import statistics
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path

from bench.backends.command.provenance import LeakError, audited, kept_from_head
from bench.errors import InputError
from bench.measure.backend import Backend, Context, Defaults, Key, Trial
from bench.measure.protocol import Fault, Role, Round, Unpaired
from bench.measure.shell import Shell
from bench.model import Result, Status, Verdict
from bench.suite.cases import Case, Side
from bench.suite.schema import Benchmark

_log = logging.getLogger(__name__)


class CommandBackend(Backend):
    # A short program runs several times in a round, so that one interruption doesn't spoil the round.
    defaults = Defaults(
        timeout=600.0,
        paired_budget=60.0,
        unpaired_budget=10.0,
        precision=0.01,
        longest_round=0.5,
        most_pairs=8,
        process_per_sample=True,
    )
    in_worker = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._shells = {role: self._shell(role) for role in context.sides}
        self._last_builds: dict[Path, tuple[str, Fault | None]] = {}

    @classmethod
    def takes(cls, benchmark: Benchmark) -> bool:
        return bool(benchmark.command)

    @classmethod
    def batch(cls, cases: Mapping[Role, Case]) -> Hashable:
        """Cases run straight after their build, since the next build may overwrite what it made."""
        return cases["head"].commands.get("build"), cases.get("base", cases["head"]).commands.get("build")

    @contextmanager
    def prepare(self, request: Round) -> Iterator[Trial]:
        trial = CommandTrial()
        try:
            self._load(request, trial)
        except LeakError as leak:
            trial.unpaired = Unpaired(Verdict.INCOMPARABLE, str(leak))
            self._load(Round({"head": request.cases["head"]}, request.number, request.seconds), trial)
        yield trial

    def _load(self, request: Round, trial: "CommandTrial") -> None:
        # Head builds last, so that an environment that both install into is left with head. It also has
        # its first run last, since the audit of the base's empties both sides' bytecode.
        roles = sorted(request.cases)
        for role in roles:
            with self._working(role, request):
                trial.programs[role] = self._built(role, request.cases[role])
        for role in roles if request.number == 0 else ():
            program, heads = trial.programs[role], request.cases["head"].commands["command"]
            audit = audited(program.shell, program.command, program.folder, heads)
            with self._working(role, request), audit if role == "base" else nullcontext() as shell:
                program.run(shell)  # Fills the caches, and is not counted.

    @contextmanager
    def _working(self, role: Role, request: Round) -> Iterator[None]:
        self.context.stage("preparing", role)
        try:
            yield
        except Fault as fault:
            if role == "base":
                _log.warning("%s cannot be compared with the base: %s", request.cases["head"].name, fault)
            raise

    def _built(self, role: Role, case: Case) -> "Program":
        side, build = self.context.sides[role], case.commands.get("build")
        folder = side.code.folder
        if build:
            if self._last_builds.get(folder, ("", None))[0] != build:
                self._last_builds[folder] = build, self._build(role, build, _timeout(side, case))
                # The build may have given this side an environment of its own.
                self._shells[role] = self._shell(role)
            if fault := self._last_builds[folder][1]:
                raise fault
        return Program(self._shells[role], side, case)

    def _build(self, role: Role, command: str, timeout: float) -> Fault | None:
        shell = self._shells[role]
        try:
            with kept_from_head(shell.relocation) if shell.relocation and role == "base" else nullcontext():
                shell.execute("build", command, self.context.sides[role].code.folder, timeout)
        except Fault as fault:
            return fault
        return None

    def _shell(self, role: Role) -> Shell:
        return Shell.of(self.context.sides[role], self.context.launcher, self.context.scratch)


class Program:
    """One side of one case."""

    def __init__(self, shell: Shell, side: Side, case: Case) -> None:
        self.shell = shell
        self.command = case.commands["command"]
        self.folder = side.code.folder
        self._tool = side.benchmark(case).tool
        self._timeout = _timeout(side, case)

    def run(self, shell: Shell | None = None) -> list[Result]:
        shell = shell or self.shell
        with shell.launcher.scratch() as folder:
            # Julia's BenchmarkTools saves under no other ending.
            output = folder / "output.json"
            command = self.command.replace("{output}", shlex.quote(str(output)))
            if not self._tool:
                return [Result(name="", value=shell.execute("command", command, self.folder, self._timeout))]
            if command != self.command:
                shell.execute("command", command, self.folder, self._timeout)
            else:
                with output.open("w+b") as out:
                    shell.launcher.hand_over(folder)  # A harness may open /dev/stdout anew.
                    shell.execute("command", command, self.folder, self._timeout, out)
            return _read(output, self._tool)


class CommandTrial(Trial):
    def __init__(self) -> None:
        self.programs: dict[Role, Program] = {}
        self._runs: dict[Role, dict[Key, list[Result]]] = defaultdict(lambda: defaultdict(list))

    def check(self, role: Role, *, after_timing: bool) -> None:
        """A program checks itself: every run must end well."""

    def sample(self, role: Role) -> dict[Key, float]:
        with _readers_quiet():
            results = self.programs[role].run()
        for result in results:
            self._runs[role][result.key].append(result)
        return {result.key: result.value for result in results if result.value is not None}

    def results(self, role: Role, samples: Mapping[Key, list[float]]) -> list[Result]:
        results = []
        for key, runs in self._runs[role].items():
            result = next((run for run in runs if run.status.failed), runs[0])
            if result.status is Status.OK:
                means = [run.mean for run in runs if run.mean is not None]
                result = result.replace(
                    samples=tuple(samples[key]), mean=statistics.fmean(means) if means else None
                )
            results.append(result)
        return results


def _timeout(side: Side, case: Case) -> float:
    return side.benchmark(case).timeout or CommandBackend.defaults.timeout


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


def _read(output: Path, tool: str) -> list[Result]:
    from bench.formats import read_runs  # Slow to import, and a suite of kernels has no use for it.

    # A link would be followed with the parent's rights rather than the child's.
    if output.is_symlink() or not output.is_file():
        raise Fault("the command wrote no file at {output}")
    try:
        runs = read_runs([str(output)], tool=tool)
    except InputError as error:
        raise Fault(str(error).replace(str(output), "the command's output")) from None
    return list({result.key: result for run in runs for result in run.results}.values())
