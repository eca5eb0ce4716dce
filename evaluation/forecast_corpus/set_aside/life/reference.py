import numpy as np


def evolved(now: np.ndarray) -> np.ndarray:
    for _ in range(4):
        alive = sum(np.roll(now, (dy, dx), (0, 1)) for dy in (-1, 0, 1) for dx in (-1, 0, 1))
        now = ((alive == 3) | (alive == 4) & (now == 1)).astype(np.uint8)
    return now
