"""Where format 1 keeps things. A run's path holds all that a look-up needs.

The user's text enters a path only as a digest or a slug of letters and digits.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from datetime import UTC
from fractions import Fraction
from typing import NamedTuple, Self

from bench.model import Run

MANIFEST = "kernelwatch.json"
RUNS = "runs"
ORIGINALS = "originals"
ARCHIVE = "archive"
DATA_JS = "data.js"
REMOVED = "removed"
INDEX = "baselines"
CHARTS = "kernelwatch"
PRIMARY_FOLDERS = (RUNS, ORIGINALS, ARCHIVE, REMOVED)
"""Those that cannot be rebuilt."""

ABSENT = "none"
_UNTIMED = "untimed"
_ENTRY = re.compile(
    rf"{RUNS}/(?P<stream>[^/]+)/\d{{4}}-\d\d/(?P<time>\d{{8}}T\d{{12}})-(?P<commit>\w+)-(?P<fingerprint>\w+)"
    r"-(?P<branch>\w+)-(?P<id>[0-9a-f]{32})(?:-\d+of(?P<shards>[1-9]\d*))?"
    rf"(?P<untimed>-{_UNTIMED})?\.json\.gz"
)


class Entry(NamedTuple):
    """A stored run as its path describes it. Entries sort oldest first."""

    time: str
    id: str
    stream: str
    commit: str
    fingerprint: str
    branch: str
    shards: int
    timed: bool
    path: str

    @property
    def weight(self) -> Fraction:
        """The shards of one measurement count as one run."""
        return Fraction(1, self.shards)

    @classmethod
    def parse(cls, path: str) -> Self | None:
        if not (match := _ENTRY.fullmatch(path)):
            return None
        keys = match.group("time", "id", "stream", "commit", "fingerprint", "branch")
        return cls._make((*keys, int(match["shards"] or 1), not match["untimed"], path))


def in_groups(entries: Iterable[Entry], runs: int) -> Iterator[list[Entry]]:
    """Groups of this many runs, then the rest."""
    group, weight = [], Fraction()
    for entry in entries:
        group.append(entry)
        weight += entry.weight
        if weight >= runs:
            yield group
            group, weight = [], Fraction()
    if group:
        yield group


def ids_digest(ids: Iterable[str]) -> str:
    return digest("".join(sorted(ids)).encode())[:16]


def run_path(run: Run) -> str:
    keys = [
        re.sub("[-:.]", "", _timestamp(run)),
        commit_key(run.commit.sha) if run.commit else ABSENT,
        run.testbed.fingerprint,
        branch_key(run.branch),
        run.id,
    ]
    if run.shard:
        keys.append(f"{run.shard.index}of{run.shard.total}")
    if run.untimed:
        keys.append(_UNTIMED)
    return f"{RUNS}/{readable_key(run.suite, run.testbed.label)}/{_month(run)}/{'-'.join(keys)}.json.gz"


def original_path(run: Run, number: int, name: str) -> str:
    return f"{ORIGINALS}/{_month(run)}/{run.id}/{number}-{slug(name)}.xz"


def commit_key(sha: str) -> str:
    return _key(sha)[:12]


def branch_key(branch: str | None) -> str:
    return _key(branch)[:8] if branch else ABSENT


def readable_key(*words: str) -> str:
    """Safe in a path, a URL and a ref, and different for different words even where case is ignored."""
    return slug(" ".join(words)) + "-" + _key("\0".join(words))[:10]


def slug(text: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", text.lower()))[:40].rstrip("-") or ABSENT


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _key(text: str) -> str:
    return digest(text.encode(errors="replace"))


def _timestamp(run: Run) -> str:
    return run.measured_at.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="microseconds")


def _month(run: Run) -> str:
    return _timestamp(run)[:7]
