"""One repository's commits: from the user's clone where it has them, else from a private fetch."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.errors import UnavailableError
from bench.git.clone import Clone
from bench.git.command import GitError, Remote
from bench.git.lfs import replace_pointers
from bench.git.snapshots import Snapshot
from bench.git.submodules import Submodule, absolute_url, list_submodules, remote_for

logger = logging.getLogger(__name__)


@dataclass
class Repository:
    clone: Clone | None
    remote: Remote | None
    home: Remote | None
    """The top repository's remote, whose token its submodules may share."""
    scratch: Path
    object_format: str
    snapshots: list[Snapshot] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        if self.clone:
            borrowed = Snapshot(self.scratch, self.object_format)
            borrowed.borrow_history(self.clone.shared)
            self.snapshots.append(borrowed)

    def fetch(self, wanted: Sequence[str], *, depth: int = 1, files: bool = False) -> Snapshot:
        if not self.remote:
            raise GitError(f"the checkout lacks {wanted[0]}, and has no remote to fetch it from")
        snapshot = Snapshot(self.scratch, self.object_format)
        try:
            snapshot.fetch(self.remote, wanted, depth=depth, files=files)
        except GitError as error:
            address = self.remote.redact(self.remote.url)
            cause = error.output or error
            raise type(error)(f"could not fetch {wanted[0]} from {address}: {cause}", error.output) from None
        self.snapshots.append(snapshot)
        return snapshot

    def holding(self, sha: str) -> Snapshot | None:
        return next((snapshot for snapshot in self.snapshots if snapshot.peel(sha)), None)

    def obtain(self, sha: str, depth: int = 1) -> Snapshot:
        """A snapshot with this commit. If it takes a fetch, that gets `depth` generations."""
        return self.holding(sha) or self.fetch([sha], depth=depth)

    def ancestors(self, sha: str, limit: int) -> list[str]:
        holder = self.holding(sha)
        known = holder.ancestors(sha, limit) if holder else []
        missing = holder.cut_off(known) if holder else [sha]
        if not missing or len(known) >= limit:
            return known
        # The parents rather than `sha`, which the remote may not have: a test merge, a local commit.
        deeper = self.fetch(missing, depth=limit)
        for snapshot in self.snapshots[:-1]:
            deeper.borrow(snapshot.folder)
        return deeper.ancestors(sha, limit)

    def read(self, sha: str, path: str) -> bytes | None:
        snapshot = self._with_files(sha)
        listed = snapshot.read("ls-tree", sha, "--", path)
        return snapshot.read("cat-file", "blob", f"{sha}:{path}") if listed else None

    def _with_files(self, sha: str) -> Snapshot:
        complete = (snapshot for snapshot in self.snapshots if snapshot.has_files(sha))
        return next(complete, None) or self.fetch([sha], files=True)

    def export(self, sha: str, folder: Path) -> None:
        snapshot = self._with_files(sha)
        snapshot.write_tree(sha, folder, self.clone.file_settings() if self.clone else {})
        if self.clone:
            replace_pointers(folder, snapshot.lfs_paths(folder), self.clone)
        for submodule in list_submodules(snapshot, sha):
            self._export_submodule(submodule, folder / submodule.path)

    def _export_submodule(self, submodule: Submodule, folder: Path) -> None:
        if folder.resolve() != folder:
            raise UnavailableError(f"the submodule {submodule.path} lies behind a symbolic link")
        clone = self.clone.submodule(submodule.name, submodule.path) if self.clone else None
        if not clone and not submodule.wanted:
            return
        parent = self.remote.url if self.remote else str(self.clone.tree if self.clone else "")
        remote = remote_for(absolute_url(submodule.url, parent), self.home) if submodule.url else None
        try:
            replace(self, clone=clone, remote=remote).export(submodule.sha, folder)
        except GitError as error:
            if not self._left_empty(submodule):
                raise GitError(f"submodule {submodule.path}: {error}", error.output) from None
            logger.warning("The submodule %s stays empty, as in the checkout: %s", submodule.path, error)

    def _left_empty(self, submodule: Submodule) -> bool:
        """Whether the checkout does without this submodule, so that the base may too."""
        if not self.clone:
            return False
        folder = self.clone.tree / submodule.path
        return folder.is_dir() and not any(folder.iterdir())
