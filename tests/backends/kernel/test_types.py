import numpy as np
import pytest

from bench.suite.datatypes import builtin_type


@pytest.mark.parametrize(
    ("value", "bits"),
    [
        (1.0, 0x3F80),
        (-2.5, 0xC020),
        (1 + 2**-8, 0x3F80),
        (1 + 3 * 2**-8, 0x3F82),
        (3.4e38, 0x7F80),
        (np.nan, 0x7FFF),
    ],
)
def test_a_bfloat16_is_rounded_to_the_nearest_even(value, bits):
    assert builtin_type("__nv_bfloat16", cuda=True).pack(value) == bits


def test_bfloat16s_are_shown_as_the_floats_that_they_hold():
    kind = builtin_type("nv_bfloat162", cuda=True)
    stored = kind.store([[1.5, 3.14159]], (3,))
    assert (stored.nbytes, kind.visible(stored).tolist()) == (12, [[1.5, 3.140625]] * 3)
