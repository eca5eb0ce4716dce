"""Every release must open the files in format1/. Never change or regenerate them."""

import json
from pathlib import Path

import msgspec
import pytest

from bench import model
from bench.history.backup import backup_ref
from bench.history.external import ExternalHistory
from bench.history.files import Folder
from bench.history.store import History

SAMPLE = Path(__file__).parent / "format1"


@pytest.fixture(params=["folder", "external"])
def history(request):
    if request.param == "folder":
        return History(Folder(SAMPLE / "folder"))
    return ExternalHistory(SAMPLE / "external.json").history


def known_fields(found, expected):
    """`found` as JSON, less the fields that later releases have added."""
    if isinstance(found, model.Record):
        return {key: known_fields(getattr(found, key), value) for key, value in expected.items()}
    if isinstance(expected, list):
        return [known_fields(*pair) for pair in zip(found, expected, strict=True)]
    return msgspec.to_builtins(found)


def test_every_field_means_what_it_meant_defaults_included(history):
    expected = json.loads((SAMPLE / "expected.json").read_bytes())
    assert known_fields(history.runs(), expected) == expected


def test_look_ups_find_the_runs_by_their_paths(history):
    gpu = model.Testbed(label="gpu", facts={"device": "Example GPU", "driver": "1.0"})
    by_ancestry = history.window("Kernels", gpu, ["c" * 40, "a" * 40], 10)
    by_branch = history.window("Kernels", gpu, None, 10, "main")
    assert [run.id[0] for run in by_ancestry] == ["1", "3"]
    assert [run.id[0] for run in by_branch] == ["1", "2"]


def test_the_second_ref_keeps_its_name():
    assert backup_ref("gh-pages", "dev/bench") == "refs/kernelwatch/gh-pages-dev-bench-8238ac8d8a"
