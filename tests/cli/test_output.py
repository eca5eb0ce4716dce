from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from bench.cli.output import finish, output_options, take_files
from bench.document import read_document
from bench.model import Status
from bench.pipeline.reporting import ReportFiles
from tests.support.sample_runs import case, run_of


@pytest.mark.parametrize(
    ("only_case", "status"),
    [
        (case("a", "slower", 2.0, comparison={"alert": True}), 0),
        (case("a", status=Status.SKIPPED, message="no fp64"), 0),
        (case("a", "slower", 2.0, comparison={"fails": True}), 1),
        (case("a", status=Status.WRONG, message="y[3]"), 1),
    ],
)
def test_the_files_are_written_whatever_the_exit_status(tmp_path, only_case, status):
    run = run_of(only_case)

    @click.command()
    @output_options
    def command(**options):
        finish([run], take_files(options))

    done = CliRunner().invoke(command, ["--json", tmp_path / "r.json", "--csv", tmp_path / "r.csv"])

    assert done.exit_code == status
    assert read_document(tmp_path / "r.json") == [run]
    assert len((tmp_path / "r.csv").read_text().splitlines()) == 2


def test_results_are_still_shown_when_a_file_cannot_be_written(tmp_path, capsys, caplog):
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit, match="2"):
        finish([run_of(case("saxpy"))], ReportFiles(json=tmp_path / "file" / "r.json"))
    assert "saxpy" in capsys.readouterr().out
    assert f"cannot write {tmp_path}/file/r.json" in caplog.text


def test_a_full_disk_is_named_and_is_no_fault_of_the_input(caplog):
    with pytest.raises(SystemExit, match="3"):
        finish([run_of(case("saxpy"))], ReportFiles(csv=Path("/dev/full")))
    assert "cannot write /dev/full: No space left on device" in caplog.text
