import textwrap

import pytest

from bench.measure.job import Job, Pairing
from bench.measure.session import compare_suite
from bench.model import Commit
from tests.support.suites import write


class Outcome:
    def __init__(self, run):
        self.run = run
        self.results = {result.key: result for result in run.results}
        self.comparisons = {comparison.key: comparison for comparison in run.comparisons}

    def result(self, name, metric="time"):
        return self.results[name, metric]

    def comparison(self, name, metric="time"):
        return self.comparisons[name, metric]


@pytest.fixture(scope="session")
def compare(tmp_path_factory):
    """Both trees have `files`, and then each its own."""

    def run(suite, files, head, base, **options):
        root = tmp_path_factory.mktemp("python")
        shared = files | {"kernelwatch.yml": "benchmarks:\n" + textwrap.indent(textwrap.dedent(suite), "  ")}
        trees = write(root / "head", shared | head), write(root / "base", shared | base)
        job = Job(str(trees[0] / "kernelwatch.yml"), **options)
        (run,) = compare_suite(job, Pairing(*trees, Commit(sha="b" * 40)))
        return Outcome(run)

    return run
