from collections.abc import Callable

import numpy as np


def smooth(values: np.ndarray, window: int) -> np.ndarray:
    sums = np.concatenate([[0], np.cumsum(values)])
    return (sums[window:] - sums[:-window]) / window


def moving_average(n: int, window: int, rng: np.random.Generator) -> Callable[[], np.ndarray]:
    values = rng.random(n)
    return lambda: smooth(values, window).astype(np.float32)


def moving_average_reference(n: int, window: int, rng: np.random.Generator) -> np.ndarray:
    return np.convolve(rng.random(n), np.full(window, 1 / window), "valid")
