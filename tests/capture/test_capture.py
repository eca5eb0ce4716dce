"""Real programs on PoCL, from the command to a suite that runs."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import yaml

from bench.backends.kernel.inputs import load_array
from bench.capture.capturing import capture_suite
from bench.capture.store import Store
from bench.errors import InputError
from bench.measure.job import Job
from bench.measure.session import run_suite
from bench.model import Status
from bench.suite.cases import Side, Tree
from bench.suite.expressions import Scope
from bench.suite.schema import Origin, Suite
from tests.support.opencl_project import KERNELS, PROGRAMS, c_project
from tests.support.repositories import commit, texts, write

PYOPENCL = """
import numpy as np, pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
program = cl.Program(context, open("k.cl").read()).build()
def buffer(values):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
noise = np.random.default_rng(0).random(2**16, "f4")
"""
TWICE = "kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }"


def command(folder, *arguments):
    return subprocess.run(
        [sys.executable, "-P", "-m", "bench", *arguments], cwd=folder, capture_output=True, text=True
    )


def benchmarks(folder):
    return yaml.safe_load((folder / "kernelwatch.yml").read_text())["benchmarks"]


def statuses(folder):
    (run,) = run_suite(Job(str(folder / "kernelwatch.yml"), budget=0.001, most_rounds=1, peak=False))
    assert all(result.checked for result in run.results), run.results
    return {result.name: result.status for result in run.results}


@pytest.fixture(scope="module")
def in_c(tmp_path_factory):
    folder = c_project(tmp_path_factory.mktemp("in c"))
    done = command(folder, "capture", "--out", "perf", "--json", "../capture.json", "--", "./host")
    assert done.returncode == 0, done.stderr
    commit(folder)
    return folder, done


@pytest.fixture
def edited(in_c, tmp_path):
    """A copy of the captured project, with this change to its kernels."""

    def edit(old, new):
        folder = shutil.copytree(in_c[0], tmp_path / "project")
        assert old in KERNELS
        return write(folder, {"kernels/work.cl": KERNELS.replace(old, new)})

    return edit


@pytest.fixture
def capture(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(script, top=10, cap=10**6, force=False):
        write(tmp_path, {"k.cl": TWICE, "host.py": PYOPENCL + script})
        return capture_suite([sys.executable, "host.py"], tmp_path / "perf", top=top, cap=cap, force=force)

    return run


def test_the_program_behaves_as_it_does_alone(in_c):
    folder, done = in_c
    assert done.stdout == subprocess.check_output(["./host"], cwd=folder, text=True)


def test_launches_of_threads_and_children_collapse_into_ranked_cases(in_c):
    cases = json.loads((in_c[0].parent / "capture.json").read_text())["capture"]["cases"]
    assert {case["name"]: case["launches"] for case in cases} == {"heavy": 5, "light": 5, "in_child": 5}
    assert cases[0]["name"] == next(iter(benchmarks(in_c[0] / "perf"))) == "heavy"


def test_the_suite_names_the_projects_files_and_says_what_is_a_copy(in_c):
    heavy = benchmarks(in_c[0] / "perf")["heavy"]
    prelude, source = heavy["source"]
    assert (source, heavy["include"], heavy["options"]) == ("../kernels/work.cl", "../include", "-DSTEP=0.5f")
    assert (in_c[0] / "perf" / prelude).read_text() == "#define GAIN 3\n"
    assert "1 line of its source is in no file of the project" in in_c[1].stderr


def test_equal_data_is_stored_once_and_stale_data_not_at_all(in_c):
    cases = benchmarks(in_c[0] / "perf")
    assert cases["heavy"]["args"]["in"] == cases["light"]["args"]["in"]
    assert cases["heavy"]["args"]["out"]["init"] == "zeros"
    assert "file" in cases["light"]["args"]["out"]["init"]


def test_a_later_edit_is_seen_and_held_against_the_recorded_output(edited):
    folder = edited("out[I] = in[I] + 1;", "")
    assert statuses(folder / "perf") == {"heavy": Status.OK, "light": Status.OK, "in_child": Status.WRONG}


def test_a_captured_suite_can_be_compared(edited):
    folder = edited("round < ROUNDS", "round < 4 * ROUNDS")
    command(
        folder, "compare", "perf/kernelwatch.yml", "--base", "HEAD", "--filter", "heavy", "--json", "a.json"
    )
    (comparison,) = json.loads((folder / "a.json").read_text())["comparisons"]
    assert comparison["verdict"] == "slower"


def test_a_captured_suite_can_be_forecast_and_sanitised(edited):
    folder = edited("out[I] = in[I] + 1;", "out[I] = in[I + 1] + 1;")
    case = ("perf/kernelwatch.yml", "--filter", "in_child", "--json", "a.json")
    command(folder, "forecast", "--base", "HEAD", *case)
    assert json.loads((folder / "a.json").read_text())["forecasts"][0]["ratio"] > 0
    assert command(folder, "check", *case).returncode == 1
    (finding,) = json.loads((folder / "a.json").read_text())["findings"]
    assert (finding["kind"], finding["line"]) == ("out-of-bounds", 9)
    assert finding["file"].endswith("kernels/work.cl")


def test_every_form_of_argument_is_replayed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(PROGRAMS / "forms.py", tmp_path)
    captured = capture_suite([sys.executable, "forms.py"], tmp_path, top=10, cap=10**6, force=False)
    assert statuses(tmp_path) == dict.fromkeys(["structs", "aliased", "picture", "made"], Status.OK)
    assert [case.candidate.name for case in captured.cases if not case.follows_edits] == ["made"]
    assert "later edits will not be seen" in (tmp_path / "kernelwatch.yml").read_text()
    cases = benchmarks(tmp_path)
    assert cases["structs"]["source"] == {"files": ["forms.py"], "extract": "python-string", "name": "SOURCE"}
    assert cases["structs"]["args"]["one"]["value"]["bins"] == [7, 7]
    assert cases["aliased"]["args"]["high"] == {"within": "low_whole", "offset": 256, "shape": 256}
    assert cases["aliased"]["args"]["in"]["type"] == "float"


def test_past_the_cap_a_case_is_left_out_and_its_files_with_it(capture, tmp_path):
    script = (
        "for size in 2**16, 64: program.twice(queue, (size,), None, buffer(noise[:size]))\nqueue.finish()"
    )
    captured = capture(script, cap=300_000)
    messages = [reason for _, reason in captured.left_out] + captured.cases[0].notes
    assert "past the cap of 0.3 MB" in messages[0]
    assert [case["global"] for case in benchmarks(tmp_path / "perf").values()] == [64]
    assert sum(file.stat().st_size for file in (tmp_path / "perf/captured").iterdir()) == captured.data_bytes


def test_a_launch_behind_a_user_event_does_not_hang_the_program(capture, tmp_path):
    script = """
gate = cl.UserEvent(context)
program.twice(queue, (64,), None, buffer(noise), wait_for=[gate])
gate.set_status(cl.command_execution_status.COMPLETE)
queue.finish()"""
    with pytest.raises(InputError, match="twice: it was launched while a user event was unset"):
        capture(script)
    assert not (tmp_path / "perf/kernelwatch.yml").exists()


@pytest.mark.parametrize(
    ("program", "message"),
    [
        (["true"], "launched no OpenCL kernel"),
        (["sh", "-c", "exit 4"], "ended with exit status 4"),
        (["./absent"], "./absent could not be started"),
    ],
)
def test_a_capture_that_fails_leaves_the_earlier_one(tmp_path, program, message):
    files = {"kernelwatch.yml": "mine", "captured/0123456789abcdef.npz": "data", "captured/notes.txt": "mine"}
    with pytest.raises(InputError, match=message):
        capture_suite(program, write(tmp_path, files), top=10, cap=10**6, force=True)
    assert texts(tmp_path) == files


def test_a_suite_is_replaced_only_by_force(capture, tmp_path):
    files = {"kernelwatch.yml": "mine", "captured/0123456789abcdef.npz": "data", "captured/notes.txt": "mine"}
    write(tmp_path / "perf", files)
    script = "program.twice(queue, (4,), None, buffer(np.arange(4, dtype='f4'))).wait()"
    with pytest.raises(InputError, match="exists and is left as it is"):
        capture(script)
    capture(script, force=True)
    assert texts(tmp_path / "perf").keys() == {"kernelwatch.yml", "captured/notes.txt"}
    assert benchmarks(tmp_path / "perf")["twice"]["expect"] == {"x": [0, 2, 4, 6]}


def test_stored_structs_come_back_with_the_same_padding_each_time(tmp_path):
    bodies = np.zeros(32, np.dtype([("tag", "i1"), ("mass", "f4")], align=True))
    origin, tree = Origin(file=Store(tmp_path, 10**6).array(bodies)), Tree(tmp_path)
    np.full(bodies.nbytes, 0xFF, np.uint8)  # NumPy hands this memory out again.
    assert not load_array(origin, Side(Suite(), tree, tree), Scope({}), ()).view(np.uint8).any()


def test_a_kernel_that_overruns_keeps_its_case_and_an_outside_header_is_copied(
    capture, tmp_path, tmp_path_factory
):
    outside = write(tmp_path_factory.mktemp("outside"), {"reach.h": "#define REACH 1\n"})
    script = f"""
source = '#include "reach.h"\\nkernel void far(global float *x) {{ x[get_global_id(0) + REACH] = 1; }}'
whole = buffer(noise)
cl.Program(context, source).build("-I{outside}").far(queue, (64,), None, whole[:256]).wait()"""
    (case,) = capture(script).cases
    assert case.follows_edits
    assert "x[64] was written, outside its 64 elements" in case.notes[-1]
    assert texts(tmp_path / "perf" / case.draft.benchmark["include"][0]) == {"reach.h": "#define REACH 1\n"}
