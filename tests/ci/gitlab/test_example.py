"""The example's own scripts, run with GitLab's variables against real git and GitLab's routes."""

import os
import subprocess
import sys

import pytest
import yaml

from tests.support.fake_gitlab import FakeGitLab
from tests.support.git_server import GitServer
from tests.support.repositories import commit, git, write
from tests.support.workflow_job import ROOT

JOBS = yaml.safe_load((ROOT / "examples/gitlab-ci.yml").read_bytes())
SUITE = "version: 1\nbenchmarks:\n  app: {command: 'cat times.csv > {output}', tool: csv, budget: 0.05}\n"
JOB_TOKEN = "job-token-that-only-reads"


def times(milliseconds):
    return {"times.csv": f"name,value,unit\nsort,{milliseconds},ms\n"}


@pytest.fixture
def gitlab():
    with FakeGitLab() as fake:
        yield fake


@pytest.fixture
def server(tmp_path, gitlab):
    with GitServer(tmp_path / "server", gitlab.token, JOB_TOKEN) as git_server:
        git_server.create()
        yield git_server


@pytest.fixture
def run_job(tmp_path, gitlab, server):
    command = write(tmp_path / "bin", {"kernelwatch": f'#!/bin/sh\nexec {sys.executable} -P -m bench "$@"'})
    (command / "kernelwatch").chmod(0o755)
    address = f"{server.url}/owner/repo.git".replace("://", f"://gitlab-ci-token:{JOB_TOKEN}@")

    def run(name, branch, **variables):
        git(tmp_path / "author", "push", "--quiet", server.folder(), f"HEAD:refs/heads/{branch}")
        sha = git(tmp_path / "author", "rev-parse", "HEAD")
        git(tmp_path, "clone", "--quiet", "--depth=1", f"--branch={branch}", address, sha)
        git(tmp_path / sha, "checkout", "--quiet", "--detach")
        given = {
            "PATH": f"{command}{os.pathsep}{os.environ['PATH']}",
            "KERNELWATCH_TOKEN": gitlab.token,
            "GITLAB_CI": "true",
            "CI_API_V4_URL": f"{gitlab.url}/api/v4",
            "CI_COMMIT_SHA": sha,
            "CI_DEFAULT_BRANCH": "main",
            "CI_PROJECT_ID": "5",
            "CI_PROJECT_URL": f"{server.url}/owner/repo",
            "CI_REPOSITORY_URL": address,
        }
        script = ["sh", "-ec", "\n".join(JOBS[name]["script"])]
        env = os.environ | given | variables
        done = subprocess.run(script, cwd=tmp_path / sha, env=env, capture_output=True, text=True)
        assert JOB_TOKEN not in done.stdout + done.stderr
        return done

    return run


def test_the_default_branch_is_stored_and_a_merge_request_keeps_one_comment(
    tmp_path, gitlab, server, run_job
):
    base = commit(tmp_path / "author", {"kernelwatch.yml": SUITE} | times(10))
    pushed = run_job("default-branch", "main", CI_PIPELINE_SOURCE="push", CI_COMMIT_BRANCH="main")
    assert pushed.returncode == 0, pushed.stderr
    stored = server.git("rev-parse", "gh-pages")

    for number in range(120):
        gitlab.add_note(f"remark {number}", "reviewer")
    request = {"CI_MERGE_REQUEST_IID": "11", "CI_MERGE_REQUEST_DIFF_BASE_SHA": base}
    commit(tmp_path / "author", times(30))
    slower = run_job("merge-request", "topic", **request)
    assert slower.returncode == 1, slower.stderr
    assert "`app/sort` is 3.00× slower" in gitlab.notes[-1]["body"]
    assert f"/owner/repo/-/commit/{base}" in gitlab.notes[-1]["body"]

    gitlab.merge_request |= {"labels": ["accept-regression"], "sha": commit(tmp_path / "author", times(20))}
    assert run_job("merge-request", "topic", **request).returncode == 0
    [note] = gitlab.notes[120:]
    assert "2.00× slower" in note["body"]
    assert server.git("rev-parse", "gh-pages") == stored
