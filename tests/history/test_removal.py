import gzip
import json
import shutil

import pytest
from click.testing import CliRunner

from bench import model
from bench.cli import main
from bench.formats.datajs import DataJs, read_data_js
from bench.history.backup import backup_ref
from bench.history.baseline import compare_with_history
from bench.history.external import ExternalHistory
from bench.history.folder import HistoryFolder
from bench.history.layout import run_path
from bench.history.runfile import NewerFormatError
from bench.history.source import stream_source
from bench.model import Result
from evaluation.history_job import charted_runs, draw_charts
from tests.support.stored_runs import data_js, old_entry, run_at, sha

DATA_JS = "dev/bench/data.js"
ORIGINAL = data_js([old_entry(number, series=2) for number in range(3)])
FIRST, SECOND = (result.name for result in run_at(0, 2).results)


def remove(source, *options):
    return CliRunner().invoke(main, ["history", "remove", str(source), *options], catch_exceptions=False)


def commits(runs):
    numbers = {sha(number): number for number in range(20)}
    return [numbers[run.commit.sha] for run in runs]


def exported(content):
    return read_data_js(content, "data.js")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def folder(tmp_path):
    """Three imported runs and two of ours, with a data.js, charts and original files."""
    (tmp_path / "data.js").write_bytes(ORIGINAL)
    for number in (3, 4):
        HistoryFolder(tmp_path).publish([run_at(number, 2)], draw_charts, [("out.json", b"{}")])
    return tmp_path


def test_removed_runs_leave_every_file_and_cannot_be_stored_again(folder):
    runs = list(stream_source(folder))
    assert remove(folder, "--commit", sha(1), "--commit", sha(3)[:7]).output == "Removed 2 runs.\n"
    assert commits(exported((folder / "data.js").read_bytes())) == [0, 2, 4]
    assert [path.name for path in folder.glob("originals/*/*")] == [runs[4].id]
    assert charted_runs(HistoryFolder(folder).history.files) == 3

    (folder / "data.js").write_bytes(ORIGINAL)
    assert HistoryFolder(folder).publish(runs, draw_charts) == []
    assert commits(stream_source(folder)) == [0, 2, 4]


def test_a_removed_series_leaves_the_runs_and_data_js_and_nothing_else_changes(folder):
    runs = list(stream_source(folder))
    assert remove(folder, "--series", FIRST).output == "Removed 1 series from 5 runs.\n"
    assert not any(FIRST.encode() in content for content in contents(folder).values())
    # As when the old tool adds an entry: the whole file is then taken in again.
    (folder / "data.js").write_bytes((folder / "data.js").read_bytes() + b"\n")
    assert list(stream_source(folder)) == [run.replace(results=run.results[1:]) for run in runs]


def test_one_metric_goes_from_one_testbed_and_from_the_index(tmp_path):
    def run(number, label):
        plain = run_at(number, 100, testbed=model.Testbed(label=label))
        return plain.replace(results=(*plain.results, Result(name=FIRST, metric="memory", value=1, unit="B")))

    HistoryFolder(tmp_path).publish([run(n, label) for n in range(8) for label in "ab"], lambda *_: None)
    remove(tmp_path, "--series", "kernel0", "--metric", "memory", "--testbed", "a")
    judged = compare_with_history(HistoryFolder(tmp_path).history, [run(8, "a"), run(8, "b")], None)
    new = [[one.key for one in run.comparisons if one.verdict == "new"] for run in judged]
    assert new == [[(FIRST, "memory")], []]


def test_a_later_releases_fields_survive_the_removal_of_a_series(folder):
    path = folder / run_path(list(stream_source(folder))[-1])
    stored = json.loads(gzip.decompress(path.read_bytes()))
    stored["run"]["energy"] = 5
    path.write_bytes(gzip.compress(json.dumps(stored).encode()))
    remove(folder, "--series", FIRST)
    assert json.loads(gzip.decompress(path.read_bytes()))["run"]["energy"] == 5


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        (["--series", "kernel0", "--dry-run"], 0, "Would remove 2 series from 5 runs."),
        ([], 2, "say what to remove"),
        (["--series", "nothing"], 2, "nothing stored matches"),
        (["--commit", ""], 2, "7 digits or more"),
    ],
)
def test_a_dry_run_or_a_mistake_changes_nothing(folder, options, status, said):
    before = contents(folder)
    done = remove(folder, *options)
    assert (done.exit_code, said in done.output) == (status, True)
    assert contents(folder) == before


def test_an_external_file_loses_runs_and_series_too(tmp_path):
    (path := tmp_path / "data.js").write_bytes(ORIGINAL)
    ExternalHistory(path).publish([run_at(3, 2), run_at(4, 2)])
    remove(path, "--commit", sha(0), "--commit", sha(4))
    remove(path, "--series", SECOND)
    for runs in (list(stream_source(path)), exported(path.read_bytes())):
        assert commits(runs) == [1, 2, 3]
        assert {result.name for run in runs for result in run.results} == {FIRST}


def test_on_a_remote_it_is_one_more_commit(server, publish, stored):
    server.commit({DATA_JS: ORIGINAL})
    publish(run := run_at(3))
    before = server.git("rev-parse", "gh-pages")
    assert remove(server.folder("owner/repo").as_uri(), "--run", run.id).exit_code == 0
    assert server.git("rev-parse", "gh-pages^") == before
    server.commit({"index.html": b"docs"}, replace=True)
    assert commits(stored()) == [0, 1, 2]


def test_the_second_ref_does_not_undo_a_removal_that_the_user_commits(server, publish, stored):
    publish(run_at(0), bad := run_at(1), originals=[("out.json", b"{}")])
    server.commit({f"dev/bench/{run_path(bad)}": None, f"dev/bench/removed/{bad.id}": b'{"format":1}'})
    publish(run_at(2))
    assert commits(stored()) == [0, 2]


@pytest.mark.parametrize("second_ref", [True, False])
@pytest.mark.parametrize("number", [1, 4])
def test_a_run_whose_file_is_deleted_is_gone(server, branch, publish, stored, caplog, number, second_ref):
    server.commit({DATA_JS: ORIGINAL})
    publish(run_at(3), run_at(4), derive=draw_charts)
    server.commit({f"dev/bench/{run_path(stored()[number])}": None})
    if not second_ref:
        server.git("update-ref", "-d", backup_ref("gh-pages", "dev/bench"))
    publish(run_at(5), derive=draw_charts)

    left = [other for other in range(6) if other != number]
    assert commits(stored()) == commits(exported(server.read(DATA_JS))) == left
    with branch() as opened:
        assert charted_runs(opened.history.files) == 5
    assert not caplog.text


def test_a_folder_does_not_read_a_deleted_run_back_from_its_data_js(folder):
    for run in list(stream_source(folder))[1::2]:
        (folder / run_path(run)).unlink()
    assert commits(stream_source(folder)) == [0, 2, 4]


def test_data_js_alone_brings_a_lost_folder_back(folder):
    shutil.rmtree(folder / "runs")
    (folder / "kernelwatch.json").unlink()
    assert commits(stream_source(folder)) == [0, 1, 2, 3, 4]
    assert len(DataJs.parse((folder / "data.js").read_bytes(), "data.js").exported_ids()) == 2


def test_after_a_run_file_of_a_newer_format_nothing_is_pushed(server, branch, publish):
    publish(run := run_at(0))
    server.commit({f"dev/bench/{run_path(run)}": gzip.compress(b'{"format": 2}')})
    before = server.git("rev-parse", "gh-pages")
    with branch() as opened:
        with pytest.raises(NewerFormatError):
            compare_with_history(opened.history, [run_at(1)], [sha(0)])
        with pytest.raises(NewerFormatError, match="Nothing was changed"):
            opened.publish([run_at(1)], lambda *_: None)
    assert server.git("rev-parse", "gh-pages") == before


def test_naming_a_folders_data_js_removes_from_the_folder(folder):
    remove(folder / "data.js", "--commit", sha(3))
    assert (
        commits(stream_source(folder)) == commits(exported((folder / "data.js").read_bytes())) == [0, 1, 2, 4]
    )


@pytest.mark.parametrize("way", ["token", "bare repository"])
def test_the_command_reaches_a_remote_as_report_does(server, publish, stored, monkeypatch, way):
    publish(run_at(0), run_at(1))
    monkeypatch.setenv("KERNELWATCH_TOKEN", server.token)
    source = f"{server.url}/owner/repo" if way == "token" else server.folder()
    assert remove(source, "--commit", sha(1)).output == "Removed 1 run.\n"
    assert commits(stored()) == [0]
