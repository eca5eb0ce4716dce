import csv
import json

import pytest
from click.testing import CliRunner

from bench.cli import main
from bench.formats.datajs import read_data_js
from bench.history.files import Folder
from bench.history.source import stream_source
from bench.history.store import History
from bench.model import Result
from tests.support.stored_runs import data_js, old_entry, run_at, sha


def command(*arguments):
    return CliRunner().invoke(main, ["history", *map(str, arguments)], catch_exceptions=False)


def test_a_folder_and_its_data_js_export_each_point_once(tmp_path):
    content = data_js([old_entry(number, series=2) for number in range(3)])
    (tmp_path / "data.js").write_bytes(content)
    run = run_at(3)
    History(Folder(tmp_path)).add([read_data_js(content, "data.js")[1], run])
    assert command("export", tmp_path, "--csv", tmp_path / "out.csv").exit_code == 0
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [row["commit"] for row in rows] == [sha(number) for number in (0, 0, 1, 1, 2, 2, 3)]
    assert (float(rows[-1]["value"]), rows[-1]["unit"]) == (run.results[0].value, "s")


@pytest.mark.parametrize(("flags", "slower"), [([], ["k"]), (["--alert-threshold", "400%"], [])])
def test_replay_names_what_would_have_alerted(tmp_path, flags, slower):
    values = [1 + number % 3 / 100 for number in range(30)] + [3]
    History(Folder(tmp_path)).add(
        run_at(n, results=(Result(name="k", value=v),)) for n, v in enumerate(values)
    )
    done = command("replay", tmp_path, "--json", tmp_path / "out.json", *flags)
    runs = json.loads((tmp_path / "out.json").read_text())["runs"]
    assert [run["slower"] for run in runs] == [[]] * 30 + [slower]
    assert runs[-1]["commit"] == sha(30)
    assert f"{len(slower)} of 31 runs" in done.output


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("notes.txt", b"", "no runs/ folder"),
        ("data.js", data_js([old_entry(1)])[:-30], "cut short"),
        ("kernelwatch.json", b'{"format": 7}', "format 7"),
    ],
)
def test_a_bad_source_is_exit_2_and_writes_nothing(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    done = command("export", tmp_path, "--csv", tmp_path / "out.csv")
    assert (done.exit_code, cause in done.output) == (2, True)
    assert not (tmp_path / "out.csv").exists()


def test_the_source_is_never_the_output(tmp_path):
    (path := tmp_path / "data.js").write_bytes(data_js([old_entry(1)]))
    assert command("replay", path, "--json", path).exit_code == 2
    assert len(list(stream_source(path))) == 1
