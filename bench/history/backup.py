"""The second ref: a copy of what cannot be rebuilt, out of reach of a deploy that replaces the branch.

Its commits hold the history's own files and nothing else, and share every object with the branch.
"""

import re
from collections.abc import Sequence

from bench.git.clone import Clone, TreeEntry
from bench.git.publishing import FOLDER_MODE, Committer, write_commit
from bench.history.layout import DATA_JS, MANIFEST, PRIMARY_FOLDERS, REMOVED, Entry, ids_digest, readable_key
from bench.history.store import History
from bench.history.tree import Tree

_LOOSE_FILES = (MANIFEST, DATA_JS)
_RUN_ID = re.compile("[0-9a-f]{32}")


def backup_ref(branch: str, folder: str) -> str:
    return f"refs/kernelwatch/{readable_key(branch, folder)}"


def back_up(clone: Clone, commit: str, folder: str, parent: str | None, by: Committer) -> str:
    """The next commit of the second ref, for this commit of the branch."""
    entries = clone.entries(f"{commit}:{folder}", *PRIMARY_FOLDERS, *_LOOSE_FILES)
    listing = "".join(f"{' '.join(entry)}\t{name}\n" for name, entry in entries.items())
    tree = clone.git.text("mktree", "--missing", input=listing.encode())
    return write_commit(
        clone, parent, {"": TreeEntry(FOLDER_MODE, "tree", tree)}, by, f"Keep the history of {commit}"
    )


def deleted_by_hand(tree: Tree, backup: Tree) -> list[Entry]:
    """The runs that only `backup` has, if the branch's own manifest says that it had them too.

    A deploy that brings back an older state of the folder brings back its older manifest with it.
    """
    kept = [entry for entry in map(Entry.parse, backup.entries) if entry]
    missing = [entry for entry in kept if not tree.oid(entry.path) and not tree.oid(f"{REMOVED}/{entry.id}")]
    manifest = History(tree).manifest if missing else None
    had_them = manifest and manifest.ids == ids_digest(
        {*(entry.id for entry in kept), *backup.names(REMOVED)}
    )
    return missing if had_them else []


def restore(tree: Tree, copy: Tree, deleted: Sequence[Entry]) -> list[str]:
    """Give `tree` those of the history's files that only `copy` has, and name them."""
    # Beside a manifest, a data.js that is gone was deleted on purpose.
    wanted = PRIMARY_FOLDERS if tree.oid(MANIFEST) else PRIMARY_FOLDERS + _LOOSE_FILES
    removed = {*tree.names(REMOVED), *(entry.id for entry in deleted)}

    def is_lost(path: str) -> bool:
        if (
            path.partition("/")[0] not in wanted
            or tree.oid(path)
            or removed.intersection(_RUN_ID.findall(path))
        ):
            return False
        # A run that lost a series may need fewer parts than it had.
        first_part = path.rpartition(".")[0]
        return tree.oid(first_part) in (None, copy.oid(first_part))

    lost = list(filter(is_lost, copy.entries))
    for path in lost:
        tree.adopt(path, copy.entries[path])
    return lost
