import numpy as np


def stepped(now: np.ndarray, before: np.ndarray, n: int) -> np.ndarray:
    def shifted(y: int, x: int) -> np.ndarray:
        return now[4 + y : 4 + y + n, 4 + x : 4 + x + n]

    curve = -5.7 * shifted(0, 0)
    for d, weight in enumerate([1.6, -0.2, 0.0254, -0.0018], 1):
        curve += weight * (shifted(0, -d) + shifted(0, d) + shifted(-d, 0) + shifted(d, 0))
    return 2 * shifted(0, 0) - before + 0.1 * curve
