"""A history on a git branch: fetch it, add runs, and push until they are in."""

import logging
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from tenacity import (
    Retrying,
    retry_if_exception_type,
    stop_after_attempt,
    stop_after_delay,
    wait_random_exponential,
)

from bench.errors import InputError
from bench.git.clone import NO_FILES, Clone
from bench.git.publishing import Committer, OvertakenError, PushRefusedError, push
from bench.history.backup import back_up, backup_ref, deleted_by_hand, restore
from bench.history.draft import Derive, Draft
from bench.history.layout import MANIFEST
from bench.history.local import LocalBranch
from bench.history.place import Place, Publishing
from bench.history.removal import Removal, Selection
from bench.history.store import History
from bench.history.tree import Tree
from bench.model import Run

__all__ = ["HistoryBranch", "Place", "Publishing"]

log = logging.getLogger(__name__)


class HistoryBranch:
    """Entering fetches the history into a private clone, and leaving deletes the clone.

    `checkout` is the user's clone of the same repository. Its local branch may hold an earlier step's
    commit, and receives ours if we are not to push.
    """

    retrying = Retrying(
        retry=retry_if_exception_type(OvertakenError),
        stop=stop_after_attempt(100) | stop_after_delay(900),
        wait=wait_random_exponential(multiplier=0.5, max=20),
        reraise=True,
    )

    def __init__(
        self, place: Place, publishing: Publishing, checkout: Path | None = None, skip_fetch: bool = False
    ) -> None:
        self.place = place
        self.publishing = publishing
        self.notices: list[str] = []
        """What the user should know, such as that a lost history was restored. Each is logged too."""
        self._backup_ref = backup_ref(place.branch, place.folder)
        self._local = LocalBranch(checkout, place.branch) if checkout else None
        self._skip_fetch = skip_fetch and not publishing.push

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="kernelwatch-history-"))
            self._local_tip = self._local.tip(or_tracking=self._skip_fetch) if self._local else None
            self._clone = self._new_clone(self._local if self._local_tip else None)
            self._refresh()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def history(self) -> History:
        return self._draft.history

    def publish(
        self, runs: Sequence[Run], derive: Derive, originals: Sequence[tuple[str, bytes]] = ()
    ) -> list[Run]:
        """Commit the runs, and the harness's files by name and content. Gives the runs that were new."""
        if not self.publishing.push and not self._local_tip:
            if not self._local:
                raise InputError(f"there is no checkout to commit {self.place.branch} to; set auto-push")
            self._clone, self._fresh = self._new_clone(self._local), False

        def attempt() -> list[Run]:
            added = self._fresh_draft().add(runs, originals, derive, self.publishing)
            if self.history.count():
                self._commit(_message(added))
            return added

        return self.retrying.copy()(attempt)

    def remove(self, selection: Selection, derive: Derive, *, dry_run: bool = False) -> Removal:
        def attempt() -> Removal:
            removal = self._fresh_draft().remove(selection, derive)
            if not dry_run:
                self._commit(f"Remove {removal} from the benchmark history")
            return removal

        return self.retrying.copy()(attempt)

    def _new_clone(self, local: LocalBranch | None) -> Clone:
        """A clone that trades commits with the user's needs their files, and their past to relate them."""
        shallow = not local or (local.shallow and not self._local_tip)
        depth, omit = 1 if shallow else None, None if local else NO_FILES
        clone = Clone(Path(self._scratch), self.place.remote, depth=depth, omit=omit)
        if local and local.git_folder:
            clone.borrow_history(local.git_folder)
        return clone

    def _refresh(self) -> None:
        lost = self._fetch()
        if lost:
            # A server may list one ref before, and the other after, a push that moves both.
            lost = self._fetch()
        self._fresh = True
        if lost:
            self._notice(
                f"{len(lost)} files of the benchmark history are gone from {self.place.branch}, "
                f"as after a deploy that replaces the branch. Storing a run restores them from "
                f"{self._backup_ref}. Make the deploy keep {self.place.folder}/, or choose another "
                f"gh-pages-branch. To remove runs on purpose, use `kernelwatch history remove`; to start "
                f"afresh, run: git push origin :{self._backup_ref}"
            )
        if self._draft.data_js_fault:
            self._notice(f"Leaving data.js as it is, and its points out: {self._draft.data_js_fault}")

    def _fetch(self) -> list[str]:
        """Make a draft of the newest commit, and name the files that had to be restored in it."""
        offline = self._skip_fetch and self._local_tip
        tips = {} if offline else self._clone.fetch_refs([self.place.ref, self._backup_ref])
        self._backup_tip = tips.get(self._backup_ref)
        parent, unpushed = self._choose_parent(tips.get(self.place.ref), self._local_tip)
        self._tree = tree = Tree(self._clone, parent, self.place.folder)
        backup = Tree(self._clone, self._backup_tip, "")
        folder_survived = bool(tree.oid(MANIFEST))
        deleted = deleted_by_hand(tree, backup)
        lost = restore(tree, backup, deleted)
        carried = restore(tree, Tree(self._clone, unpushed, self.place.folder), deleted)
        # Where the whole folder is gone, so are the derived files, and they are rebuilt from every run.
        self._draft = Draft(tree, lost + carried if folder_survived else [], deleted)
        return lost

    def _choose_parent(self, remote: str | None, local: str | None) -> tuple[str | None, str | None]:
        """The commit to build on, and a local one whose runs it lacks."""
        if not local or (remote and self._clone.contains(remote, local)):
            return remote, None
        if not remote or self._clone.contains(local, remote):
            return local, None
        if self.publishing.push:
            return remote, local
        self._notice(f"The local {self.place.branch} and the remote one have diverged; auto-push joins them.")
        return local, None

    def _fresh_draft(self) -> Draft:
        if not self._fresh:
            self._refresh()
        self._fresh = False
        return self._draft

    def _commit(self, message: str) -> None:
        tree = self._tree
        by = Committer(self.publishing.committer_name, self.publishing.committer_email)
        commit = tree.commit(by, message) if tree.changed else tree.parent
        if not commit:
            return
        if self.publishing.push and (tree.changed or commit == self._local_tip):
            self._push(commit, back_up(self._clone, commit, self.place.folder, self._backup_tip, by))
        if self._local and (not self.publishing.push or self._follows_local(commit)):
            self._local.advance(self._clone, commit)
            self._local_tip = commit
        if self.place.skipped_by_jekyll and not self._clone.entries(commit, ".nojekyll"):
            self._notice(f"GitHub Pages skips {self.place.folder}/ unless the branch has a .nojekyll file.")

    def _follows_local(self, commit: str) -> bool:
        return self._local_tip is not None and self._clone.contains(commit, self._local_tip)

    def _push(self, commit: str, backup: str) -> None:
        try:
            push(self._clone, {self.place.ref: commit, self._backup_ref: backup})
        except PushRefusedError as error:
            push(self._clone, {self.place.ref: commit})
            self._notice(f"The run is stored, but without a copy in {self._backup_ref}: {error.output}")

    def _notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)
            log.warning("%s", text)


def _message(added: Sequence[Run]) -> str:
    commits = {run.commit.sha[:12] for run in added if run.commit}
    if not added:
        return "Update the benchmark history"
    return "Add benchmark results" + (f" for {commits.pop()}" if len(commits) == 1 else "")
