"""Which commit a suite is run beside. What the engine then makes of the two is tested with the engine."""

import zipfile
from dataclasses import replace

import pytest

from tests.support.repositories import git
from tests.support.workflow_job import ROOT, Trigger

# The program prints the time that its own tree holds, so a ratio shows which commits were run.
SUITE = """
version: 1
benchmarks:
  sort:
    command: printf 'name,value,unit\\nsort,%s,ms\\n' $(cat time) > {output}
    tool: csv
"""
QUICK = {"budget": "0.1"}


def base_of(ended):
    assert ended.status == 0, ended.log
    return ended.document["runs"][0].get("base", {}).get("sha")


def ratio(ended):
    [comparison] = ended.document["comparisons"]
    return round(comparison["ratio"], 6)


@pytest.fixture
def first(project):
    return project.push({"kernelwatch.yml": SUITE, "time": "10"})


def test_a_push_is_paired_with_the_last_stored_ancestor(project, first):
    alone = project.run(first, QUICK)
    project.push({"time": "20"})
    paired = project.run(project.push({"time": "30"}), QUICK)

    assert base_of(alone) is None
    assert "not side by side with the base: no earlier commit was measured" in alone.summary
    assert (base_of(paired), ratio(paired)) == (first.sha, 3)
    assert project.stored()[-1].base.sha == first.sha


def test_with_nothing_stored_a_push_is_paired_with_the_tip_before_it(project, first):
    assert base_of(project.run(project.push({"time": "20"}), QUICK | {"mode": "measure"})) == first.sha


def test_a_pull_request_checked_out_at_its_head_is_paired_with_its_merge_base(project, propose, first):
    propose({"note": "a"})
    project.push({"time": "1"})
    pull = propose({"note": "b"})

    ended = project.run(pull, QUICK, workspace=project.check_out(pull.payload["pull_request"]["head"]["sha"]))

    assert (base_of(ended), ratio(ended)) == (first.sha, 1)


def test_a_queue_entry_is_paired_with_the_queues_base_and_can_take_its_suite(project, first):
    entry = project.push({"time": "20", "kernelwatch.yml": "not a suite"}, "gh-readonly-queue/main/pr-1-abc")
    group = {"merge_group": {"base_sha": first.sha, "base_ref": "refs/heads/main"}}

    ended = project.run(Trigger("merge_group", entry.ref, entry.sha, group), QUICK | {"bench-on": "base"})

    assert (base_of(ended), ratio(ended)) == (first.sha, 2)
    assert project.pages() is None


def test_compare_paired_fails_without_a_base_but_keeps_the_measurement(project, first):
    ended = project.run(replace(first, payload={"before": "e" * 40}), QUICK | {"compare": "paired"})

    assert ended.status == 3
    assert "could not fetch" in ended.summary
    assert len(project.stored()) == 1


def test_a_wrong_kernel_is_reported_as_wrong(project, github, propose):
    files = {path: (ROOT / "examples" / path).read_text() for path in ("kernelwatch.yml", "kernels/saxpy.cl")}
    suite = files["kernelwatch.yml"].partition("    work:")[0].replace("[2**18, 2**22]", "[1024]")
    base = project.push(files | {"kernelwatch.yml": suite})
    wrong = files["kernels/saxpy.cl"].replace("+ y[i]", "- y[i]")

    ended = project.run(propose({"kernels/saxpy.cl": wrong}), QUICK)

    assert (ended.status, ended.outputs["verdict"]) == (1, "failed"), ended.log
    assert "gave wrong results" in github.comments[0]["body"]
    assert base.sha[:7] in github.comments[0]["body"]
    assert git(ended.workspace, "status", "--porcelain") == ""


def test_a_manual_run_of_another_commit_is_not_stored_as_the_tip(project, first):
    other = project.push({"time": "20"}, "topic")
    manual = Trigger("workflow_dispatch", first.ref, first.sha)

    ended = project.run(manual, QUICK, workspace=project.check_out(other.sha))

    assert (ended.status, ended.document["runs"][0]["commit"]["sha"]) == (0, other.sha)
    assert project.pages() is None


def test_a_pull_request_that_only_bumps_a_dependency_is_seen(project, propose, tmp_path):
    for version in (1, 3):
        with zipfile.ZipFile(tmp_path / f"timer-{version}-py3-none-any.whl", "w") as wheel:
            about = f"timer-{version}.dist-info"
            wheel.writestr("timer.py", f"print({version})")
            wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: timer\nVersion: {version}\n")
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            wheel.writestr(f"{about}/RECORD", "")
    suite = SUITE.replace("cat time", f"{project.python} -m timer")
    project.push({"kernelwatch.yml": suite, "requirements.txt": "timer==1"})
    packages = {"extra-packages": f"--no-index --find-links {tmp_path} -r requirements.txt"}

    ended = project.run(propose({"requirements.txt": "timer==3"}), QUICK | packages)

    assert (ended.status, ratio(ended)) == (0, 3), ended.log
