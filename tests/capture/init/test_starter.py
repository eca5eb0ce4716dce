import json
import shutil
import subprocess

import pytest
import yaml

from bench.backends.kernel.device import Kind
from bench.capture.init.guesses import guess
from bench.capture.init.signature import Signature, Slot
from tests.support.suites import SAXPY, write

KERNELS = """
    #include "types.h"
    typedef struct { float lat, lng; int bins[2]; } Place;
    // kernel void commented_out(global float *x) {}
    #if 0
    kernel void hidden(global float *x) {}
    #endif
    kernel void matvec(global const real *a, global const real *x, global real *y, int rows, int cols) {
        for (int j = 0; j < cols; j++) y[get_global_id(0)] += a[get_global_id(0) * cols + j] * x[j];
    }
    kernel __attribute__((reqd_work_group_size(8, 4, 1)))
    void tiles(global float *n, constant float *null, local float *tile, int width, int outOffset) {
        tile[get_local_id(0)] = null[0];
        vstore4((float4)tile[0], outOffset + get_global_id(1) * width + get_global_id(0), n);
    }
    kernel void places(global Place *all, Place here, Opaque settings, global void *out) {
        ((global float *)out)[get_global_id(0)] = all[get_global_id(0)].lat - here.lng + settings.gain;
    }
    kernel void copy(read_only image2d_t in, write_only image2d_t out, sampler_t how, float4 tint) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(out, at, tint * read_imagef(in, how, at));
    }
"""
HEADER = "typedef REAL real;\ntypedef struct { char tag; float gain; } Opaque;\n"


@pytest.fixture
def saxpy(tmp_path):
    return write(tmp_path, {"saxpy.cl": SAXPY})


def test_the_suite_runs_as_written_from_a_folder_of_the_repository(tmp_path, kernelwatch):
    write(tmp_path, {"my gpu/a #1.cl": KERNELS, "include/types.h": HEADER, ".git/HEAD": ""})
    arguments = "a #1.cl", "-DREAL=float", "-I", "../include", "--output", "suite.yml"
    done = kernelwatch("init", *arguments, cwd=tmp_path / "my gpu")
    assert (done.returncode, done.stderr) == (0, "")

    suite = yaml.safe_load((tmp_path / "my gpu/suite.yml").read_text())
    assert suite["types"] == {
        "Place": {"lat": "float", "lng": "float", "bins": "int[2]"},
        "Opaque": {"bytes": "uchar[8]"},
    }
    done = kernelwatch("run", "my gpu/suite.yml", "--budget", 0.01, "--json", "out.json")
    assert done.returncode == 0, done.stdout + done.stderr
    results = json.loads((tmp_path / "out.json").read_text())["results"]
    assert {result["name"]: (result["status"], result["checked"]) for result in results} == dict.fromkeys(
        ["matvec", "tiles", "places", "copy"], ("ok", False)
    )
    workflow = yaml.safe_load((tmp_path / ".github/workflows/kernelwatch.yml").read_text())
    assert workflow["jobs"]["benchmark"]["steps"][-1]["with"] == {"suite": "my gpu/suite.yml"}


def test_kernels_in_cpp_raw_strings_are_found(tmp_path, kernelwatch):
    write(tmp_path, {"host.cpp": f'#include <string>\nstd::string source = R"CL({SAXPY})CL";\n'})
    assert kernelwatch("init", "host.cpp").returncode == 0
    benchmark = yaml.safe_load((tmp_path / "kernelwatch.yml").read_text())["benchmarks"]["saxpy"]
    assert benchmark["source"] == {"files": ["host.cpp"], "extract": "cpp-raw-string"}
    if shutil.which("actionlint"):
        subprocess.run(["actionlint", tmp_path / ".github/workflows/kernelwatch.yml"], check=True)


def test_an_existing_suite_is_kept_and_nothing_is_written(saxpy, kernelwatch):
    write(saxpy, {"kernelwatch.yml": "mine"})
    done = kernelwatch("init", "saxpy.cl")
    assert (done.returncode, "--output" in done.stderr) == (2, True)
    assert ((saxpy / "kernelwatch.yml").read_text(), (saxpy / ".github").exists()) == ("mine", False)


def test_an_existing_workflow_is_kept(saxpy, kernelwatch):
    write(saxpy, {".github/workflows/kernelwatch.yml": "mine"})
    done = kernelwatch("init", "saxpy.cl")
    assert (done.returncode, "left as it is" in done.stdout) == (0, True)
    assert (saxpy / ".github/workflows/kernelwatch.yml").read_text() == "mine"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("kernel void k(global REAL *x) {}", "unknown type name 'REAL'"),
        ("int f() { return 1; }", "no kernel"),
    ],
)
def test_a_source_without_a_usable_kernel_gets_its_cause(tmp_path, kernelwatch, source, cause):
    write(tmp_path, {"k.cl": source})
    done = kernelwatch("init", "k.cl")
    assert (done.returncode, cause in done.stderr, "-D NAME" in done.stderr) == (2, True, True)
    assert [path.name for path in tmp_path.iterdir()] == ["k.cl"]


def test_integers_are_sizes_unless_a_word_of_their_name_says_otherwise():
    names = ["height", "M", "x_inc", "rowOffset", "t", "numIterations"]
    slots = [Slot(name, Kind.VALUE, "int", 4, True, None, False, False) for name in names]
    assert list(guess(Signature("k", slots, None, "")).args.values()) == ["n", "n", 1, 0, 0, 1]
