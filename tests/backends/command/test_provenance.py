"""Each side's code prints its own cost, 1 in the base and 2 in head. A ratio of 1 is head against itself."""

import json
import os
import shutil
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from bench.measure.relocation import Relocation
from bench.model import Verdict
from tests.support.repositories import write

REPORT = '[{"name": "cost", "unit": "s", "value": %s}]'
BENCHMARK = f"import solver.core\nprint('{REPORT}' % solver.core.COST)\n"
FINDER = """
import sys, importlib.machinery, importlib.util
class Finder:
    def find_spec(name, path=None, target=None):
        if name == "solver":
            return importlib.util.spec_from_file_location(name, {folder!r} + "/__init__.py")
sys.meta_path.append(Finder)
"""


def judge(trees, command, **options):
    [comparison] = trees.compare(trees.program(command, tool="customSmallerIsBetter", **options)).comparisons
    return comparison


def project(trees, package):
    for folder, cost in ((trees.base, 1), (trees.head, 2)):
        files = {f"{package}/__init__.py": "", f"{package}/core.py": f"COST = {cost}"}
        write(folder, files | {"benchmarks/run.py": BENCHMARK})


def scripts(trees, path):
    for folder, cost in ((trees.base, 1), (trees.head, 2)):
        write(folder, {path: f"#!/bin/sh\necho '{REPORT % cost}'"}).joinpath(path).chmod(0o755)


@pytest.fixture
def site(trees, monkeypatch):
    """The site-packages of an active virtual environment inside the checkout, as uv makes it."""
    folder = trees.head / ".venv"
    venv.create(folder, symlinks=True)
    monkeypatch.setenv("PATH", f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return Path(sysconfig.get_path("purelib", "venv", {"base": folder}))


@pytest.mark.parametrize("package", ["solver", "src/solver"])
@pytest.mark.parametrize("style", ["pth", "finder", "links"])
def test_an_editable_install_of_head_serves_the_base_its_own_code(trees, site, package, style):
    project(trees, package)
    source = trees.head / package
    if style == "pth":
        write(site, {"solver.pth": str(source.parent)})
    elif style == "finder":
        write(site, {"solver.pth": "import finder", "finder.py": FINDER.format(folder=str(source))})
    else:
        links = trees.head / "build" / "editable"
        shutil.copytree(source, links / "solver", copy_function=os.symlink)
        write(site, {"solver.pth": str(links)})
    assert judge(trees, "python benchmarks/run.py").ratio == pytest.approx(2)
    assert not list(trees.head.rglob("*.pyc"))


def test_a_namespace_package_and_the_installations_own_customisation_survive(
    trees, site, tmp_path, monkeypatch
):
    project(trees, "src/solver")
    for folder in (trees.head, trees.base):
        (folder / "src/solver/__init__.py").unlink()
    write(site, {"solver.pth": str(trees.head / "src")})
    write(tmp_path, {"own/sitecustomize.py": "import builtins; builtins.customised = 1"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "own"))
    assert judge(trees, "python -c customised && python benchmarks/run.py").ratio == pytest.approx(2)


def test_a_package_that_only_head_has_is_not_lent_to_the_base(trees, site):
    project(trees, "src/solver")
    shutil.rmtree(trees.base / "src")
    write(site, {"solver.pth": str(trees.head / "src")})
    comparison = judge(trees, "python benchmarks/run.py")
    assert comparison.verdict is Verdict.INCOMPARABLE
    assert "No module named 'solver'" in comparison.reason


def test_a_plain_install_of_head_is_incomparable(trees, site):
    project(trees, "src/solver")
    shutil.copytree(trees.head / "src/solver", site / "solver")
    metadata = {
        "METADATA": "Name: solver",
        "RECORD": "solver/__init__.py,,\nsolver/core.py,,",
        "direct_url.json": json.dumps({"url": trees.head.as_uri(), "dir_info": {}}),
    }
    write(site / "solver-1.dist-info", metadata)
    comparison = judge(trees, "python benchmarks/run.py")
    assert comparison.verdict is Verdict.INCOMPARABLE
    assert "a copy of head's 'solver'" in comparison.reason


def test_each_side_compiles_in_its_first_run_and_never_in_a_timed_one(trees, site):
    note = "import importlib.util, os\n"
    note += "cache = importlib.util.cache_from_source(os.path.abspath('solver/core.py'))\n"
    note += "print(os.path.exists(cache), file=open('cached', 'a'))\n"
    project(trees, "solver")
    for folder in (trees.head, trees.base):
        write(folder, {"run.py": note + BENCHMARK})
    judge(trees, "python run.py")
    for folder in (trees.head, trees.base):
        first, *timed = (folder / "cached").read_text().split()
        assert (first, set(timed)) == ("False", {"True"})


@pytest.mark.parametrize(
    "command", ["solve", "$GITHUB_WORKSPACE/bin/solve", "$PWD/bin/solve", "HEAD/bin/solve"]
)
def test_paths_into_head_lead_the_base_into_its_own_tree(trees, tmp_path, monkeypatch, command):
    scripts(trees, "bin/solve")
    (tmp_path / "link").symlink_to(trees.head)
    monkeypatch.setenv("PATH", f"{trees.head / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path / "link"))
    monkeypatch.setenv("PWD", str(trees.head))
    assert judge(trees, command.replace("HEAD", str(trees.head))).ratio == pytest.approx(2)


def test_only_whole_paths_are_relocated(trees):
    head, base = trees.head, trees.base
    given = {
        "CFLAGS": f"-I{head}/include --root={head}",
        "PYTHONPATH": f"/lib:{head}/src:{head}-old:/mnt{head}",
    }
    assert Relocation(head, base).variables(given) == {
        "CFLAGS": f"-I{base}/include --root={base}",
        "PYTHONPATH": f"/lib:{base}/src:{head}-old:/mnt{head}",
    }


def test_an_installed_copy_of_heads_program_is_incomparable(trees, tmp_path, monkeypatch):
    scripts(trees, "bin/solve")
    shutil.copytree(trees.head / "bin", tmp_path / "installed")
    monkeypatch.setenv("PATH", f"{tmp_path / 'installed'}{os.pathsep}{os.environ['PATH']}")
    assert "looks like an installed copy of head's" in judge(trees, "solve").reason


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells which files are opened")
class TestWatched:
    def test_an_isolated_python_that_reaches_head_is_incomparable_for_every_case(self, trees, site):
        project(trees, "src/solver")
        write(site, {"solver.pth": str(trees.head / "src")})
        command = "python -I -X pycache_prefix=$PYTHONPYCACHEPREFIX benchmarks/run.py"
        run = trees.compare(*(trees.program(command, name) for name in "ab"))
        assert [comparison.reason for comparison in run.comparisons] == [
            "the base side opened head's src/solver/core.py"
        ] * 2

    @pytest.mark.parametrize(
        ("build", "command"), [(None, "../head/solve"), ("cp ../head/solve made", "./made")]
    )
    def test_any_other_way_into_head_is_incomparable(self, trees, build, command):
        scripts(trees, "solve")
        comparison = judge(trees, command, build=build)
        assert (comparison.verdict, comparison.reason) == (
            Verdict.INCOMPARABLE,
            "the base side opened head's solve",
        )

    def test_a_file_that_is_the_same_on_both_sides_may_come_from_either(self, trees):
        scripts(trees, "solve")
        for folder in (trees.head, trees.base):
            write(folder, {"input": "data"})
        assert judge(trees, "./solve < ../head/input").ratio == pytest.approx(2)

    def test_a_command_that_uses_neither_tree_is_incomparable(self, trees):
        assert "opens no file of the repository" in judge(trees, f"echo '{REPORT % 1}'").reason
