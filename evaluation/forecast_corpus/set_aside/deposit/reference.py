import numpy as np


def deposited(places: np.ndarray, side: int) -> np.ndarray:
    (x, y), (right, up) = places.T.astype(int), places.T % 1
    corners = {0: (1 - right) * (1 - up), 1: right * (1 - up), side: (1 - right) * up, side + 1: right * up}
    grid = sum(np.bincount(y * side + x + step, mass, side * side) for step, mass in corners.items())
    return np.reshape(grid, (side, side))
