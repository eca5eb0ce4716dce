import numpy as np


def mean_count(n: int, most: int) -> float:
    axis = 2.5 * np.arange(0, n, 8) / n
    c = (axis - 2 + 1j * (axis[:, None] - 1.25)).ravel()
    z, total = np.zeros_like(c), 0
    for _ in range(most):
        inside = abs(z) <= 2
        z, c = z[inside] ** 2 + c[inside], c[inside]
        total += z.size
    return total / axis.size**2
