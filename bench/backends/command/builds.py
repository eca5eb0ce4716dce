"""Each side's `build`: run once, and for the base kept from one job to the next."""

import hashlib
import logging
import shutil
from contextlib import nullcontext
from pathlib import Path

from bench.backends.command.provenance import kept_from_head
from bench.measure.backend import Context
from bench.measure.host import host_facts
from bench.measure.protocol import Fault, Role
from bench.measure.shell import Shell

_log = logging.getLogger(__name__)


class Builds:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._shells: dict[Role, Shell] = {}
        self._last: dict[Path, tuple[str, Fault | None]] = {}

    def ensure(self, role: Role, command: str | None, timeout: float) -> Shell:
        """The side's shell, once this is the last build that ran in its tree."""
        folder = self._context.sides[role].code.folder
        if command and (folder not in self._last or self._last[folder][0] != command):
            try:
                self._build(role, command, timeout)
                self._last[folder] = command, None
            except Fault as fault:
                self._last[folder] = command, fault
            self._shells.pop(role, None)  # The build may have given this side an environment of its own.
        if command and (failure := self._last[folder][1]):
            raise failure
        return self._shell(role)

    def _shell(self, role: Role) -> Shell:
        if role not in self._shells:
            context = self._context
            self._shells[role] = Shell.of(context.sides[role], context.launcher, context.scratch)
        return self._shells[role]

    def _build(self, role: Role, command: str, timeout: float) -> None:
        side, shell = self._context.sides[role], self._shell(role)
        root, kept = side.code.root, None
        if root and side.build_cache:
            # A build holds its own absolute paths, and may be for this processor alone.
            key = repr((command, str(side.code.folder), side.suite.setup, host_facts().get("cpu")))
            kept = side.build_cache / hashlib.sha256(key.encode()).hexdigest()[:16]
            if kept.is_dir():
                _restore(kept, root)
                shell.launcher.hand_over(root)
                _log.info("The base's build comes from the cache.")
                return
        with kept_from_head(shell.relocation) if shell.relocation and role == "base" else nullcontext():
            shell.execute("build", command, side.code.folder, timeout)
        if root and kept:
            _keep(root, kept)


def _restore(kept: Path, root: Path) -> None:
    try:
        shutil.rmtree(root)
        shutil.copytree(kept, root, symlinks=True)
    except OSError as error:
        raise Fault(f"its cached build in {kept} could not be read: {error}") from None


def _keep(root: Path, kept: Path) -> None:
    """Only the newest base is kept. A cache that can't be written costs nothing but the next job's time."""
    draft = kept.with_suffix(".draft")
    for stale in (draft, *set(kept.parent.parent.glob("base-" + "[0-9a-f]" * 40 + "*")) - {kept.parent}):
        shutil.rmtree(stale, ignore_errors=True)
    try:
        shutil.copytree(root, draft, symlinks=True)
        draft.rename(kept)
    except OSError as error:
        shutil.rmtree(draft, ignore_errors=True)
        _log.warning("The base's build was not cached: %s", error)
