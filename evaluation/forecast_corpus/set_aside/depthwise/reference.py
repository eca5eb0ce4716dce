import numpy as np


def filtered(planes: np.ndarray, filters: np.ndarray, n: int) -> np.ndarray:
    terms = (filters[:, y, x, None, None] * planes[:, y : y + n, x : x + n] for y, x in np.ndindex(5, 5))
    return np.asarray(sum(terms))
