import pytest

from bench.model import Peak, Result, Status, Work
from bench.report.efficiency import Bound, Roofline, best_configurations, roofline, speedup

PEAK = Peak(bandwidth=100, fp32=1000, fp64=200, cache=64)


@pytest.mark.parametrize(
    ("work", "place"),
    [
        (Work(bytes=80, flops=100), Roofline(Bound.MEMORY, 0.8)),
        (Work(bytes=10, flops=500), Roofline(Bound.COMPUTE, 0.5)),
        (Work(bytes=10, flops=50, double=True), Roofline(Bound.COMPUTE, 0.25)),
        (Work(bytes=10, flops=500, footprint=10), Roofline(Bound.COMPUTE, 0.5)),
        (Work(bytes=50, footprint=64), Roofline(Bound.CACHE)),
        (Work(bytes=300, footprint=1000), Roofline(Bound.MEMORY)),
        (Work(bytes=103, footprint=1000), Roofline(Bound.MEMORY)),
        (Work(bytes=5, transfer=True), None),
        (Work(), None),
        (None, None),
    ],
)
def test_a_case_is_held_against_the_ceiling_that_bounds_it(work, place):
    assert roofline(Result(name="a", value=1, work=work), PEAK) == place


@pytest.mark.parametrize(
    ("work", "place"),
    [
        (Work(bytes=200, flops=100, footprint=64), Roofline(Bound.CACHE, 0.5)),
        (Work(bytes=200, flops=900, footprint=64), Roofline(Bound.COMPUTE, 0.9)),
        (Work(bytes=200, footprint=4), Roofline(Bound.CACHE, 0.2)),
        (Work(bytes=800, footprint=64), Roofline(Bound.CACHE, 0.8)),
        (Work(bytes=1200, footprint=64), Roofline(Bound.CACHE)),
        (Work(flops=1500), Roofline(Bound.COMPUTE)),
    ],
)
def test_the_cache_has_its_own_ceiling_and_one_that_a_case_passes_gives_no_share(work, place):
    peak = PEAK.replace(cache_levels=((8, 1000), (32, 400)))
    assert roofline(Result(name="a", value=1, work=work), peak) == place


def test_there_is_no_share_of_an_unmeasured_ceiling():
    result = Result(name="a", value=1, work=Work(flops=50, double=True))
    assert roofline(result, None) is None
    assert roofline(result, Peak(bandwidth=100, fp32=1000)) is None


def test_the_speedup_is_over_the_host():
    assert speedup(Result(name="a", value=0.5, host_time=2)) == 4
    assert speedup(Result(name="a", value=0.5)) is None


def test_each_size_gets_its_best_configuration_and_a_wrong_one_cannot_win():
    def gemm(n, tile, **fields):
        axes = {"n": n, "tile": tile}
        return Result(
            name=f"gemm{axes}", benchmark="gemm", axes=axes, workload=f"data{n}", checked=True, **fields
        )

    results = [gemm(64, 8, value=2), gemm(64, 16, value=3), gemm(64, 32, status=Status.WRONG, message="no")]
    results += [gemm(512, 8, value=40), gemm(512, 16, value=10), gemm(1024, 8, value=90)]

    assert [(best.job, best.choice, best.tried, best.lead) for best in best_configurations(results)] == [
        ("gemm[n=64]", "tile=8", 2, 1.5),
        ("gemm[n=512]", "tile=16", 2, 4),
    ]


@pytest.mark.parametrize("work", [lambda n: Work(flops=n), lambda n: None])
def test_cases_not_known_to_do_the_same_work_are_not_rivals(work):
    results = [
        Result(name=f"k{n}", benchmark="k", axes={"n": n}, workload="data", value=n, work=work(n))
        for n in (1, 2)
    ]
    assert best_configurations(results) == []
