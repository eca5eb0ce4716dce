"""The programs here print their values, so that no verdict depends on a clock."""

import json
import os
import sys
from dataclasses import replace

import psutil
import pytest

from bench.measure.host import host_facts
from bench.model import Status, Verdict
from bench.processes import Launcher
from bench.rules.rule import Rule, Rules
from tests.support.repositories import write

SMALLER = "customSmallerIsBetter"


def report(folder, unit="ms", **values):
    rows = [{"name": name, "unit": unit, "value": value} for name, value in values.items()]
    write(folder, {"values.json": json.dumps(rows)})


def verdicts(run):
    return {comparison.name: comparison.verdict for comparison in run.comparisons}


def test_each_benchmark_of_a_harness_gets_its_own_verdict(trees):
    report(trees.base, worse=10, better=10, equal=10, dropped=10)
    report(trees.head, worse=12, better=5, equal=10, added=10)
    run = trees.compare(trees.program("cp values.json {output}", tool=SMALLER))
    assert verdicts(run) == {
        "case/worse": Verdict.SLOWER,
        "case/better": Verdict.FASTER,
        "case/equal": Verdict.SAME,
        "case/added": Verdict.NEW,
        "case/dropped": Verdict.REMOVED,
    }
    assert (run.comparisons[0].ratio, run.comparisons[0].base_value) == pytest.approx((1.2, 0.010))
    assert run.results[0].value == pytest.approx(0.012)
    assert run.base.sha == "b" * 40


def test_a_lower_rate_is_slower_and_standard_output_is_read(trees):
    report(trees.base, unit="ops/s", rate=200)
    report(trees.head, unit="ops/s", rate=100)
    program = trees.program("echo chatter >&2; cat values.json", tool="customBiggerIsBetter")
    [comparison] = trees.compare(program).comparisons
    assert (comparison.verdict, comparison.base_value) == (Verdict.SLOWER, 200)
    assert comparison.ratio == pytest.approx(2)


@pytest.mark.parametrize(("unit", "head", "base"), [("s", 20, 10), ("ops/s", 5, 10)])
def test_a_run_counts_by_its_typical_sample_and_the_bases_value_is_its_own(trees, unit, head, base):
    for folder, samples in ((trees.head, [base] * 2 + [head] * 18), (trees.base, [base] * 20)):
        rows = (f"loop,{sample},{unit}\n" for sample in samples)
        write(folder, {"samples.csv": "name,value,unit\n" + "".join(rows)})
    [comparison] = trees.compare(trees.program("cat samples.csv", tool="csv")).comparisons
    assert (comparison.verdict, comparison.ratio) == (Verdict.SLOWER, pytest.approx(2))
    assert comparison.base_value == base


def test_a_slow_run_in_every_four_is_not_the_same(trees):
    report(trees.base, value=10)
    report(trees.head, value=10)
    count = "echo >> runs; test $(($(wc -l < runs) % 4)) = 0 && sed s/10/20/ values.json || cat values.json"
    program = trees.program(count, tool=SMALLER)
    [comparison] = trees.compare(program, base=[program | {"command": "cat values.json"}]).comparisons
    assert comparison.verdict is not Verdict.SAME


def test_counts_of_zero_are_judged_without_a_ratio(trees):
    report(trees.base, unit="allocs", never=0, began=0, ended=3)
    report(trees.head, unit="allocs", never=0, began=3, ended=0)
    run = trees.compare(trees.program("cat values.json", tool=SMALLER))
    assert [(comparison.verdict, comparison.ratio) for comparison in run.comparisons] == [
        (Verdict.SAME, 1),
        (Verdict.SLOWER, None),
        (Verdict.FASTER, None),
    ]


def test_a_benchmark_that_fails_inside_the_harness_keeps_its_status(trees):
    good = {"run_type": "iteration", "iterations": 1, "real_time": 5, "cpu_time": 5, "time_unit": "ns"}
    bad = good | {"error_occurred": True, "error_message": "no device"}
    for folder, first, second in ((trees.head, bad, good), (trees.base, good, bad)):
        rows = [first | {"name": "a"}, second | {"name": "b"}]
        write(folder, {"out.json": json.dumps({"context": {}, "benchmarks": rows})})
    run = trees.compare(trees.program("cat out.json", tool="googlecpp"))
    assert (run.results[0].name, run.results[0].status) == ("case/a", Status.ERROR)
    judged = {(comparison.name, comparison.reason) for comparison in run.comparisons}
    assert judged == {("case/b", "base broken: no device")}


def test_a_readers_notice_is_not_repeated_for_every_run(trees, caplog):
    report(trees.head, good=1, lost=float("nan"))
    run = trees.run(trees.program("cat values.json", tool=SMALLER, budget=60))
    assert len(run.results[0].samples) == 5
    assert len(caplog.messages) == 1


def test_sides_are_built_once_and_then_alternate_in_balanced_order(trees, tmp_path):
    log = tmp_path / "log"
    write(trees.head, {"name": "H"})
    write(trees.base, {"name": "B"})
    build = f"cp name built; tr HB hb < name >> {log}"
    first = trees.program(f"cat built >> {log}", "first", build=build)
    run = trees.compare(first, trees.program("cat built", "second", build=build))
    assert log.read_text().startswith("bhBH")
    pairs = log.read_text().removeprefix("bhBH")
    assert len(pairs) >= 8
    assert {pairs[start : start + 4] for start in range(0, len(pairs) - 3, 4)} <= {"HBBH", "BHHB"}
    assert len(run.results[0].samples) == len(pairs) // 2
    assert not {Verdict.UNCHANGED, Verdict.INCOMPARABLE} & set(verdicts(run).values())


def test_a_case_runs_what_its_own_build_made(trees):
    report(trees.head, size=1)
    builds = {name: f"sed 's/1/{size}/' values.json > built" for name, size in (("a", 2), ("b", 3), ("c", 2))}
    run = trees.run(*(trees.program("cat built", name, build=builds[name], tool=SMALLER) for name in builds))
    assert [(result.name, result.value * 1000) for result in run.results] == [
        ("a/size", 2),
        ("b/size", 3),
        ("c/size", 2),
    ]


def test_the_budget_ends_an_undecided_case_as_unclear(trees):
    report(trees.base, value=10)
    report(trees.head, value=10)
    flip = (
        "if test -e odd; then rm odd; sed s/10/20/ values.json; else touch odd; sed s/10/5/ values.json; fi"
    )
    run = trees.compare(
        trees.program(flip, tool=SMALLER), base=[trees.program("cat values.json", tool=SMALLER)]
    )
    [comparison] = run.comparisons
    assert comparison.verdict is Verdict.UNCLEAR
    assert comparison.low < 1 < comparison.high
    assert len(run.results[0].samples) == 4


def test_a_change_within_the_tolerance_is_no_regression(trees):
    report(trees.base, value=100)
    report(trees.head, value=104)
    run = trees.compare(trees.program("cat values.json", tool=SMALLER, tolerance="5%", alert=False))
    assert verdicts(run) == {"case/value": Verdict.SAME}
    assert (run.results[0].tolerance, run.results[0].muted) == (0.05, True)


def test_whole_programs_are_new_removed_or_renamed(trees):
    report(trees.base, value=1)
    report(trees.head, value=2)
    old, gone = (trees.program("cat values.json", name, tool=SMALLER) for name in ("old", "gone"))
    run = trees.compare(
        old | {"name": "now", "renamed_from": "old"}, old | {"name": "fresh"}, base=[old, gone]
    )
    assert verdicts(run) == {"now/value": Verdict.SLOWER, "fresh/value": Verdict.NEW, "gone": Verdict.REMOVED}
    assert run.results[0].renamed_from == "old/value"


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"build": "echo no compiler; exit 2"}, "the build ended with exit status 2: no compiler"),
        ({"command": "kill -SEGV $$"}, "the command ended with signal SIGSEGV"),
        ({"command": "cat values.json; test ! -e ran && touch ran"}, "the command ended with exit status 1"),
    ],
)
def test_a_broken_base_is_incomparable_and_head_is_still_measured(trees, options, reason):
    report(trees.base, value=1)
    report(trees.head, value=2)
    program = trees.program("cat values.json", tool=SMALLER)
    run = trees.compare(program, base=[program | options])
    assert verdicts(run) == {"case/value": Verdict.INCOMPARABLE}
    assert run.comparisons[0].reason.startswith(f"base broken: {reason}")
    assert run.results[0].value == 0.002


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ({"command": "echo out of memory >&2; exit 3"}, Status.ERROR, "exit status 3\nout of memory"),
        ({"build": "false"}, Status.ERROR, "the build ended with exit status 1"),
        ({"command": "true {output}", "tool": SMALLER}, Status.ERROR, "wrote no file"),
        ({"command": "ln -s $PWD/values.json {output}", "tool": SMALLER}, Status.ERROR, "wrote no file"),
        ({"command": "head -c 9 values.json", "tool": SMALLER}, Status.ERROR, "the command's output"),
        ({"command": "sleep 60", "timeout": 0.05}, Status.TIMEOUT, "did not end within 0.05 s"),
    ],
)
def test_a_failure_costs_that_case_alone(trees, options, status, message):
    report(trees.base, value=1)
    report(trees.head, value=1)
    run = trees.compare(
        trees.program("true", "bad") | options, trees.program("cat values.json", tool=SMALLER)
    )
    assert (run.results[0].name, run.results[0].status) == ("bad", status)
    assert message in run.results[0].message
    assert verdicts(run) == {"case/value": Verdict.SAME}


def test_what_a_command_started_ends_with_it(trees):
    trees.run(trees.program("sleep 60 & echo $! >> pids"))
    for pid in map(int, (trees.head / "pids").read_text().split()):
        assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_an_unpaired_run_times_the_command_on_this_host(trees):
    trees.job = replace(trees.job, name="Nightly", label="linux", budget=60)
    report(trees.head, value=3)
    run = trees.run(trees.program("cat values.json", tool=SMALLER, matrix={"n": [4]}))
    assert (run.suite, run.testbed.label, run.testbed.facts) == ("Nightly", "linux", host_facts())
    assert (run.results[0].samples, run.results[0].axes) == ((0.003,) * 5, {"n": 4})
    assert not run.comparisons

    trees.job = replace(trees.job, budget=None)
    [timed] = trees.run(trees.program("sleep 0.02")).results
    assert (timed.name, timed.unit, timed.checked) == ("case", "s", False)
    assert timed.value >= 0.02


def test_with_bench_on_each_side_runs_the_one_command_in_its_own_tree(trees):
    report(trees.base / "sub", value=1)
    report(trees.head / "sub", value=2)
    trees.job = replace(trees.job, suite=str(trees.head / "sub/kernelwatch.yml"))
    run = trees.compare(trees.program("cat values.json", tool=SMALLER), base=[], bench_on=trees.head)
    assert verdicts(run) == {"case/value": Verdict.SLOWER}


def test_calibrate_compares_one_tree_with_itself(trees, kernelwatch):
    report(trees.head, value=1)
    case = {"build": "echo once >> builds", "command": "cat values.json", "tool": SMALLER}
    write(trees.head, {"kernelwatch.yml": json.dumps({"version": 1, "benchmarks": {"case": case}})})
    done = kernelwatch("calibrate", "--runs=1", "--json=found.json", cwd=trees.head)
    assert done.returncode == 0, done.stderr
    [found] = json.loads((trees.head / "found.json").read_text())["cases"]
    assert (found["name"], found["same"], found["false_alarms"]) == ("case/value", 1, 0)
    assert (trees.head / "builds").read_text() == "once\n"


def test_builds_and_commands_get_no_token(trees, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "the-token")
    monkeypatch.setenv("INNOCENT", f"{trees.head}:the-token")
    trees.job = replace(trees.job, launcher=Launcher(secrets=("the-token",)))
    trees.compare(trees.program("env >> seen", build="env >> seen"))
    for folder in (trees.head, trees.base):
        assert f"PWD={folder}" in (folder / "seen").read_text()
        assert "the-token" not in (folder / "seen").read_text()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can start a child as another user")
def test_commands_run_as_the_launchers_user(trees):
    launcher = Launcher(user=(12345, 12345))
    trees.job = replace(trees.job, launcher=launcher)
    with launcher.scratch() as folder:
        write(folder, {"values.json": '[{"name": "uid", "unit": "id", "value": UID}]'})
        program = trees.program("sed s/UID/$(id -u)/ values.json > /dev/stdout", tool=SMALLER)
        trees.head, trees.job = folder, replace(trees.job, suite=str(folder / "kernelwatch.yml"))
        assert trees.run(program).results[0].value == 12345


def rules(*declared):
    return Rules(tuple(Rule("rules", match, None, None, settings) for match, settings in declared))


@pytest.mark.parametrize(
    ("keys", "given"),
    [
        ({"renamed_from": "old"}, rules()),
        ({"renamed_from": "case/old"}, rules()),
        ({}, rules(("case/new", {"renamed_from": "case/old"}))),
    ],
)
def test_a_harnesss_renamed_benchmark_is_held_against_its_earlier_self(trees, keys, given):
    report(trees.base, old=1, kept=1)
    report(trees.head, new=2, kept=1)
    trees.job = replace(trees.job, rules=given)
    program = trees.program("cat values.json", tool=SMALLER)
    run = trees.compare(program | keys, base=[program])
    assert verdicts(run) == {"case/new": Verdict.SLOWER, "case/kept": Verdict.SAME}
    assert [result.renamed_from for result in run.results] == ["case/old", None]


def test_a_binarys_size_is_exact_and_needs_one_run(trees):
    write(trees.base, {"app": "x" * 1000})
    write(trees.head, {"app": "x" * 1001})
    trees.job = replace(trees.job, rules=rules(("case/size", {"exact": True})))
    run = trees.compare(trees.program("echo name,value,unit; stat -c size,%s,B app", tool="csv"))
    [comparison] = run.comparisons
    assert (comparison.verdict, comparison.base_value, run.results[0].samples) == (
        Verdict.SLOWER,
        1000,
        (1001,),
    )


PYTEST_LOG = """
FAILED sub/test_a.py::test_wrong[1 - 2] - assert 1 == 2
ERROR sub/test_a.py::test_broken
=== 1 failed, 1 passed, 1 error in 0.1s ===
"""


@pytest.mark.parametrize("named", [True, False])
def test_failed_tests_cost_only_their_own_results_where_pytest_names_them(trees, named):
    rows = [
        {"fullname": f"test_a.py::test_{name}", "stats": {"mean": 1}} for name in ("good", "wrong[1 - 2]")
    ]
    log = PYTEST_LOG if named else PYTEST_LOG.replace("ERROR", "")
    write(trees.head, {"out.json": json.dumps({"benchmarks": rows}), "log": log})
    run = trees.run(trees.program("cp out.json {output}; cat log; exit 1", tool="pytest"))
    found = {result.name: result.status for result in run.results}
    assert found == (
        {
            "case/test_a.py::test_good": Status.OK,
            "case/test_a.py::test_wrong[1 - 2]": Status.ERROR,
            "case/sub/test_a.py::test_broken": Status.ERROR,
        }
        if named
        else {"case": Status.ERROR}
    )


@pytest.mark.parametrize(("bench_on", "value"), [("head", 0.02), ("base", 0.002)])
def test_with_bench_on_both_sides_run_one_script_on_their_own_code(trees, bench_on, value):
    for folder, cost, repeats in ((trees.base, 1, 1), (trees.head, 2, 10)):
        script = f". ./library; echo name,value,unit; echo loop,$((COST * {repeats})),ms"
        write(folder, {"library": f"COST={cost}", "measure.sh": script})
    run = trees.compare(trees.program("sh measure.sh", tool="csv"), bench_on=getattr(trees, bench_on))
    assert (run.comparisons[0].ratio, run.results[0].value) == pytest.approx((2, value))
    assert sorted(path.name for path in trees.head.iterdir()) == ["kernelwatch.yml", "library", "measure.sh"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells which files are opened")
def test_bench_on_does_not_replace_a_script_that_is_the_whole_program(trees):
    for folder, cost in ((trees.base, 1), (trees.head, 2)):
        write(folder, {"solve.sh": f"echo name,value,unit; echo loop,{cost},ms"})
    run = trees.compare(trees.program("sh solve.sh", tool="csv"), bench_on=trees.head)
    assert run.comparisons[0].ratio == pytest.approx(2)


def test_each_side_gets_its_own_packages(trees, tmp_path):
    for name, cost in (("ours", 3), ("theirs", 1)):
        tool = (
            write(tmp_path, {f"{name}/bin/dependency": f"#!/bin/sh\necho loop,{cost},ms"})
            / name
            / "bin/dependency"
        )
        tool.chmod(0o755)
    for folder in (trees.head, trees.base):
        write(folder, {"header": "name,value,unit\n"})
    trees.job = replace(trees.job, launcher=Launcher(packages=tmp_path / "ours"))
    run = trees.compare(
        trees.program("cat header; dependency", tool="csv"), base_packages=tmp_path / "theirs"
    )
    assert run.comparisons[0].ratio == pytest.approx(3)


def test_the_bases_build_is_kept_for_the_next_job(trees, tmp_path):
    report(trees.base, value=1)
    report(trees.head, value=2)
    stale = write(tmp_path / "cache", {f"base-{'a' * 40}/old": "", "the-users-own": ""})
    build = f"cp values.json built; basename $PWD >> {tmp_path}/builds"
    for _ in range(2):
        run = trees.compare(trees.program("cat built", build=build, tool=SMALLER), cache=stale)
        assert run.comparisons[0].ratio == pytest.approx(2)
        (trees.base / "built").unlink()
    assert (tmp_path / "builds").read_text().split() == ["base", "head", "head"]
    assert sorted(path.name for path in stale.iterdir()) == [f"base-{'b' * 40}", "the-users-own"]
