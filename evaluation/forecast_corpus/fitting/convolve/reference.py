import numpy as np


def convolved(in_: np.ndarray, weights: np.ndarray, n: int, width: int) -> np.ndarray:
    terms = (weights[y, x] * in_[y : y + n, x : x + n] for y in range(width) for x in range(width))
    return np.asarray(sum(terms))
