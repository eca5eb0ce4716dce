import numpy as np


def relaxed(old: np.ndarray) -> np.ndarray:
    for _ in range(4):
        old[1:-1, 1:-1] = 0.25 * (old[1:-1, :-2] + old[1:-1, 2:] + old[:-2, 1:-1] + old[2:, 1:-1])
    return old
