import numpy as np


def mean_depth(spheres: np.ndarray, n: int) -> float:
    y, x = np.indices((n, n), np.float32).reshape(2, -1) / n - 0.5
    rays = np.stack([x, y, np.ones_like(x)]) / np.sqrt(x * x + y * y + 1)
    nearest = np.full(n * n, 100, np.float32)
    for sphere in spheres:
        along = sphere[:3] @ rays
        inside = along * along - sphere[:3] @ sphere[:3] + sphere[3] ** 2
        hit = inside > 0
        nearest[hit] = np.minimum(nearest[hit], along[hit] - np.sqrt(inside[hit]))
    return float(nearest.mean(dtype=np.float64))
