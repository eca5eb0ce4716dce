"""The host action under act, against Gitea: a real workflow runner, a real install and a real server."""

import json
import os
import runpy
import shutil
import subprocess

import pytest

from tests.support.gitea import serve_gitea
from tests.support.repositories import write
from tests.support.workflow_job import ROOT, Project

WORKFLOW = """
on: [push, pull_request]
jobs:
  benchmark:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: command -v python3 > python-before
      - id: bench
        uses: ./kernelwatch/host
        with:
          output-file-path: times.csv
          alert-threshold: 150%
          github-token: ${{ secrets.GITHUB_TOKEN }}
      - run: |
          command -v python3 | diff - python-before
          cp "$RESULTS" "$KEPT/$VERDICT.json"
        env:
          RESULTS: ${{ steps.bench.outputs.results-path }}
          VERDICT: ${{ steps.bench.outputs.verdict }}
"""


@pytest.mark.skipif(not shutil.which("act"), reason="act is not on PATH")
def test_the_host_action_installs_itself_comments_and_gives_its_outputs(tmp_path):
    with serve_gitea() as gitea:
        name = gitea.create_repository()
        project = Project(tmp_path, gitea.clone_url(name), name, gitea.url, gitea.api_url, gitea.token)
        push = project.push({"times.csv": "name,value,unit\nsort,10,ms\n"})
        assert project.run(push, {"output-file-path": "times.csv"}).status == 0
        pull = project.propose({"times.csv": "name,value,unit\nsort,30,ms\n"})
        gitea.open_pull_request(name, "topic")

        workspace = write(project.check_out(pull.sha), {".github/workflows/bench.yml": WORKFLOW})
        for part in ("bench", "host", "requirements"):
            shutil.copytree(ROOT / part, workspace / "kernelwatch" / part)
        shutil.copy(ROOT / "entrypoint.py", workspace / "kernelwatch")
        write(tmp_path, {"event.json": json.dumps(pull.payload)})
        variables = {
            "GITHUB_SERVER_URL": gitea.url,
            "GITHUB_API_URL": gitea.api_url,
            "GITHUB_REPOSITORY": name,
        }
        act = subprocess.run(
            [
                *("act", "pull_request", "--eventpath", tmp_path / "event.json"),
                *("--platform", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-"),
                *("--action-offline-mode", "--no-cache-server", "--action-cache-path", tmp_path / "act"),
                *("--secret", f"GITHUB_TOKEN={gitea.token}", "--env", f"KEPT={tmp_path}"),
                *(f"--env={key}={value}" for key, value in variables.items()),
            ],
            cwd=workspace,
            env=os.environ | {"ACT_DISABLE_VERSION_CHECK": "1"},
            capture_output=True,
            text=True,
            timeout=1200,
        )

        assert act.returncode == 0, act.stdout + act.stderr
        assert json.loads((tmp_path / "slower.json").read_text())["comparisons"][0]["alert"]
        [comment] = gitea.comments(name, 1)
        assert "`sort` is 3" in comment["body"]
        assert len(project.stored()) == 1


@pytest.mark.parametrize(
    ("inputs", "suite", "needed"),
    [
        ({}, "benchmarks: {a: {source: a.cu}}", True),
        ({}, "benchmarks: {a: {command: make}}", False),
        ({}, "benchmarks: {a: {command: make}, b: {'source': b.cl}}", True),
        ({"KERNELWATCH_SUITE": "builtin:quick"}, "", True),
        ({"KERNELWATCH_MODE": "report"}, "benchmarks: {a: {source: a.cu}}", False),
    ],
)
def test_nvidias_compilers_are_installed_only_for_kernels(tmp_path, monkeypatch, inputs, suite, needed):
    installer = runpy.run_path(str(ROOT / "host/install.py"))
    monkeypatch.chdir(write(tmp_path, {"kernelwatch.yml": suite}))

    wanted = installer["requirements"](kernels=installer["may_run_kernels"](inputs))

    assert [name in wanted for name in ("nvidia-cuda-nvrtc==", "nvidia-nvvm==", "numpy==")] == [
        needed,
        needed,
        True,
    ]
