"""Install Kernelwatch into an environment of its own, and name that environment's Python in an output."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# These would send the packages somewhere else, or let the job's own stand in for ours.
_REDIRECTS = ("PIP_TARGET", "PIP_PREFIX", "PIP_USER", "PIP_ROOT", "PIP_CONSTRAINT", "PIP_PYTHON")
_PYTHON = "python.exe" if os.name == "nt" else "python"
_FOR_KERNELS = re.compile(r"cuda-|nvidia-(?!ml-py)")
"""NVIDIA's compilers, for CUDA, the forecast and the sanitiser. They are most of the download."""
_NOT_A_PLAIN_COMMAND = re.compile(rb"\b(source|python|trace)['\"]?\s*:")


def place(environment: Path, name: str) -> Path:
    return Path(sysconfig.get_path(name, "venv", {"base": str(environment), "platbase": str(environment)}))


def requirements(*, kernels: bool) -> str:
    locked = (ROOT / "requirements" / "runtime.txt").read_text(encoding="utf-8")
    entries = re.split(r"^(?=\w)", locked, flags=re.MULTILINE)
    return "".join(entry for entry in entries if kernels or not _FOR_KERNELS.match(entry))


def may_run_kernels(inputs: Mapping[str, str]) -> bool:
    """YAML cannot be parsed yet, so any suite that is not plainly one of commands counts."""
    if inputs.get("KERNELWATCH_MODE") == "report" or inputs.get("KERNELWATCH_OUTPUT_FILE_PATH"):
        return False
    suite = Path(inputs.get("KERNELWATCH_SUITE") or "kernelwatch.yml")
    if inputs.get("KERNELWATCH_BENCH_ON") or not suite.is_file():
        return True
    text = suite.read_bytes()
    return b"command" not in text or bool(_NOT_A_PLAIN_COMMAND.search(text))


def create(environment: Path, python: Path) -> None:
    venv.create(environment, clear=True, with_pip=True, symlinks=os.name != "nt")
    # A copy needs no build back end, which would be one more download and not a locked one.
    package = shutil.copytree(ROOT / "bench", place(environment, "purelib") / "bench")
    subprocess.run([python, "-I", "-m", "compileall", "-q", package], check=True)


def install(wanted: str, record: Path, python: Path) -> None:
    """`record` lists what is installed, so that a later step of the job adds only what it lacks."""
    pending = record.with_suffix(".pending")
    pending.write_text(wanted, encoding="utf-8")
    pip = ["pip", "install", "--quiet", "--disable-pip-version-check", "--require-hashes", "--no-deps", "-r"]
    kept = {name: value for name, value in os.environ.items() if name not in _REDIRECTS}
    subprocess.run([python, "-I", "-m", *pip, pending], env=kept, check=True)
    pending.replace(record)


def main() -> int:
    version = hashlib.sha256(bytes(ROOT)).hexdigest()[:10]
    environment = Path(os.environ["RUNNER_TEMP"]) / f"kernelwatch-{version}"
    python, record = place(environment, "scripts") / _PYTHON, environment / "installed.txt"
    wanted = requirements(kernels=may_run_kernels(os.environ))
    try:
        if not record.exists():
            create(environment, python)
        if not record.exists() or len(record.read_text(encoding="utf-8")) < len(wanted):
            install(wanted, record, python)
    except (subprocess.CalledProcessError, OSError) as error:
        print(error)
        print("::error title=Kernelwatch::Its Python packages could not be installed; the log says why.")
        return 3
    with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as outputs:
        print(f"python={python.as_posix()}", file=outputs)
    return 0


if __name__ == "__main__":
    sys.exit(main())
