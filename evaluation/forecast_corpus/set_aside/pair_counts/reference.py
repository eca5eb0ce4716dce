import numpy as np


def counted(points: np.ndarray, probes: np.ndarray) -> np.ndarray:
    x, y = points.T.copy()
    return np.asarray(sum(np.bincount((x - u) ** 2 + (y - v) ** 2 >> 11, minlength=256) for u, v in probes))
