"""The sanitiser finds what the kernels' comments name, on their lines, and nothing else."""

import re
from pathlib import Path

import pytest

from bench.analysis.sanitiser import case
from tests.support.emulated import H100, case_in, defects_in

KERNELS = Path(__file__).with_name("kernels")
ARGUMENTS = """
data:
  x: {type: float, shape: 4096, init: uniform}
  y: {like: x}
  zeros: {type: int, shape: 4096, init: zeros}
steps:
"""


@pytest.mark.parametrize("file", ["faulty.cl", "correct.cl", "faulty.cu", "correct.cu"])
def test_kernels_have_just_the_faults_that_they_name(tmp_path, file):
    source = (KERNELS / file).read_text()
    shared = ", shared: 256" if file.endswith(".cu") else ""
    # Each kernel starts from fresh buffers, but all share one build.
    found = {
        (defect.place.line, str(defect.kind))
        for name in re.findall(r"^KERNEL\((\w+)\)", source, re.MULTILINE)
        for defect in defects_in(
            tmp_path, source, f"{ARGUMENTS}  - {{kernel: {name}, global: 4096, local: 64{shared}}}"
        )
    }
    named = [(number, line.partition(";  // ")[2]) for number, line in enumerate(source.split("\n"), 1)]
    assert sorted(found) == [(number, kind) for number, kind in named if kind]


def test_a_message_names_the_array_the_work_items_and_the_other_line(tmp_path):
    source = """
        kernel void k(global float *y, local float *scratch) {
            int x = get_local_id(0), row = get_local_id(1);
            scratch[row * 4 + x] = x;
            y[get_global_id(1) * 8 + get_global_id(0) + 1] = scratch[x];
        }"""
    benchmark = """
        kernel: k
        global: [8, 8]
        local: [4, 4]
        args: {y: {type: float, shape: 64}, scratch: {local: float, shape: 16}}"""
    assert [defect.message for defect in defects_in(tmp_path, source, benchmark)] == [
        "work-item (3, 3) of group (1, 1) writes y[64], outside its 64 elements of 4 bytes",
        "work-item (0, 1) of group (0, 0) reads an element of scratch that work-item (0, 0) of group (0, 0) "
        "writes on line 3, with no barrier between them",
    ]


def test_the_last_group_of_a_huge_launch_is_checked(tmp_path):
    source = """
        __global__ void k(char *y, unsigned long long n) {
            auto i = (unsigned long long)blockIdx.x * blockDim.x + threadIdx.x;
            if (i >= n - 8) y[i - n + 9] = 1;
        }"""
    benchmark = "kernel: k\ngrid: 2**28\nblock: 256\nargs: {y: {type: char, shape: 8}, n: 2**36}"
    [defect] = defects_in(tmp_path, source, benchmark)
    assert defect.message.startswith("thread 255 of block 268435455 writes y[8]")


STEPS = """
    kernel void number(global int *order, int shift) { order[get_global_id(0)] = get_global_id(0) + shift; }
    kernel void gather(global const int *order, global const float *x, global float *y) {
        y[get_global_id(0)] = x[order[get_global_id(0)]];
    }"""


@pytest.mark.parametrize(("shift", "lines"), [(0, []), (1, [3])])
def test_a_launch_is_checked_on_what_the_launches_before_it_wrote(tmp_path, shift, lines):
    benchmark = f"""
        data: {{order: {{type: int, shape: 256}}, x: {{type: float, shape: 256, init: ones}}, y: {{like: x}}}}
        steps:
          - {{kernel: number, global: 256, args: {{shift: {shift}}}}}
          - {{kernel: gather, global: 256}}"""
    assert [defect.place.line for defect in defects_in(tmp_path, STEPS, benchmark)] == lines


@pytest.mark.parametrize(("offset", "kinds"), [(64, []), (32, ["race"])])
def test_two_arguments_that_overlap_are_one_memory(tmp_path, offset, kinds):
    source = "kernel void k(global int *a, global int *b) { b[get_global_id(0)] = a[get_global_id(0)] + 1; }"
    benchmark = f"""
        kernel: k
        global: 64
        args: {{a: {{type: int, shape: 128, init: zeros}}, b: {{within: a, offset: {offset}, shape: 64}}}}"""
    assert [defect.kind for defect in defects_in(tmp_path, source, benchmark)] == kinds


def test_a_null_pointer_is_named(tmp_path):
    source = "kernel void k(global int *y) { y[get_global_id(0)] = 1; }"
    [defect] = defects_in(tmp_path, source, "kernel: k\nglobal: 8\nargs: {y: {nullptr: true}}")
    assert defect.message == "work-item 0 of group 0 writes through a null pointer"


def test_a_write_beside_an_image_is_out_of_bounds_although_the_next_row_is_there(tmp_path):
    source = """
        kernel void k(write_only image2d_t picture) {
            write_imagef(picture, (int2)(get_global_id(0) + 1, 0), (float4)1);
        }"""
    benchmark = "kernel: k\nglobal: 8\nargs: {picture: {image: rgba, type: float, shape: [8, 8]}}"
    [defect] = defects_in(tmp_path, source, benchmark)
    assert defect.message == "work-item 7 of group 0 writes outside the image picture"


def test_a_kernel_that_never_ends_keeps_its_findings_and_says_what_was_left(tmp_path, monkeypatch):
    monkeypatch.setattr(case, "LAUNCH_STEPS", 2000)
    source = "kernel void k(volatile global int *flag) { flag[1] = 1;\n while (!flag[0]); }"
    benchmark = "kernel: k\nglobal: 1\nargs: {flag: {type: int, shape: 1, init: zeros}}"
    check = case.CaseCheck(*case_in(tmp_path, source, benchmark), H100, tmp_path)
    assert [defect.kind for defect in check.run()] == ["out-of-bounds"]
    assert "only its beginning was checked" in check.gaps[0]
