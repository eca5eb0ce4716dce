"""scripts/run, in a copy of the project that has never been set up."""

import shutil
import subprocess
from pathlib import Path

from bench.history.source import stream_source
from tests.support.repositories import git

ROOT = Path(__file__).parents[2]


def test_each_call_is_one_more_push_with_its_comment_and_charts(tmp_path, monkeypatch):
    monkeypatch.setenv("INPUT_BUDGET", "0.05")
    project = tmp_path / "a project"
    for name in git(ROOT, "ls-files").splitlines():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, project / name)

    for pushes in (1, 2):
        done = subprocess.run([project / "scripts/run"], capture_output=True, text=True, timeout=900)
        assert done.returncode == 0, done.stdout + done.stderr
        *table, comment, charts = done.stdout.splitlines()
        assert "saxpy" in "".join(table)
        markdown = Path(comment.removeprefix("Comment:").strip()).read_text(encoding="utf-8")
        assert "slower on H100" in markdown.partition("\n")[0]
        assert "brighten.cl:5" in markdown
        page = Path(charts.removeprefix("Charts:").strip())
        assert page.is_file()
        assert len(list(stream_source(page.parent))) == pushes
