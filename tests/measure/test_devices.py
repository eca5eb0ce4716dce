import json
import threading
from types import SimpleNamespace

import pytest

from bench.backends.kernel.backend import clocks_agree, device_target
from bench.errors import InputError, UnavailableError
from bench.measure import host
from bench.measure.host import cpu_quota, thread_settings, turn_at
from bench.measure.protocol import DeviceInfo, DeviceList
from bench.measure.selection import select
from tests.support.suites import SAXPY, SAXPY_SUITE, write

NAMES = [
    ("cpu-znver3", "cpu"),
    ("NVIDIA RTX 4090", "gpu"),
    ("gfx906:sramecc+", "gpu"),
    ("NVIDIA RTX 4090", "gpu"),
]
FOUND = DeviceList(
    [DeviceInfo(i, name, kind, "P", "1", 2, 0, 0, True) for i, (name, kind) in enumerate(NAMES)], ""
)


@pytest.mark.parametrize(
    ("selector", "indices"),
    [
        (None, [1]),
        ("cpu", [0]),
        ("GPU", [1, 2, 3]),
        ("all", [0, 1, 2, 3]),
        ("opencl:gpu;opencl:cpu", [1, 2, 3, 0]),
        ("opencl:2", [2]),
        ("opencl:0,2;", [0, 2]),
        ("*:cpu", [0]),
        ("opencl:*;!opencl:gpu", [0]),
        ("!cpu", [1, 2, 3]),
        ("4090", [1, 3]),
        ("gfx906:sram", [2]),
    ],
)
def test_selectors(selector, indices):
    chosen, notices = select(selector, FOUND)
    assert ([device.index for device in chosen], notices) == (indices, [])


def test_other_back_ends_are_skipped_with_a_notice_until_none_is_left():
    chosen, notices = select("ext_oneapi_hip:gpu;opencl:cpu", FOUND)
    assert (len(chosen), notices) == (
        1,
        ["Skipped device 'ext_oneapi_hip:gpu': only OpenCL devices can be used for OpenCL cases."],
    )
    with pytest.raises(InputError, match="has no OpenCL entry"):
        select("ext_oneapi_hip:gpu;level_zero:0", FOUND)


def test_a_missing_gpu_is_never_replaced_by_the_cpu():
    with pytest.raises(
        UnavailableError, match=r"no OpenCL device matches 'gpu'\. Devices: opencl:0 cpu-znver3"
    ):
        select("gpu", DeviceList(FOUND.devices[:1], ""))


def test_twin_cards_are_separate_testbeds():
    assert (
        len({device_target("opencl", device, FOUND.devices, "").testbed.id for device in FOUND.devices}) == 4
    )


def test_devices_tries_a_build(kernelwatch):
    done = kernelwatch("devices")
    assert (done.returncode, "works; an empty launch takes" in done.stdout) == (0, True)


@pytest.mark.parametrize("command", [["devices"], ["run", "builtin:quick"]])
def test_without_a_driver_it_says_where_it_looked_and_what_to_install(tmp_path, kernelwatch, command):
    done = kernelwatch(*command, env={"OCL_ICD_VENDORS": str(tmp_path)})
    assert done.returncode == 3
    assert f"{tmp_path}: no .icd file" in done.stderr
    assert "pocl-opencl-icd" in done.stderr


def test_a_device_that_can_not_build_is_the_environments_fault(tmp_path, kernelwatch):
    write(tmp_path, {"saxpy.cl": SAXPY, "kernelwatch.yml": SAXPY_SUITE})
    done = kernelwatch("run", "--device", "cpu", env={"POCL_EXTRA_BUILD_FLAGS": "-Dout=0"})
    assert (done.returncode, "does not work: the build failed" in done.stderr) == (3, True)


def test_several_devices_run_in_turn(tmp_path, kernelwatch):
    write(tmp_path, {"saxpy.cl": SAXPY, "kernelwatch.yml": SAXPY_SUITE})
    done = kernelwatch(
        "run",
        "--device",
        "cpu",
        "--budget",
        0.01,
        "--json",
        "out.json",
        env={"POCL_DEVICES": "pthread pthread"},
    )
    results = json.loads((tmp_path / "out.json").read_text())["results"]
    assert (done.returncode, len({result["testbed"] for result in results})) == (0, 2)


@pytest.mark.parametrize(
    ("files", "membership", "quota"),
    [
        (
            {"cpu.max": "max 100000", "a/cpu.max": "150000 100000", "a/b/cpu.max": "400000 100000"},
            "0::/a/b",
            1.5,
        ),
        ({"cpu.max": "200000 100000"}, "0::/not/mounted", 2),
        (
            {"cpu,cpuacct/cpu.cfs_quota_us": "50000", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
            "3:cpu,cpuacct:/",
            0.5,
        ),
        (
            {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"},
            "3:cpu:/\n2:memory:/",
            float("inf"),
        ),
    ],
)
def test_the_tightest_cpu_quota_counts(tmp_path, files, membership, quota):
    assert cpu_quota(write(tmp_path, files), membership) == quota


@pytest.mark.parametrize(
    ("threads", "allowed", "pinned"), [(2, {0, 1}, "1"), (2, {2, 3}, "0"), (2, {0, 1, 2, 3}, "0")]
)
def test_threads_are_pinned_only_where_pocls_cpus_are_exactly_ours(threads, allowed, pinned):
    assert thread_settings(threads, allowed)["POCL_AFFINITY"] == pinned


@pytest.mark.parametrize(("theirs", "seen"), [(0.1, False), (1.0, True)])
def test_neighbours_are_what_the_machine_did_beyond_our_own_work(monkeypatch, theirs, seen):
    def at(now, machine, ours):
        monkeypatch.setattr(host.time, "monotonic", lambda: now)
        monkeypatch.setattr(host.psutil, "cpu_times", lambda: SimpleNamespace(user=machine, system=0))
        monkeypatch.setattr(host.os, "times", lambda: (0, 0, ours, 0, now))

    at(0, 50, 1)
    neighbours = host.Neighbours()
    at(2, 53 + theirs, 4)
    assert neighbours.look() == seen
    at(4, 56 + theirs, 7)
    assert neighbours.look() == seen


def test_only_the_running_workers_time_is_ours_and_not_that_of_any_child(monkeypatch):
    now, machine, by_pid = [0], [0], {7: (0, 0, 0, 0)}
    monkeypatch.setattr(host.time, "monotonic", lambda: now[0])
    monkeypatch.setattr(host.os, "times", lambda: (0, 0, 0, 0, 0))
    monkeypatch.setattr(host.psutil, "cpu_times", lambda: SimpleNamespace(user=machine[0], system=0))
    monkeypatch.setattr(host.psutil, "Process", lambda pid: SimpleNamespace(cpu_times=lambda: by_pid[pid]))
    neighbours = host.Neighbours()
    now[0], machine[0], by_pid[7] = 2, 4, (0.5, 0, 3, 0.5)
    assert not neighbours.look(7)
    now[0], machine[0] = 4, 5
    assert neighbours.look(7)


def test_two_runs_take_turns():
    order = []

    def second():
        with turn_at("test device"):
            order.append("second")

    with turn_at("test device"):
        waiter = threading.Thread(target=second)
        waiter.start()
        waiter.join(0.2)
        order.append("first")
    waiter.join()
    assert order == ["first", "second"]


@pytest.mark.parametrize(
    ("on_device", "wall", "agree"),
    [(0.009, 0.01, True), (2e-6, 1e-4, True), (0.02, 0.01, False), (0, 1e-4, False), (2e-4, 0.01, False)],
)
def test_event_times_are_held_against_the_hosts_clock(on_device, wall, agree):
    assert clocks_agree([on_device] * 6, [wall] * 6, several_steps=False) == agree
