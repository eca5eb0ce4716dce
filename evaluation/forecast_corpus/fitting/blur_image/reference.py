import numpy as np


def blurred(picture: np.ndarray, n: int) -> np.ndarray:
    wide = np.pad(picture, [(2, 2), (2, 2), (0, 0)], mode="edge")
    return np.asarray(sum(wide[y : y + n, x : x + n] for y in range(5) for x in range(5))) / 25
