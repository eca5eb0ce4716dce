"""Where one side's commands run: its tree, and an environment with no path into the other's."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

from bench.measure.protocol import Fault
from bench.measure.relocation import Relocation, walk
from bench.processes import Launcher, describe_exit, kill_tree, tail
from bench.suite.cases import Side


class CommandError(Fault):
    """A command ended badly. `exit_status` is None where it ran out of time."""

    def __init__(self, cause: str, said: list[str], exit_status: int | None) -> None:
        summary = f"{cause}: {said[-1].splitlines()[-1].strip():.200}" if said else cause
        super().__init__("\n".join([cause, *said]), "timeout" if exit_status is None else "error", summary)
        self.exit_status = exit_status


@dataclass(frozen=True)
class Shell:
    launcher: Launcher
    scratch: Path
    relocation: Relocation | None = None
    extra: Mapping[str, str] = field(default_factory=dict)
    own_packages: bool = False
    """Its `extra-packages` come from its own tree, so they may be all that differs from the other side."""

    @classmethod
    def of(cls, side: Side, launcher: Launcher, scratch: Path) -> "Shell":
        """Both sides share a folder in the job's `scratch`, and with it their libraries' bytecode."""
        folder, tree = scratch / "shell", side.code
        if not folder.exists():
            (folder / "python").mkdir(parents=True)
            shutil.copy(Path(__file__).with_name("sitecustomize.py"), folder / "python")
            launcher.hand_over(folder)
        launcher = replace(launcher, packages=side.packages or launcher.packages)
        # A calibration has only one tree.
        relocation = Relocation(tree.foreign[0], tree.root) if tree.root and tree.foreign else None
        return cls(launcher, folder, relocation, own_packages=bool(side.packages))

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
                raise Fault(f"the {what} could not start: {error}") from None
            if not status:
                return seconds
            said = [text for text in (out and tail(out), tail(log)) if text]
        if late.is_set():
            raise CommandError(f"the {what} did not end within {timeout:g} s", said, None)
        raise CommandError(f"the {what} ended with {describe_exit(status)}", said, status)


def quoted(word: str) -> str:
    """For the shell that commands go to, which on Windows is cmd."""
    return subprocess.list2cmdline([word]) if sys.platform == "win32" else shlex.quote(word)
