"""Kernelwatch as pip installs it: away from the checkout, with nothing but its declared dependencies."""

import json
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support.repositories import git

ROOT = Path(__file__).parents[2]


def call(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(autouse=True)
def _in_a_checkout():
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    call(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path, cwd=ROOT)
    with ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert set(wheel.namelist()) >= set(git(ROOT, "ls-files", "bench").splitlines())


def test_a_copy_installed_from_git_runs_draws_and_analyses_a_built_in_kernel(tmp_path):
    call(sys.executable, "-m", "venv", "environment", cwd=tmp_path)
    programs = tmp_path / "environment" / "bin"
    call(programs / "pip", "install", "--no-compile", f"git+{ROOT.as_uri()}", cwd=tmp_path)
    # Workers write no bytecode, and would each compile NumPy again.
    call(
        programs / "python",
        "-c",
        "import bench.backends.opencl.device, bench.backends.kernel.trial, numpy.random",
        cwd=tmp_path,
    )

    options = ["--filter", "^reduce", "--budget", "0.01", "--no-peak"]
    options += ["--json", "results.json", "--html", "report.html"]
    call(programs / "kernelwatch", "run", "builtin:quick", *options, cwd=tmp_path)

    results = json.loads((tmp_path / "results.json").read_bytes())["results"]
    assert {(result["status"], result["checked"]) for result in results} == {("ok", True)}
    assert results[0]["name"] in (tmp_path / "report.html").read_text(encoding="utf-8")
    # OpenCL kernels are analysed without the extra `cuda`.
    call(programs / "kernelwatch", "check", "builtin:quick", "--filter", r"^add\[n=16384", cwd=tmp_path)
