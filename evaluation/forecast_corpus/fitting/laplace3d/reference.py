import numpy as np


def laplacian(u: np.ndarray) -> np.ndarray:
    wide = np.pad(u, 1, mode="edge")
    return sum(np.roll(wide, way, axis)[1:-1, 1:-1, 1:-1] for axis in range(3) for way in (1, -1)) - 6 * u
