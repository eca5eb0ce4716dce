"""What real cards and other projects' kernels have shown."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from bench.suite.datatypes import DataType
from tests.support.suites import times


def test_a_driver_that_is_named_twice_lists_its_device_once(tmp_path, kernelwatch):
    pocl = next(Path("/etc/OpenCL/vendors").glob("*pocl*.icd"))
    for name in ("one.icd", "two.icd"):
        shutil.copy(pocl, tmp_path / name)
    done = kernelwatch("devices", env={"OCL_ICD_VENDORS": str(tmp_path)})
    assert done.stdout.count("opencl:") == 1


def test_a_structs_other_fields_are_zero_but_an_unknown_one_is_refused():
    struct = DataType(np.dtype([("boxes", "i8"), ("cores", "i4")]))
    assert struct.pack({"boxes": 8}).tolist() == (8, 0)
    with pytest.raises(ValueError, match="among boxes, cores"):
        struct.pack({"box": 8})


def test_a_kernel_and_its_arguments_may_share_names_with_opencls_functions(tmp_path):
    files = {
        "step.cl": "kernel void step(global int *dot, int length) { dot[0] = length; }",
        "kernelwatch.yml": """
            benchmarks:
              step:
                source: step.cl
                kernel: step
                global: 1
                args: {dot: {shape: 1}, length: 7}
                expect: {dot: 7}
        """,
    }
    result = times(tmp_path, files, most_rounds=1)["step"]
    assert (result.status, result.checked) == ("ok", True)
