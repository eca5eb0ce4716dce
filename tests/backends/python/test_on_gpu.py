"""Triton, PyTorch, CuPy and JAX on a real NVIDIA card."""

import shutil
from importlib.util import find_spec

import pytest

from bench.model import Status, Verdict

pytestmark = pytest.mark.skipif(
    not shutil.which("nvidia-smi") or not all(map(find_spec, ("torch", "triton", "cupy", "jax"))),
    reason="needs an NVIDIA GPU, with PyTorch, Triton, CuPy and JAX",
)

TORCH = """
    import torch, triton, triton.language as tl
    from settings import FACTOR

    @triton.autotune([triton.Config({"BLOCK": 256 * FACTOR**2})], key=[])
    @triton.jit
    def settle(x, out, STEPS: tl.constexpr, BLOCK: tl.constexpr):
        places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
        values = tl.load(x + places)
        for _ in range(STEPS):
            values = values * 0.5 + 1.0
        tl.store(out + places, values)

    def tuned():
        x = torch.rand(2**22, device="cuda")
        def run():
            out = torch.empty_like(x)
            settle[lambda meta: (x.numel() // meta["BLOCK"],)](x, out, 500 * FACTOR)
            return out
        return run

    def side_stream():
        x, stream = torch.rand(2**24, device="cuda"), torch.cuda.Stream()
        def run():
            with torch.cuda.stream(stream):
                kept = [x + 1 for _ in range(FACTOR)]
            del kept
        return run

    def graph():
        x, replayed = torch.rand(2**24, device="cuda", dtype=torch.bfloat16), torch.cuda.CUDAGraph()
        with torch.cuda.graph(replayed):
            for _ in range(FACTOR):
                out = x * 2
        return lambda: replayed.replay() or out

    def on_the_cpu():
        x = torch.rand(1000)
        return x.sum

    def illegal_address():
        x = torch.rand(1024, device="cuda")
        return lambda: settle[(2**21,)](x, x, 1)

    def exhausted():
        return lambda: torch.empty(2**40, device="cuda")
"""
OTHERS = """
    import cupy, jax
    from settings import FACTOR

    def with_cupy():
        x, stream = cupy.ones(2**24, "float32"), cupy.cuda.Stream(non_blocking=True)
        cupy.cuda.Device().synchronize()
        def run():
            with stream:
                return [x + 1 for _ in range(FACTOR)][0]
        return run

    def with_jax():
        x, step = jax.numpy.ones(2**24), jax.jit(lambda x: x + 1)
        return lambda: [step(x) for _ in range(FACTOR)][0]
"""
SIDES = {"settings.py": "FACTOR = 4"}, {"settings.py": "FACTOR = 1"}


def measure(compare, text, names, rounds, sides=SIDES):
    suite = "\n".join(f"{name}: {{python: cases.py:{name}}}" for name in names)
    return compare(suite, {"cases.py": text}, *sides, most_rounds=rounds)


@pytest.fixture(scope="module")
def pytorch(compare):
    return measure(compare, TORCH, ["tuned", "side_stream", "graph", "on_the_cpu"], 1)


@pytest.fixture(scope="module")
def others(compare):
    return measure(compare, OTHERS, ["with_cupy", "with_jax"], 1)


def assert_timed_on_the_device(outcome, name):
    result, comparison = outcome.result(name), outcome.comparison(name)
    assert result.status is Status.OK, result.message
    assert comparison.verdict is not Verdict.INCOMPARABLE, comparison.reason
    assert result.value < outcome.result(name, "wall_time").value
    assert 3 < result.value / comparison.base_value < 5


@pytest.mark.parametrize("name", ["tuned", "side_stream", "graph"])
def test_no_work_of_pytorch_or_triton_is_missed(pytorch, name):
    assert_timed_on_the_device(pytorch, name)


@pytest.mark.parametrize("name", ["with_cupy", "with_jax"])
def test_no_work_of_cupy_or_jax_is_missed(others, name):
    assert_timed_on_the_device(others, name)
    assert others.result(name).checked
    assert others.result(name, "peak_device_memory").value == pytest.approx(4 * 2**26, rel=0.3)


def test_pytorchs_peak_memory_is_exact(pytorch):
    assert pytorch.result("side_stream", "peak_device_memory").value == 4 * 2**26


def test_tritons_changed_registers_and_configuration_are_shown(pytorch):
    (note,) = pytorch.result("tuned").notes
    assert note.startswith("settle: registers ")
    assert "configuration BLOCK=256 → BLOCK=4096" in note


def test_a_case_on_the_cpu_is_clocked_beside_those_on_the_gpu(pytorch):
    assert pytorch.result("on_the_cpu").checked
    assert ("on_the_cpu", "wall_time") not in pytorch.results


def test_a_fault_on_the_card_costs_one_case(compare):
    no_cases = {"kernelwatch.yml": "benchmarks: {other: {python: cases.py:absent}}"}
    outcome = measure(compare, TORCH, ["illegal_address", "exhausted", "graph"], 1, (SIDES[0], no_cases))
    assert "illegal memory access" in outcome.result("illegal_address").message
    assert "out of memory" in outcome.result("exhausted").message
    assert outcome.result("graph").status is Status.OK
