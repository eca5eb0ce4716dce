from types import SimpleNamespace

import numpy as np
import pytest

from bench.backends.kernel.workload import KernelWorkload
from bench.stats.workload import same_workload
from tests.support.suites import SAXPY, SAXPY_SUITE, times


def workload(data="4:1", answer=None, cache="warm", name="x", **values):
    checks = [] if answer is None else [SimpleNamespace(want=np.array(answer))]
    return KernelWorkload({name: data}, values, lambda: checks, cache)


@pytest.mark.parametrize(
    ("base", "head", "difference"),
    [
        (workload(n=2), workload(n=2.0, name="renamed"), None),
        (workload(n=2), workload(n=2, answer=7), None),
        (workload(), workload(n=2), None),
        (workload(n=2), workload(n=2, stride=1), None),
        (workload(tile=8, answer=7), workload(tile=16, answer=7), None),
        (workload(n=8, answer=7), workload(n=16, answer=8), "n went from 8 to 16"),
        (workload(n=8), workload(n=16), "n went from 8 to 16"),
        (workload(m=1, n=2), workload(m=2, n=1), "m went from 1 to 2"),
        (workload(n=2), workload(n=2, cache="cold"), "the cache went from warm to cold"),
        (workload(n=2, answer=7), workload("4:2", n=2, answer=7), "the input data differs (x)"),
        (workload(), workload("4:2", n=2), "the input data differs (x)"),
    ],
)
def test_a_paired_run_and_the_history_agree_on_what_is_the_same(base, head, difference):
    assert head.difference(base) == difference
    stored = str(head.summary()), str(base.summary())
    assert same_workload(*stored) == same_workload(*stored[::-1]) == (difference is None)


def test_a_history_from_the_first_release_is_continued(tmp_path):
    (result,) = times(tmp_path, {"saxpy.cl": SAXPY, "kernelwatch.yml": SAXPY_SUITE}, most_rounds=1).values()
    assert same_workload(result.workload, "365695f42767")
    assert not same_workload(result.workload, "0123456789ab")
