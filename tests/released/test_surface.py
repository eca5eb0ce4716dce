"""What a release offered keeps working. The files beside this one were written by it: never edit them."""

import json
from pathlib import Path

import pytest

from bench.document import read_document, write_document
from bench.report.comment import Context, render
from bench.report.merge import Merged
from tests.released.surface import surface

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/surface.txt"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def within(old, new):
    """`new`, less the keys that later releases have added."""
    if isinstance(old, dict):
        return {key: within(value, new[key]) for key, value in old.items()}
    return [within(*pair) for pair in zip(old, new, strict=True)] if isinstance(old, list) else new


@each_release
def test_every_command_option_input_output_key_and_field_is_still_offered(release):
    assert set((release / "surface.txt").read_text().splitlines()) - surface() == set()


@each_release
def test_its_result_document_is_read_and_written_whole(release, tmp_path):
    write_document(read_document(release / "results.json"), tmp_path / "again.json")
    old, new = (json.loads(path.read_text()) for path in (release / "results.json", tmp_path / "again.json"))
    assert within(old, new) == old


@each_release
def test_a_users_template_gives_the_same_text(release):
    context = Context(suite="Benchmark", site_url="https://example.com/b", run_url="https://example.com/r")
    merged = Merged(tuple(read_document(release / "results.json")))
    assert (
        render(merged, context, template=release / "template.jinja") == (release / "comment.txt").read_text()
    )
