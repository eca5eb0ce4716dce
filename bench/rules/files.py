"""The files in which a job's rules are sought, in the working tree or in another commit."""

import logging
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bench.errors import InputError, KernelwatchError
from bench.git.checkout import Checkout
from bench.rules.load import DEFAULT_FILE, load_rules
from bench.rules.rule import Rules
from bench.suite.load import holds_rules_alone

log = logging.getLogger(__name__)

_SHARED = Path(DEFAULT_FILE)


@dataclass(frozen=True)
class RuleFiles:
    given: Path | None = None
    """The file that the user names. Its rules take the place of all others."""
    suite: str | None = None
    bench_on: str | None = None
    """The commit whose suite is run. The working tree's may then be broken."""

    def read(self) -> Rules:
        try:
            return self._read(lambda path: path if path == self.given or path.is_file() else None)
        except InputError as error:
            if self.given or self.bench_on in (None, "head"):
                raise
            log.warning("No rules apply, and the suite is taken from '%s': %s", self.bench_on, error)
            return Rules()

    def read_commit(self, checkout: Checkout, sha: str) -> Rules | None:
        """None where they cannot be told."""

        def copy(path: Path) -> Path | None:
            if not path.resolve().is_relative_to(checkout.root):
                return path if path.is_file() else None
            content = checkout.read(sha, path.resolve().relative_to(checkout.root).as_posix())
            if content is None:
                return None
            file = Path(tempfile.mkdtemp(dir=folder), DEFAULT_FILE)
            file.write_bytes(content)
            return file

        try:
            with tempfile.TemporaryDirectory() as folder:
                return self._read(copy)
        except KernelwatchError as error:
            log.info("The rules of %.7s could not be read: %s", sha, error)
            return None

    def _read(self, find: Callable[[Path], Path | None]) -> Rules:
        """`find` gives the file that holds a path's content, if it has any."""

        def load(path: Path) -> Rules:
            return load_rules(file, str(path)) if (file := find(path)) else Rules()

        def is_shared(file: Path | None) -> bool:
            with suppress(InputError):
                return file is not None and holds_rules_alone(file, DEFAULT_FILE)
            return False

        suite = Path(self.suite) if self.suite and Path(self.suite).is_file() else _SHARED
        if self.given:
            # A suite that is broken is the concern of the job that runs it.
            with suppress(InputError):
                return Rules(load(self.given).rules, load(suite).benchmarks)
            return load(self.given)
        own = load(suite)
        if suite.resolve() != _SHARED.resolve() and is_shared(find(_SHARED)):
            return Rules((*load(_SHARED).rules, *own.rules), own.benchmarks)
        return own
