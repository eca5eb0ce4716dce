"""The back end for commands. Each sample is one run of one side's program."""

import logging
import statistics
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from bench.backends.command.builds import Builds
from bench.backends.command.program import Program
from bench.backends.command.provenance import LeakError, audited
from bench.backends.command.scripts import COPY_PREFIX, borrowed, named_paths
from bench.measure.backend import Backend, Context, Defaults, Key, Trial
from bench.measure.protocol import Fault, Role, Round, Unpaired
from bench.model import Result, Status, Verdict
from bench.suite.cases import Case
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
        self._builds = Builds(context)
        self._own_scripts: set[str] = set()
        """The cases whose scripts are the very code to be measured, whatever `bench-on` says."""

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
        with ExitStack() as copies:
            try:
                self._load(trial, request, copies)
            except LeakError as leak:
                trial.unpaired = Unpaired(Verdict.INCOMPARABLE, str(leak))
                copies.close()
                self._load(trial, replace(request, cases={"head": request.cases["head"]}), copies)
            yield trial

    def _load(self, trial: "CommandTrial", request: Round, copies: ExitStack) -> None:
        name = request.cases["head"].name
        # Head builds last, so that an environment that both install into is left with head.
        for role, case in sorted(request.cases.items()):
            with self._working(role, name):
                side = self.context.sides[role]
                benchmark, command = side.benchmark(case), case.commands["command"]
                timeout = benchmark.timeout or self.defaults.timeout
                shell = self._builds.ensure(role, case.commands.get("build"), timeout)
                if name not in self._own_scripts:
                    command = copies.enter_context(borrowed(command, side))
                trial.programs[role] = Program(
                    shell, command, side.code.folder, benchmark.tool, timeout, benchmark.trace
                )
        if request.number:
            return
        # A first run fills the caches, and is not counted. Head's comes last: the audit empties its bytecode.
        if "base" in request.cases:
            with self._working("base", name):
                is_whole_program = self._audit(trial.programs["base"], request.cases["head"])
            if is_whole_program and any(COPY_PREFIX in one.command for one in trial.programs.values()):
                _log.warning("%s: the script is all the code that runs, so each side runs its own.", name)
                self._own_scripts.add(name)
                copies.close()
                self._load(trial, request, copies)
                return
        with self._working("head", name):
            trial.programs["head"].run()

    @staticmethod
    def _audit(base: Program, head: Case) -> bool:
        """Whether the base opened nothing of its tree but what its command names."""
        with audited(base.shell, base.command, base.folder, head.commands["command"]) as (shell, opened):
            replace(base, shell=shell).run()
        if not (opened.known and shell.relocation):
            return False
        return opened.files <= set(named_paths(base.command, base.folder, shell.relocation.own).values())

    @contextmanager
    def _working(self, role: Role, name: str) -> Iterator[None]:
        self.context.stage("preparing", role)
        try:
            yield
        except Fault as fault:
            if role == "base":
                _log.warning("%s cannot be compared with the base: %s", name, fault)
            raise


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
