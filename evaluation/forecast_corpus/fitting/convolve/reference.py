import numpy as np


def convolved(in_: np.ndarray, weights: np.ndarray, n: int, width: int) -> np.ndarray:
    return sum(weights[y, x] * in_[y : y + n, x : x + n] for y in range(width) for x in range(width))
