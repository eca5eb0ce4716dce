"""The interceptor under the loader that pyopencl's wheel brings."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bench.backends.interceptor.library import Interceptor
from bench.backends.interceptor.records import Recording

PROGRAM = """
import os, sys
from concurrent.futures import ThreadPoolExecutor
import pyopencl as cl
os.environ["PYOPENCL_HOME"] = sys.argv[1]
context = cl.create_some_context(False)
program = cl.Program(context, "kernel void one(global int *x) { *x = 1; }").build()
def launch(_):
    queue, kernel, out = cl.CommandQueue(context), cl.Kernel(program, "one"), cl.Buffer(context, 0, 4)
    kernel.set_arg(0, out)
    for _ in range(50):
        cl.enqueue_nd_range_kernel(queue, kernel, (1,), None)
    queue.finish()
list(ThreadPoolExecutor(4).map(launch, range(4)))
print(len(cl.get_platforms()))
"""


@pytest.mark.parametrize("place", ["vendors", ".libs"], ids=["the system's driver", "a driver in the wheel"])
def test_every_launch_of_several_threads_is_seen_once(tmp_path, place):
    for folder in ("vendors", ".libs"):
        (tmp_path / folder).mkdir()
    shutil.copy(next(Path("/etc/OpenCL/vendors").glob("pocl*.icd")), tmp_path / place)
    recording, environment = Recording(tmp_path), os.environ | {"OCL_ICD_VENDORS": str(tmp_path / "vendors")}
    environment |= Interceptor(tmp_path / "library").variables(recording, environment)

    assert subprocess.check_output([sys.executable, "-c", PROGRAM, tmp_path], env=environment) == b"1\n"
    assert [record.kernel for record in recording.records()] == ["one"] * 200
