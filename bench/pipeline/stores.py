"""Where a history is kept: a branch, a folder or one JSON file. Nothing is read until it is asked for."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Protocol

from bench import site
from bench.destination import cannot_write
from bench.errors import UnavailableError
from bench.git.command import GitDeniedError
from bench.history.branch import HistoryBranch
from bench.history.external import ExternalHistory
from bench.history.folder import HistoryFolder
from bench.history.place import Publishing
from bench.history.store import History
from bench.model import Run
from bench.pipeline.diagnostics import Diagnostics
from bench.pipeline.reporting import Writing


class Store(Protocol):
    @property
    def history(self) -> History: ...

    def publish(self, runs: Sequence[Run]) -> list[Run]:
        """Gives the runs that were new."""


@dataclass
class BranchStore:
    branch: HistoryBranch
    charts: site.SiteOptions
    diagnostics: Diagnostics
    cleanup: ExitStack
    """Takes the private clone."""
    remedy: str
    """How the job gets the right to push."""
    originals: Callable[[], Sequence[tuple[str, bytes]]] = tuple
    """The harness's own files to keep, by name and content."""

    def __str__(self) -> str:
        return f"the {'' if self.branch.publishing.push else 'local '}branch {self.branch.place.branch}"

    @property
    def history(self) -> History:
        return self._fetched.history

    def publish(self, runs: Sequence[Run]) -> list[Run]:
        branch = self._fetched
        try:
            return branch.publish(runs, partial(site.update, options=self.charts), self.originals())
        except GitDeniedError as error:
            raise UnavailableError(f"the token may not push. {self.remedy}. {error}") from None
        finally:
            self.diagnostics.note(*branch.notices)

    @cached_property
    def _fetched(self) -> HistoryBranch:
        self.cleanup.enter_context(self.branch)
        self.diagnostics.note(*self.branch.notices)
        return self.branch


@dataclass
class FolderStore:
    path: Path
    publishing: Publishing
    charts: site.SiteOptions

    def __str__(self) -> str:
        return str(self.path)

    @property
    def history(self) -> History:
        return self._folder.history

    def publish(self, runs: Sequence[Run]) -> list[Run]:
        try:
            return self._folder.publish(runs, partial(site.update, options=self.charts))
        except OSError as error:
            raise cannot_write(self.path, error) from None

    @cached_property
    def _folder(self) -> HistoryFolder:
        return HistoryFolder(self.path, self.publishing)


@dataclass
class FileStore:
    path: Path
    repository_url: str
    writing: Writing

    def __str__(self) -> str:
        return str(self.path)

    @property
    def history(self) -> History:
        return self._file.history

    def publish(self, runs: Sequence[Run]) -> list[Run]:
        file = self._file
        with self.writing(self.path):
            return file.publish(runs)

    @cached_property
    def _file(self) -> ExternalHistory:
        return ExternalHistory(self.path, self.repository_url)
