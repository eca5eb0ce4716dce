"""Every workflow that a user may copy, from examples/ or from a code block in the manual."""

import re
import shutil
import subprocess
import textwrap

import pytest
import yaml

from tests.support.repositories import git, write
from tests.support.workflow_job import ROOT

CONFIG = "self-hosted-runner:\n  labels: ['*']\n"


def completed(block):
    """A code block's workflow, with a frame around it where it shows only jobs or steps."""
    shown = yaml.safe_load(block)
    if isinstance(shown, list):
        shown = {"steps": shown}
    elif "uses" in shown:
        shown = {"steps": [shown]}
    if "steps" in shown:
        shown = {"job": {"runs-on": "ubuntu-latest"} | shown}
    if "jobs" not in shown:
        shown = {"jobs": shown}
    # YAML 1.1 reads the key `on` as true.
    return yaml.safe_dump({"on": shown.pop(True, "push")} | shown)


def examples():
    files = (ROOT / "examples").rglob("*.yml")
    texts = {f"examples-{path.stem}": path.read_text(encoding="utf-8") for path in files}
    return {name: text for name, text in texts.items() if re.search(r"^jobs:", text, re.MULTILINE)}


def code_blocks():
    found = {}
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))):
        text = page.read_text(encoding="utf-8")
        for block in re.finditer(r"^ *```ya?ml\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL):
            if "uses:" in block[1]:
                line = text.count("\n", 0, block.start()) + 1
                found[f"{page.stem}-line-{line}"] = completed(textwrap.dedent(block[1]))
    return found


@pytest.fixture
def lint(tmp_path):
    """actionlint checks `with:` only against a local action, so ours is made one."""
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not on PATH")
    git(tmp_path, "init", "--quiet")
    actions = {name: (ROOT / name).read_text(encoding="utf-8") for name in ("action.yml", "host/action.yml")}
    write(tmp_path, actions | {"Dockerfile": "", ".github/actionlint.yaml": CONFIG})

    def complaints(workflows):
        for name, text in workflows.items():
            local = re.sub(r"uses: OWNER/kernelwatch/?(host)?@v1", r"uses: ./\1", text)
            assert "uses: OWNER/" not in local, name
            write(tmp_path, {f".github/workflows/{name}.yml": local})
        done = subprocess.run(["actionlint", "-oneline"], cwd=tmp_path, capture_output=True, text=True)
        return (done.stdout + done.stderr).splitlines()

    return complaints


def test_the_examples_pass_actionlint(lint):
    assert lint(examples()) == []


def test_the_manuals_workflows_pass_actionlint(lint):
    assert lint(code_blocks()) == []


@pytest.mark.parametrize("action", ["OWNER/kernelwatch@v1", "OWNER/kernelwatch/host@v1"])
def test_a_misspelt_input_would_be_caught(lint, action):
    [complaint] = lint({"bad": completed(f"- uses: {action}\n  with: {{suit: a.yml}}")})
    assert 'input "suit" is not defined' in complaint


def test_no_checkout_keeps_its_credentials_and_every_example_names_its_permissions():
    for name, text in (examples() | code_blocks()).items():
        workflow = yaml.safe_load(text)
        assert "permissions" in workflow or name not in examples(), name
        for step in (step for job in workflow["jobs"].values() for step in job.get("steps", [])):
            if step.get("uses", "").startswith("actions/checkout@"):
                assert step.get("with", {}).get("persist-credentials") is False, name
