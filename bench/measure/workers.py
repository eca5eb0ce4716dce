"""The manager's hold on its worker: start it, ask it, and end it when it crashes or hangs."""

import logging
import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache
from typing import IO, Any, Generic, Self, TypeVar

from pydantic import TypeAdapter, ValidationError

from bench.measure.host import Neighbours, allowed_cpus, thread_settings, usable_threads
from bench.measure.protocol import (
    BUILD_GRACE,
    HEARTBEAT,
    NURSERY,
    Assignment,
    Failure,
    Renew,
    Role,
    Round,
    Stage,
)
from bench.processes import Launcher, describe_exit, import_path, kill_descendants, tail

T = TypeVar("T")

DEFAULT_TIMEOUT = 60.0
_MAX_MESSAGE_BYTES = 2**26
_SECONDS_TO_END = 5

_log = logging.getLogger(__name__)


class WorkerError(Exception):
    """A request failed. `role` is the side to blame, or None where both were at work."""

    def __init__(self, failure: Failure, role: Role | None, *, crashed: bool = False) -> None:
        super().__init__(failure.message)
        self.failure = failure
        self.role = role
        self.crashed = crashed


@dataclass(frozen=True)
class _Message(Generic[T]):
    stage: Stage | None = None
    failure: Failure | None = None
    answer: T | None = None


_parser: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class Workers:
    """One worker at a time. It serves case after case until it is renewed or a case fails in it."""

    def __init__(
        self, launcher: Launcher, assignment: Assignment, neighbours: Neighbours | None = None
    ) -> None:
        """Once `neighbours` are seen, threads are no longer pinned."""
        self._neighbours = neighbours
        self._launcher = launcher
        self._assignment = assignment
        # Other systems' drivers and libraries are not safe across a fork.
        self._forked = sys.platform == "linux" and assignment.device is not None
        self._crowded = False
        self._life = ExitStack()
        self._worker: _Worker | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._retire()

    def renew(self) -> None:
        """The next request goes to a fresh process."""
        if self._worker and self._forked:
            with suppress(WorkerError):
                self._worker.renew(self._assignment)
                if self._crowded == self._is_crowded():
                    return
        self._retire()

    def _retire(self) -> None:
        self._worker = None
        self._life.close()

    def ask(self, request: object, answer: type[T], timeout: float = DEFAULT_TIMEOUT) -> T:
        worker = self._worker = self._worker or self._start()
        had_run_kernels = worker.has_run_kernels
        try:
            return worker.ask(request, answer, timeout)
        except WorkerError as error:
            if error.failure.status != "skipped":
                if self._forked:
                    worker.end_within_nursery()
                self._retire()
            if not (error.crashed and had_run_kernels):
                raise
        # An earlier case may have damaged that process, so only a crash in a fresh one counts.
        result = self.ask(request, answer, timeout)
        _log.warning("A worker crashed, and a fresh one did not: some kernel may write out of bounds.")
        return result

    def _is_crowded(self) -> bool:
        return bool(self._neighbours and self._neighbours.look(self._worker.pid if self._worker else None))

    def _start(self) -> "_Worker":
        self._crowded = self._is_crowded()
        log = self._life.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        process = self._life.enter_context(
            self._launcher.start(
                [sys.executable, "-P", "-m", "bench.measure.worker", *([NURSERY] if self._forked else [])],
                # PoCL searches the working folder for headers, so it must be neither side's.
                cwd=self._assignment.scratch,
                env=self._environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        )
        worker = _Worker(process, log)
        worker.send(self._assignment)
        return worker

    def _environment(self) -> dict[str, str]:
        scratch, inherited = self._assignment.scratch, self._launcher.environment()
        # Our own modules come first, so that nothing of the user's can stand in for them.
        search = [*import_path(), inherited.get("PYTHONPATH")]
        return {
            "POCL_CACHE_DIR": inherited.get("POCL_CACHE_DIR") or str(scratch / "pocl"),
            **pocl_settings(crowded=self._crowded),
            "PYTHONPATH": os.pathsep.join(filter(None, search)),
            "XDG_CACHE_HOME": str(scratch),
            "TMPDIR": str(scratch),
            # Unlike PoCL's, these two caches miss a change to a header.
            "CUDA_CACHE_PATH": str(scratch / "cuda"),
            "PYOPENCL_NO_CACHE": "1",
            # After a reference's matrix product, OpenBLAS's threads would spin through the timing.
            "OPENBLAS_THREAD_TIMEOUT": "4",
        }


def pocl_settings(*, crowded: bool = False) -> dict[str, str]:
    """Threads and pinning; the user's own variables win."""
    chosen = os.environ.get("POCL_MAX_PTHREAD_COUNT") or os.environ.get("POCL_CPU_MAX_CU_COUNT") or ""
    settings = thread_settings(int(chosen) if chosen.isdecimal() else usable_threads(), allowed_cpus())
    if crowded:
        settings["POCL_AFFINITY"] = "0"
    return settings | {name: os.environ[name] for name in settings if os.environ.get(name)}


class _Worker:
    def __init__(self, process: subprocess.Popen[bytes], log: IO[bytes]) -> None:
        self.has_run_kernels = False
        self.pid = process.pid
        self._process = process
        self._log = log
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, request: object) -> None:
        assert self._process.stdin
        with suppress(OSError):  # The worker's exit status will say why.
            self._process.stdin.write(pickle.dumps(request))
            self._process.stdin.flush()

    def renew(self, assignment: Assignment) -> None:
        self.ask(Renew(), bool, DEFAULT_TIMEOUT)
        self.has_run_kernels = False
        self._log.seek(0)
        self._log.truncate()
        self.send(assignment)

    def end_within_nursery(self) -> None:
        """Were both killed at once, the worker's CPU time would be booked to nobody, like a neighbour's."""
        if self._process.poll() is None:
            kill_descendants(self.pid)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_SECONDS_TO_END)

    def ask(self, request: object, answer: type[T], timeout: float) -> T:
        self.has_run_kernels |= isinstance(request, Round)
        self.send(request)
        parser = _parser(_Message[answer])  # type: ignore[valid-type]
        stage = Stage("starting", grace=BUILD_GRACE)
        while True:
            try:
                line = self._lines.get(timeout=timeout + stage.grace + HEARTBEAT)
                message: _Message[T] = parser.validate_json(line)
            except queue.Empty:
                late = f"still {stage.activity} after the `timeout` of {timeout:g} s"
                raise WorkerError(Failure("timeout", late), stage.role) from None
            except ValidationError:
                raise WorkerError(
                    Failure("error", self._last_words(stage)), stage.role, crashed=True
                ) from None
            if message.failure:
                raise WorkerError(message.failure, stage.role)
            if message.answer is not None:
                return message.answer
            stage = message.stage or stage

    def _last_words(self, stage: Stage) -> str:
        try:
            cause = f"crashed with {describe_exit(self._process.wait(_SECONDS_TO_END))}"
        except subprocess.TimeoutExpired:
            cause = "sent nonsense"
        return f"the worker {cause} while {stage.activity}\n{tail(self._log)[-2000:]}".strip()

    def _listen(self) -> None:
        assert self._process.stdout
        with suppress(ValueError, OSError):  # The pipe is closed when the worker is retired.
            while line := self._process.stdout.readline(_MAX_MESSAGE_BYTES):
                self._lines.put(line)
        self._lines.put(b"")
