"""`trace: true`, with a C program on PoCL."""

import shutil

from bench.measure.job import Job, Pairing
from bench.measure.session import compare_suite
from bench.model import Commit, Verdict
from tests.support.opencl_project import c_project
from tests.support.suites import times, write


def test_each_kernel_of_a_command_has_a_paired_verdict(tmp_path):
    head = write(
        c_project(tmp_path / "head"), {"kernelwatch.yml": "benchmarks: {app: {command: ./host, trace: true}}"}
    )
    base = shutil.copytree(head, tmp_path / "base")
    write(head, {"include/rounds.h": "#define ROUNDS 1500\n"})
    files = set(head.rglob("*"))

    job = Job(str(head / "kernelwatch.yml"), budget=0.01, most_rounds=8)
    (run,) = compare_suite(job, Pairing(head, base, Commit(sha="b" * 40)))

    verdicts = {comparison.name: comparison.verdict for comparison in run.comparisons}
    assert verdicts.keys() == {"app", "app/heavy", "app/light", "app/in_child"}
    assert verdicts["app/heavy"] is Verdict.SLOWER
    assert set(head.rglob("*")) == files


def test_a_command_that_launches_nothing_says_so(tmp_path):
    results = times(tmp_path, {"kernelwatch.yml": "benchmarks: {app: {command: 'true', trace: true}}"})
    assert results["app"].notes == ("`trace` saw no OpenCL kernel launched",)
