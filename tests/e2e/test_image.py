"""The shipped image against a real Gitea: a push, then a pull request that goes through three states."""

from bench.history.source import stream_source

SUITE = """
version: 1
hooks: hooks.py
benchmarks:
  chain:
    source: chain.cl
    kernel: chain
    params: {n: 4096}
    global: n
    local: 64
    args:
      scale: 1.0
      x: {type: float, shape: n, init: uniform}
      y: {type: float, shape: n}
    expect:
      y: {call: reference}
"""

HOOKS = """
import os

def reference(x):
    assert os.getuid() != 0 and os.getgid() != 0, "hooks run as root"
    assert not [name for name in os.environ if "TOKEN" in name], "hooks see a token"
    return x
"""

SHADOW = "raise SystemExit('a module of the user\\'s was imported in place of ours')"


def kernel(rounds, result="value"):
    source = f"""
        __kernel void chain(float scale, __global const float *x, __global float *y) {{
            float value = x[get_global_id(0)];
            for (int round = 0; round < {rounds}; round++) value *= scale;
            y[get_global_id(0)] = {result};
        }}
    """
    return {"chain.cl": source}


FILES = {"kernelwatch.yml": SUITE, "hooks.py": HOOKS, "numpy.py": SHADOW, "bench/__init__.py": SHADOW}
INPUTS = {"suite": "kernelwatch.yml", "fail-on-alert": "true"}


def test_a_push_is_stored_and_a_pull_request_keeps_one_true_comment(container, project, gitea):
    push = project.push(FILES | kernel(300))
    first = container.step(project, push, INPUTS)
    assert (first.status, first.outputs["verdict"]) == (0, "new"), first.log
    assert "chain" in first.summary
    pages = project.pages() / "dev/bench"
    assert (pages / "index.html").is_file()
    (run,) = list(stream_source(pages))
    assert (run.commit.sha, run.results[0].name, run.results[0].checked) == (push.sha, "chain", True)
    assert project.token not in repr(run)

    proposal = project.propose(kernel(900))
    number = gitea.open_pull_request(project.name, "topic")["number"]
    slower = container.step(project, proposal, INPUTS)
    assert (slower.status, slower.outputs["verdict"]) == (1, "slower"), slower.log
    assert slower.comparisons["chain"]["method"] == "paired"
    assert slower.comparisons["chain"]["ratio"] > 1.5
    (comment,) = gitea.comments(project.name, number)
    assert "slower" in comment["body"]
    assert "chain" in comment["body"]

    mended = container.step(project, project.propose(kernel(300)), INPUTS)
    assert (mended.status, mended.outputs["verdict"]) == (0, "unchanged"), mended.log
    (edited,) = gitea.comments(project.name, number)
    assert edited["id"] == comment["id"]
    assert edited["body"] != comment["body"]

    wrong = container.step(project, project.propose(kernel(300, "value + 1")), INPUTS)
    assert (wrong.status, wrong.outputs["verdict"]) == (1, "failed"), wrong.log
    assert [(result["status"], result.get("value")) for result in wrong.document["results"]] == [
        ("wrong", None)
    ]
    (edited,) = gitea.comments(project.name, number)
    assert "wrong" in edited["body"]

    assert project.stored() == [run]


def test_extra_packages_reach_hooks_and_commands(container, project):
    files = {
        "hooks.py": "import six\n" + HOOKS,
        "kernelwatch.yml": SUITE
        + "  program:\n    command: python -P -c 'import os, six; assert os.getuid()'\n",
    }
    push = project.push(FILES | kernel(1) | files)
    ended = container.step(project, push, INPUTS | {"extra-packages": "six"})
    assert ended.status == 0, ended.log
    statuses = {result["name"]: result["status"] for result in ended.document["results"]}
    assert statuses == {"chain": "ok", "program": "ok"}
