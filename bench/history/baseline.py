"""A job's runs, held against the stored runs of their ancestors."""

from collections import defaultdict
from collections.abc import Sequence

from bench.history.store import History
from bench.model import Run
from bench.stats.history import WINDOW, shards_against_history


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
    history.prefetch(runs, ancestors, WINDOW, branch)
    by_testbed = defaultdict(list)
    for run in runs:
        by_testbed[run.suite, run.testbed.id].append(run)
    judged: list[Run] = []
    for shards in by_testbed.values():
        suite, testbed = shards[0].suite, shards[0].testbed
        window = history.window(suite, testbed, ancestors, WINDOW, branch)
        other_hardware = history.only_other_hardware(suite, testbed)
        judged += shards_against_history(shards, window, other_hardware=other_hardware, repeated=repeated)
    return judged
