"""The manager's hold on its worker: start it, ask it, and end it when it crashes or hangs."""

import json
import logging
import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import IO, Generic, Self, TypeVar, cast

import msgspec

from bench.measure.backend import Context, Defaults, backend_class
from bench.measure.host import Neighbours, allowed_cpus, thread_settings, usable_threads
from bench.measure.protocol import (
    BUILD_GRACE,
    FORK_SERVER,
    HEARTBEAT,
    Failure,
    Fault,
    Request,
    Role,
    Round,
    Stage,
)
from bench.measure.worker.forkserver import Renew
from bench.processes import describe_exit, import_path, kill_descendants, tail
from bench.suite.schema import Mistake

T = TypeVar("T")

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


class InProcess:
    """Answers in the manager, for a back end that needs no worker."""

    def __init__(self, context: Context) -> None:
        self._context = replace(context, stage=self._stage)
        self._role: Role | None = None

    def ask(self, request: Request, answer: type[T], timeout: float = 0.0) -> T:
        try:
            return cast("T", request.answer(self._context))
        except Fault as fault:
            raise WorkerError(fault.failure, self._role) from None
        except Mistake as mistake:
            raise WorkerError(Failure("error", str(mistake), mistake.at), self._role) from None

    def renew(self) -> None:
        pass

    def _stage(self, activity: str, role: Role | None = None, grace: float = 0.0) -> None:
        self._role = role


class Workers:
    """One worker at a time. It serves case after case until it is renewed or a case fails in it."""

    def __init__(self, context: Context, neighbours: Neighbours | None = None) -> None:
        """Once `neighbours` are seen, threads are no longer pinned."""
        self._neighbours = neighbours
        self._launcher = context.launcher
        self._context = replace(context, launcher=context.launcher.for_worker())
        # Other systems' drivers and libraries are not safe across a fork.
        self._forked = sys.platform == "linux" and bool(context.target and context.target.device)
        self._crowded = False
        self._life = ExitStack()
        self._worker: _Worker | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._retire()

    def renew(self) -> None:
        """The next request goes to a fresh process, unless the target has no use for one."""
        if self._context.target and not self._context.target.fresh_workers:
            return
        if self._worker and self._forked:
            with suppress(WorkerError):
                self._worker.renew(self._context)
                if self._crowded == self._is_crowded():
                    return
        self._retire()

    def _retire(self) -> None:
        self._worker = None
        self._life.close()

    def ask(self, request: Request, answer: type[T], timeout: float = Defaults.timeout) -> T:
        worker = self._worker = self._worker or self._start()
        had_run_kernels = worker.has_run_kernels
        try:
            return worker.ask(request, answer, timeout)
        except WorkerError as error:
            if error.failure.status != "skipped":
                if self._forked:
                    worker.end_within_fork_server()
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
                [sys.executable, "-P", "-m", "bench.measure.worker", *self._arguments()],
                # PoCL searches the working folder for headers, so it must be neither side's.
                cwd=self._context.scratch,
                env=self._environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        )
        worker = _Worker(process, log)
        worker.send(self._context)
        return worker

    def _arguments(self) -> list[str]:
        if not (self._forked and self._context.target):
            return []
        return [FORK_SERVER, "bench.measure.sampling", *backend_class(self._context.target.backend).preloaded]

    def _environment(self) -> dict[str, str]:
        scratch, inherited = self._context.scratch, self._launcher.environment()
        compiled = self._context.compiler_cache or scratch
        # Our own modules come first, so that nothing of the user's can stand in for them.
        search = [*import_path(), inherited.get("PYTHONPATH")]
        return {
            "POCL_CACHE_DIR": inherited.get("POCL_CACHE_DIR") or str(compiled / "pocl"),
            **pocl_settings(crowded=self._crowded),
            "PYTHONPATH": os.pathsep.join(filter(None, search)),
            "XDG_CACHE_HOME": str(scratch),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch)),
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

    def renew(self, context: Context) -> None:
        self.ask(Renew(), bool, Defaults.timeout)
        self.has_run_kernels = False
        self._log.seek(0)
        self._log.truncate()
        self.send(context)

    def end_within_fork_server(self) -> None:
        """Were both killed at once, the worker's CPU time would be booked to nobody, like a neighbour's."""
        if self._process.poll() is None:
            kill_descendants(self.pid)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_SECONDS_TO_END)

    def ask(self, request: Request, answer: type[T], timeout: float) -> T:
        self.has_run_kernels |= isinstance(request, Round)
        self.send(request)
        stage = Stage("starting", grace=BUILD_GRACE)
        while True:
            try:
                line = self._lines.get(timeout=timeout + stage.grace + HEARTBEAT)
                # Python's own JSON, since a matrix may hold an infinity.
                message: _Message[T] = msgspec.convert(json.loads(line), _Message[answer])  # type: ignore[valid-type]
            except queue.Empty:
                late = f"still {stage.activity} after the `timeout` of {timeout:g} s"
                raise WorkerError(Failure("timeout", late), stage.role) from None
            except (ValueError, RecursionError, msgspec.ValidationError):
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
