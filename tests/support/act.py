"""Workflows run by act on this machine, against Gitea."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping

import pytest
import yaml

from tests.support.repositories import write
from tests.support.workflow_job import ROOT, Project, Trigger

needs_act = pytest.mark.skipif(not shutil.which("act"), reason="act is not on PATH")

# act's own stand-in leaves out .git, without which nothing is paired.
_CHECKOUT = """
inputs: {persist-credentials: {}}
runs:
  using: composite
  steps:
    - shell: bash
      run: cp -a "$CHECKED_OUT/." .
"""
# Like the real one, it puts first on PATH a Python that has pip and nothing else.
_SETUP_PYTHON = """
inputs: {python-version: {}}
runs:
  using: composite
  steps:
    - shell: bash
      run: '"$BASE_PYTHON" -m venv "$RUNNER_TEMP/python" && echo "$RUNNER_TEMP/python/bin" >> "$GITHUB_PATH"'
"""


def _container_action() -> str:
    """act needs Docker for the real one. This gives the same inputs to its entrypoint, on the host."""
    action = yaml.safe_load((ROOT / "host/action.yml").read_bytes())
    step = action["runs"]["steps"][-1]
    step["env"]["KERNELWATCH_HOST_PYTHON"] = sys.executable
    step["run"] = 'exec "$KERNELWATCH_HOST_PYTHON" -I "$GITHUB_ACTION_PATH/entrypoint.py"'
    action["runs"]["steps"] = [step]
    return yaml.safe_dump(action)


def act(project: Project, trigger: Trigger, workflow: str, job: str, env: Mapping[str, object] | None = None):
    """Run one job as it is written. The result's `stdout` is the whole log."""
    folder = project.empty_workspace()
    for part in ("bench", "host", "requirements"):
        shutil.copytree(ROOT / part, folder / "kernelwatch" / part)
    shutil.copy(ROOT / "entrypoint.py", folder / "kernelwatch")
    event = {"repository": {"default_branch": "main"}, "ref": trigger.ref} | trigger.payload
    write(folder, {"event.json": json.dumps(event), "workflow.yml": workflow})
    actions = {
        "actions/checkout@v7": ("checkout", _CHECKOUT),
        "actions/setup-python@v6": ("setup-python", _SETUP_PYTHON),
        "OWNER/kernelwatch@v1": ("kernelwatch", _container_action()),
    }
    write(folder, {f"{place}/action.yml": text for place, text in actions.values()})
    checkout = project.check_out(trigger.sha)
    variables = {
        "GITHUB_SERVER_URL": project.server_url,
        "GITHUB_API_URL": project.api_url,
        "GITHUB_REPOSITORY": project.name,
        "GITHUB_REF": trigger.ref,
        "CHECKED_OUT": checkout,
        "BASE_PYTHON": sys.executable,
        **(env or {}),
    }
    return subprocess.run(
        [
            *("act", trigger.name, "--eventpath", folder / "event.json"),
            *("--workflows", folder / "workflow.yml", "--job", job),
            *(f"--platform={label}=-self-hosted" for label in ("ubuntu-latest", "self-hosted")),
            *(f"--local-repository={name}={folder / place}" for name, (place, _) in actions.items()),
            *(
                "--container-daemon-socket",
                "-",
                "--action-offline-mode",
                "--no-cache-server",
                "--no-skip-checkout",
            ),
            *("--action-cache-path", folder / "act", "--secret", f"GITHUB_TOKEN={project.token}"),
            *(f"--env={key}={value}" for key, value in variables.items()),
        ],
        cwd=checkout,
        env=os.environ | {"ACT_DISABLE_VERSION_CHECK": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1200,
    )
