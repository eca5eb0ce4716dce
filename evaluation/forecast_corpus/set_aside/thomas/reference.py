import numpy as np


def solved(diagonal: np.ndarray, right: np.ndarray) -> np.ndarray:
    pivots, x = diagonal.copy(), right.copy()
    for i in range(1, len(x)):
        x[i] += x[i - 1] / pivots[i - 1]
        pivots[i] -= 1 / pivots[i - 1]
    x[-1] /= pivots[-1]
    for i in reversed(range(len(x) - 1)):
        x[i] = (x[i] + x[i + 1]) / pivots[i]
    return x
