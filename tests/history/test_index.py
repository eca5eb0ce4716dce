"""The baseline index is only a cache: with it, without it or with a stale one, the verdicts are the same."""

import pytest

from bench.history import index
from bench.history.baseline import compare_with_history
from bench.history.files import Memory, paths_under
from bench.history.layout import INDEX, RUNS, run_path
from bench.history.store import History
from bench.model import Result, Shard, Status
from tests.support.stored_runs import run_at, sha

SERIES = index.FEWEST_RESULTS


class CountedFiles(Memory):
    def __init__(self):
        super().__init__()
        self.runs_read = 0

    def read(self, paths):
        found = super().read(paths)
        self.runs_read += sum(path.startswith(RUNS) for path in found)
        return found


def store(files, runs, **options):
    for run in runs:
        History(files, **options).add([run])
    return files


def judged(files, number=20):
    ancestors = [sha(earlier) for earlier in reversed(range(number))]
    [run] = compare_with_history(History(files), [run_at(number, SERIES)], ancestors)
    return run.comparisons, run.baseline


def from_run_files(files):
    bare = Memory()
    for path in paths_under(files, RUNS):
        bare.write(path, files.contents[path])
    return judged(bare)


@pytest.fixture(scope="module")
def runs():
    odd = (
        Result(name="broken", status=Status.ERROR, message="no"),
        Result(name="half \ud83d", value=0, mean=1, workload="w"),
    )
    runs = [run_at(number, SERIES) for number in range(20)]
    return [run.replace(results=(*run.results[number % 3 :], *odd)) for number, run in enumerate(runs)]


def test_it_spares_the_run_files_and_changes_no_verdict(runs):
    files = store(CountedFiles(), runs)
    files.runs_read = 0
    assert judged(files) == from_run_files(files)
    assert files.runs_read == 4


def test_a_small_suite_has_none():
    assert not store(Memory(), (run_at(number, SERIES - 1) for number in range(10))).names(INDEX)


def test_shards_count_together():
    shards = (run_at(n, SERIES // 2, shard=Shard(index=i, total=2)) for n in range(9) for i in (1, 2))
    assert len(paths_under(store(Memory(), shards), INDEX)) == 1


def test_runs_from_a_release_without_it_count_and_are_then_taken_in(runs):
    files = store(store(CountedFiles(), runs[:19:2]), runs[1:19:2], indexed=False)
    assert judged(files) == from_run_files(files)
    store(files, runs[19:])
    files.runs_read = 0
    assert judged(files) == from_run_files(files)
    assert files.runs_read == 4


def test_a_deleted_run_file_does_not_live_on_in_it(runs):
    files = store(Memory(), runs)
    files.remove(run_path(runs[15]))
    assert judged(files) == from_run_files(files)
    assert judged(files)[1].runs == 19


@pytest.mark.parametrize("damage", [None, b"", b"<<<<<<< HEAD"])
def test_a_lost_or_damaged_one_is_rebuilt(runs, damage):
    files = store(Memory(), runs[:19])
    blocks = {path: files.contents[path] for path in paths_under(files, INDEX)}
    for path in blocks:
        files.remove(path) if damage is None else files.write(path, damage)
    assert judged(files) == from_run_files(files)
    store(files, runs[19:])
    assert {path: files.contents[path] for path in paths_under(files, INDEX)} == blocks


def test_it_keeps_to_the_recent_runs(runs, monkeypatch):
    monkeypatch.setattr(index, "WINDOW", 8)
    later = (run_at(number, SERIES) for number in range(20, 40))
    assert len(paths_under(store(Memory(), [*runs, *later]), INDEX)) == 2


def test_jobs_that_race_for_the_same_block_lose_nothing(runs, branch, publish):
    publish(*runs[:7])
    with branch() as first, branch() as second:
        for opened, run in zip((first, second), runs[7:9], strict=True):
            opened.publish([run], lambda *_: None)
    with branch() as opened:
        files = opened.history.files
        assert len(paths_under(files, INDEX)) == 1
        assert judged(files) == judged(store(Memory(), runs[:9], indexed=False))
