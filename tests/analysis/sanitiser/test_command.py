"""`kernelwatch check`, as a user runs it."""

import json

from tests.support.repositories import commit, write

SOURCE = """\
kernel void shift(global const float *x, global float *y) {
    local float tile[64];
    tile[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    y[get_global_id(0)] = tile[63 - get_local_id(0)];
}
"""
RACY = SOURCE.replace("barrier(CLK_LOCAL_MEM_FENCE);", "")
SUITE = """\
benchmarks:
  shift:
    source: shift.cl
    kernel: shift
    global: 256
    local: 64
    args: {x: {type: float, shape: 256, init: uniform}, y: {like: x}}
"""


def findings(folder):
    return json.loads((folder / "out.json").read_text()).get("findings", [])


def test_a_finding_fails_unless_the_benchmark_allows_its_kind(kernelwatch, tmp_path):
    write(tmp_path, {"shift.cl": RACY, "kernelwatch.yml": SUITE})
    done = kernelwatch("check", "--json", "out.json")
    assert done.returncode == 1
    assert "shift.cl:5: race: work-item" in done.stdout
    [finding] = findings(tmp_path)
    assert finding.items() >= {"name": "shift", "kind": "race", "file": "shift.cl", "line": 5}.items()

    write(tmp_path, {"kernelwatch.yml": SUITE + "    allow: race\n"})
    done = kernelwatch("check")
    assert done.returncode == 0
    assert "allowed" in done.stdout


def test_only_what_the_base_lacks_is_new(kernelwatch, tmp_path):
    commit(tmp_path / "repo", {"gpu/shift.cl": RACY, "gpu/kernelwatch.yml": SUITE})
    write(tmp_path / "repo", {"gpu/shift.cl": "\n\n" + RACY.replace("x[get", "x[1 + get")})
    done = kernelwatch("check", "repo/gpu/kernelwatch.yml", "--base", "HEAD", "--json", "out.json")
    assert done.returncode == 1
    assert [
        (one["file"], one["line"], one["kind"], bool(one.get("in_base"))) for one in findings(tmp_path)
    ] == [
        ("gpu/shift.cl", 5, "out-of-bounds", False),
        ("gpu/shift.cl", 7, "race", True),
    ]


def test_a_case_that_does_not_build_fails_and_the_others_are_still_checked(kernelwatch, tmp_path):
    broken = (
        SUITE.removeprefix("benchmarks:\n").replace("  shift:", "  broken:").replace("shift.cl", "broken.cl")
    )
    write(
        tmp_path, {"shift.cl": SOURCE, "broken.cl": "kernel void shift(", "kernelwatch.yml": SUITE + broken}
    )
    done = kernelwatch("check")
    assert done.returncode == 1
    assert "broken: error" in done.stdout
    assert "checked 1 case: no findings" in done.stdout
    assert "no findings" not in kernelwatch("check", "--filter", "broken").stdout


def test_a_suite_of_which_nothing_could_be_checked_does_not_pass(kernelwatch, tmp_path):
    source = SOURCE.replace("local float", '__asm__ volatile("brkpt;"); local float')
    write(tmp_path, {"shift.cl": source, "kernelwatch.yml": SUITE})
    done = kernelwatch("check")
    assert done.returncode == 3
    assert "could not check shift: shift.cl:2 uses brkpt" in done.stderr

    write(tmp_path, {"kernelwatch.yml": "benchmarks: {nap: {command: 'true'}}"})
    done = kernelwatch("check")
    assert done.returncode == 2
    assert "no OpenCL or CUDA kernel" in done.stderr
