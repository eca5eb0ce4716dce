"""Head against a base, each from its own tree."""

import json

import pytest

from bench.measure.job import Pairing
from bench.measure.session import compare_suite
from bench.model import Commit, Status, Verdict
from tests.support.suites import SAXPY, SAXPY_SUITE, brief_job, write

SPIN = """
#include "turns.h"
__kernel void spin(__global const uint *x, __global uint *y, uint extra) {
    uint value = x[get_global_id(0)];
    for (int turn = 0; turn < TURNS; turn++) value = (value ^ (value >> 7)) * 69069 + extra;
    y[get_global_id(0)] = x[get_global_id(0)] + (value == 1 && extra == 99);
}
"""
SUITE = """
hooks: hooks.py
setup: echo "#define TURNS $(cat turns.txt)" | tee OUTSIDE/turns.h > made/turns.h
benchmarks:
  header: &case
    source: spin.cl
    include: changing
    kernel: spin
    global: 4096
    local: 64
    tolerance: 10%
    args: &args {x: {shape: 4096, init: uniform}, y: {like: x}, extra: 1}
    expect: {y: x}
  generated: {<<: *case, include: made}
  untouched: &still {<<: *case, include: still}
  geometry: {<<: *still, local: LOCAL}
  data: {<<: *still, args: {<<: *args, x: {shape: 4096, init: "uniform(0, LOCAL)"}}}
  value: {<<: *still, args: {<<: *args, extra: LOCAL}, expect: {}}
  tuning_value: {<<: *still, args: {<<: *args, extra: LOCAL}}
  hooked: {<<: *still, args: {y: {like: x}, extra: 1}, inputs: {call: numbers}}
  passes:
    {source: spin.cl, include: still, data: *args,
     steps: [{repeat: LOCAL, steps: [{kernel: spin, global: 64}]}]}
  cooled: {<<: *still, cache: CACHE}
  shared_header: {<<: *case, include: OUTSIDE}
  base_wrong: {<<: *still, local: LOCAL, expect: {y: x + (LOCAL == 32)}}
  base_unbuilt: {<<: *still, options: -DOPTION}
  head_wrong: {<<: *still, expect: {y: x + (LOCAL == 64)}}
"""
HOOKS = """
import numpy as np

def numbers():
    from helper import VALUE
    return {"x": np.full(4096, VALUE, np.uint32)}
"""


def tree(root, turns, local, option, more):
    suite = SUITE.replace("LOCAL", str(local)).replace("OPTION", option) + more
    suite = suite.replace("OUTSIDE", str(root.parent)).replace("CACHE", "warm" if local == 64 else "cold")
    files = {
        "changing/turns.h": f"#define TURNS {turns}",
        "still/turns.h": "#define TURNS 20",
        "made/.keep": "",
    }
    hooks = {"hooks.py": HOOKS, "helper.py": f"VALUE = {local}"}
    return write(
        root, files | hooks | {"spin.cl": SPIN, "kernelwatch.yml": suite, "turns.txt": str(440 - turns)}
    )


def compare(head, base, budget=0.05, pattern=None, **options):
    job = brief_job(head, budget=budget, filter=pattern)
    (run,) = compare_suite(job, Pairing(head, base, Commit(sha="base"), **options))
    return run, {comparison.name: comparison for comparison in run.comparisons}


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    root = tmp_path_factory.mktemp("pairing")
    ours = "  added: *still\n  new_name: {<<: *still, renamed-from: old_name}\n"
    theirs = "  dropped: *still\n  old_name: *still\n"
    return tree(root / "head", 400, 64, "A", ours), tree(root / "base", 40, 32, "uint=", theirs)


@pytest.fixture(scope="module")
def compared(trees):
    return compare(*trees, budget=0.3)


@pytest.mark.parametrize(
    ("name", "verdict", "reason"),
    [
        ("header", Verdict.SLOWER, None),
        ("generated", Verdict.FASTER, None),
        ("untouched", Verdict.UNCHANGED, None),
        ("new_name", Verdict.UNCHANGED, None),
        ("added", Verdict.NEW, None),
        ("dropped", Verdict.REMOVED, None),
        ("data", Verdict.INCOMPARABLE, "workload changed: the input data differs (x)"),
        ("hooked", Verdict.INCOMPARABLE, "workload changed: the input data differs (x)"),
        ("value", Verdict.INCOMPARABLE, "workload changed: extra went from 32 to 64"),
        ("passes", Verdict.INCOMPARABLE, "workload changed: repeat went from 32 to 64"),
        ("cooled", Verdict.INCOMPARABLE, "workload changed: the cache went from cold to warm"),
        ("shared_header", Verdict.INCOMPARABLE, "base broken: `setup` writes"),
        ("base_wrong", Verdict.INCOMPARABLE, "base broken: y[0] is"),
        ("base_unbuilt", Verdict.INCOMPARABLE, "base broken: the build failed"),
    ],
)
def test_each_kind_of_change_gets_its_verdict(compared, name, verdict, reason):
    run, comparisons = compared
    assert comparisons[name].verdict is verdict
    assert (comparisons[name].reason or "").startswith(reason or "")
    assert all(result.status is Status.OK for result in run.results if result.name == name)


def test_a_regression_is_confirmed_in_further_processes(compared):
    header = compared[1]["header"]
    assert 1 < header.low < header.ratio < header.high
    assert len(header.ratios) >= 7


@pytest.mark.parametrize("name", ["geometry", "tuning_value"])
def test_another_way_to_the_same_answer_is_still_compared(compared, name):
    assert compared[1][name].ratio is not None


def test_a_wrong_head_gets_no_verdict_even_where_its_code_is_unchanged(compared):
    run, comparisons = compared
    assert [r.status for r in run.results if r.name == "head_wrong"] == [Status.WRONG]
    assert "head_wrong" not in comparisons
    assert "old_name" not in comparisons


def test_an_unchanged_case_takes_one_round_unless_it_will_be_stored_or_all_are_asked_for(trees, compared):
    assert [len(r.samples) for r in compared[0].results if r.name == "untouched"] == [1]
    run, comparisons = compare(*trees, pattern="untouched", time_unchanged=True)
    assert (len(run.results[0].samples) >= 3, comparisons["untouched"].verdict) == (True, Verdict.UNCHANGED)
    assert compare(*trees, pattern="untouched", measure_all=True)[1]["untouched"].ratio is not None


def test_bench_on_takes_the_suite_and_hooks_from_one_tree_and_the_kernels_from_each(trees):
    _, comparisons = compare(*trees, pattern="^header|hooked|^value", bench_on=trees[0])
    assert comparisons["hooked"].verdict is comparisons["value"].verdict is Verdict.UNCHANGED
    assert comparisons["header"].ratio > 1


@pytest.mark.parametrize(
    ("files", "verdict"),
    [({"other": ""}, Verdict.NEW), ({"kernelwatch.yml": "benchmarks: ["}, Verdict.INCOMPARABLE)],
)
def test_a_base_without_a_usable_suite_costs_only_the_comparison(tmp_path, files, verdict):
    head = write(tmp_path / "head", {"saxpy.cl": SAXPY, "kernelwatch.yml": SAXPY_SUITE})
    run, comparisons = compare(head, write(tmp_path / "base", files))
    assert (run.results[0].status, comparisons["saxpy[n=1024]"].verdict) == (Status.OK, verdict)


def test_a_hook_imports_its_own_sides_package_where_heads_is_on_the_path(tmp_path, monkeypatch):
    suite = SAXPY_SUITE.replace("a: 2.0", "a: factor") + "    inputs: {call: given}\nhooks: hooks.py\n"
    hooks = "def given():\n    import package\n    return {'factor': package.FACTOR}\n"
    files = {"saxpy.cl": SAXPY, "kernelwatch.yml": suite, "hooks.py": hooks}
    head, base = (
        write(tmp_path / side, files | {"src/package.py": f"FACTOR = {factor}"})
        for side, factor in (("head", 2), ("base", 3))
    )
    monkeypatch.setenv("PYTHONPATH", str(head / "src"))
    assert compare(head, base)[1]["saxpy[n=1024]"].reason == "workload changed: a went from 3 to 2"


def test_calibrate_compares_identical_code(tmp_path, kernelwatch):
    write(tmp_path, {"saxpy.cl": SAXPY, "kernelwatch.yml": SAXPY_SUITE})
    done = kernelwatch("calibrate", "--runs", 1, "--budget", 0.02, "--json", "out.json")
    found = json.loads((tmp_path / "out.json").read_text())
    assert f"{found['false_alarms']} of 1 comparisons of identical code" in done.stdout
    assert [(case["name"], case["noise"] > 0) for case in found["cases"]] == [("saxpy[n=1024]", True)]
