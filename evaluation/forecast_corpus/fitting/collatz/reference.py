import numpy as np


def some_lengths(seeds: np.ndarray) -> np.ndarray:
    values = seeds[::64].astype(np.int64)
    lengths = np.zeros_like(values)
    while (going := values != 1).any():
        values = np.where(going, np.where(values & 1, 3 * values + 1, values >> 1), 1)
        lengths += going
    return lengths
