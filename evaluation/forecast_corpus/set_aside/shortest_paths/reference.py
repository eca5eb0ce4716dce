import numpy as np


def relaxed(lengths: np.ndarray) -> np.ndarray:
    for via in range(8):
        lengths = np.minimum(lengths, lengths[:, via, None] + lengths[via])
    return lengths
