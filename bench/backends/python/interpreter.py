"""One side's Python process, in the user's own environment."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil

from bench.measure.backend import Context
from bench.measure.protocol import Fault, Role
from bench.measure.shell import Shell
from bench.processes import describe_exit, kill_descendants, tail

_START = "import sys; sys.path.append(sys.argv.pop()); from kernelwatch_runner.server import serve; serve()"
_DEFAULTS = {
    # By default JAX takes three quarters of a card, and the other side would find none.
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
}
_SECONDS_TO_END = 2.0


class Interpreter:
    """It stays in the worker's process group, and so ends with the worker."""

    def __init__(self, context: Context, role: Role, program: str | None) -> None:
        self.program = program
        self.served: set[str] = set()
        """The cases that have had a round in it."""
        side = context.sides[role]
        self._copy_report = Path(tempfile.mkdtemp(dir=context.scratch), "installed-copy")
        shell = Shell.of(side, context.launcher, context.scratch)
        if role == "base":
            shell = replace(shell, extra={"KERNELWATCH_COPY_REPORT": str(self._copy_report)})
        variables = _DEFAULTS | shell.variables(side.code.folder)
        # Imports are not timed here, so the bytecode that is installed with a framework may serve.
        variables |= {"PYTHONPYCACHEPREFIX": "", "PYTHONDONTWRITEBYTECODE": ""}
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [_find(program, context, role, variables), "-c", _START, _runner_folder(context.scratch)],
            cwd=side.code.folder,
            env=variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
        )
        self._handle = psutil.Process(self._process.pid)

    def ask(self, method: str, **arguments: Any) -> Any:
        self.send(method, **arguments)
        return self.receive()

    def send(self, method: str, **arguments: Any) -> None:
        assert self._process.stdin
        with suppress(OSError):  # Its exit status will say why.
            self._process.stdin.write(json.dumps({"method": method, "arguments": arguments}).encode() + b"\n")
            self._process.stdin.flush()

    def receive(self) -> Any:
        assert self._process.stdout
        try:
            answer = json.loads(self._process.stdout.readline())
        except ValueError:
            raise Fault(f"Python {self._how_it_ended()}\n{tail(self._log)[-2000:]}".strip()) from None
        if "error" not in answer:
            return answer["value"]
        message = f"{answer['error']:.2000}\n{answer.get('traceback', '')}".strip()
        raise Fault(message, "skipped" if answer.get("skipped") else "error", message.splitlines()[0][:300])

    def copied_package(self) -> str | None:
        """A package that it imported from a plain `pip install` of the other side's tree."""
        return self._copy_report.read_text(encoding="utf-8") if self._copy_report.is_file() else None

    @contextmanager
    def pinned(self, processor: int) -> Iterator[None]:
        """Only its main thread."""
        allowed = self._handle.cpu_affinity()
        self._handle.cpu_affinity([processor])
        try:
            yield
        finally:
            with suppress(psutil.NoSuchProcess):
                self._handle.cpu_affinity(allowed)

    def pause(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self._handle.suspend()

    def resume(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self._handle.resume()

    def close(self) -> None:
        kill_descendants(self._process.pid)
        self._process.kill()
        with suppress(OSError), self._log, self._process:
            pass

    def _how_it_ended(self) -> str:
        try:
            return f"ended with {describe_exit(self._process.wait(_SECONDS_TO_END))}"
        except subprocess.TimeoutExpired:
            return "printed something as it started, where Kernelwatch expects an answer"


def _find(program: str | None, context: Context, role: Role, variables: Mapping[str, str]) -> str:
    search = os.pathsep.join(os.get_exec_path(variables))
    if not program:
        return shutil.which("python", path=search) or shutil.which("python3", path=search) or sys.executable
    # An environment inside the checkout serves both sides, unless `setup` gave the base one of its own.
    folders = [context.sides[side].code.folder for side in (role, "head")]
    for name in [str(folder / program) for folder in folders] if os.sep in program else [program]:
        if found := shutil.which(name, path=search):
            return found
    raise Fault(f"the interpreter '{program}' was not found")


def _runner_folder(scratch: Path) -> Path:
    """A copy under a name of its own, since the user's project may have a package called `bench`."""
    package = scratch / "python-runner" / "kernelwatch_runner"
    if not package.exists():
        shutil.copytree(Path(__file__).with_name("runner"), package)
    return package.parent
