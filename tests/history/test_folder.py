import errno
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bench.formats.datajs import read_data_js
from bench.history.folder import HistoryFolder
from bench.history.source import stream_source
from evaluation.history_job import charted_runs, draw_charts
from tests.support.stored_runs import data_js, old_entry, run_at


def test_jobs_that_share_a_folder_are_all_stored_charted_and_exported(tmp_path):
    (tmp_path / "data.js").write_bytes(data_js([old_entry(0)]))
    jobs = {number: HistoryFolder(tmp_path) for number in (1, 2, 3)}
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda number: jobs[number].publish([run_at(number)], draw_charts), jobs))
    history = HistoryFolder(tmp_path).history
    exported = read_data_js((tmp_path / "data.js").read_bytes(), "data.js")
    assert (history.count(), charted_runs(history.files), len(exported)) == (4, 4, 4)


@pytest.mark.parametrize("room", [0, 3])
def test_a_disk_that_fills_up_loses_nothing_and_the_next_job_carries_on(tmp_path, monkeypatch, room):
    (tmp_path / "data.js").write_bytes(data_js([old_entry(0)]))
    HistoryFolder(tmp_path).publish([run_at(1)], draw_charts)
    write, written, run = Path.write_bytes, [], run_at(2)

    def write_while_there_is_room(path, content):
        written.append(path)
        if len(written) > room:
            write(path, content[:1])
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_while_there_is_room)
        with pytest.raises(OSError, match="No space"):
            HistoryFolder(tmp_path).publish([run], draw_charts)
    assert not list(tmp_path.rglob("*.draft"))

    HistoryFolder(tmp_path).publish([run], draw_charts)
    exported = read_data_js((tmp_path / "data.js").read_bytes(), "data.js")
    charted = charted_runs(HistoryFolder(tmp_path).history.files)
    assert (len(list(stream_source(tmp_path))), charted, len(exported)) == (3, 3, 3)
