"""Running medians, which follow a step and ignore a spike."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def running_median(values: Floats, width: int) -> Floats:
    """The median of the `width` (odd) values around each one, along the last axis."""
    half = width // 2
    padded = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(half, half)], mode="reflect")
    return np.sort(sliding_window_view(padded, width, axis=-1))[..., half]
