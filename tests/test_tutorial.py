from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("name", ["brighten.cl", "kernelwatch.yml"])
def test_the_tutorial_shows_the_files_that_the_demo_runs(name):
    example = (ROOT / "examples/tutorial" / name).read_text(encoding="utf-8")
    assert example in (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
