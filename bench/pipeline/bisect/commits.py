"""The line of commits that leads from a good one to a bad one, and the branches that were merged into it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from bench.errors import InputError
from bench.git.checkout import Checkout

_DEPTHS = (256, 4096, 65536)
"""A shallow clone is deepened only as far as it takes."""


class CommitGraph:
    def __init__(self, checkout: Checkout, good: str, bad: str) -> None:
        for depth in _DEPTHS:
            self._parents = checkout.graph(bad, depth)
            if good in self._parents or len(self._parents) < depth:
                break
        if good not in self._parents:
            raise InputError(
                f"the good commit {good:.7} is not among the {len(self._parents):,} ancestors of "
                f"{bad:.7}; give one that is, such as their merge base"
            )
        children = defaultdict(list)
        for child, parents in self._parents.items():
            for parent in parents:
                children[parent].append(child)
        descendants, line = _reachable(good, children), [bad]
        while line[-1] != good:
            line.append(next(parent for parent in self._parents[line[-1]] if parent in descendants))
        self.line = line[::-1]
        """Oldest first, by first parents wherever they lead to the good commit."""

    def branch(self, merge: str, before: str) -> list[str]:
        """What `merge` brought to its parent `before`, from where it forked. Empty if that is unknown."""
        others = [parent for parent in self._parents[merge] if parent != before]
        if len(others) != 1:
            return []
        shared, line = _reachable(before, self._parents), others
        while line[-1] not in shared:
            if not (parents := self._parents.get(line[-1])):
                return []
            line.append(parents[0])
        return line[::-1] if line[1:] else []


def _reachable(start: str, links: Mapping[str, Sequence[str]]) -> set[str]:
    seen, waiting = {start}, [start]
    while waiting:
        fresh = set(links.get(waiting.pop(), ())) - seen
        seen |= fresh
        waiting += fresh
    return seen
