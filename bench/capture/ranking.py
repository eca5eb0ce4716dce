"""Which of a program's launches matter: by device time, with repeated launches as one."""

import math
import operator
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from bench.backends.interceptor.records import Launch, Snapshot, as_written

_LEAST_SHARE_OF_ANOTHER_SIZE = 0.1
"""Of the kernel's time. A kernel that sweeps through many sizes, as in a wavefront, gets only one case."""
_SEVERAL = 3


@dataclass(eq=False)
class Size:
    """The launches of one build of a kernel that have the same geometry and sizes of buffers."""

    launches: int = 0
    ns: int = 0
    snapshots: list[Snapshot] = field(default_factory=list)

    @property
    def mean(self) -> float:
        return max(self.ns / max(self.launches, 1), 1)

    @property
    def extent(self) -> tuple[int, int]:
        """The work-items and the bytes of a launch, where one was recorded."""
        for one in self.snapshots:
            return math.prod(one.global_size), sum(passed.size for passed in one.arguments)
        return 0, 0

    def unlikeness(self, snapshot: Snapshot) -> float:
        """How far a recorded launch's time is from the mean. The first may be a mere warm-up."""
        return abs(math.log(max(snapshot.ns, 1) / self.mean))


@dataclass(frozen=True)
class Candidate:
    """The launches that one case would stand for."""

    name: str
    launches: int
    ns: int
    share: float
    """Of the program's device time."""
    sizes: list[Size]
    """The one with the most time comes first; the others may stand in for it."""


def rank(records: Iterable[Launch | Snapshot]) -> list[Candidate]:
    kernels = _by_kernel(records)
    total = sum(size.ns for sizes in kernels.values() for size in sizes)
    groups = [(kernel, group) for (kernel, _), sizes in kernels.items() for group in _groups(sizes)]
    groups.sort(key=lambda pair: -sum(size.ns for size in pair[1]))
    seen: Counter[str] = Counter()
    candidates = []
    for kernel, sizes in groups:
        seen[kernel] += 1
        name = kernel if seen[kernel] == 1 else f"{kernel}-{seen[kernel]}"
        launches, ns = sum(size.launches for size in sizes), sum(size.ns for size in sizes)
        recorded = [size for size in sizes if size.snapshots]
        candidates.append(Candidate(name, launches, ns, ns / (total or 1), recorded))
    return candidates


def _by_kernel(records: Iterable[Launch | Snapshot]) -> dict[tuple[str, int], list[Size]]:
    """By a kernel's name and build."""
    sizes: dict[int, Size] = defaultdict(Size)
    kernels: dict[tuple[str, int], dict[int, Size]] = defaultdict(dict)
    for record in records:
        size = sizes[record.shape]
        kernels[as_written(record.kernel), record.build][record.shape] = size
        if isinstance(record, Snapshot):
            size.snapshots.append(record)
        else:
            size.launches += 1
            size.ns += record.ns
    return {key: list(found.values()) for key, found in kernels.items()}


def _groups(sizes: list[Size]) -> list[list[Size]]:
    """Each size that matters stands alone, and the first also stands for those that don't."""
    least = _LEAST_SHARE_OF_ANOTHER_SIZE * sum(size.ns for size in sizes)
    recorded = [size for size in sizes if size.snapshots]
    weights = {size: _weight(size, recorded) for size in recorded} or {sizes[0]: 0.0}
    first, *others = sorted(weights, key=lambda size: (weights[size], size.extent), reverse=True)
    alone = [size for size in others if weights[size] > least]
    rest = [size for size in (*others, *(size for size in sizes if size not in weights)) if size not in alone]
    return [[first, *rest], *([size] for size in alone)]


def _weight(size: Size, recorded: list[Size]) -> float:
    """Its time. A lone launch that outlasted several larger ones was interrupted, and counts as they do."""
    others = (other for other in recorded if other is not size)
    larger = [other.mean for other in others if all(map(operator.ge, other.extent, size.extent))]
    return min(size.ns, max(larger)) if size.launches == 1 and len(larger) >= _SEVERAL else size.ns
