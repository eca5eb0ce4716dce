"""The history branch in the user's own repository, for workflows that push it themselves."""

import os
import sys
from pathlib import Path

from bench.errors import InputError
from bench.git.clone import FETCH, Clone
from bench.git.command import Git
from bench.git.working_copy import WorkingCopy


class LocalBranch:
    """Git runs here without the token. Objects come from the private clone, never from the network."""

    def __init__(self, checkout: Path, branch: str) -> None:
        self.checkout = checkout
        self.branch = branch
        self._git = Git(checkout)

    @property
    def git_folder(self) -> Path | None:
        copy = WorkingCopy.around(self.checkout) if (self.checkout / ".git").exists() else None
        return copy.shared if copy else None

    @property
    def shallow(self) -> bool:
        """Whether a commit may arrive without its past. A complete clone must stay complete."""
        return not (folder := self.git_folder) or (folder / "shallow").exists()

    def tip(self, *, or_tracking: bool) -> str | None:
        """The local branch's commit; failing that, if asked, the one that the user has fetched."""
        if not self.git_folder:
            return None
        refs = [f"refs/heads/{self.branch}", *[f"refs/remotes/origin/{self.branch}"] * or_tracking]
        tips = self._git.tips(refs)
        return next((tips[ref] for ref in refs if ref in tips), None)

    def advance(self, clone: Clone, commit: str) -> None:
        """Move the branch to a commit of the private clone. The work tree changes only if it shows it."""
        owner = next(path for path in (self.checkout, *self.checkout.parents) if path.exists()).stat()
        if not self.git_folder:
            self._create(clone.git.remote.url)
        checked_out = self._git.text("branch", "--show-current") == self.branch
        try:
            self._git.run(
                *FETCH, "--no-write-fetch-head", "--update-shallow", "--", str(clone.folder), commit
            )
            if checked_out:
                self._git.run("merge", "--quiet", "--ff-only", commit)
            else:
                self._git.run("branch", "--force", "--no-track", "--", self.branch, commit)
        finally:
            _hand_back(self.checkout if checked_out else self.git_folder or self.checkout, owner)

    def _create(self, url: str) -> None:
        if self.checkout.exists():
            raise InputError(
                f"{self.checkout} is no git repository, so there is no local {self.branch} to commit to; "
                "check the repository out first, or set auto-push"
            )
        self.checkout.mkdir(parents=True)
        self._git.run("init", "--quiet", f"--initial-branch={self.branch}")
        self._git.run("remote", "add", "--", "origin", url)


def _hand_back(folder: Path, owner: os.stat_result) -> None:
    """Files that root leaves in a workspace break the runner's next checkout."""
    if sys.platform != "win32" and os.geteuid() == 0 and owner.st_uid != 0:
        for path in [folder, *folder.rglob("*")]:
            if path.lstat().st_uid == 0:
                os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)
