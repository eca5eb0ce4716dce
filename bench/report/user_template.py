"""A user's own template is a program, so it gets a process of its own: no token, and a time limit."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from bench.compact_json import dump
from bench.errors import InputError
from bench.processes import Launcher, describe_exit, import_path

MAX_TEMPLATE_BYTES = 2**20
MAX_SECONDS = 20


def user_template_output(path: Path, values: Mapping[str, object], limit: int) -> bytes:
    """All of the output, or else a start of it that is longer than `limit`."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_TEMPLATE_BYTES:
            raise InputError(f"{path}: a template must be a file of at most 1 MiB")
        source = path.read_text(encoding="utf-8-sig")
        done = subprocess.run(
            [sys.executable, "-s", "-P", "-m", "bench.report.sandbox"],
            input=dump({"name": str(path), "source": source, "values": values, "limit": limit}),
            env=Launcher().environment() | {"PYTHONPATH": os.pathsep.join(import_path()), "PYTHONUTF8": "1"},
            capture_output=True,
            timeout=MAX_SECONDS,
        )
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: cannot read the template: {error}") from error
    except subprocess.TimeoutExpired:
        raise InputError(f"{path}: the template did not finish within {MAX_SECONDS} s") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise InputError(said or f"{path}: the template ended with {describe_exit(done.returncode)}")
    return done.stdout
