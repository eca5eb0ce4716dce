import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from tenacity import retry, stop_after_delay, wait_fixed

from tests.support.processes import gone
from tests.support.repositories import git, state
from tests.support.workflow_job import ROOT, Trigger

RUNNER = 1001


def suite(setup):
    benchmarks = "benchmarks: {idle: {command: cat kernelwatch.yml}}"
    return {"kernelwatch.yml": f"version: 1\nsetup: {setup}\n{benchmarks}\n"}


@pytest.mark.parametrize("name", ["pull_request_target", "workflow_run"])
def test_no_suite_runs_where_a_stranger_meets_the_write_token(project, name):
    push = project.push(suite("touch ran"))

    ended = project.run(Trigger(name, push.ref, push.sha), {})

    assert (ended.status, ended.outputs["verdict"]) == (2, "failed")
    assert f"runs no suite under '{name}'" in ended.log
    assert not (ended.workspace / "ran").exists()


def test_the_token_reaches_no_child_log_or_file(project, github):
    shadows = dict.fromkeys(["numpy.py", "bench/__init__.py", "yaml.py"], "raise SystemExit('shadowed')")
    push = project.push(suite("env > seen") | shadows)
    secrets = {"DEPLOY": f"Bearer {github.token}", "ACTIONS_RUNTIME_TOKEN": "runtime"}

    ended = project.run(push, {"budget": "0.1"}, env=secrets | {"PLAIN": "kept"})

    assert ended.status == 0, ended.log
    seen = (ended.workspace / "seen").read_text()
    assert "PLAIN=kept" in seen
    assert not re.search("^(INPUT_|ACTIONS_|GITHUB_OUTPUT)", seen, re.MULTILINE)
    assert github.token not in seen + ended.log + ended.summary + repr(project.stored())


def test_a_token_that_a_result_repeats_is_hidden(project, github, report_times):
    ended = report_times(project.push(), {f"get {github.token}": 10})

    assert [result.name for result in project.stored()[0].results] == ["get ***"]
    assert github.token not in ended.log + ended.summary + str(ended.document)


def test_names_never_become_workflow_commands(project, report_times):
    ended = report_times(
        project.push(), {"::warning::a": 1, "b ##[warning]c": 2}, {"save-data-file": "false"}
    )

    assert "warning::a" in ended.log
    assert not re.search(r"^\s*::|##\[", ended.log, re.MULTILINE)


def test_a_template_outside_the_workspace_is_not_published(project, report_times, tmp_path):
    (tmp_path / "private").write_text("not for the comment")
    push = project.push()
    workspace = project.check_out(push.sha)
    (workspace / "comment.md").symlink_to(tmp_path / "private")

    ended = report_times(push, {"sort": 1}, {"comment-template": "comment.md"}, workspace=workspace)

    assert ended.status == 2
    assert "leads outside the workspace" in ended.summary
    assert "not for the comment" not in ended.summary
    assert len(project.stored()) == 1


def test_a_cancelled_job_leaves_no_process_and_no_temporary_file(project, tmp_path):
    push = project.push(suite("echo $$ > pid; exec sleep 300"))
    workspace, temporary = project.check_out(push.sha), tmp_path / "tmp"
    temporary.mkdir()
    variables = os.environ | project.environment(push, {}, workspace) | {"TMPDIR": str(temporary)}

    with subprocess.Popen(project.entrypoint, env=variables, stdout=subprocess.DEVNULL) as step:
        try:
            wait = retry(wait=wait_fixed(0.05), stop=stop_after_delay(120))
            child = wait(lambda: int((workspace / "pid").read_text()))()
        finally:
            step.terminate()

    assert step.returncode == 128 + signal.SIGTERM
    assert gone(child)
    assert list(temporary.iterdir()) == []


@pytest.fixture
def contained(project):
    """The project as in the image: the step is root, and any user can reach Python and the workspace."""
    python = shutil.which(f"python3.{sys.version_info.minor}", path=os.defpath)
    if os.geteuid() or not python:
        pytest.skip("needs root, and a system Python of this version")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        subprocess.run([python, "-m", "venv", "--without-pip", folder / "venv"], check=True)
        [packages] = folder.glob("venv/lib/*/site-packages")
        (packages / "tested.pth").write_text(f"{Path(pytest.__file__).parents[1]}\n{ROOT}\n")
        yield replace(project, folder=folder, python=str(folder / "venv/bin/python"))


@pytest.mark.parametrize(("owner", "child"), [(RUNNER, RUNNER), (0, 65534)])
def test_in_the_container_the_suite_is_not_root_and_root_leaves_nothing(contained, owner, child):
    checks = [
        f'test "$(id -u):$(id -G)" = {child}:65534',
        "! test -r /proc/$PPID/environ",
        'touch "$HOME/writable" src/generated',
        "rm src/generated",
    ]
    contained.push(suite(" && ".join(checks)) | {"src/a.cl": ""})
    push = contained.push()
    workspace = contained.check_out(push.sha)
    for path in [workspace, *workspace.rglob("*")]:
        os.chown(path, owner, owner)
    before = state(workspace / ".git")
    image = {"KERNELWATCH_CONTAINER": "1", "HOME": str(contained.folder / "absent")}

    ended = contained.run(push, {"budget": "0.1"}, workspace=workspace, env=image)

    assert ended.status == 0, ended.log
    assert ended.comparisons["idle"].get("reason") is None
    assert ended.comparisons["idle"]["method"] == "paired"
    assert {path.stat().st_uid for path in workspace.rglob("*")} == {owner}
    assert state(workspace / ".git") == before
    assert git(workspace, "-c", "safe.directory=*", "ls-files", "--others", "--exclude-standard") == ""


def test_on_the_host_a_child_of_the_same_user_cannot_read_the_steps_environment(contained):
    push = contained.push(suite("id -u > user; cat /proc/$PPID/environ > seen; true"))
    workspace = contained.check_out(push.sha)
    variables = contained.environment(
        push, {"mode": "measure", "compare": "history", "budget": 0.1}, workspace
    )
    for path in contained.folder.rglob("*"):
        os.chown(path, RUNNER, RUNNER, follow_symlinks=False)
    variables |= {"PATH": os.defpath, "HOME": str(workspace), "KERNELWATCH_LOCK_DIR": str(workspace)}

    subprocess.run(contained.entrypoint, env=variables, cwd=workspace, user=RUNNER, check=True)

    assert (workspace / "user").read_text() == f"{RUNNER}\n"
    assert (workspace / "seen").read_text() == ""
