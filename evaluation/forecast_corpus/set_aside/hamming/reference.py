import numpy as np


def distances(queries: np.ndarray, codes: np.ndarray) -> np.ndarray:
    low, high = np.ascontiguousarray(queries).view(np.uint64).T.copy()
    best = np.full(len(queries), 128, np.uint8)
    for first, second in np.ascontiguousarray(codes).view(np.uint64):
        best = np.minimum(best, np.bitwise_count(low ^ first) + np.bitwise_count(high ^ second))
    return best
