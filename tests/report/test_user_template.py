import json
import re
from pathlib import Path

import pytest

from bench.document import parse_document
from bench.errors import InputError
from bench.report.comment import COMMENT_LIMIT
from tests.support.rendered import Page, comment
from tests.support.sample_runs import case, run_of

RUN_URL = "https://example.invalid/runs/7"
SLOWER = case("saxpy", "slower", 3.0, comparison={"alert": True})


def test_a_users_template_gets_the_document_and_our_filters(tmp_path):
    (tmp_path / "t.md").write_text(
        "{{ verdict }}{% for r in results %} {{ r.name | code }} {{ r.value | quantity(r.unit) }}{% endfor %}"
        " {{ comparisons[0].ratio }}",
        encoding="utf-8-sig",
    )
    assert comment(run_of(SLOWER), template=tmp_path / "t.md") == "slower `saxpy` 3.00 ms 3.0"
    assert comment(run_of(SLOWER), expected=["gpu"], template=tmp_path / "t.md").startswith(
        "> ⚠️ **Incomplete"
    )


def test_the_manuals_template_and_document_work_together(tmp_path):
    docs = Path(__file__).parents[2] / "docs"
    pages = [docs / "how-to" / "comment-template.md", docs / "reference" / "result-files.md"]
    manual = "".join(page.read_text(encoding="utf-8") for page in pages)
    examples = dict(re.findall(r"```(\w+)\n(.*?)```", manual, re.DOTALL))
    (tmp_path / "t.md").write_text(examples["jinja"])
    runs = parse_document(json.loads(examples["json"]), "the manual")
    assert Page(comment(*runs, template=tmp_path / "t.md")).rows[1] == ["saxpy[n=1048576]", "5.2% slower"]


def test_a_users_template_is_stopped_at_the_limit(tmp_path):
    (tmp_path / "t.md").write_text(
        "{% for a in range(99999) %}{% for b in range(99999) %}é\n{% endfor %}{% endfor %}"
    )
    markdown = comment(run_of(SLOWER), template=tmp_path / "t.md", run_url=RUN_URL)
    assert COMMENT_LIMIT - 10 < len(markdown.encode()) <= COMMENT_LIMIT
    assert RUN_URL in markdown


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("\n{% for %}", r"t\.md:2: Expected an expression"),
        ("\n\n{{ results[9].name.x }}", r"t\.md:3: UndefinedError"),
        ("{{ results.__class__.__mro__ }}", r"t\.md:1: SecurityError"),
        ("{% include 't.md' %}", r"t\.md:1: .*no loader"),
        ("{{ 'x' * 2**32 }}", r"t\.md: the template needs more than 1 GiB"),
        (None, r"t\.md: a template must be a file"),
    ],
)
def test_a_fault_in_a_users_template_gets_its_line(tmp_path, source, cause):
    if source:
        (tmp_path / "t.md").write_text(source)
    with pytest.raises(InputError, match=cause):
        comment(run_of(SLOWER), template=tmp_path / "t.md")


def test_a_users_template_that_never_ends_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr("bench.report.user_template.MAX_SECONDS", 1)
    (tmp_path / "t.md").write_text(
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"
    )
    with pytest.raises(InputError, match="did not finish within 1 s"):
        comment(run_of(SLOWER), template=tmp_path / "t.md")
