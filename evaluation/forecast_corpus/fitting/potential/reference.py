import numpy as np


def some_potentials(charges: np.ndarray, n: int) -> np.ndarray:
    x, y, z, charge = charges.T
    axis = (np.arange(0, n, 32) / n)[:, None]
    return (charge / np.sqrt((axis - x) ** 2 + (axis[:, None] - y) ** 2 + z * z + 0.01)).sum(axis=2)
