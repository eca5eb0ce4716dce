"""Each form of the suite format, on a real device."""

from types import SimpleNamespace

import numpy as np
import pytest

from bench.backends.kernel.needs import skip_unless_supported
from bench.measure.protocol import Fault
from bench.measure.session import run_suite
from bench.model import Shard, Status
from bench.suite.expressions import Scope
from bench.suite.schema import Argument, Benchmark
from tests.support.suites import SAXPY, SAXPY_SUITE, brief_job, times, write

FILES = {
    "my kernels/all.cl": """
        #include <shared.h>
        #define I get_global_id(0)
        typedef struct { char tag; float3 position; int bins[3]; } Body;
        __kernel void diffuse(__global const int *old, __global int *new, int step, int n) {
            if (I < n) new[I] = old[I] + old[(I + 1) % n] + step;
        }
        __kernel void halve(__global uint *values, __global int *changed) {
            if (values[I] > 1) { values[I] /= 2; changed[0] = 1; }
        }
        __kernel void move(__global Body *bodies, Body by) {
            bodies[I].position += by.position * by.bins[2];
            bodies[I].tag = by.tag;
        }
        __kernel void scale(__global real *y, __constant real *factor, pair offset, __global const half *h) {
            y[I] = factor[0] * vload_half(I, h) + offset.x - offset.y;
        }
        __kernel void cross3(__global const float3 *a, __global float3 *out) { out[I] = a[I].zxy; }
        __kernel void tint(__read_only image2d_t in, __write_only image2d_t out, float4 tint, sampler_t how) {
            int2 at = (int2)(I, get_global_id(1));
            write_imagef(out, at, read_imagef(in, how, at) * tint);
        }
        __kernel void mirror(__global int *y, __local int *tile) {
            tile[get_local_id(0)] = y[I];
            barrier(CLK_LOCAL_MEM_FENCE);
            y[I] = tile[get_local_size(0) - 1 - get_local_id(0)];
        }
    """,
    "my headers/shared.h": "typedef float real;\ntypedef short2 pair;\n",
    "common.inc": 'R"(#define SEVEN 7\n)"',
    "seven.cpp": 'const char *source =\nR"cl(__kernel void seven(__global int *y) { y[0] = SEVEN * N; })cl";',
    "helper.py": "START = 1000",
    "hooks.py": """
        import numpy as np
        from helper import START

        def diffused(old, n):
            for step in range(3):
                old += np.roll(old, -1) + step
            return old

        def numbers(count, rng):
            return {"values": rng.integers(1, START, count, np.uint32), "changed": np.zeros(1, np.int32)}

        def moved(bodies):
            bodies["position"][:, :3] += [2, 4, 6]
            bodies["tag"] = 5
            return {"bodies": bodies}

        def loop(host, n):
            host.write("new", 0)
            for step in range(3):
                host.launch("diffuse", cover=n, local=16, args={"step": step})
                host.swap("old", "new")
            assert host.read("old").shape == (n,)
    """,
    "kernelwatch.yml": """
        hooks: hooks.py
        types:
          Body: {tag: char, position: float3, bins: "int[3]"}
        benchmarks:
          steps:
            source: &source my kernels/all.cl
            include: &include [my headers]
            params: {n: 50}
            data: &plates {old: {type: int, shape: n, init: {file: plate.npy}}, new: {like: old}}
            steps:
              - repeat: 3
                index: t
                steps:
                  - {kernel: diffuse, cover: n, local: 16, args: {step: t}}
                  - swap: [old, new]
            expect: {old: {call: diffused}}
            baseline: {call: diffused}
          host:
            {source: *source, include: *include, params: {n: 50}, data: *plates, host: {call: loop},
             expect: {old: {call: diffused}}}
          loop: &loop
            source: *source
            include: *include
            params: {count: 64}
            inputs: {call: numbers}
            matrix: {most: [20, 3]}
            steps:
              - while: changed[0] != 0
                limit: most
                steps: [{fill: {changed: 0}}, {kernel: halve, global: count}]
            expect: {values: 1}
          structs:
            <<: &one {source: *source, include: *include, global: 8}
            kernel: move
            args:
              bodies: {type: Body, shape: 8, init: uniform}
              by: {value: {tag: 5, position: [1, 2, 3], bins: [0, 0, 2]}}
            expect: {bodies: {call: moved}}
          typedefs:
            <<: *one
            kernel: scale
            args:
              y: {shape: 8}
              factor: {init: [3]}
              offset: [5, -2]
              h: {type: half, shape: 8, init: normal}
            expect: {y: 3 * float32(h) + 7}
          vectors:
            <<: *one
            kernel: cross3
            cache: cold
            args: {a: {shape: 8, init: uniform}, out: {like: a}}
            expect: {out: "a[:, [2, 0, 1]]"}
            work: {bytes: 256}
          images:
            <<: *one
            kernel: tint
            global: [6, 4]
            args:
              in: {image: rgba, type: uchar, normalized: true, shape: [4, 6], init: uniform}
              out: {image: rgba, type: float, shape: [4, 6]}
              tint: {type: float4, value: [1, 0.5, 0.5, 1]}
              how: {sampler: nearest}
            expect: {out: in / 255 * tint}
          local:
            <<: *one
            kernel: mirror
            local: 4
            args: {y: {shape: [2, 4], init: arange(8)}, tile: {local: int, shape: 4}}
            expect: {y: {file: mirrored.npy}}
          raw:
            source: {files: [common.inc, seven.cpp], extract: cpp-raw-string}
            defines: {N: 1 + 1}
            kernel: seven
            global: 1
            args: {y: {shape: 1}}
            expect: {y: 8}
          upload:
            data: {x: {type: float, shape: 2**16, init: uniform}}
            steps: [{upload: x, pinned: true}]
            expect: {x: x}
          download:
            data: {x: {type: float, shape: 2**16, init: uniform}}
            steps: [{download: x}]
            expect: {x: x}
          exotic: {<<: *one, kernel: none, requires: [cl_none_such]}
    """,
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("forms"), FILES)
    np.save(folder / "plate.npy", np.arange(50))
    np.save(folder / "mirrored.npy", [[3, 2, 1, 0], [7, 6, 5, 4]])
    (run,) = run_suite(brief_job(folder))
    assert not list(folder.rglob("__pycache__"))
    return {result.key: result for result in run.results}


@pytest.mark.parametrize(
    "name",
    [
        "steps",
        "host",
        "loop[most=20]",
        "structs",
        "typedefs",
        "vectors",
        "images",
        "local",
        "raw",
        "upload",
        "download",
    ],
)
def test_the_form_runs_and_is_checked(results, name):
    result = results[name, "time"]
    assert (result.message, result.status, result.checked) == (None, Status.OK, True)


def test_several_steps_have_a_wall_time_beside_their_events(results):
    assert {name for name, metric in results if metric == "wall_time"} == {"steps", "host", "loop[most=20]"}
    assert results["steps", "wall_time"].value > results["steps", "time"].value


def test_a_loop_that_does_not_end_is_an_error(results):
    assert (
        results["loop[most=3]", "time"].message == "`changed[0] != 0` still holds after the limit of 3 passes"
    )


def test_a_cold_case_is_never_said_to_be_in_cache(results):
    assert results["vectors", "time"].work.footprint is None


def test_what_the_device_lacks_is_skipped(results):
    assert results["exotic", "time"].status is Status.SKIPPED


@pytest.mark.parametrize(
    ("keys", "need"),
    [
        ({"args": {"x": Argument(type="{T}4")}}, "fp64"),
        ({"defines": {"REAL": "T"}}, "fp64"),
        ({"data": {"x": Argument(image="r")}}, "images"),
    ],
)
def test_doubles_and_images_are_needed_without_being_named(keys, need):
    small = SimpleNamespace(extensions="cl_khr_fp16", image_support=False)
    with pytest.raises(Fault, match=f"the device has no {need}") as raised:
        skip_unless_supported(Benchmark(**keys), Scope({"T": "double"}), small, ())
    assert raised.value.status == "skipped"


def test_shards_split_the_cases_evenly_with_the_same_inputs(tmp_path):
    files = {
        "saxpy.cl": SAXPY,
        "kernelwatch.yml": SAXPY_SUITE.replace("[2**10]", "[64, 128, 192], i: [1, 2]"),
    }
    shards = [
        times(tmp_path, files, shard=Shard(index=index, total=2), filter="n=1", most_rounds=1)
        for index in (1, 2)
    ]
    assert [list(shard) for shard in shards] == [[f"saxpy[n={n},i={i}]" for n in (128, 192)] for i in (1, 2)]
    first, second = ([result.workload for result in shard.values()] for shard in shards)
    assert first == second
    assert first[0] != first[1]
