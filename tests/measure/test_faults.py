"""A fault costs its own case alone, and nothing outlives the run."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from bench.errors import InputError
from tests.support.processes import gone
from tests.support.suites import SAXPY, SAXPY_SUITE, times, write

FILES = {
    "k.cl": """
        __kernel void fine(__global int *y) { printf("{\\"answer\\": 1}\\n"); y[0] = 1; }
        __kernel void crash(__global int *y) { y[(long)1 << 40] = 1; }
        __kernel void hang(volatile __global int *y) { while (y[0] != 1) {} }
    """,
    "broken.cl": "\n__kernel void fine(__global int *y) { y[0] = undeclared; }",
    "hooks.py": """
        import os, pathlib, psutil, subprocess, sys, time

        def fails():
            raise KeyError("lost")

        def spawns():
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
            pathlib.Path("pids.draft").write_text(f"{os.getpid()} {child.pid}")
            os.rename("pids.draft", "pids")
            return {}

        first_call = [True]

        def marks(host):
            if first_call and first_call.pop():
                pids = pathlib.Path("pids").read_text().split() if os.path.exists("pids") else []
                others = [psutil.Process(pid) for pid in map(int, pids) if psutil.pid_exists(pid)]
                alive = any(other.status() != "zombie" for other in others)
                with open("rounds", "a") as rounds:
                    print(os.getpid(), "KW_MARK" in os.environ, alive, file=rounds)
                os.environ["KW_MARK"] = "left by an earlier round"
                spawns()
            host.launch("fine", global_size=1)

        def spies():
            pathlib.Path("environment").write_text(repr(os.environ))
            return {}
    """,
    "kernelwatch.yml": """
        hooks: hooks.py
        benchmarks:
          first: &case {source: k.cl, kernel: fine, global: 1, args: {y: {shape: 1}}, expect: {y: 1}}
          build: {<<: *case, source: broken.cl}
          crash: {<<: *case, kernel: crash}
          hang: {<<: *case, kernel: hang, timeout: 1, inputs: {call: spawns}}
          forever: {<<: *case, kernel: hang, inputs: {call: spawns}}
          huge: {<<: *case, args: {y: {shape: 2**42}}}
          group: {<<: *case, global: 2**20, local: 2**20}
          hook: {<<: *case, inputs: {call: fails}}
          last: {<<: *case, inputs: {call: spies}}
    """,
}


def test_each_fault_costs_its_own_case(tmp_path, kernelwatch):
    secrets = {"INPUT_GITHUB-TOKEN": "s3cret", "GITHUB_TOKEN": "s3cret", "ACTIONS_RUNTIME_TOKEN": "s3cret"}
    write(tmp_path, FILES)
    done = kernelwatch("run", "--filter", "^(?!forever)", "--budget", 0.01, "--json", "out.json", env=secrets)

    assert done.returncode == 1, done.stderr
    results = {row["name"]: row for row in json.loads((tmp_path / "out.json").read_text())["results"]}
    assert results["first"]["status"] == results["last"]["status"] == "ok"
    for name, status, message in [
        ("build", "error", "broken.cl:2:"),
        ("build", "error", "undeclared"),
        ("crash", "error", "crashed with signal SIGSEGV while checking"),
        ("hang", "timeout", "still checking after the `timeout` of 1 s"),
        ("huge", "error", "17,592,186,044,416 bytes are needed, and the device's largest buffer is"),
        ("group", "error", "a work-group of 1048576 is over the device's limit"),
        ("hook", "error", "fails() failed at hooks.py:5: KeyError: 'lost'"),
    ]:
        assert results[name]["status"] == status
        assert message in results[name]["message"]
    assert all(gone(int(pid)) for pid in (tmp_path / "pids").read_text().split())
    assert "s3cret" not in (tmp_path / "environment").read_text()


def test_each_round_has_a_process_of_its_own_and_leaves_nothing_behind(tmp_path, kernelwatch):
    suite = """
        hooks: hooks.py
        benchmarks:
          loop: {source: k.cl, host: {call: marks}, args: {y: {shape: 1, type: int}}}
    """
    write(tmp_path, FILES | {"kernelwatch.yml": suite})
    done = kernelwatch("run", "--budget", 0.01)

    assert done.returncode == 0, done.stderr
    rounds = [line.split() for line in (tmp_path / "rounds").read_text().splitlines()]
    assert len({worker for worker, *_ in rounds}) == len(rounds) >= 3
    assert {(marked, alive) for _, marked, alive in rounds} == {("False", "False")}


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_a_signal_stops_everything(tmp_path, monkeypatch, number, status):
    write(tmp_path, FILES)
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    with subprocess.Popen(
        [sys.executable, "-m", "bench", "run", "--filter", "forever"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job starts with SIGINT ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        while not (tmp_path / "pids").exists() and run.poll() is None:
            time.sleep(0.05)
        run.send_signal(number)
        assert "Traceback" not in run.communicate(timeout=60)[1]
    assert run.returncode == status
    assert all(gone(int(pid)) for pid in (tmp_path / "pids").read_text().split())
    assert number == signal.SIGKILL or not list((tmp_path / "tmp").iterdir())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("a: 2.0", "alpha: 2.0", ":10: saxpy: the kernel has no argument 'alpha' (it has a, x, y)"),
        (
            "      a: 2.0\n",
            "      y2: 1\n",
            ":10: saxpy: the kernel has no argument 'y2' (it has a, x, y); did you mean 'y'?",
        ),
        ("      a: 2.0\n", "", ":9: saxpy: the kernel's argument 'a' is not given"),
        (
            "kernel: saxpy",
            "kernel: saxpi",
            ":5: saxpy: the source has no kernel 'saxpi'; did you mean 'saxpy'?",
        ),
        ("saxpy.cl", "saxpi.cl", ":4: saxpy: no such file 'saxpi.cl'; did you mean 'saxpy.cl'?"),
        (
            "x: {type: float",
            "x: {type: double",
            ":11: saxpy: the kernel takes 'x' as float*, but the buffer holds",
        ),
        ("x: {type: float", "x: {type: flaot", ":11: saxpy: unknown type 'flaot'"),
        (
            "{type: float, shape: n, init: uniform}\n      y",
            "3\n      y",
            ":11: saxpy: the kernel takes 'x' as a buffer",
        ),
        ("local: 64", "local: 48", ":7: saxpy: global [1024] is not a multiple of local [48]; use `cover`"),
        ("{y: a * x + y}", "{z: a * x + y}", ":13: saxpy: 'z' names no buffer"),
        ("{y: a * x + y}", "{y: 'x[1:]'}", ":13: saxpy: 'y' has the shape (1024,), but (1023,) is expected"),
    ],
)
def test_a_mistake_that_only_the_kernel_shows_has_its_line_too(tmp_path, old, new, message):
    with pytest.raises(InputError) as raised:
        times(tmp_path, {"saxpy.cl": SAXPY, "kernelwatch.yml": SAXPY_SUITE.replace(old, new)})
    assert str(raised.value).startswith(f"{tmp_path}/kernelwatch.yml{message}")


def test_a_filter_that_matches_nothing_is_a_mistake(tmp_path, kernelwatch):
    write(tmp_path, {"saxpy.cl": SAXPY, "kernelwatch.yml": SAXPY_SUITE})
    done = kernelwatch("run", "--filter", "saxpi")
    assert (
        done.stderr == "error: kernelwatch.yml:2: the filter 'saxpi' matches no case; did you mean 'saxpy'?\n"
    )
    assert done.returncode == 2


def test_the_cpu_time_of_a_worker_that_is_killed_counts_as_our_own(tmp_path):
    """Or else it would pass for a neighbour's, and cost the run its pinning and its ceilings."""
    hooks = (
        "import time\ndef burn():\n    while time.process_time() < 1000:\n"
        "        print(time.process_time(), file=open('burnt', 'a'))\n        sum(range(10**6))\n"
    )
    case = "{source: k.cl, kernel: fine, global: 1, timeout: 1, inputs: {call: burn}, args: {y: {shape: 1}}}"
    suite = f"hooks: hooks.py\nbenchmarks:\n  burn: {case}\n"
    before = sum(os.times()[2:4])
    results = times(tmp_path, FILES | {"hooks.py": hooks, "kernelwatch.yml": suite})
    assert results["burn"].status == "timeout"
    assert sum(os.times()[2:4]) - before >= float((tmp_path / "burnt").read_text().split()[-1])


def test_a_signal_ends_a_child_that_nothing_holds_yet():
    script = (
        "import signal, subprocess, bench.processes; bench.processes.stop_on_signals(); "
        "print(subprocess.Popen(['sleep', '60'], stdout=subprocess.DEVNULL).pid, flush=True); "
        "signal.raise_signal(signal.SIGTERM)"
    )
    done = subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True)
    assert (done.returncode, gone(int(done.stdout))) == (143, True)
