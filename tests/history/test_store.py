import gzip
import re
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench import model
from bench.history import packing
from bench.history.baseline import compare_with_history
from bench.history.files import Folder, Memory
from bench.history.layout import commit_key, run_path
from bench.history.runfile import NewerFormatError
from bench.history.store import History
from bench.model import Better, Commit, Comparison, Method, Result, Run, Shard, Status, Verdict
from bench.stats.alerts import Thresholds
from bench.stats.replay import replay
from tests.support.stored_runs import START, run_at, sha

UNKNOWN = model.Testbed()
EPYC, XEON = (model.Testbed(facts={"cpu": cpu}) for cpu in ("EPYC", "Xeon"))

texts = st.text(max_size=12) | st.sampled_from(["../..", "_x", ".git", "A", "a", "-o", "#", ""])
numbers = st.floats(allow_nan=False, allow_infinity=False)
results = st.builds(
    Result,
    name=texts,
    value=numbers,
    unit=texts,
    better=st.sampled_from(Better),
    samples=st.lists(numbers, max_size=3).map(tuple),
    axes=st.dictionaries(texts, st.integers() | numbers | texts, max_size=2),
) | st.builds(Result, name=texts, status=st.just(Status.WRONG), message=st.text(min_size=1))
runs = st.builds(
    Run,
    id=st.uuids().map(lambda uuid: uuid.hex),
    suite=texts,
    testbed=st.builds(model.Testbed, label=texts, facts=st.dictionaries(texts, texts, max_size=2)),
    measured_at=st.datetimes(
        datetime(1970, 1, 1),
        datetime(9000, 1, 1),
        timezones=st.sampled_from([UTC, timezone(timedelta(hours=9))]),
    ),
    commit=st.none() | st.builds(Commit, sha=texts),
    branch=st.none() | texts,
    shard=st.none() | st.builds(Shard, index=st.integers(1, 3), total=st.integers(3, 50)),
    results=st.lists(results, max_size=3).map(tuple),
)


def history_of(*runs):
    files = Memory()
    History(files).add(runs)
    return History(files)


def numbers_of(window):
    numbers = {commit_key(sha(number)): number for number in range(10)}
    return [numbers[entry.commit] for entry in window]


@given(st.lists(runs, max_size=4, unique_by=lambda run: run.id))
def test_what_is_stored_loads_the_same_once_and_oldest_first(runs):
    history = history_of(*runs)
    assert history.add(runs) == []
    assert list(history.runs()) == sorted(runs, key=lambda run: (run.measured_at, run.id))


@given(runs)
def test_a_run_is_found_by_its_commit_under_a_path_that_pages_serves(run):
    assert all(re.fullmatch(r"[a-z0-9][\w.-]{0,150}", part, re.ASCII) for part in run_path(run).split("/"))
    history = history_of(run)
    assert list(history.load(history.window(run.suite, run.testbed, run.commit and [run.commit.sha], 1))) == [
        run
    ]


def test_names_that_differ_only_in_case_or_signs_are_different_streams():
    suites = ["c++", "C++", "c#"]
    history = history_of(*(run_at(number, suite=suite) for number, suite in enumerate(suites)))
    assert [numbers_of(history.window(suite, UNKNOWN, None, 9)) for suite in suites] == [[0], [1], [2]]


def test_the_window_follows_ancestry_not_the_clock():
    late_rerun = run_at(1, measured_at=START + timedelta(days=9))
    history = history_of(*(run_at(number) for number in range(6)), late_rerun)
    ancestors = [sha(number) for number in (9, 4, 2, 1, 0)]
    assert numbers_of(history.window("Benchmark", UNKNOWN, ancestors, 4)) == [1, 1, 2, 4]
    assert history.newest_stored("Benchmark", "", ancestors) == sha(4)
    assert history.newest_stored("Benchmark", "gpu", ancestors) is None


def test_an_imported_history_that_names_no_ancestor_still_serves():
    history = history_of(run_at(0), run_at(1), run_at(2, branch="main"), run_at(3, branch="other"))
    assert numbers_of(history.window("Benchmark", UNKNOWN, [sha(2)], 9)) == [0, 1, 2]


def test_without_ancestors_the_window_keeps_to_the_branch():
    history = history_of(run_at(0), run_at(1, branch="main"), run_at(2, branch="develop"))
    assert numbers_of(history.window("Benchmark", UNKNOWN, None, 9, "main")) == [0, 1]


def test_the_window_never_crosses_known_hardware():
    history = history_of(run_at(0), run_at(1, testbed=EPYC), run_at(2, testbed=XEON))
    assert numbers_of(history.window("Benchmark", EPYC, None, 9)) == [0, 1]
    assert history_of(run_at(2, testbed=XEON)).only_other_hardware("Benchmark", EPYC)
    assert not history.only_other_hardware("Benchmark", EPYC)
    assert not history_of().only_other_hardware("Benchmark", EPYC)


def test_the_shards_of_a_commit_count_as_one_run():
    shards = [run_at(number, shard=Shard(index=index, total=3)) for number in range(4) for index in (1, 2, 3)]
    assert numbers_of(history_of(*shards).window("Benchmark", UNKNOWN, None, 2)) == [2, 2, 2, 3, 3, 3]


def test_paired_verdicts_and_changes_are_kept_and_other_verdicts_are_not():
    paired = Comparison(name="a", method=Method.PAIRED, verdict=Verdict.SLOWER, ratio=1.1)
    judged = [
        paired.replace(trend=(1.0,)),
        Comparison(name="b", method=Method.HISTORY, verdict=Verdict.NEW),
        change := Comparison(name="c", method=Method.HISTORY, verdict=Verdict.FASTER, ratio=0.5),
    ]
    (run,) = history_of(run_at(1, comparisons=tuple(judged), base=Commit(sha=sha(0)))).runs()
    assert (run.comparisons, run.base.sha) == ((paired, change), sha(0))


def test_e_mail_addresses_stay_out():
    commit = Commit(
        sha=sha(1), subject="Bump checkout@v4 for dev@example.invalid", author="a.b@example.invalid"
    )
    (run,) = history_of(run_at(1, commit=commit)).runs()
    assert (run.commit.subject, run.commit.author) == ("Bump checkout@v4 for …", "…")


def test_many_samples_are_thinned_to_the_same_distribution():
    (run,) = history_of(Run(results=(Result(name="k", value=495, samples=tuple(range(990, -1, -1))),))).runs()
    assert run.results[0].samples == tuple(range(0, 991, 10))


@pytest.mark.parametrize("parts", [1, 2, 5])
def test_a_large_run_is_cut_into_parts(tmp_path, monkeypatch, parts):
    run = run_at(1, series=100)
    whole = history_of(run).files.contents[run_path(run)]
    monkeypatch.setattr(packing, "MAX_FILE_BYTES", -(-len(whole) // parts))
    History(Folder(tmp_path)).add([run])
    assert len(list(tmp_path.glob("runs/*/*/*"))) == parts
    assert list(History(Folder(tmp_path)).runs()) == [run]


@pytest.mark.parametrize(
    "damage",
    [
        lambda _whole: b"",
        lambda whole: whole[:-9],
        lambda whole: whole + b">>>>>>> theirs",
        lambda whole: whole[:40] + b"x" + whole[41:],
        lambda _whole: b"<<<<<<< HEAD",
        lambda _whole: gzip.compress(b'{"format": 1, "run": {"results": [{"name": "k"}]}}'),
        lambda _whole: gzip.compress(b"[" * 10_000),
    ],
)
def test_a_damaged_file_is_skipped_with_one_warning_and_left_alone(damage, caplog):
    good, bad = run_at(0), run_at(1)
    history = history_of(good, bad)
    damaged = damage(history.files.contents[run_path(bad)])
    history.files.write(run_path(bad), damaged)
    history.add([bad])
    assert list(history.runs()) == [good]
    assert list(history.index.summaries(history.window("Benchmark", UNKNOWN, None, 9))) == [good.id]
    assert caplog.text.count(run_path(bad)) == 1
    assert history.files.contents[run_path(bad)] == damaged


@pytest.mark.parametrize("content", [b'{"format": 2, "run": {}}', b'{"format": 2, "columns": []}'])
def test_a_run_file_of_a_newer_format_is_refused(content):
    history = history_of(run := run_at(1))
    history.files.write(run_path(run), gzip.compress(content))
    with pytest.raises(NewerFormatError, match="upgrade"):
        list(history.runs())


def test_a_damaged_manifest_is_written_anew():
    files = history_of(run_at(0)).files
    files.write("kernelwatch.json", b"{")
    History(files).add([run_at(1)])
    assert History(files).manifest.format == 1
    assert History(files).count() == 2


def test_forecasts_findings_and_culprits_are_stored_whole():
    resources = model.Resources(registers=16, spill_bytes=0, stack_bytes=0, shared_bytes=4, occupancy=0.5)
    forecast = model.Forecast(
        name="k",
        gpu="h100",
        verdict=Verdict.SLOWER,
        ratio=4.2,
        causes=(model.Cause(kind="coalescing", file="k.cl", line=14, base=4, head=32),),
        resources={"base": resources, "head": resources},
        counters={"sectors": 2.0**60},
    )
    finding = model.Finding(name="k", kind=model.FindingKind.RACE, file="k.cl", line=9, message="no barrier")
    culprit = model.Culprit(name="k", commit=sha(1), ratio=1.05, subject="Unroll", pull_request=7)
    run = run_at(1, series=0, forecasts=(forecast,), findings=(finding,), culprits=(culprit,), accepted=True)
    assert list(history_of(run).runs()) == [run]


def test_a_run_that_timed_nothing_is_no_baseline_and_raises_no_alert():
    def forecast_at(number):
        counts = {"sectors": 10.0**number}
        forecast = model.Forecast(name="k", gpu="h100", verdict=Verdict.SLOWER, ratio=10, counters=counts)
        return run_at(number, series=0, forecasts=(forecast,))

    history = history_of(run_at(0, 2), *map(forecast_at, range(1, 5)))
    ancestors = [sha(number) for number in range(5, -1, -1)]
    timed, untimed = compare_with_history(history, [run_at(5), forecast_at(5)], ancestors)
    assert (timed.baseline.commit.sha, timed.baseline.runs) == (sha(0), 1)
    assert [one.verdict for one in timed.comparisons] == ["unclear", "removed"]
    assert untimed.comparisons == ()
    assert history.newest_stored(timed.suite, "", ancestors) == sha(0)
    replayed = list(replay(history.runs(), Thresholds(fail_on_alert=True)))
    assert [run.comparisons for run in replayed[1:]] == [()] * 4
