import numpy as np


def last_places(labels: np.ndarray, kinds: int) -> np.ndarray:
    last = np.zeros(kinds, np.int32)
    last[labels] = np.arange(len(labels))
    return last
