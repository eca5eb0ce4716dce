"""One repository's commits: from the user's clone where it has them, else from a private fetch."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.errors import UnavailableError
from bench.git.clone import NO_TREES, Clone
from bench.git.command import GitError, Remote
from bench.git.lfs import replace_pointers
from bench.git.submodules import Submodule, absolute_url, list_submodules, remote_for
from bench.git.working_copy import WorkingCopy

logger = logging.getLogger(__name__)


@dataclass
class Repository:
    copy: WorkingCopy | None
    remote: Remote | None
    home: Remote | None
    """The top repository's remote, whose token its submodules may share."""
    scratch: Path
    object_format: str
    clones: list[Clone] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        if self.copy:
            borrowed = Clone(self.scratch, object_format=self.object_format)
            borrowed.borrow_history(self.copy.shared)
            self.clones.append(borrowed)

    def fetch(self, wanted: Sequence[str], *, depth: int = 1, files: bool = False) -> Clone:
        if not self.remote:
            raise GitError(f"the checkout lacks {wanted[0]}, and has no remote to fetch it from")
        omit = None if files else NO_TREES
        clone = Clone(self.scratch, self.remote, depth=depth, omit=omit, object_format=self.object_format)
        try:
            clone.fetch(wanted)
        except GitError as error:
            address = self.remote.redact(self.remote.url)
            cause = error.output or error
            raise type(error)(f"could not fetch {wanted[0]} from {address}: {cause}", error.output) from None
        self.clones.append(clone)
        return clone

    def holding(self, sha: str) -> Clone | None:
        return next((clone for clone in self.clones if clone.peel(sha)), None)

    def obtain(self, sha: str, depth: int = 1) -> Clone:
        """A clone with this commit. If it takes a fetch, that gets `depth` generations."""
        return self.holding(sha) or self.fetch([sha], depth=depth)

    def ancestors(self, sha: str, limit: int) -> list[str]:
        holder = self.holding(sha)
        known = holder.ancestors(sha, limit) if holder else []
        missing = holder.cut_off(known) if holder else [sha]
        if not missing or len(known) >= limit:
            return known
        # The parents rather than `sha`, which the remote may not have: a test merge, a local commit.
        deeper = self.fetch(missing, depth=limit)
        for clone in self.clones[:-1]:
            deeper.borrow(clone.folder)
        return deeper.ancestors(sha, limit)

    def graph(self, sha: str, limit: int) -> dict[str, list[str]]:
        self.ancestors(sha, limit)  # Fetches what a shallow clone lacks.
        return max((clone.graph(sha, limit) for clone in self.clones if clone.peel(sha)), key=len)

    def read(self, sha: str, path: str) -> bytes | None:
        clone = self._with_files(sha)
        entry = clone.entries(sha, path).get(path)
        return clone.read([entry.oid])[entry.oid] if entry and entry.kind == "blob" else None

    def _with_files(self, sha: str) -> Clone:
        complete = (clone for clone in self.clones if clone.has_files(sha))
        return next(complete, None) or self.fetch([sha], files=True)

    def export(self, sha: str, folder: Path) -> None:
        clone = self._with_files(sha)
        clone.write_tree(sha, folder, self.copy.file_settings() if self.copy else {})
        if self.copy:
            replace_pointers(folder, clone.lfs_paths(folder), self.copy)
        for submodule in list_submodules(clone, sha):
            self._export_submodule(submodule, folder / submodule.path)

    def _export_submodule(self, submodule: Submodule, folder: Path) -> None:
        if folder.resolve() != folder:
            raise UnavailableError(f"the submodule {submodule.path} lies behind a symbolic link")
        copy = self.copy.submodule(submodule.name, submodule.path) if self.copy else None
        if not copy and not submodule.wanted:
            return
        parent = self.remote.url if self.remote else str(self.copy.tree if self.copy else "")
        remote = remote_for(absolute_url(submodule.url, parent), self.home) if submodule.url else None
        try:
            replace(self, copy=copy, remote=remote).export(submodule.sha, folder)
        except GitError as error:
            if not self._left_empty(submodule):
                raise GitError(f"submodule {submodule.path}: {error}", error.output) from None
            logger.warning("The submodule %s stays empty, as in the checkout: %s", submodule.path, error)

    def _left_empty(self, submodule: Submodule) -> bool:
        """Whether the checkout does without this submodule, so that the base may too."""
        if not self.copy:
            return False
        folder = self.copy.tree / submodule.path
        return folder.is_dir() and not any(folder.iterdir())
