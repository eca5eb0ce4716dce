import json
import shutil
import subprocess
import sys

import pytest
import yaml

from bench.backends.kernel.device import Kind
from bench.capture.init.guesses import guess
from bench.capture.init.hints import Hints
from bench.capture.init.signature import Signature, Slot
from bench.suite.sources import Code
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
    kernel void places(global Place *all, Place here, Settings settings, global void *out) {
        ((global float *)out)[get_global_id(0)] = all[get_global_id(0)].lat - here.lng + settings.gain;
    }
    kernel void copy(read_only image2d_t in, write_only image2d_t out, sampler_t how, float4 tint) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(out, at, tint * read_imagef(in, how, at));
    }
"""
HEADER = "typedef REAL real;\ntypedef struct { char tag; float gain; } Settings;\n"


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
        "Settings": {"tag": "char", "gain": "float"},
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


CUDA = """
    #include <iostream>
    #define TILE 32
    constexpr int ROWS = TILE / 4;
    struct Camera { float3 at; int width; };
    __constant__ float weights[9];
    template <typename T, int BLOCK_SIZE>
    __global__ void __launch_bounds__(256) total(const T *x, T *sums, int n) {
        __shared__ T part[BLOCK_SIZE];
        part[threadIdx.x] = x[blockIdx.x * BLOCK_SIZE + threadIdx.x];
        for (int step = BLOCK_SIZE / 2; step; step >>= 1) {
            __syncthreads();
            if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
        }
        if (!threadIdx.x) sums[blockIdx.x] = part[0];
    }
    template <class T> __global__ void fill(T *x, T a) { x[blockIdx.x * blockDim.x + threadIdx.x] = a; }
    __global__ void rows(const float *x, float *y, int columns, Camera camera) {
        extern __shared__ float row[];
        const int number = blockIdx.x;
        for (int j = threadIdx.x; j < columns; j += blockDim.x)
            row[j] = weights[j % 9] * x[number * columns + j];
        y[number] = row[threadIdx.x] + camera.at.x;
    }
    __global__ void copy(float *x, int width) { x[threadIdx.y * width + threadIdx.x] = 1; }
    int main() {
        dim3 grid(8, 8), threads(TILE, ROWS);
        copy<<<grid, threads>>>(nullptr, 256);
        fill<double><<<dim3(2, 1), 192>>>(nullptr, 1);
    }
"""


def test_cuda_kernels_get_the_launches_that_their_source_suggests(tmp_path, kernelwatch):
    write(tmp_path, {"k.cu": CUDA})
    done = kernelwatch("init", "k.cu")
    assert (done.returncode, done.stderr) == (0, "")
    assert "capture" not in done.stdout
    benchmarks = yaml.safe_load((tmp_path / "kernelwatch.yml").read_text())["benchmarks"]
    launches = {
        one["kernel"]: (one["params"]["n"], one.get("grid"), one["block"]) for one in benchmarks.values()
    }
    assert launches == {
        "total<float, 256>": ("2**20", None, 256),
        "fill<double>": (2**20 + 128, None, 192),
        "rows": (512, "n", 256),
        "copy": (512, None, [32, 8]),
    }
    assert benchmarks["rows"]["shared"] >= 4 * 512
    assert benchmarks["rows"]["args"]["weights"] == {"type": "float", "shape": 9, "init": "uniform"}

    done = kernelwatch("run", "--budget", 0.01, "--no-peak")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("declaration", "group"),
    [
        ("local float tile[SIDE][SIDE + 1];", (8, 8)),
        ("__local int part[2 * SIDE * SIDE + 6];", (128,)),
        ("local float all[4096];", None),
        ("local float tile[UNKNOWN];", None),
        ("local float tile[LOOP];", None),
    ],
)
def test_a_local_array_tells_the_work_group(declaration, group):
    text = f"#define SIDE (16u / 2)\n#define LOOP LOOP + LOOP\nkernel void k() {{ {declaration} }}"
    assert Hints(Code(text, (), (), None)).group("k") == group


def test_buffers_have_room_for_several_values_each_and_counters_start_at_zero():
    slots = [Slot(name, Kind.BUFFER, "int", 4, True, None, False, True) for name in ("rgb", "count")]
    args = guess(Signature("k", slots, None, "if (rgb[3 * i + 2]) atomic_inc(count);")).args
    assert (args["rgb"]["shape"], args["rgb"]["init"], args["count"]["init"]) == (
        ["n", 3],
        "uniform",
        "zeros",
    )


def test_without_the_cuda_extra_opencl_works_and_cuda_says_what_to_install(saxpy):
    def init(file):
        script = "import sys; sys.modules['cuda'] = None; from bench.cli import main; main()"
        command = [sys.executable, "-c", script, "init", file]
        return subprocess.run(command, cwd=saxpy, capture_output=True, text=True)

    write(saxpy, {"k.cu": CUDA})
    refused = init("k.cu")
    assert refused.returncode == 3
    assert refused.stderr.endswith("`[cuda]`\n")
    assert init("saxpy.cl").returncode == 0


def test_a_python_file_is_sent_to_the_ways_that_suit_it(tmp_path, kernelwatch):
    write(tmp_path, {"words.py": "def unique(items): ..."})
    done = kernelwatch("init", "words.py")
    assert done.returncode == 2
    assert "words.py: init reads OpenCL and CUDA sources" in done.stderr
