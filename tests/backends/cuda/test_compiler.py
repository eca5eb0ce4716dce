import re

import numpy as np
import pytest

from bench.backends.cuda.program import CudaProgram
from bench.backends.kernel.device import Kind
from bench.measure.protocol import Fault
from bench.suite.cases import Side, Tree
from bench.suite.expressions import Scope
from bench.suite.schema import Benchmark, Suite
from bench.suite.sources import read_code
from tests.support.suites import write

DECLARATIONS = """
#include <cuda_fp16.h>
#define KERNEL(name) extern "C" __global__ void name
#define INPUT(name) const real *__restrict__ name
typedef float real;
static __constant__ float gain;
typedef unsigned short only_in_the_suite;
struct Body { float3 at; int bins[40][2]; double mass; };
typedef struct { char a; half2 b; } Pair;
union Either { int i; double d; };
enum Mode { ADD, MULTIPLY };
namespace physics {
__constant__ real weights[4][2];
__constant__ Pair pair;
__device__ int count = 3;
template <class T, int N>
__global__ void step(const T *x, __half *y, Body body, bool, Mode mode, void *scratch, size_t n) {
    y[0] = x[N] * weights[1][1] + pair.a;
    count++;
}
}
KERNEL(plain)(INPUT(x), float3 *y, Pair *pairs, Either either, float (*rows)[4], long long big) {
    y->x = *x * gain;
}
"""

WITH_HOST_CODE = """\
#include <cfloat>
#include <iostream>
#include <math.h>
#include <stdint.h>
#include <vector>
#include <cuda_runtime.h>
#include "common.h"
using namespace std;
static std::vector<int> sizes = {1, 2};
struct Range { int low; int width() const { return low; } };
template <class T>
static void launch(T *x, const char *why = "}") {
#ifdef LOUD
    std::cout << why;
#endif
}
__global__ void clip(uint32_t *x, float *y, Range range) {
    y[0] = twice(FLT_MAX) + INFINITY + NAN + std::sqrt(M_PI) + range.low;
}
int main() { /* { */ clip<<<1, 1>>>(0, 0, {}); check(cudaDeviceSynchronize()); }
"""
COMMON = """\
#pragma once
#include <stdio.h>
void check(cudaError_t error) { if (error) exit(1); }
__device__ float twice(float x) { return 2 * x; }
"""


def build(folder, files, *names, **keys):
    write(folder, files)
    side = Side(Suite({}), Tree(folder), Tree(folder))
    code = read_code(Benchmark(source=next(iter(files)), **keys), Scope({}), side, ())
    return CudaProgram(code, names, "compute_90", folder)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(
        tmp_path_factory.mktemp("cuda"), {"src/k.cu": DECLARATIONS}, "physics::step<float, 2>", "nope"
    )


def signature(kernel):
    return [(p.name, p.type_name + "*" * (p.kind is Kind.BUFFER)) for p in kernel.parameters]


def test_a_templates_parameters_have_their_names_and_types(program):
    kernel = program.kernel("physics::step<float, 2>")
    assert signature(kernel) == [
        *[("x", "float*"), ("y", "half*"), ("body", "Body"), ("arg3", "uchar")],
        *[("mode", "int"), ("scratch", "void*"), ("n", "ulong")],
    ]
    assert [parameter.read_only for parameter in kernel.parameters[:2]] == [True, False]
    assert f".entry {kernel.handle[1]}(" in program.compiled.ptx


def test_macros_and_typedefs_are_seen_through(program):
    assert signature(program.kernel("plain")) == [
        *[("x", "float*"), ("y", "float3*"), ("pairs", "Pair*")],
        *[("either", "Either"), ("rows", "float*"), ("big", "long")],
    ]
    assert program.number_type("only_in_the_suite").element == np.uint16
    assert program.number_type("unknown") is None
    assert program.kernel("nope") is None


def test_structs_have_the_compilers_layout(program):
    body = program.struct_type("Body").element
    assert {name: (kind.shape, offset) for name, (kind, offset) in body.fields.items()} == {
        "at": ((3,), 0),
        "bins": ((40, 2), 12),
        "mass": ((), 336),
    }
    assert [program.size_of(name) for name in ("Body", "Pair", "Either", "void")] == [344, 8, 8, None]


def test_variables_are_found_with_their_sizes(program):
    variables = program.declarations.variables
    assert {name: variables[name].nbytes for name in program.variables} == {
        "weights": 32,
        "pair": 8,
        "count": 4,
        "gain": 4,
    }


def test_lines_name_the_file_as_the_suite_does(program):
    assert re.search(r'\.file\s+1 "src/k.cu"', program.compiled.ptx)


def test_host_code_is_left_out_and_lines_keep_their_numbers(tmp_path):
    program = build(tmp_path, {"k.cu": WITH_HOST_CODE, "common.h": COMMON}, "clip", options="-O3")
    assert signature(program.kernel("clip")) == [("x", "uint*"), ("y", "float*"), ("range", "Range")]
    assert re.search(r"\.loc\s+1 18 ", program.compiled.ptx)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "#include <torch/extension.h>\n#include <cuda.h>\nstatic_assert(CUDA_VERSION == CUDART_VERSION);",
            'torch::Tensor f(torch::Tensor a) { return a; }\nPYBIND11_MODULE(NAME, m) { m.def("f", &f); }',
        ),
        (
            "#include <thrust/device_vector.h>\nusing namespace thrust;",
            "int main() { device_vector<int> v; }",
        ),
        (
            'namespace a { extern "C" { struct Options { std::string name; int size() const; }; }\n'
            "int Options::size() const { return 1; } }\ntypedef std::vector<a::Options> Many;",
            "TEST(Suite, Name)\n{ Many many; }",
        ),
        ("#define DEFINE(T) __device__ T zero() { return 0; }\nDEFINE(int)\nint host() { return 1; }", ""),
        ('static int *p, *q;\nvoid host() { puts(R"(}")"); }', ""),
    ],
    ids=["pytorch", "thrust", "types", "macro", "variables"],
)
def test_whatever_only_the_host_needs_is_left_out(tmp_path, before, after):
    helpers = "constexpr int up(int a) { return a + 1; } constexpr int down(int a) { return a - 1; }"
    source = f"{before}\n{helpers}\n__global__ void k(int *x) {{ *x = up(down(*x)); }}\n{after}"
    assert signature(build(tmp_path, {"k.cu": source}, "k").kernel("k")) == [("x", "int*")]


def test_host_code_is_left_out_of_headers_that_include_their_neighbours(tmp_path):
    files = {
        "src/k.cu": '#include "../lib/all.h"\n#include "../lib/b.h"\n__global__ void k(real *x) { one(); }',
        "lib/all.h": '#include "a.h"',
        "lib/a.h": '#pragma once\n#include "b.h"\nint host();\n__device__ real one() { return 1; }',
        "lib/b.h": "#pragma once\nstruct S { std::string s; };\nstruct Once {};\ntypedef double real;",
    }
    assert signature(build(tmp_path, files, "k").kernel("k")) == [("x", "double*")]


def test_options_for_nvcc_alone_are_passed_over(tmp_path):
    options = "-O3 -gencode arch=compute_70,code=sm_70 -Xcompiler -fPIC --extended-lambda -arch sm_80 -DI=int"
    program = build(tmp_path, {"k.cu": "__global__ void k(I *x) {}"}, "k", options=options)
    assert ".target sm_80" in program.compiled.ptx


def test_standard_headers_go_together_with_nvidias(tmp_path):
    names = "cstdint cuda/std/cstdint cuda_bf16.h algorithm limits cmath"
    source = "".join(f"#include <{name}>\n" for name in names.split())
    source += "__global__ void k(std::int64_t *x) { *x = std::min(*x, std::numeric_limits<int64_t>::max()); }"
    assert signature(build(tmp_path, {"k.cu": source}, "k").kernel("k")) == [("x", "long*")]


def test_a_header_in_the_working_folder_is_not_found(tmp_path, monkeypatch):
    write(tmp_path, {"only_here.h": ""})
    monkeypatch.chdir(tmp_path)
    with pytest.raises(Fault, match=r'cannot open source file "only_here\.h"'):
        build(tmp_path / "base", {"k.cu": '#include "only_here.h"'})


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        (
            "\n__global__ void k(float *x) { x[0] = y; }",
            "k",
            r'k.cu\(2\): error: identifier "y" is undefined',
        ),
        ("template <class T> __global__ void k(T *x) {}", "k", "the kernel's name: error: cannot determine"),
        ("template <class T> __global__ void k(T *x) {}", "k<flaot>", '"flaot" is undefined'),
        ("int f() { return 1; }\n__global__ void k(int *x) { *x = f(); }", "k", '"f" is host code'),
        ("struct B { flaot a; };\n__global__ void k(B *x) {}", "k", r'k.cu\(1\): error: identifier "flaot"'),
        ("#define KERNEL __global__ void\nKERNEL k(int *x) { *x = y; }", "k", '"y" is undefined'),
        ("#include <config.h>\n__global__ void k(int *x) {}", "k", 'cannot open source file "config.h"'),
    ],
)
def test_a_failed_build_gives_the_compilers_words(tmp_path, source, name, message):
    with pytest.raises(Fault, match=message):
        build(tmp_path, {"k.cu": source}, name)
