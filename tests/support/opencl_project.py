"""A repository with a C program that launches three kernels."""

import subprocess
from pathlib import Path

from tests.support.repositories import commit

PROGRAMS = Path(__file__).parents[1] / "capture" / "programs"
BUILD = "cc -w host.c -o host -lOpenCL -pthread"
KERNELS = """#include "rounds.h"
#define I get_global_id(0)
kernel void heavy(global const float *in, global float *out) {
    float value = in[I];
    for (int round = 0; round < ROUNDS; round++) value = sqrt(value + STEP);
    out[I] = value + in[I];
}
kernel void light(global const float *in, global float *out) { out[I] += GAIN * in[I]; }
kernel void in_child(global const float *in, global float *out) { out[I] = in[I] + 1; }
"""


def c_project(folder):
    files = {"kernels/work.cl": KERNELS, "include/rounds.h": "#define ROUNDS 200\n", ".gitignore": "/host\n"}
    commit(folder, files | {"host.c": (PROGRAMS / "host.c").read_text()})
    subprocess.run(BUILD, shell=True, cwd=folder, check=True)
    return folder
