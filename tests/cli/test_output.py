import click
import pytest
from click.testing import CliRunner

from bench.cli.output import finish, output_options
from bench.document import read_document
from bench.errors import InputError
from bench.model import Status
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
    def command(json_path, csv_path):
        finish([run], json_path, csv_path)

    done = CliRunner().invoke(command, ["--json", tmp_path / "r.json", "--csv", tmp_path / "r.csv"])

    assert done.exit_code == status
    assert read_document(tmp_path / "r.json") == [run]
    assert len((tmp_path / "r.csv").read_text().splitlines()) == 2


def test_results_are_still_shown_when_a_file_cannot_be_written(tmp_path, capsys):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"cannot write .*r\.json"):
        finish([run_of(case("saxpy"))], tmp_path / "file" / "r.json", None)
    assert "saxpy" in capsys.readouterr().out
