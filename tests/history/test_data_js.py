import json
import lzma

import pytest

from bench import model
from bench.errors import InputError
from bench.formats import read_runs
from bench.formats.datajs import PREFIX
from bench.history import export
from bench.history.external import ExternalHistory
from bench.model import Result, Status
from tests.support.stored_runs import data_js, old_entry, run_at, sha

PATH = "dev/bench/data.js"
ORIGINAL = data_js([old_entry(number) for number in range(3)])


def exported(server):
    """Read as the old tool reads it."""
    return json.loads(server.read(PATH)[len(PREFIX) :])


def commits(entries):
    return [entry["commit"]["id"] for entry in entries]


def archived(server):
    return [lzma.decompress(server.read(path)) for path in server.files() if "/archive/" in path]


def test_a_pull_request_gets_its_baseline_and_nothing_is_written(server, stored):
    server.commit({PATH: ORIGINAL})
    assert [run.commit.sha for run in stored()] == [sha(0), sha(1), sha(2)]
    assert server.files() == [PATH]


def test_it_is_archived_once_taken_in_once_and_kept_up_to_date(server, publish, stored):
    server.commit({PATH: ORIGINAL})
    seen = []
    for number in (3, 4):
        publish(run_at(number), derive=lambda _files, added, _everything: seen.append(len(added)))
    entries = exported(server)["entries"]["Benchmark"]
    assert seen == [4, 1]
    assert archived(server) == [ORIGINAL]
    assert commits(entries) == [run.commit.sha for run in stored()] == [sha(number) for number in range(5)]
    assert entries[:3] == [old_entry(number) for number in range(3)]
    assert entries[4]["benches"][0]["unit"] == "ns/iter"


def test_points_that_the_old_tool_adds_later_are_taken_in(server, publish, stored):
    server.commit({PATH: ORIGINAL})
    publish(run_at(3))
    document = exported(server)
    document["entries"]["Benchmark"] = [*document["entries"]["Benchmark"][1:], old_entry(4)]
    server.commit({PATH: (PREFIX + json.dumps(document, indent=2)).encode()})
    publish(run_at(5))
    assert [run.commit.sha for run in stored()] == [sha(number) for number in range(6)]
    assert archived(server) == [ORIGINAL]


def test_the_export_keeps_each_suites_newest_within_the_cap(server, publish, stored, monkeypatch):
    monkeypatch.setattr(export, "MAX_FILE_BYTES", 3000)
    server.commit({PATH: data_js([old_entry(number) for number in range(30)])})
    publish(run_at(0, suite="Rare"), run_at(30))
    entries = exported(server)["entries"]
    assert 2500 < len(server.read(PATH)) <= 3000
    assert commits(entries["Benchmark"])[-2:] == [sha(29), sha(30)]
    assert commits(entries["Rare"]) == [sha(0)]
    assert len(stored()) == 32


def test_with_the_export_off_it_is_taken_in_and_then_not_even_fetched(server, publish, stored):
    content = data_js([old_entry(number, series=300) for number in range(10)])
    server.commit({PATH: content})
    publish(run_at(10), export_data_js=False)
    server.bytes_sent = 0
    publish(run_at(11), export_data_js=False)
    assert server.bytes_sent < 5000
    assert server.read(PATH) == content
    assert len(stored()) == 12


@pytest.mark.parametrize("content", [ORIGINAL[:-200], b"const mine = 1;"])
def test_one_that_cannot_be_parsed_is_left_and_the_run_is_stored(server, publish, stored, caplog, content):
    server.commit({PATH: content})
    publish(run := run_at(3))
    assert "Leaving data.js as it is" in caplog.text
    assert server.read(PATH) == content
    assert stored() == [run]


def test_one_saved_on_windows_or_with_half_an_emoji_is_taken_in(server, publish, stored):
    content = (
        b"\xef\xbb\xbf" + ORIGINAL.replace(b"\n", b"\r\n").replace(b"Change 1", rb"Cut \ud83d") + b";\r\n"
    )
    server.commit({PATH: content})
    publish(run_at(3))
    assert len(stored()) == len(exported(server)["entries"]["Benchmark"]) == 4


def test_a_name_with_stray_spaces_goes_on_without_them(server, stored):
    server.commit(
        {PATH: data_js([old_entry(0) | {"benches": [{"name": " load ", "value": 1, "unit": "s"}]}])}
    )
    assert [result.name for run in stored() for result in run.results] == ["load"]


def test_one_with_colour_codes_pasted_in_is_exported_too(server, publish):
    server.commit({PATH: ORIGINAL.replace(b"Change 1", b"\x1b[1mChange 1\x1b[0m")})
    publish(run_at(3))
    assert exported(server)["entries"]["Benchmark"][:3] == [old_entry(number) for number in range(3)]


def test_a_deleted_one_is_not_made_again(server, publish):
    server.commit({PATH: ORIGINAL})
    publish(run_at(3))
    server.commit({PATH: None})
    publish(run_at(4))
    assert PATH not in server.files()


def test_an_external_file_keeps_old_entries_and_all_that_a_new_run_knows(tmp_path):
    path = tmp_path / "cache.json"
    path.write_bytes(ORIGINAL[len(PREFIX) :])
    results = (Result(name="k", value=1, workload="w"), Result(name="bad", status=Status.WRONG, message="no"))
    runs = [
        run_at(n, testbed=model.Testbed(label="x", facts={"cpu": "EPYC"}), results=results) for n in (3, 4)
    ]
    for run in runs:
        assert ExternalHistory(path).publish([run]) == [run]
    assert ExternalHistory(path).publish(runs) == []
    assert list(ExternalHistory(path).history.runs())[3:] == runs
    assert json.loads(path.read_bytes())["entries"]["Benchmark"] == [old_entry(n) for n in range(3)]


def test_a_missing_external_file_is_made(tmp_path):
    path = tmp_path / "new" / "cache.json"
    ExternalHistory(path).publish([run_at(1)])
    assert commits(json.loads(path.read_bytes())["entries"]["Benchmark"]) == [sha(1)]


@pytest.mark.parametrize("content", ['{"entries": {', '{"entries": {}, "kernelwatch": {"format": 2}}'])
def test_an_external_file_that_cannot_be_read_is_refused(tmp_path, content):
    (path := tmp_path / "cache.json").write_text(content)
    with pytest.raises(InputError, match=r"cache\.json"):
        ExternalHistory(path)


def test_a_new_entry_has_the_harnesss_own_unit_range_and_extra_and_the_authors_account(
    server, publish, tmp_path
):
    earlier = {"name": "load", "value": 900, "unit": "ms"}
    server.commit({PATH: data_js([old_entry(0) | {"tool": "customSmallerIsBetter", "benches": [earlier]}])})
    point = {"name": "load", "value": 1.5, "unit": "seconds", "range": "3%", "extra": "cold\ncache"}
    (path := tmp_path / "out.json").write_text(json.dumps([point]))
    [run] = read_runs([str(path)], tool="customSmallerIsBetter")
    publish(run.replace(commit=model.Commit(sha=sha(1), author="Dev Eloper", username="dev")))
    entry = exported(server)["entries"]["Benchmark"][-1]
    assert (entry["benches"], entry["commit"]["author"]["username"]) == ([point], "dev")
