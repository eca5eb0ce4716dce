"""The machine that this runs on: its processor, the share of it that is ours, and whose turn it is."""

import logging
import os
import platform
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

_log = logging.getLogger(__name__)


def host_facts() -> dict[str, str]:
    """The stable facts of a testbed that runs on the processor."""
    facts = {"cpu": _cpu_model(), "threads": str(usable_threads())}
    # Cloud machines of different generations can share one model name.
    if sizes := [_read(path) for path in sorted(Path("/sys/devices/system/cpu/cpu0/cache").glob("*/size"))]:
        facts["caches"] = " ".join(sizes)
    return facts


def allowed_cpus() -> set[int]:
    return os.sched_getaffinity(0) if sys.platform == "linux" else set(range(os.cpu_count() or 1))


def usable_threads() -> int:
    """Threads that can run without being throttled."""
    quota = cpu_quota(Path("/sys/fs/cgroup"), _read(Path("/proc/self/cgroup")))
    return max(1, int(min(len(allowed_cpus()), quota)))


def cpu_quota(mount: Path, membership: str) -> float:
    """The tightest quota, in CPUs, of this process's control group and those above it."""
    quotas = [float("inf")]
    for line in membership.splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        for level in (Path(group.lstrip("/")), *Path(group.lstrip("/")).parents):
            folder = mount / controllers / level
            files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            if limit := re.fullmatch(r"(\d+) (\d+)", " ".join(_read(folder / name) for name in files)):
                quotas.append(int(limit[1]) / int(limit[2]))
    return min(quotas)


def thread_settings(threads: int, allowed: set[int]) -> dict[str, str]:
    """PoCL ignores quotas, and pins thread i to CPU i even where that CPU is not ours."""
    count = str(threads)
    settings = {"POCL_MAX_PTHREAD_COUNT": count, "POCL_CPU_MAX_CU_COUNT": count}
    return settings | {"POCL_AFFINITY": "1" if allowed == set(range(threads)) else "0"}


class Neighbours:
    """Other processes on this machine. Beside them a pinned thread must queue where a free one moves on."""

    _BUSY_CPUS = 0.15

    def __init__(self) -> None:
        self._since = self._reading(None)
        self.seen = False

    def look(self, running: int | None = None) -> bool:
        """Whether they were ever busy. Our own work is that of ended children, and of the `running` one."""
        (then, used_then), (now, used_now) = self._since, self._reading(running)
        self._since = now, used_now
        self.seen |= used_now - used_then > self._BUSY_CPUS * max(now - then, 0.5)
        return self.seen

    @staticmethod
    def _reading(running: int | None) -> tuple[float, float]:
        machine = psutil.cpu_times()
        busy = machine.user + machine.system + getattr(machine, "nice", 0)
        ours = sum(os.times()[:4]) + (sum(psutil.Process(running).cpu_times()[:4]) if running else 0)
        return time.monotonic(), busy - ours


@contextmanager
def turn_at(device: str) -> Iterator[None]:
    """Wait until no other run on this machine uses the device. The processor is 'cpu'."""
    from filelock import FileLock, Timeout  # Slow to import, and of no use to a worker.

    folder = Path(os.environ.get("KERNELWATCH_LOCK_DIR") or Path(tempfile.gettempdir(), "kernelwatch-locks"))
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(PermissionError):
        folder.chmod(0o777)  # Runs of other users take turns too.
    lock = FileLock(folder / (re.sub(r"\W+", "-", device) + ".lock"), mode=0o666)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        _log.info("Waiting for another Kernelwatch run to finish with the %s.", device)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _cpu_model() -> str:
    model = re.search(r"^(?:model name|CPU part)\s*:\s*(.+)$", _read(Path("/proc/cpuinfo")), re.MULTILINE)
    return model[1] if model else platform.processor() or platform.machine()


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""
