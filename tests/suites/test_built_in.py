"""The built-in kernels are right in their CPU and their GPU shape, and their checks catch an off-by-one."""

import shutil

import pytest

from bench.errors import UnavailableError
from bench.measure.job import Job
from bench.measure.peak import peak_from
from bench.measure.session import run_suite
from bench.model import Result, Status, Work
from bench.suite.load import find_suite, load_suite

SUITES = find_suite("builtin:quick").parent
SMALLEST = {
    "quick": r"n=16384\]|^triad|^reduce|^matmul",
    "full": r"1024,tile=8x8|(stencil|nbody)\[n=1024|(scan|histogram)\[n=1048576|rows=65536",
    "peak": r"^(fp32|upload_pinned|download|launch|cache.*=256.)$",
}
NAMES = {
    "quick": {"add", "multiply", "relu", "sigmoid", "triad", "reduce", "matmul"},
    "full": {"transpose", "stencil", "scan", "histogram", "spmv", "nbody"},
    "peak": {"fp32", "upload_pinned", "download", "launch", "cache"},
}
# PoCL runs the GPU's kernels too, if the suite takes it for one.
AS_A_GPU = [
    ("device.type == 'cpu'", "1 == 0"),
    ("device.native_vector_width_float", "1"),
    ("else 2**24", "else 2**16"),
    ("else 2048", "else 256"),
]
# Each of these stays inside its buffers, so that it is the comparison of values that has to catch it.
OFF_BY_ONE = {
    "kernels/elementwise.cl": [
        ("x[i] + y[i]", "x[i] + y[i - (i == 1)]"),
        ("STORE(out[i], x[i] * y[i])", "if (i > 0) STORE(out[i], x[i] * y[i])"),
        ("x[i] + a * y[i]", "x[i + (i == 0)] + a * y[i]"),
        ("x[i] > 0 ?", "x[i] > 1 ?"),
        ("exp(-x[i])", "exp(-x[i + (i == 0)])"),
    ],
    "kernels/reduce.cl": [("lane < WIDTH;", "lane < WIDTH - (first == 0);")],
    "kernels/matmul_cpu.cl": [("4\n                for (size_t k = 0;", "4\nfor (size_t k = !start;")],
    "kernels/transpose.cl": [("block.s37bf", "block.s37be")],
    "kernels/stencil.cl": [("min(x + 4, n - 1)", "min(x + 4, n - 2)")],
    "kernels/scan.cl": [("size_t i = get_local_id(0);", "size_t i = 1;")],
    "kernels/histogram.cl": [("i < stretch;", "i < stretch - (first == 0);")],
    "kernels/spmv.cl": [("i < starts[row + 1];", "i < starts[row + 1] - (row == 0);")],
    "kernels/nbody.cl": [("other = slice * count;", "other = slice * count + 1;")],
    "kernels/arithmetic.cl": [("int step = 0;", "int step = 1;")],
}


def edited_copy(folder, edits):
    shutil.copytree(SUITES, folder, dirs_exist_ok=True)
    for name, changes in edits.items():
        text = (folder / name).read_text()
        for old, new in changes:
            assert old in text or name.endswith(".yml"), f"{name} no longer has '{old}'"
            text = text.replace(old, new)
        (folder / name).write_text(text)
    return folder


def outcomes(folder, suite, cases):
    job = Job(
        str(folder / f"{suite}.yml"), filter=cases, device="cpu", budget=0.001, peak=False, most_rounds=1
    )
    (run,) = run_suite(job)
    return {result.benchmark: result for result in run.results}


def all_right(results):
    assert {name: result.message for name, result in results.items() if result.message} == {}
    return {name for name, result in results.items() if result.checked and result.value}


@pytest.mark.parametrize("suite", SMALLEST)
def test_the_kernels_are_right(suite):
    assert all_right(outcomes(SUITES, suite, SMALLEST[suite])) == NAMES[suite]


def test_the_kernels_are_right_where_they_write_past_the_cache(tmp_path):
    folder = edited_copy(tmp_path, {"full.yml": [("4 * n > device.global_mem_cache_size", "n > 0")]})
    names = {"add", "multiply", "triad", "relu", "sigmoid"}
    assert all_right(outcomes(folder, "full", rf"^({'|'.join(names)})\[n=1024\]")) == names


@pytest.mark.parametrize(
    ("suite", "names"),
    [("quick", {"triad", "reduce", "matmul"}), ("full", {"scan", "histogram", "spmv", "nbody"})],
)
def test_the_kernels_are_right_in_their_gpu_shape(tmp_path, suite, names):
    folder = edited_copy(tmp_path, {f"{suite}.yml": AS_A_GPU})
    assert all_right(outcomes(folder, suite, rf"^(?={'|'.join(names)}).*({SMALLEST[suite]})")) == names


@pytest.mark.parametrize(
    ("suite", "names"), [("quick", NAMES["quick"]), ("full", NAMES["full"]), ("peak", {"fp32"})]
)
def test_an_off_by_one_in_each_kernel_is_caught(tmp_path, suite, names):
    results = outcomes(
        edited_copy(tmp_path, OFF_BY_ONE), suite, rf"^(?={'|'.join(names)}).*({SMALLEST[suite]})"
    )
    assert {name: result.status for name, result in results.items()} == dict.fromkeys(names, Status.WRONG)
    assert all("values differ" in result.message for result in results.values())


def test_an_off_by_one_in_the_gpus_matrix_product_is_caught(tmp_path):
    slip = [("int k = 0; k < DEPTH;", "int k = !start; k < DEPTH;")]
    folder = edited_copy(tmp_path, {"quick.yml": AS_A_GPU, "kernels/matmul_gpu.cl": slip})
    assert "values differ" in outcomes(folder, "quick", "matmul")["matmul"].message


def benchmarks(name):
    return load_suite(find_suite(f"builtin:{name}"), name).suite.benchmarks


def test_every_benchmark_of_the_model_suite_is_checked_and_has_work_and_a_baseline():
    full = benchmarks("full")
    assert {name for name, one in full.items() if one.expect and one.work and one.baseline} == set(full)
    assert set(full) == NAMES["quick"] | NAMES["full"]


def timed(name, samples, **work):
    return Result(name=name, benchmark=name, value=max(samples), samples=samples, work=Work(**work))


def test_a_ceiling_is_the_best_rate_of_any_process():
    results = [
        timed("read", (2.0, 1.0), bytes=10),
        timed("triad", (1.0,), bytes=8),
        timed("upload", (1.0,), bytes=99),
        timed("fp32", (0.5,), flops=50),
        Result(name="fp64", benchmark="fp64", status=Status.SKIPPED, message="no fp64"),
    ]
    peak = peak_from(results, cache=7)
    assert (peak.bandwidth, peak.fp32, peak.fp64, peak.cache) == (10, 100, None, 7)


def test_the_cache_has_a_ceiling_for_each_size():
    sizes = [
        timed("cache", (time,), bytes=60).replace(axes={"kibibytes": size}) for size, time in ((4, 3), (1, 2))
    ]
    peak = peak_from([timed("read", (1.0,), bytes=10), timed("fp32", (1.0,), flops=1), *sizes], cache=2**20)
    assert (peak.cache_levels, peak.cache_bandwidth) == (((1024, 30), (4096, 20)), 30)


def test_ceilings_that_failed_say_why():
    failed = Result(name="read", benchmark="read", status=Status.ERROR, message="out of memory")
    with pytest.raises(UnavailableError, match="read: out of memory"):
        peak_from([failed, timed("fp32", (1.0,), flops=1)], cache=0)
