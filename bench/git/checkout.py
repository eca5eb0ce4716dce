"""Other commits of the user's repository, had without writing to the checkout or its .git."""

import re
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from bench.errors import InputError, counted
from bench.git.clone import OFFLINE
from bench.git.command import Git, GitError, Remote
from bench.git.repository import Repository
from bench.git.working_copy import WorkingCopy
from bench.model import Commit

_HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_WALK = re.compile(r"(?P<start>[^~^]+)(?P<steps>([~^]\d{0,6})*)")
# To `git fetch` anything else would be a pattern, a destination or an option.
_FETCHABLE = re.compile(r"(?![-+])[^\x00-\x20:*?\[\\]+")


class Checkout:
    """What the checkout lacks comes from `remote`, or else from its own `origin`, into a temporary folder."""

    def __init__(self, root: Path, remote: Remote | None = None) -> None:
        self.root = root.resolve()
        self._remote = remote
        self._cleanup = ExitStack()

    @classmethod
    def find(cls, path: Path, remote: Remote | None = None) -> Self | None:
        """The checkout that holds a file or a folder."""
        copy = WorkingCopy.around(path if path.is_dir() else path.parent)
        return cls(copy.tree, remote) if copy else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
        vars(self).pop("_repository", None)

    def commit(self, ref: str) -> Commit:
        """The commit that `ref` names, with its true parents even in a shallow clone."""
        sha = self._resolve(ref)
        return self._repository.obtain(sha).describe(sha)

    def ancestors(self, sha: str, limit: int) -> list[str]:
        """The commit and those before it, nearest first. A GitError where some can't be fetched."""
        return self._repository.ancestors(sha if _HASH.fullmatch(sha) else self._resolve(sha), limit)

    def graph(self, sha: str, limit: int) -> dict[str, list[str]]:
        """The same commits as `ancestors`, each with its parents."""
        return self._repository.graph(sha, limit)

    def export(self, ref: str, folder: Path) -> Commit:
        """Write the files of `ref` and of its submodules to `folder`, with no .git."""
        commit = self.commit(ref)
        self._repository.export(commit.sha, folder.resolve())
        return commit

    def read(self, ref: str, path: str) -> bytes | None:
        """One file as `ref` has it; None where it has none."""
        return self._repository.read(self._resolve(ref), path)

    @cached_property
    def _repository(self) -> Repository:
        scratch = Path(self._cleanup.enter_context(TemporaryDirectory(prefix="kernelwatch-git-")))
        copy = WorkingCopy.around(self.root)
        origin = copy.origin() if copy else None
        remote = self._remote or (Remote(origin) if origin else None)
        return Repository(copy, remote, remote, scratch, self._ask("--show-object-format") or "sha1")

    def _ask(self, *question: str) -> str | None:
        with suppress(GitError):
            return Git(self.root).text("rev-parse", *question, env=OFFLINE)
        return None

    def _resolve(self, ref: str) -> str:
        found = self._ask("--verify", "--end-of-options", ref) if "\0" not in ref else None
        if found and _HASH.fullmatch(found):
            if holder := self._repository.holding(found):
                return holder.peel(found) or found
            if found == ref.lower():
                return self._fetch(found)
            raise InputError(f"'{ref}' is not a commit")
        walk = _WALK.fullmatch(ref)
        if walk and walk["steps"]:
            return self._walk(ref, self._resolve(walk["start"]), walk["steps"])
        if ref in ("HEAD", "@"):
            raise InputError(f"{self.root} has no commit yet")
        if not walk or not _FETCHABLE.fullmatch(ref) or ".." in ref or "@{" in ref:
            raise InputError(f"'{ref}' is not a branch, a tag or a commit")
        return self._fetch_by_name(ref)

    def _fetch(self, name: str) -> str:
        if sha := self._repository.fetch([name]).peel("FETCH_HEAD"):
            return sha
        raise InputError(f"'{name}' is not a commit")

    def _fetch_by_name(self, ref: str) -> str:
        """A shallow checkout has no other branch, and users write `origin/main` as often as `main`."""
        unknown = f"there is no branch, tag or commit '{ref}' in {self.root}"
        if not self._repository.remote:
            raise InputError(unknown)
        try:
            return self._fetch(re.sub(r"^((refs/)?remotes/)?origin/(?=[^-+])", "", ref))
        except GitError as error:
            if not re.search("couldn't find remote ref|invalid refspec", error.output):
                raise
        hint = "; only a full hash can be fetched" if re.fullmatch(r"[0-9a-f]{4,}", ref) else ""
        raise InputError(f"{unknown} or on its remote{hint}")

    def _walk(self, ref: str, sha: str, steps: str) -> str:
        """Follow `~N` and `^N` past the edge of a shallow clone, where git gives up."""
        choices: list[int] = []
        for sign, digits in re.findall(r"([~^])(\d*)", steps):
            number = int(digits or 1)
            choices += [1] * number if sign == "~" else [number] * bool(number)
        for done, choice in enumerate(choices):
            parents = self._repository.obtain(sha, depth=len(choices) - done + 1).parents(sha)
            if choice > len(parents):
                raise InputError(
                    f"there is no commit '{ref}': {sha:.7} has {counted(len(parents), 'parent')}"
                )
            sha = parents[choice - 1]
        return sha
