from types import SimpleNamespace

import numpy as np
import pytest

from bench.suite.expansion import case_scope, expand
from bench.suite.expressions import Scope
from bench.suite.schema import Benchmark, Mistake, Suite

CONTEXT = {"device": SimpleNamespace(max_work_group_size=128)}


def cases(**keys):
    return expand(Suite({"b": Benchmark(kernel="k", **keys)}), CONTEXT)


def test_matrix_values_are_numbers_where_they_can_be_and_else_text():
    found = cases(
        matrix={"n": ["2**4"], "T": ["float", "half"], "o": ["-cl-mad-enable"], "tile": [[8, "2*2"]]}
    )
    assert [case.name for case in found] == [
        "b[n=16,T=float,o=-cl-mad-enable,tile=8x4]",
        "b[n=16,T=half,o=-cl-mad-enable,tile=8x4]",
    ]


def test_an_axis_may_be_one_expression():
    assert [case.axes for case in cases(matrix={"n": "2**arange(1, 4)"})] == [{"n": 2}, {"n": 4}, {"n": 8}]


def test_params_and_axes_may_use_each_other():
    benchmark = Benchmark(
        kernel="k", params={"unit": 8, "half": "n // 2", "less": "half - 1"}, matrix={"n": ["4 * unit"]}
    )
    (case,) = expand(Suite({"b": benchmark}), {})
    assert case_scope(benchmark, case.axes, {}, ()).values == {"n": 32, "unit": 8, "half": 16, "less": 15}


def test_where_drops_combinations_and_says_so_when_none_is_left():
    keys = {"matrix": {"wg": [64, 256]}}
    assert [case.name for case in cases(where="wg <= device.max_work_group_size", **keys)] == ["b[wg=64]"]
    assert [case.skipped for case in cases(where="wg < 2", **keys)] == ["`where` does not hold here: wg < 2"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"matrix": {axis: list(range(100)) for axis in "abcde"}},
            "10,000,000,000 cases or more; the limit is 10,000",
        ),
        ({"matrix": {"a": "arange(10**10, 10**10 + 10001)"}}, "10,001 cases"),
        ({"matrix": {"n": [4, "2**2"]}}, r"two cases are named b\[n=4\]"),
        ({"matrix": {"n": []}}, "the axis 'n' has no values"),
        (
            {"matrix": {"size": [1]}, "where": "sise > 1"},
            "unknown name 'sise' in 'sise > 1'; did you mean 'size'",
        ),
        ({"where": "1 +"}, "is not a Python expression"),
        ({"where": "arange(3) > 1"}, r"wrap it in any\(\) or all\(\)"),
    ],
)
def test_a_matrix_that_can_not_be_run_is_a_mistake(keys, message):
    with pytest.raises(Mistake, match=message):
        cases(**keys)


def test_braces_substitute_only_the_cases_values():
    text = Scope({"n": 8}).text("{n} {n // 2} {1, 2} {output} ${n} awk '{print $1}'", ())
    assert text == "8 4 {1, 2} {output} ${n} awk '{print $1}'"


def test_max_of_two_is_elementwise_and_a_keyword_can_name_a_value():
    scope = Scope({"in": np.array([-1, 2])})
    assert scope.evaluate("max(in, 0)", ()).tolist() == [0, 2]
    assert scope.evaluate("[2 * v for v in in_]", ()) == [-2, 4]
    assert scope.evaluate("max(in)", ()) == 2
