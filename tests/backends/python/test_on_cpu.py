"""One comparison of many small cases, since each process that starts costs time."""

import shutil
from pathlib import Path

import pytest

from bench.backends.python.runner.cuda import covered
from bench.measure.job import Job
from bench.measure.session import run_suite
from bench.model import Status, Verdict

CASES = """
    import os, unittest
    import numpy as np
    from bench import project

    def work(n, rng):
        print("noise on the standard output")
        x = rng.random(n)
        return lambda: project.scale(x)
    def work_reference(n, rng):
        return 2 * rng.random(n)
    def memory():
        return lambda: np.ones(project.ELEMENTS).size > 0
    def answer():
        return lambda: {"total": project.ANSWER, "rows": [np.arange(3), "text"]}
    def unseeded():
        x = np.random.default_rng().random(8)
        return lambda: x
    def spoiled():
        calls = iter(range(10**9))
        return lambda: next(calls) > 2
    def in_place():
        x = np.zeros(4)
        return lambda: np.add(x, 1, out=x)
    def skips():
        raise unittest.SkipTest("there is no GPU")
    def raises():
        return lambda: 1 / 0
    def crashes():
        return lambda: project.ANSWER == 42 and os._exit(7)
    def returns_no_callable():
        return 3
"""
PROJECT = """
    import time
    ELEMENTS, ANSWER = {}, {}
    def scale(x):
        time.sleep({})
        return x + x
"""
SUITE = """
    work: {python: cases.py:work, matrix: {n: [64]}, expect: {result: {call: work_reference}}}
    memory: {python: cases.py:memory}
    answer: {python: cases.py:answer}
    unseeded: {python: cases.py:unseeded}
    in_place: {python: cases.py:in_place, expect: {result: 1}}
    skips: {python: cases.py:skips}
"""
FAULTS = """
    wrong: {python: cases.py:answer, expect: {total: 41}}
    spoiled: {python: cases.py:spoiled, expect: {result: false}}
    raises: {python: cases.py:raises}
    base_crashes: {python: cases.py:crashes}
    no_callable: {python: cases.py:returns_no_callable}
    no_function: {python: cases.py:absent}
    no_param: {python: cases.py:work}
"""


def trees(compare, suite, **options):
    # The project's package has the name of Kernelwatch's own, which must not stand in for it.
    head = {"bench/__init__.py": "", "bench/project.py": PROJECT.format(2**21, 43, 0.02)}
    base = {"bench/__init__.py": "", "bench/project.py": PROJECT.format(2**17, 42, 0)}
    return compare(suite, {"cases.py": CASES}, head, base, budget=0.05, **options)


@pytest.fixture(scope="module")
def measured(compare):
    return trees(compare, SUITE, most_rounds=7)


@pytest.fixture(scope="module")
def faults(compare):
    return trees(compare, FAULTS, most_rounds=1)


def test_each_side_runs_its_own_code(measured):
    assert measured.comparison("work[n=64]").verdict is Verdict.SLOWER
    assert measured.result("work[n=64]").value >= 0.02
    assert measured.result("work[n=64]").checked


def test_peak_memory_is_a_metric(measured):
    assert measured.result("memory", "peak_host_memory").value == pytest.approx(2**24, rel=0.01)
    assert measured.comparison("memory", "peak_host_memory").verdict is Verdict.SLOWER
    steady = measured.comparison("in_place", "peak_host_memory")
    # It is taken once a round, and must not wait for as many rounds as a time has pairs.
    assert (steady.verdict, steady.reason) == (Verdict.SAME, None)


def test_without_expect_the_result_is_held_against_the_bases(measured):
    assert "result['total'] is 43, expected 42" in measured.comparison("answer").reason
    assert (measured.result("memory").checked, measured.result("answer").checked) == (True, False)


def test_a_result_that_is_never_the_same_is_only_unchecked(measured):
    assert "not the same twice" in measured.result("unseeded").notes[0]
    assert "differs" not in (measured.comparison("unseeded").reason or "")


def test_a_callable_that_works_in_place_is_checked_on_its_first_call(measured):
    assert measured.result("in_place").status is Status.OK


def test_a_function_can_skip_its_case(measured):
    result = measured.result("skips")
    assert (result.status, result.message) == (Status.SKIPPED, "there is no GPU")


@pytest.mark.parametrize(
    ("name", "status", "message"),
    [
        ("wrong", Status.WRONG, "total is 43, expected 41"),
        ("spoiled", Status.WRONG, "after timing, result is True"),
        ("raises", Status.ERROR, "ZeroDivisionError: division by zero\n  File"),
        ("no_callable", Status.ERROR, "must return the callable to time, not int"),
        ("no_function", Status.ERROR, "cases.py has no function 'absent'"),
        ("no_param", Status.ERROR, "work() takes 'n', but the case has only rng"),
    ],
)
def test_a_fault_costs_one_case(faults, name, status, message):
    assert faults.result(name).status is status
    assert message in faults.result(name).message


def test_a_base_that_crashes_leaves_head_its_time(faults):
    assert faults.result("base_crashes").status is Status.OK
    assert "base broken: Python ended with exit status 7" in faults.comparison("base_crashes").reason


def test_a_hang_is_a_timeout(compare):
    base = {"kernelwatch.yml": "benchmarks: {other: {python: cases.py:absent}}"}
    files = {"cases.py": "import time\ndef hangs(): return lambda: time.sleep(600)"}
    outcome = compare("hangs: {python: cases.py:hangs, timeout: 0.1}", files, {}, base)
    assert outcome.result("hangs").status is Status.TIMEOUT


def test_the_example_runs_or_says_why_not(tmp_path):
    shutil.copytree(
        Path(__file__).parents[3] / "examples/python",
        tmp_path,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    (run,) = run_suite(Job(str(tmp_path / "kernelwatch.yml"), most_rounds=1, budget=0.01))
    assert not run.failed, run.results
    assert all(result.checked for result in run.results if result.status is Status.OK)
    assert run.results[0].status is Status.OK
    assert not list(tmp_path.rglob("__pycache__"))


def test_work_that_overlaps_on_two_streams_counts_once():
    assert covered([(30, 40), (0, 10), (5, 20), (6, 8)]) == 30


def test_a_framework_that_the_function_imports_itself_is_seeded(compare):
    text = "def late():\n    import numpy\n    values = numpy.random.rand(4)\n    return values.copy"
    outcome = compare("late: {python: a.py:late}", {"a.py": text}, {}, {}, budget=0.05, most_rounds=1)
    assert outcome.result("late").checked


def test_a_sides_arrays_lie_elsewhere_in_each_round(compare, tmp_path):
    text = f"""
        import numpy
        def placed():
            values = numpy.zeros(8192)
            with open({str(tmp_path / "offsets")!r}, "a") as offsets:
                print(values.ctypes.data % 4096, file=offsets)
            return values.sum
    """
    compare("placed: {python: a.py:placed}", {"a.py": text}, {}, {}, budget=0.05, most_rounds=4)
    assert len(set((tmp_path / "offsets").read_text().split())) > 4
