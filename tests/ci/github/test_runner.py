import logging
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.ci.github.log import RunnerLog, as_text
from bench.ci.github.runner import Repository, Runner
from bench.errors import InputError
from bench.git.command import Remote

HOME = Repository("https://github.com", "Acme/kernels")


@given(st.lists(st.sampled_from([":", "::", "#", "##[", "[", " ", "\t", "\n", "\r", "\u200b", "\xa0", "x"])))
def test_no_text_becomes_a_workflow_command(pieces):
    text = as_text("".join(pieces))
    assert "##[" not in text
    assert all(line.isprintable() and not line.lstrip().startswith("::") for line in text.split("\n"))


def test_an_annotation_is_one_line_without_the_token(capsys):
    log = RunnerLog()
    log.secrets = ("ghs_secret",)
    message = f"5% of std::sort\nghs_secret {Remote('', 'ghs_secret').credentials}"

    log.emit(logging.makeLogRecord({"msg": message, "levelno": logging.ERROR}))

    assert capsys.readouterr().out == "::error title=Kernelwatch::5%25 of std::sort%0A*** ***\n"


def test_an_output_with_a_line_break_sets_no_other_output(tmp_path):
    path = tmp_path / "output"
    runner = Runner.of({"GITHUB_REPOSITORY": "a/b", "GITHUB_SHA": "c", "GITHUB_OUTPUT": str(path)})

    runner.set_outputs({"path": "a\nverdict=same", "cases": 2})

    assert re.fullmatch(r"path<<(\w{32})\na\nverdict=same\n\1\ncases=2\n", path.read_text())


@pytest.mark.parametrize(
    ("address", "pages"),
    [
        ("Acme/results", "https://acme.github.io/results"),
        ("github.com/Acme/results", "https://acme.github.io/results"),
        ("https://github.com/Acme/acme.github.io.git", "https://acme.github.io"),
        ("git.example.org/acme/results", "https://git.example.org/pages/acme/results"),
    ],
)
def test_a_repositorys_pages_address(address, pages):
    assert HOME.other(address).pages_url == pages


def test_an_address_with_a_token_in_it_is_refused_and_not_repeated():
    with pytest.raises(InputError, match="should be owner/name") as refusal:
        HOME.other("https://hunter2@github.com/acme/results")
    assert "hunter2" not in str(refusal.value)


@pytest.fixture
def container(tmp_path):
    """The variables of a container action, whose workspace is /home/runner/work/app/app on the host."""
    for folder in ("workspace", "temp"):
        (tmp_path / folder).mkdir()
    places = {"GITHUB_WORKSPACE": str(tmp_path / "workspace"), "RUNNER_TEMP": str(tmp_path / "temp")}
    host = {"RUNNER_WORKSPACE": "/home/runner/work/app", "KERNELWATCH_CONTAINER": "1"}
    return Runner.of({"GITHUB_REPOSITORY": "acme/app", "GITHUB_SHA": "a" * 40} | places | host)


@pytest.mark.parametrize("path", ["/tmp/history.json", "~/cache/data.json", "../data.json"])
def test_a_path_that_would_vanish_with_the_container_is_refused(container, path):
    with pytest.raises(InputError, match=r"input 'csv-path'.*runner\.temp"):
        container.check_destination(Path(path), "csv-path")


def test_every_line_of_an_input_has_its_host_path_translated(container, tmp_path):
    given = "/home/runner/work/app/app/a.json\n/home/runner/work/_temp/b.json\n/home/runner/work/app/apple"

    *located, outside = container.locate(given).splitlines()

    assert located == [str(tmp_path / "workspace/a.json"), str(tmp_path / "temp/b.json")]
    assert outside == "/home/runner/work/app/apple"
    for path in located:
        container.check_destination(Path(path), "csv-path")
