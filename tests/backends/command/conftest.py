from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from bench.backends.command import measure_programs
from bench.measure.job import Job, Pairing
from bench.model import Commit
from bench.suite.cases import Program


@dataclass
class Trees:
    head: Path
    base: Path
    job: Job

    def program(self, command, name="case", **options):
        return Program(name, name, self.head, command, **{"budget": 0.01} | options)

    def compare(self, *programs, base=None):
        """The base has the same programs unless it is given others."""
        theirs = [replace(program, folder=self.base) for program in (programs if base is None else base)]
        pairing = Pairing(self.head, self.base, Commit(sha="b" * 40))
        return measure_programs(programs, theirs, self.job, pairing)

    def run(self, *programs):
        return measure_programs(programs, None, self.job, None)


@pytest.fixture
def trees(tmp_path):
    (tmp_path / "head").mkdir()
    (tmp_path / "base").mkdir()
    return Trees(tmp_path / "head", tmp_path / "base", Job("kernelwatch.yml"))
