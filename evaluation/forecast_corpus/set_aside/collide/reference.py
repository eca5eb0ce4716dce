import numpy as np


def collided(before: np.ndarray) -> np.ndarray:
    weight = np.array([16, 4, 4, 4, 4, 1, 1, 1, 1], np.float32)[:, None] / 36
    ways = np.array([[0, 1, 0, -1, 0, 1, -1, -1, 1], [0, 0, 1, 0, -1, 1, 1, -1, -1]], np.float32)
    density = before.sum(axis=0)
    speed = ways @ before / density
    along = 3 * ways.T @ speed
    calm = weight * density * (1 + along + 0.5 * along**2 - 1.5 * (speed**2).sum(axis=0))
    return np.asarray(before + 0.6 * (calm - before))
