import numpy as np


def sampled(picture: np.ndarray, n: int) -> np.ndarray:
    dy, dx = np.indices((n, n)) - n / 2
    (left, across), (top, down) = (divmod(n + a * dx + b * dy, 1) for a, b in ((0.96, -0.28), (0.28, 0.96)))
    x, y = left.astype(int), top.astype(int)
    upper, lower = (picture[row, x] * (1 - across) + picture[row, x + 1] * across for row in (y, y + 1))
    return np.asarray(upper * (1 - down) + lower * down)
