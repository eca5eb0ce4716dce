import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from bench.measure.job import Job, Pairing
from bench.measure.session import compare_suite, run_suite
from bench.measure.workers import InProcess
from bench.model import Commit


@dataclass
class Trees:
    head: Path
    base: Path
    job: Job

    def program(self, command, name="case", **keys):
        return {"name": name, "command": command, "budget": 0.01} | keys

    def compare(self, *programs, base=None, **options):
        """The base has the same programs unless it is given others."""
        self.write(self.head, programs)
        self.write(self.base, programs if base is None else base)
        [run] = compare_suite(self.job, Pairing(self.head, self.base, Commit(sha="b" * 40), **options))
        return run

    def run(self, *programs):
        self.write(self.head, programs)
        [run] = run_suite(self.job)
        return run

    def write(self, root, programs):
        benchmarks = {
            program["name"]: {key.replace("_", "-"): value for key, value in program.items() if key != "name"}
            for program in programs
        }
        suite = root / Path(self.job.suite).relative_to(self.head)
        suite.write_text(json.dumps({"benchmarks": benchmarks}))


class NoWorker(InProcess):
    """Lists the cases in the test's own process, which saves starting one for each test."""

    def __init__(self, context, _neighbours):
        super().__init__(context)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass


@pytest.fixture
def trees(tmp_path, monkeypatch):
    monkeypatch.setattr("bench.measure.session.Workers", NoWorker)
    (tmp_path / "head").mkdir()
    (tmp_path / "base").mkdir()
    return Trees(tmp_path / "head", tmp_path / "base", Job(str(tmp_path / "head/kernelwatch.yml")))
