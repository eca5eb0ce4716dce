import re
import subprocess
import sys

import pytest
import yaml

from bench.ci.github.frontend import Outputs
from bench.ci.github.inputs import DROP_IN_DEFAULTS, NAMES, read_inputs, variable
from bench.errors import InputError
from tests.support.workflow_job import ROOT

CONTAINER, HOST = (yaml.safe_load((ROOT / path).read_bytes()) for path in ("action.yml", "host/action.yml"))
OLD_STEP = {"tool": "go", "output-file-path": "out.txt"}


def read(given):
    return read_inputs({variable(name): value for name, value in given.items()})


def test_action_yml_declares_every_input_with_its_default():
    defaults = {name: declared.get("default", "") for name, declared in CONTAINER["inputs"].items()}

    assert tuple(defaults) == NAMES
    assert defaults.pop("github-token") == "${{ github.token }}"
    assert read(defaults).model_dump() == read({}).model_dump()
    # A default there would reach us as if the user had given it.
    assert not any(defaults[name] for name in DROP_IN_DEFAULTS)
    assert CONTAINER["outputs"].keys() == Outputs().by_name().keys()


def test_the_host_action_maps_the_same_inputs_and_outputs():
    install, action = HOST["runs"]["steps"]
    mapped = {name: value for name, value in action["env"].items() if name.startswith("INPUT_")}

    assert HOST["inputs"] == CONTAINER["inputs"]
    assert mapped == {variable(name): f"${{{{ inputs.{name} }}}}" for name in NAMES}
    assert HOST["outputs"] == {
        name: output | {"value": f"${{{{ steps.{action['id']}.outputs.{name} }}}}"}
        for name, output in CONTAINER["outputs"].items()
    }
    assert "${{" not in install["run"] + action["run"]


def test_windows_bash_is_told_to_leave_every_input_alone():
    environment = HOST["runs"]["steps"][-1]["env"]
    prefixes = tuple(environment["MSYS2_ENV_CONV_EXCL"].split(";"))

    assert all(variable(name).startswith(prefixes) for name in NAMES)
    assert not "PATH".startswith(prefixes)


def test_the_host_action_and_the_references_are_current():
    check = subprocess.run(
        [sys.executable, ROOT / "scripts/write-references", "--check"], capture_output=True, text=True
    )

    assert (check.returncode, check.stdout, check.stderr) == (0, "", "")


def test_the_manual_has_the_old_actions_defaults():
    page = (ROOT / "docs/how-to/switch.md").read_text(encoding="utf-8").partition("\n### ")[0]

    assert dict(re.findall(r"^\| `([\w-]+)` \| `([^`]+)` \|$", page, re.MULTILINE)) == DROP_IN_DEFAULTS


def test_only_a_step_written_for_the_old_action_gets_its_defaults():
    old, ours = read(OLD_STEP), read({"output-file-path": "out.txt"})

    assert (old.alert_threshold, old.auto_push, old.comment_always, old.summary_always) == (
        2,
        False,
        False,
        False,
    )
    assert (ours.alert_threshold, ours.auto_push, ours.comment_always, ours.summary_always) == (
        None,
        True,
        None,
        True,
    )
    assert read(OLD_STEP | {"alert-threshold": "150%"}).alert_threshold == 1.5


def test_lists_take_commas_and_lines_but_paths_only_lines():
    inputs = read({"expected-testbeds": "a, b\r\nc,\n", "output-file-path": "x,1.csv\n\n  y/*.json\n"})
    assert (inputs.expected_testbeds, inputs.output_file_path) == (("a", "b", "c"), ("x,1.csv", "y/*.json"))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"auto-push": "yes"}, "input 'auto-push' is 'yes': should be 'true' or 'false'"),
        ({"alert-threshold": "1.5"}, "input 'alert-threshold' is '1.5'.*such as 150%"),
        ({"alert-threshold": "150%", "fail-threshold": "120%"}, "may not be below"),
        ({"mode": "repot"}, "'full', 'measure' or 'report'"),
        ({"shard": "3/2"}, "input 'shard'"),
        ({"budget": "nan"}, "input 'budget'"),
        ({"filter": "("}, "input 'filter'.*regular expression"),
        ({"tolerance": "2"}, "such as 2%"),
        ({"max-items-in-chart": "0"}, "greater than or equal to 1"),
        ({"alert-comment-cc-users": "@ada, bob"}, "starting with @"),
        (OLD_STEP | {"tool": "pytst"}, "did you mean 'pytest'"),
        (OLD_STEP | {"suite": "a.yml"}, "not both"),
        (OLD_STEP | {"compare": "paired"}, "needs a 'suite'"),
        (OLD_STEP | {"external-data-json-path": "a.json", "auto-push": "true"}, "not a branch"),
        ({"tool": "go"}, "'tool' needs 'output-file-path'"),
    ],
)
def test_a_bad_input_is_named_with_its_cause(given, message):
    with pytest.raises(InputError, match=message):
        read(given)
