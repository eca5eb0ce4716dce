"""A job's runs, held against the stored runs of their ancestors."""

from collections import defaultdict
from collections.abc import Sequence

from bench.history.store import History
from bench.model import Run
from bench.stats.expectation import WINDOW
from bench.stats.history import shards_against_history


def compare_with_history(
    history: History,
    runs: Sequence[Run],
    ancestors: Sequence[str] | None,
    branch: str | None = None,
    *,
    repeated: bool = False,
) -> list[Run]:
    """Judge the results that have no comparison yet, and show the others their history.

    `ancestors` are commits, nearest first; without them, the newest runs of `branch` serve. `repeated` says
    that measuring a commit again is the point, as in a nightly run, so that its own earlier runs count.
    """
    by_testbed = defaultdict(list)
    for run in runs:
        by_testbed[run.suite, run.testbed.id].append(run)
    groups = list(by_testbed.values())
    windows = [history.window(first.suite, first.testbed, ancestors, WINDOW, branch) for first, *_ in groups]
    summaries = history.index.summaries([entry for window in windows for entry in window])
    judged: list[Run] = []
    for shards, window in zip(groups, windows, strict=True):
        stored = [summaries[entry.id] for entry in window if entry.id in summaries]
        other_hardware = history.only_other_hardware(shards[0].suite, shards[0].testbed)
        judged += shards_against_history(shards, stored, other_hardware=other_hardware, repeated=repeated)
    return judged
