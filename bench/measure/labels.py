"""A case's results under their full names, with the settings that the suite and its rules give them."""

from collections.abc import Sequence

from bench.measure.backend import Key
from bench.measure.job import Job
from bench.model import DEFAULT_TOLERANCE, Result
from bench.suite.cases import Case
from bench.suite.rules import percentage
from bench.suite.schema import Benchmark


class Labels:
    def __init__(self, case: Case, benchmark: Benchmark, job: Job) -> None:
        """The job's rules must be those of the case's testbed."""
        self._case = case
        self._benchmark = benchmark
        self._rules = job.rules
        given = percentage(benchmark.tolerance) if benchmark.tolerance else job.tolerance
        self._tolerance = given or DEFAULT_TOLERANCE
        self._earlier_case = case.renamed(benchmark.renamed_from)
        self._earlier_names: dict[str, str] = {}

    def label(self, result: Result) -> Result:
        """Under the case's name, so that two programs' benchmarks never share one."""
        case, earlier_name = self._case, self._earlier_names.get(result.name)
        earlier = self._earlier_case or (earlier_name and case.name)
        labelled = result.replace(
            name=_qualified(case.name, result.name),
            benchmark=_qualified(case.benchmark, result.benchmark or result.name),
            axes=case.labels | result.axes,
            tolerance=self._tolerance,
            muted=not self._benchmark.alert,
            renamed_from=earlier and _qualified(earlier, earlier_name or result.name),
        )
        return self._rules.adjust(labelled) or labelled

    def is_kept(self, labelled: Result) -> bool:
        return self._rules.adjust(labelled) is not None

    def base_key(self, key: Key) -> Key:
        return self._earlier_names.get(key[0], key[0]), key[1]

    def find_renamed(self, head: Sequence[Result], base: Sequence[Result], base_case: Case) -> None:
        """Match the benchmarks that only head's harness has to those that only the base's has."""
        ours, theirs = ({result.name for result in side} for side in (head, base))
        new, gone = ours - theirs, theirs - ours

        def find(earlier: str | None) -> str | None:
            names = (earlier, earlier.removeprefix(f"{base_case.name}/")) if earlier else ()
            return next((name for name in names if name in gone), None)

        if base_case.name == self._case.name and (earlier := find(self._benchmark.renamed_from)):
            # The suite's key names one of the harness's benchmarks, but can't say which of several took over.
            self._earlier_case = None
            if len(new) == 1:
                self._earlier_names[min(new)] = earlier
        for result in head:
            if result.name in new and (earlier := find(self.label(result).renamed_from)):
                self._earlier_names[result.name] = earlier


def _qualified(case: str, name: str) -> str:
    return f"{case}/{name}" if name else case
