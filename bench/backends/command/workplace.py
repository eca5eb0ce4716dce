"""Where one side's commands run: its tree, and an environment with no path into the other's."""

import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

from bench.backends.command.trees import Relocation, walk
from bench.model import Status
from bench.processes import Launcher, describe_exit, kill_tree, tail


class ProgramError(Exception):
    """One side of one case failed."""

    def __init__(self, message: str, status: Status = Status.ERROR) -> None:
        super().__init__(message)
        self.status = status

    @property
    def summary(self) -> str:
        """One line: the cause, and the last thing that the command said."""
        cause, *said = str(self).splitlines()
        return f"{cause}: {said[-1].strip():.200}" if said else cause


@dataclass(frozen=True)
class Workplace:
    launcher: Launcher
    scratch: Path
    relocation: Relocation | None = None
    extra: Mapping[str, str] = field(default_factory=dict)

    def refreshed(self) -> "Workplace":
        """For after a build, which may have given this side an environment of its own."""
        return replace(self, relocation=self.relocation and replace(self.relocation))

    def opposite(self) -> "Workplace":
        """The other side's. The two share their libraries' bytecode."""
        trees = self.relocation
        return replace(self, relocation=trees and Relocation(other=trees.own, own=trees.other))

    def variables(self, folder: Path) -> dict[str, str]:
        variables = self.launcher.environment()
        if self.launcher.packages:
            variables["PATH"] = os.pathsep.join(
                [str(self.launcher.packages / "bin"), *os.get_exec_path(variables)]
            )
        if trees := self.relocation:
            variables = trees.variables(variables) | {
                "KERNELWATCH_TREE": str(trees.own),
                "KERNELWATCH_OTHER_TREE": str(trees.other),
            }
            paths = [str(self.scratch / "python"), variables.get("PYTHONPATH")]
            variables["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
            # In a shared folder Cargo would take one side's build as fresh for the other.
            if not Path(variables.get("CARGO_TARGET_DIR", trees.own)).is_relative_to(trees.own):
                variables["CARGO_TARGET_DIR"] = str(trees.own / "target")
        # Otherwise head would find its bytecode ready in the checkout, and the base compile on every run.
        bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(self.scratch / "bytecode")}
        return variables | bytecode | {"PWD": str(folder), **self.extra}

    def own(self, command: str) -> str:
        return self.relocation.text(command) if self.relocation else command

    def forget_bytecode(self) -> None:
        """Make Python open the trees' sources again, where that can be seen."""
        for root in (self.relocation.own, self.relocation.other) if self.relocation else ():
            for folder, _, _ in walk(root):
                for file in (self.scratch / "bytecode" / folder.relative_to(folder.anchor)).glob("*.pyc"):
                    file.unlink()

    def execute(
        self, what: str, command: str, folder: Path, timeout: float, out: IO[bytes] | None = None
    ) -> float:
        """Run a shell command and give its wall time. `what` names it in the error."""
        variables, late = self.variables(folder), threading.Event()

        def stop(process: subprocess.Popen[bytes]) -> None:
            late.set()
            kill_tree(process)

        with tempfile.TemporaryFile() as log:
            streams = {"stdout": out or log, "stderr": log}
            command, started = self.own(command), time.perf_counter()
            try:
                with self.launcher.start(command, cwd=folder, env=variables, **streams) as process:
                    # Waiting with a time-out polls, which would round the time up by as much as 50 ms.
                    deadline = threading.Timer(timeout, stop, [process])
                    deadline.start()
                    try:
                        status = process.wait()
                        seconds = time.perf_counter() - started
                    finally:
                        deadline.cancel()
            except OSError as error:
                raise ProgramError(f"the {what} could not start: {error}") from None
            if not status:
                return seconds
            said = "".join(f"\n{text}" for text in (out and tail(out), tail(log)) if text)
        if late.is_set():
            raise ProgramError(f"the {what} did not end within {timeout:g} s{said}", Status.TIMEOUT)
        raise ProgramError(f"the {what} ended with {describe_exit(status)}{said}")


@contextmanager
def workplace(launcher: Launcher, own: Path | None = None, other: Path | None = None) -> Iterator[Workplace]:
    """`own` and `other` are the roots of the two trees. A calibration has only one."""
    trees = Relocation(other.resolve(), own.resolve()) if own and other and own != other else None
    with launcher.scratch() as scratch:
        (scratch / "python").mkdir()
        shutil.copy(Path(__file__).with_name("sitecustomize.py"), scratch / "python")
        launcher.hand_over(scratch)
        yield Workplace(launcher, scratch, trees)
