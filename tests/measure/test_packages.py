"""Real pip, offline, on wheels that the tests make."""

import json
import sys
import zipfile

import pytest

from bench.errors import InputError
from bench.measure.job import Job
from bench.measure.packages import install_packages
from bench.measure.session import run_suite
from bench.model import Status
from bench.processes import Launcher


@pytest.fixture(autouse=True)
def wheels(tmp_path, monkeypatch):
    pytest.importorskip("pip")
    for name in ("alpha", "beta", "gamma"):
        with zipfile.ZipFile(tmp_path / f"{name}-1.0-py3-none-any.whl", "w") as wheel:
            info = f"{name}-1.0.dist-info"
            wheel.writestr(f"{name}.py", "def main(): pass")
            wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{info}/entry_points.txt", f"[console_scripts]\n{name}-tool = {name}:main\n")
            wheel.writestr(f"{info}/RECORD", "")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.chdir(tmp_path)


def test_children_get_the_packages_and_their_commands(tmp_path):
    (tmp_path / "more packages.txt").write_text("gamma")
    (tmp_path / "pip.py").write_text("raise SystemExit('the repository has a pip.py of its own')")
    wanted = "alpha >= 1.0  # for hooks\r\nabsent; python_version < '3'\n\nbeta==1.0 -r 'more packages.txt'"
    launcher = install_packages(wanted, tmp_path / "packages", Launcher())
    command = f"alpha-tool && {sys.executable} -c 'import beta, gamma'"
    (tmp_path / "suite.yml").write_text(json.dumps({"benchmarks": {"case": {"command": command}}}))
    [result] = run_suite(Job("suite.yml", budget=0.01, launcher=launcher))[0].results
    assert result.status is Status.OK, result.message


def test_an_unknown_package_is_named_and_pip_never_sees_the_token(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "the-token")
    (tmp_path / "wanted.txt").write_text("--find-links ./${GITHUB_TOKEN}\nabsent")
    with pytest.raises(InputError, match="No matching distribution found for absent") as caught:
        install_packages("-r wanted.txt", tmp_path / "packages", Launcher())
    assert "${GITHUB_TOKEN}" in str(caught.value)


def test_nothing_is_installed_for_an_empty_or_broken_list(tmp_path):
    assert install_packages(" \n# none\n", tmp_path / "packages", Launcher()) == Launcher()
    with pytest.raises(InputError, match="No closing quotation"):
        install_packages("'alpha", tmp_path / "packages", Launcher())
    assert not (tmp_path / "packages").exists()
