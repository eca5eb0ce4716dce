"""What real launches have: more kinds of image, offsets, sub-buffers, structs in the source."""

import numpy as np
import pytest

from bench.backends.kernel.plan import Plan
from bench.backends.kernel.trial import Trial
from bench.backends.opencl.device import OpenCLDevice
from bench.measure.protocol import Fault
from bench.suite.cases import Case, Side, Tree
from bench.suite.load import load_suite
from bench.suite.schema import Mistake
from tests.support.suites import write

HEADER = """
#define BINS (1 + 2)
typedef float real;
struct range { short low, high; };
#ifdef WIDE
typedef struct { double mass; } Body;
#else
typedef struct body { char tag; real mass; struct range span; int bins[BINS]; } Body;
#endif
"""
KERNELS = """
#include "types.h"
#define I get_global_id(0)
#define READER(name, kind, ...) kernel void name(read_only kind in, global float *out) \\
    { out[I] = read_imagef(in, __VA_ARGS__).x; }
READER(line, image1d_t, (int)I)
READER(texels, image1d_buffer_t, (int)I)
READER(lines, image1d_array_t, (int2)(I, 1))
READER(volume, image3d_t, (int4)(I, 1, 2, 0))
READER(layers, image2d_array_t, (int4)(I, 1, 2, 0))
kernel void wrap(read_only image2d_t in, sampler_t how, global float *out) {
    out[I] = read_imagef(in, how, (float2)(1 + (I + 0.5f) / 4, 0.1f)).x;
}
kernel void ids(global int *out) { out[I] = I; }
kernel void twice(global const void *in, global float *out, global float *unused) {
    out[I] = unused ? -1 : 2 * ((global const float *)in)[I];
}
kernel void weigh(Body one, global Body *all) { all[I].mass = one.mass + one.span.high + one.bins[2]; }
"""
IMAGE = "{{image: r, type: float, shape: {}, init: uniform}}"
OUT = "out: {shape: 4}"
WHOLE = "data: {whole: {type: float, shape: 512, init: uniform}}"
NULL = "unused: {nullptr: true}"


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("launches"), {"k.cl": KERNELS, "types.h": HEADER})
    np.savez_compressed(folder / "four.npz", np.arange(4, dtype=np.float32))
    device = OpenCLDevice(0, folder)

    def run(case):
        write(folder, {"kernelwatch.yml": f"benchmarks:\n  case: {{source: k.cl, global: 4, {case}}}"})
        suite = load_suite(folder / "kernelwatch.yml", "suite").suite
        plan = Plan(Case("case", "case", {}), Side(suite, Tree(folder), Tree(folder)), device, folder)
        assert plan.checks
        Trial(plan).check(after_timing=False)

    return run


@pytest.mark.parametrize(
    ("kernel", "shape", "row"),
    [
        ("line", 4, "in_"),
        ("texels", 4, "in_"),
        ("lines", [2, 4], "in_[1]"),
        ("volume", [3, 2, 4], "in_[2, 1]"),
        ("layers", [3, 2, 4], "in_[2, 1]"),
    ],
)
def test_an_image_is_of_the_kind_that_the_kernel_takes(check, kernel, shape, row):
    check(f"kernel: {kernel}, args: {{in: {IMAGE.format(shape)}, {OUT}}}, expect: {{out: '{row}'}}")


@pytest.mark.parametrize(
    "case",
    [
        f"kernel: wrap, expect: {{out: 'in_[0]'}}, args: {{in: {IMAGE.format([2, 4])}, {OUT},"
        " how: {sampler: nearest, address: repeat, normalized: true}}",
        "kernel: ids, offset: 2, args: {out: {shape: 6, init: zeros}}, expect: {out: [0, 0, 2, 3, 4, 5]}",
        f"kernel: twice, args: {{in: {{type: float, init: {{file: four.npz}}}}, {OUT}, {NULL}}},"
        " expect: {out: [0, 2, 4, 6]}",
        f"kernel: twice, {WHOLE}, expect: {{a: {{got: 'whole[256:260]', want: '2 * whole[:4]'}}}},"
        f" args: {{in: {{within: whole}}, out: {{within: whole, offset: 256, shape: 4}}, {NULL}}}",
        "kernel: weigh, expect: {mass: {got: \"all['mass']\", want: 6.5}}, args: {all: {shape: 4},"
        " one: {value: {mass: 1.5, span: {high: 2}, bins: [0, 0, 3]}}}",
    ],
    ids=["sampler", "global offset", "void and null pointers", "sub-buffers", "struct in a header"],
)
def test_a_launch_gives_the_expected_output(check, case):
    check(case)


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (
            f"kernel: volume, args: {{in: {IMAGE.format([2, 4])}, {OUT}}}",
            r"takes 'in' as image3d_t, but it is an image2d_t; its shape must be \[depth, height, width\]",
        ),
        (f"kernel: ids, offset: [0, 1], args: {{{OUT}}}", "offset has 2 dimensions, but the launch has 1"),
        (f"kernel: twice, args: {{in: {{shape: 4}}, {OUT}, {NULL}}}", "give a 'type'"),
        (
            f"kernel: twice, {WHOLE}, args: {{in: {{within: whole, offset: 256, shape: 257}},"
            f" {OUT}, {NULL}}}",
            "'in' reaches past the 512 elements of 'whole'",
        ),
        (
            f"kernel: twice, {WHOLE}, args: {{in: {{within: whole, offset: 1}}, {OUT}, {NULL}}}",
            "'in' starts 4 bytes into 'whole', but the device needs a multiple of",
        ),
    ],
)
def test_a_mistake_names_its_cause(check, case, message):
    with pytest.raises((Mistake, Fault), match=message):
        check(f"{case}, expect: {{out: 0}}")
