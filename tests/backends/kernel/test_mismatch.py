import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.backends.kernel.checks import Check
from bench.backends.kernel.mismatch import mismatch
from bench.suite.expressions import Scope
from bench.suite.schema import Mistake


def differs(got, want, dtype="f4", rtol=None, atol=None):
    return mismatch("y", np.array(got, dtype), np.array(want, dtype), rtol, atol, 0xFF)


@given(st.sets(st.integers(0, 199_999), min_size=1, max_size=5))
def test_the_first_bad_index_and_the_count_hold_across_pieces(spoiled):
    want = np.arange(200_000, dtype="i4").reshape(400, 500)
    got = want.copy()
    got.flat[list(spoiled)] += 1
    first = min(spoiled)
    assert mismatch("y", got, want, None, None, 0xFF) == (
        f"y[{first // 500}, {first % 500}] is {first + 1}, expected {first}; "
        f"{len(spoiled)} of 200000 values differ"
    )


@pytest.mark.parametrize(
    ("got", "want", "dtype", "passes"),
    [
        ([1.000005], [1], "f4", True),
        ([1.0001], [1], "f4", False),
        ([1 + 1e-9], [1], "f8", False),
        ([1.001], [1], "f2", True),
        ([1, 1, 1e-7], [1, 1, 0], "f4", True),
        ([0, 0], [1e-20, 1e-20], "f4", False),
        ([1e30, 2, 1], [1e30, 1, 1], "f4", False),
        ([-1e30, -1e30, -1e30, 0.7], [-1e30, -1e30, -1e30, 0.5], "f4", False),
        ([1e30, 2], [1e30, 1], "f4", False),
        ([-1e9, -1e9, 0.1], [-1e9, -1e9, 0], "f4", False),
        ([3e38, 3e38, -1e9, -1e9, 2], [3e38, 3e38, -1e9, -1e9, 1], "f4", False),
        ([-9999.5, -9999.2, -9999.9, 0.51], [-9999.5, -9999.2, -9999.9, 0.5], "f4", False),
        ([-65504, -65504, 2], [-65504, -65504, 1], "f2", False),
        ([-1e30, -1e30, -1e30, 1, 1, 1e-7], [-1e30, -1e30, -1e30, 1, 1, 0], "f4", True),
        ([1e6, 2e6, 3e6, 1], [1e6, 2e6, 3e6, 0.01], "f4", True),
        ([1_000_015], [1e6], "f4", True),
        ([17 * 2**-24], [16 * 2**-24], "f2", True),
        ([0], [16 * 2**-24], "f2", False),
        ([np.nan], [1], "f4", False),
        ([1], [np.nan], "f4", False),
        ([np.nan, np.inf], [np.nan, np.inf], "f4", True),
        ([1], [np.inf], "f4", False),
        ([-np.inf], [np.inf], "f4", False),
        ([2**62 + 1], [2**62], "i8", False),
    ],
)
def test_default_tolerances(got, want, dtype, passes):
    assert (differs(got, want, dtype) is None) == passes


def test_a_tolerance_of_zero_is_exact_and_one_on_integers_does_not_wrap():
    assert differs([1.0000001], [1], rtol=0)
    assert not differs([3], [4], "u1", atol=1)
    assert differs([0], [255], "u1", atol=1)


def test_a_reference_whose_fields_the_struct_lacks_checks_nothing_and_is_refused():
    check = Check("y", (), "y", ("y",), np.ones(2, [("pos", "f4")]), None, None)
    with pytest.raises(Mistake, match="its reference holds"):
        check.mismatch(Scope({"y": np.zeros(2, [("position", "f4")])}), 0xFF)
