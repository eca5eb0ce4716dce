"""The manual's suites run, and its links lead somewhere."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support.suites import times

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
KERNEL_SUITES = [
    pytest.param(block, id=page.name)
    for page in (ROOT / "docs/tutorial.md", ROOT / "docs/reference/suite.md")
    for block in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)
    if re.search(r"^benchmarks:", block, re.MULTILINE) and "source:" in block
]


@pytest.mark.parametrize(
    "suite", [*KERNEL_SUITES, pytest.param((ROOT / "examples/kernelwatch.yml").read_text(), id="example")]
)
def test_a_suite_in_the_manual_runs_and_is_checked(tmp_path, suite):
    shutil.copytree(ROOT / "examples/kernels", tmp_path / "kernels")
    shutil.copy(ROOT / "examples/tutorial/brighten.cl", tmp_path)
    results = times(tmp_path, {"kernelwatch.yml": suite}, most_rounds=1).values()
    assert {(result.message, result.checked) for result in results} == {(None, True)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_within_the_project_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
